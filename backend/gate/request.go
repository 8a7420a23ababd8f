package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/rules"
)

// Request is one action, waiting to be judged.
type Request struct {
	Caller action.Caller
	Action action.Action
	// Session is set by a caller that the person's side has given one. Otherwise Caller names it.
	Session *Session
	// Fault is set if the request could not be read whole. It is logged and refused.
	Fault error
	// Tool gives the present facts about a connector's tool. It is called at each decision.
	Tool func(judge.Identity) (ToolFacts, error)
	// Continues, if set, is the approval of an earlier round of the same call. It
	// stands in for the person's answer, but not against a rule that now refuses.
	Continues *Approval
	// Sandbox says what would hold the command, if the mode calls for that. With none, it asks.
	Sandbox func() judge.Sandbox
	// Outside is set for `byleave run --outside`.
	Outside bool
	// OnWait, if set, is called once the request has a card.
	OnWait func()
	// Finishes is set by a caller that will tell [Gate.Finished] when the action has ended.
	Finishes bool
}

// ToolFacts is what a connector knows about the tool being called.
type ToolFacts struct {
	judge.ToolState
	// Change is a diff of the definition since the owner accepted it.
	Change      string
	NeedsSignIn bool
}

// Outcome is how a request ended.
type Outcome struct {
	action.Outcome
	// Answer is empty unless a person gave one.
	Answer action.Answer
	// Contained is set for an allowed command that may run only in the sandbox, through [Gate.Start].
	Contained bool
	// Mode is the session's.
	Mode action.Mode
	// Approval is set if the action was allowed.
	Approval *Approval
}

// Approval shows that the gate allowed an action. Only the gate can make one that counts.
type Approval struct {
	session         *Session
	connector, tool string
	seq             int64
	release         *release
	kept            []kept
}

// NoteOutcome adds to an allowed call's log row how the call ended, and takes it as [Gate.Finished].
func (g *Gate) NoteOutcome(allowed Outcome, outcome string) {
	if allowed.Approval != nil {
		g.opts.Log.NoteOutcome(allowed.Approval.seq, outcome)
		g.Finished(allowed)
	}
}

// request is a Request on its way through the gate. It belongs to its caller's goroutine.
type request struct {
	*Request
	g       *Gate
	id      string
	arrived time.Time
	session *Session
	// mode and elsewhere are the session's when the request arrived: a change is for later actions.
	mode, elsewhere action.Mode

	finding finding
	// state, facts, tool and decision are those of the latest decision.
	state    *rules.State
	facts    judge.Case
	tool     ToolFacts
	decision judge.Decision
	// sandbox is nil until a decision has needed it.
	sandbox *judge.Sandbox
	hasPass bool

	// kept holds its restore points, and earlier those of the session's actions that it follows.
	kept, earlier []kept
	// unready is why a restore point has failed, or is expected to.
	unready     string
	lookedAgain bool
	// promised has, as its keys, the files that a card has said Undo could bring back.
	promised *sync.Map

	// waiter is nil until the request needs a card.
	*waiter
}

// Ask judges an action, waiting for a person if need be. The action may go ahead
// only if the result is Allowed. Ending ctx withdraws the request.
func (g *Gate) Ask(ctx context.Context, req *Request) Outcome {
	r, state := g.admit(ctx, req, true)
	r.earlier = r.session.unfinished.take()
	defer r.tidy()
	if outcome, ended := r.conclude(ctx, state); ended {
		return outcome
	}
	return r.wait(ctx)
}

// admit finds a request its session, and takes the first look at it.
func (g *Gate) admit(ctx context.Context, req *Request, startSession bool) (*request, *rules.State) {
	state := g.opts.Rules.Current()
	r := &request{Request: req, g: g, id: uuid.NewString(), arrived: time.Now(), session: req.Session}
	if r.session == nil {
		r.session = g.sessionFor(state, &req.Caller, startSession)
	}
	if startSession {
		r.session.lastHeard.Store(r.arrived.UnixMilli())
		g.hear(r.session, req)
	}
	terms := r.session.terms.Load()
	if r.look(ctx); terms.open {
		terms = r.session.settleMode(state)
	}
	r.mode, r.elsewhere = terms.mode, terms.elsewhere
	select {
	case <-state.Replaced():
		state = g.opts.Rules.Current()
	default:
	}
	return r, state
}

// decide brings r.decision up to date with a state of the rules.
func (r *request) decide(state *rules.State) {
	fault := errors.Join(r.session.fault, r.finding.fault)
	if r.Tool != nil && fault == nil && state.Obstacle == "" {
		r.tool, fault = r.Tool(state.Who)
	}
	terms := r.session.terms.Load()
	r.state, r.facts = state, judge.Case{
		Parts: r.finding.parts, Mode: r.mode, ModeElsewhere: r.elsewhere, Origin: r.finding.origin, Workspace: r.Caller.Workspace,
		Allowed: terms.allowed, Routine: terms.routine, Tool: r.tool.ToolState, Unkept: r.unkept(state),
	}
	if fault != nil {
		r.facts.Fault = fault.Error()
	}
	r.decision = r.judge(&state.Snapshot)
}

// conclude decides and, unless a person is needed, ends the request.
func (r *request) conclude(ctx context.Context, state *rules.State) (_ Outcome, ended bool) {
	for ; ; state = r.g.opts.Rules.Current() {
		r.decide(state)
		e, settled := r.settle(ctx)
		if !settled {
			return Outcome{}, false
		}
		if outcome, err := e.commit(ctx); !errors.Is(err, rules.ErrStale) {
			return outcome, true
		}
	}
}

// settle reports whether the latest decision ends the request without a person.
func (r *request) settle(ctx context.Context) (ending, bool) {
	runs, held := r.decision.Verdict == action.Run && !r.tool.NeedsSignIn, !r.session.heldUntil.IsZero()
	if e, interrupted := r.interruption(ctx); interrupted {
		return e, true
	}
	switch {
	case r.decision.Verdict == action.Refuse:
		return r.ruled(action.Refused), true
	case runs && !held:
		return r.ruled(action.Allowed), true
	case runs:
		// It was put aside for a person, and must not run later without one.
		return r.stopped(action.Cancelled, "what held it no longer applies"), true
	case r.continues() && !r.tool.NeedsSignIn:
		return r.stopped(action.Allowed, "It continues a call that was allowed."), true
	case r.passed():
		return r.stopped(action.Allowed, "You allowed it on the card of the agent's call."), true
	case r.facts.Routine != nil && !held:
		return r.ruled(action.Held), true
	case r.g.opts.Unattended:
		return r.stopped(action.Refused, "It needs an answer, and the gate has no window or terminal to ask in. "+r.decision.Reason), true
	}
	return ending{}, false
}

// interruption reports whether something other than the rules has ended the request.
func (r *request) interruption(ctx context.Context) (ending, bool) {
	var no *denial
	switch {
	case errors.As(context.Cause(ctx), &no):
		return r.answered(action.AnswerDeny, no.note), true
	case r.session.life.Err() != nil:
		return r.stopped(action.Cancelled, context.Cause(r.session.life).Error()), true
	case ctx.Err() != nil && r.Fault == nil:
		return r.stopped(action.Cancelled, callerLeft), true
	case r.waiter != nil && r.pastDeadline():
		return r.stopped(action.Expired, "Nobody answered in time."), true
	}
	return ending{}, false
}

func (r *request) continues() bool {
	c := r.Continues
	return c != nil && c.session == r.session && c.connector == r.Action.Connector && c.tool == r.Action.Tool.Name
}

// asking yields the parts that need the answer, each with the digest that it would be
// remembered by. What is remembered comes from these, the gate's own copy, and never from a reply.
func (r *request) asking(yield func(*judge.Part, judge.Digest) bool) {
	for i, ruling := range r.decision.Parts {
		if ruling.Verdict == action.Ask && !yield(&r.finding.parts[i], r.state.Memory.Digest(ruling.Key)) {
			return
		}
	}
}

// project is where the part that decided acts, or else where the session began.
func (r *request) project() string {
	i := slices.IndexFunc(r.decision.Parts, func(part judge.Ruling) bool { return part.Reason == r.decision.Reason })
	if i >= 0 && r.finding.parts[i].Project != "" {
		return r.finding.parts[i].Project
	}
	return r.finding.origin.Project
}

// class is the highest among the parts.
func (r *request) class() (class action.Class) {
	for i := range r.finding.parts {
		class = action.Stricter(class, r.finding.parts[i].Class)
	}
	return class
}
