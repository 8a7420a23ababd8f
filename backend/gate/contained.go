package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/contain"
	"byleave/backend/contain/fence"
	"byleave/backend/contain/network"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// bySandbox decided a row of the log that says what a contained command was kept from.
const bySandbox = "sandbox"

// release is the right to run one judged command in the sandbox, once.
type release struct {
	caller action.Caller
	action action.Action
	origin judge.Place
	// worksIn are the folders that its parts run in or name.
	worksIn []string
	terms   fence.Terms
	summary string
	used    atomic.Bool
}

func (e ending) release() *release {
	if !e.decision.Contained {
		return nil
	}
	r := &release{
		caller: action.Caller{Agent: e.Caller.Agent, Folder: e.Caller.Folder, Workspace: e.Caller.Workspace, Call: e.Caller.Call},
		action: e.Action, origin: e.finding.origin,
		terms: fence.Terms{Barred: judge.Barred(&e.facts, &e.state.Snapshot), HidePrivate: len(e.decision.Hidden) > 0, ReportHidden: e.class() != action.Read},
	}
	for i := range e.finding.parts {
		for _, at := range e.finding.parts[i].Places {
			r.worksIn = append(r.worksIn, at.Folder)
		}
	}
	r.summary, _ = present.Record(&e.Action)
	return r
}

// Launch is the circumstances in which a contained command is to run.
type Launch struct {
	// Argv, if set, must be the words of the judged text. Otherwise Bash runs that.
	Argv  []string
	Env   []string
	Dir   string
	Umask int
	Stdio [3]*os.File
}

// Running is a contained command. Its Wait must be called.
type Running struct {
	g       *Gate
	allowed Outcome
	process *contain.Process
}

// Start runs the command of an outcome that is Contained.
func (g *Gate) Start(allowed Outcome, l Launch) (*Running, error) {
	if allowed.Approval == nil || allowed.Approval.release == nil || allowed.Approval.release.used.Swap(true) {
		return nil, errors.New("the command was not allowed, or has run already")
	}
	r, session := allowed.Approval.release, allowed.Approval.session
	c := contain.Command{
		Argv: l.Argv, Env: l.Env, Dir: l.Dir, Umask: l.Umask, Stdio: l.Stdio, Terms: r.terms,
		Ask:     func(ctx context.Context, d network.Destination) error { return g.reach(ctx, session, r, d) },
		Stopped: func(stop contain.Stop) { g.logStop(session, r, stop) },
	}
	if len(l.Argv) == 0 {
		c.Argv, c.Script = []string{"bash"}, r.action.Command
	} else if action.CommandLine(l.Argv) != r.action.Command {
		return nil, errors.New("the command is not the one that was allowed")
	}
	process, err := g.start(session, r.origin.Folder, r.worksIn, c)
	if err != nil {
		g.NoteOutcome(allowed, audit.Failed)
		return nil, fmt.Errorf("the command did not run, as it could not be contained: %w", err)
	}
	session.running.Add(1)
	return &Running{g, allowed, process}, nil
}

// Signal signals the command, as a terminal would.
func (r *Running) Signal(signal syscall.Signal) { r.process.Signal(signal) }

// Wait returns how the command ended, and notes that in its row.
func (r *Running) Wait() (contain.Result, error) {
	session := r.allowed.Approval.session
	defer session.running.Add(-1)
	result, err := r.process.Wait()
	switch {
	case errors.Is(err, contain.ErrEnded) || result.Signal != 0:
		r.g.NoteOutcome(r.allowed, audit.Interrupted)
	case err != nil || result.Status != 0:
		r.g.NoteOutcome(r.allowed, audit.Failed)
	default:
		r.g.NoteOutcome(r.allowed, audit.Succeeded)
	}
	return result, session.whyEnded(err)
}

// reach judges a connection as a fetch in the command's session.
func (g *Gate) reach(ctx context.Context, s *Session, r *release, d network.Destination) error {
	facts := struct {
		Command string `json:"contained_command"`
		Name    string `json:"address_of,omitempty"`
		Method  string `json:"method,omitempty"`
	}{r.summary, d.Name, d.Method}
	req := &Request{Session: s, Caller: r.caller, Action: action.Action{Kind: action.KindFetch, Cwd: r.action.Cwd, URL: addressOf(d), Arguments: rpc.Encode(facts)}}
	// A download needs no answer and no row, unless a rule speaks to its host.
	if d.Download && judge.Line(g.Check(ctx, req, "").Line) >= judge.LineRemembered {
		return nil
	}
	if outcome := g.Ask(ctx, req); outcome.Result != action.Allowed {
		return errors.New(strings.Replace(outcome.Message, ", so it did not run", "", 1))
	}
	return nil
}

// addressOf spells the web's ports as a fetch does, so that one choice covers both. Any other port is remembered by itself.
func addressOf(d network.Destination) string {
	if scheme := map[int]string{80: "http://", 443: "https://"}[d.Port]; scheme != "" && !d.Local() {
		return scheme + strings.TrimSuffix(d.String(), fmt.Sprint(":", d.Port))
	}
	return action.PortScheme + d.String()
}

// logStop adds a row for what the sandbox stopped by itself. What it asked about has one.
func (g *Gate) logStop(s *Session, r *release, stop contain.Stop) {
	if stop.Asked {
		return
	}
	_ = g.opts.Log.Append(audit.Decision{Entry: &audit.Entry{ // it was stopped, logged or not
		ID: uuid.NewString(), Time: audit.Now(), UserID: s.logUser, OrganizationID: s.who.Organization, Session: s.id,
		Agent: present.Brief(r.caller.Agent, audit.NameLimit), Project: r.origin.Project, Folder: present.Clip(r.action.Cwd, audit.ReasonLimit),
		Kind: audit.KindStop, Summary: present.Brief(stop.Verb+" "+stop.Target, audit.NameLimit), Detail: r.summary, Digest: audit.Hex{},
		Class:  string(map[bool]action.Class{true: action.Read, false: action.Write}[stop.Verb == fence.Reading]),
		Result: string(action.Refused), DecidedBy: bySandbox, Mode: string(action.ModeContained),
		Reason: present.Brief("The sandbox stopped a command from "+stop.String()+".", audit.ReasonLimit),
	}})
}
