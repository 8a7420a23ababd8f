package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/settings"
	"byleave/backend/store"
)

// Request is one action, waiting to be judged.
type Request struct {
	Caller action.Caller
	Action action.Action
	// Fault is set if the request could not be read whole. It is logged and refused.
	Fault error
	// Tool gives the present facts about a connector's tool. It is called at each
	// decision with the gate locked, so it must be quick and must not call the gate.
	Tool func(judge.Identity) (ToolFacts, error)
	// Continues, if set, is the receipt of an earlier round of the same call. It
	// stands in for the person's answer, but not against a rule that now refuses.
	Continues *Receipt
	// Routine, if set, is the list that the request is judged by. What would ask is then Held.
	Routine *judge.Routine
	// HeldUntil, with Routine, gives a held action a card after all, which lasts until then.
	HeldUntil time.Time
	// Resumed is set for a caller whose mode came from Resume. If that session has
	// ended, the request is cancelled, as a new one might have a looser mode.
	Resumed bool
	// OnWait, if set, is called once the request has a card.
	OnWait func()
}

// ToolFacts is what a connector knows about the tool being called.
type ToolFacts struct {
	judge.Standing
	// Change is a diff of the definition since the owner accepted it.
	Change      string
	NeedsSignIn bool
}

// Outcome is how a request ended.
type Outcome struct {
	action.Outcome
	// Answer is empty unless a person gave one.
	Answer action.Answer
	// Receipt is set if the action was allowed.
	Receipt *Receipt
}

// Receipt shows that the gate allowed an action. Only the gate can make one that counts.
type Receipt struct {
	session         *session
	connector, tool string
	seq             int64
}

func (r *request) continues() bool {
	c := r.Continues
	return c != nil && c.session == r.session && c.connector == r.Action.Connector && c.tool == r.Action.Tool.Name
}

// request is a Request on its way through the gate.
type request struct {
	*Request
	id      string
	arrived time.Time
	session *session
	// mode is the session's when the request arrived: a change is for later actions.
	mode action.Mode

	// The fields below are guarded by Gate.mu once the request waits.
	finding  finding
	decision judge.Decision
	tool     ToolFacts
	subject  *present.Subject
	card     *present.Card
	expires  time.Time
	ended    chan Outcome
	over     bool
	// entry is the request's log row, once it has ended.
	entry *store.Entry
}

// finding is what the file system says about a request.
type finding struct {
	parts       []action.Part
	projectMode action.Mode
	timeout     time.Duration
	fault       error
}

var errClosed = errors.New("it is shutting down")

// Ask judges an action, waiting for a person if need be. The action may go ahead
// only if the result is Allowed. Ending ctx withdraws the request.
func (g *Gate) Ask(ctx context.Context, req *Request) Outcome {
	r := g.admit(req, true)
	r.finding = g.examine(r)

	g.mu.RLock()
	e, settled := g.settleLocked(r)
	if settled {
		defer g.mu.RUnlock()
		err := g.opts.Store.Log(g.entryLocked(e), e.usedChoices()...)
		return logged(e.outcome(), err)
	}
	g.mu.RUnlock()
	return g.wait(ctx, r)
}

func (g *Gate) admit(req *Request, startSession bool) *request {
	// This notices a machine file that has changed.
	g.Governance()
	r := &request{Request: req, id: uuid.NewString(), arrived: time.Now()}
	r.session, r.mode = g.sessionFor(&req.Caller, startSession && !req.Resumed)
	return r
}

// examine reads the settings and takes the action apart. It needs no lock.
func (g *Gate) examine(r *request) (f finding) {
	defer func() {
		// An agent's odd input must not stop the gate for everyone else.
		if recover() != nil {
			f.fault = errors.New("an internal error occurred while reading it")
		}
	}()
	if r.Fault != nil {
		return finding{fault: r.Fault}
	}
	user, userErr := g.settings.Read(g.opts.DataDir, settings.User)
	var project settings.Settings
	var projectErr error
	if r.session.checkout != "" {
		project, projectErr = g.settings.Read(r.session.checkout, settings.Project)
	}
	parts, err := classify.Action(&r.Action, classify.Env{Home: g.opts.Home, DataDir: g.opts.DataDir, Project: r.session.project})
	return finding{parts: parts, projectMode: project.Mode, timeout: user.CardTimeout, fault: errors.Join(userErr, projectErr, err)}
}

// decideLocked brings r.decision up to date with the rules.
func (g *Gate) decideLocked(r *request) {
	v, place := g.active.governance, g.placeLocked(r.session)
	fault := errors.Join(g.active.fault, v.Obstacle, place.obstacle, r.finding.fault)
	if g.closed {
		fault = errClosed
	}
	if r.Tool != nil && fault == nil {
		r.tool, fault = r.Tool(g.active.who)
	}
	r.decision = judge.Decide(&judge.Facts{
		Who: g.active.who, Fault: fault, Parts: r.finding.parts,
		Session: r.session.id, Project: r.session.project, Mode: r.mode, ProjectMode: r.finding.projectMode,
		Rules: g.active.rules.In(append(slices.Clip(place.workspaces), r.Caller.Workspace)), Memory: g.active.memory, Limits: v.Limits, Tool: r.tool.Standing, Routine: r.Routine,
	})
}

// settleLocked decides, and reports whether the request can end without a person.
func (g *Gate) settleLocked(r *request) (ending, bool) {
	g.decideLocked(r)
	switch {
	case r.decision.Verdict == action.Refuse:
		return r.ruled(action.Refused), true
	case r.session.ended:
		return r.stopped(action.Cancelled, "its session ended"), true
	case r.decision.Verdict == action.Run && !r.tool.NeedsSignIn && r.HeldUntil.IsZero():
		return r.ruled(action.Allowed), true
	case r.decision.Verdict == action.Run && !r.tool.NeedsSignIn:
		// It was put aside for a person, and must not run later without one.
		return r.stopped(action.Cancelled, "what held it no longer applies"), true
	case r.continues() && !r.tool.NeedsSignIn:
		return r.stopped(action.Allowed, "It continues a call that was allowed."), true
	case r.Routine != nil && r.HeldUntil.IsZero():
		return r.ruled(action.Held), true
	case g.opts.Unattended:
		return r.stopped(action.Refused, "It needs an answer, and the gate has no window or terminal to ask in. "+r.decision.Reason), true
	}
	return ending{}, false
}
