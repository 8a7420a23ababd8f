package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/contain"
	"byleave/backend/contain/fence"
	"byleave/backend/evidence"
	"byleave/backend/judge"
	"byleave/backend/present"
)

const (
	// retestAfter is how long a self-test counts as just made.
	retestAfter = 5 * time.Second
	// tendEvery is how soon a sandbox ends after its session's process.
	tendEvery = time.Second
	// longestIdle is how long a sandbox with no process in it is kept.
	longestIdle = time.Hour
	// foresight is how long git may take to say what a command would rewrite.
	foresight = 2 * time.Second
)

// selfTest remembers whether the sandbox held.
type selfTest struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

// result repeats an old test if it failed, or if it must be fresh.
func (t *selfTest) result(fresh bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.at.IsZero() || (fresh || t.err != nil) && time.Since(t.at) > retestAfter {
		t.err, t.at = contain.SelfTest(), time.Now()
	}
	return t.err
}

func (t *selfTest) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.at = time.Time{}
}

// TestSandbox fails unless a self-test has just shown that the sandbox holds.
func (g *Gate) TestSandbox() error { return g.selfTest.result(true) }

// Containable is the [Request.Sandbox] of a caller that runs a contained command with [Gate.Start].
func Containable() judge.Sandbox { return judge.Sandbox{Ready: true} }

// judge decides the case. Only for a command that Contained mode would hold does it find out whether a sandbox would.
func (r *request) judge(snapshot *judge.Snapshot) judge.Decision {
	r.facts.Sandbox = Containable()
	decision := judge.Decide(&r.facts, snapshot)
	if !decision.Contained {
		return decision
	}
	if r.sandbox == nil {
		r.sandbox = new(r.findSandbox())
	}
	if r.facts.Sandbox = *r.sandbox; r.sandbox.Ready && !r.guardRewrites() {
		return decision
	}
	return judge.Decide(&r.facts, snapshot)
}

// guardRewrites marks a part that would have git rewrite a file that the sandbox keeps as it is.
// Stopped there, git goes on without that file, and leaves the worktree between two commits.
func (r *request) guardRewrites() (found bool) {
	if r.finding.blind || r.finding.foreseen {
		return false
	}
	r.finding.foreseen = true
	ctx, cancel := context.WithTimeout(r.session.life, foresight)
	defer cancel()
	for i := range r.finding.parts {
		p := &r.finding.parts[i]
		top, names := evidence.Rewritten(ctx, &p.Part, r.g.opts.Home, r.finding.origin.Project)
		if len(names) == 0 {
			continue
		}
		if name, why := fence.FirstKept(r.g.opts.Home, r.g.opts.DataDir, top, names); why != "" {
			p.Guarded, found = fmt.Sprintf("has git change %s, which %s", present.Brief(name, audit.NameLimit), why), true
		}
	}
	return found
}

func (r *request) findSandbox() judge.Sandbox {
	if r.Sandbox == nil || r.Action.Kind != action.KindCommand || r.Action.Shell != "" {
		return judge.Sandbox{Obstacle: "it cannot be started in the sandbox from where it was asked for"}
	}
	sandbox := r.Sandbox()
	if sandbox.Ready {
		if err := r.g.selfTest.result(false); err != nil {
			return judge.Sandbox{Obstacle: err.Error()}
		}
	}
	return sandbox
}

// berth holds a session's sandbox, from its first contained command. Mounts cannot be added to one,
// so a worktree that is made while jobs run in the first gets another.
type berth struct {
	mu        sync.Mutex
	sandboxes []*contain.Sandbox
	used      time.Time
}

// start runs a command in the session's sandbox, which it sets up if need be.
func (g *Gate) start(s *Session, folder string, worksIn []string, c contain.Command) (*contain.Process, error) {
	b := &s.berth
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.life.Err() != nil {
		return nil, context.Cause(s.life)
	}
	lacking := func(sandbox *contain.Sandbox) bool { return sandbox.Lacks(append([]string{c.Dir}, worksIn...)) }
	for _, sandbox := range b.sandboxes {
		if sandbox.Idle() && lacking(sandbox) {
			sandbox.Close()
		}
	}
	b.sandboxes = slices.DeleteFunc(b.sandboxes, (*contain.Sandbox).Ended)
	i := slices.IndexFunc(b.sandboxes, func(sandbox *contain.Sandbox) bool { return !lacking(sandbox) })
	if i < 0 {
		sandbox, err := contain.Open(contain.Spec{Folder: folder, Home: g.opts.Home, DataDir: g.opts.DataDir, Env: c.Env})
		if err != nil {
			g.selfTest.forget()
			return nil, err
		}
		i, b.sandboxes = len(b.sandboxes), append(b.sandboxes, sandbox)
		go g.tend(s, sandbox)
	}
	b.used = time.Now()
	return b.sandboxes[i].Start(c)
}

// tend ends a sandbox with its session, and the session with its process.
func (g *Gate) tend(s *Session, sandbox *contain.Sandbox) {
	defer sandbox.Close()
	for !sandbox.Ended() {
		select {
		case <-s.life.Done():
			return
		case <-time.After(tendEvery):
		}
		if s.listed && !s.busy() && birth(s.process) != s.born {
			g.close(s)
		}
		s.berth.mu.Lock()
		if sandbox.Idle() && time.Since(s.berth.used) > longestIdle {
			sandbox.Close()
		}
		s.berth.mu.Unlock()
	}
}

func (s *Session) busy() bool { return s.waiting.Load() > 0 || s.running.Load() > 0 }

// whyEnded words the end of a sandbox for the agent.
func (s *Session) whyEnded(err error) error {
	if errors.Is(err, contain.ErrEnded) && s.life.Err() != nil {
		return fmt.Errorf("%w, because %w", contain.ErrEnded, context.Cause(s.life))
	}
	return err
}
