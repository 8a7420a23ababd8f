package gate

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"byleave/backend/classify"
	"byleave/backend/evidence"
	"byleave/backend/judge"
	"byleave/backend/present"
)

// lookPatience is how long a request waits for the file system before it is judged without.
var lookPatience = func() time.Duration { return 5 * time.Second }

// mostStalled bounds the threads that a dead mount can hold for ever.
const mostStalled = 1000

var errStalled = errors.New("the file system does not answer")

// finding is what the file system says about a request.
type finding struct {
	parts  []judge.Part
	origin judge.Place
	fault  error
	blind  bool
	// foreseen is set once its parts have been through [request.guardRewrites].
	foreseen bool
	// stakes need restore points. uncovered says why those would lack a file that the request replaces.
	stakes    []stake
	uncovered string
}

// look takes the action apart, and finds out where each part acts.
func (r *request) look(ctx context.Context) {
	r.finding = patiently(ctx, r.session.life, r.g, r.examine)
}

// layOut reads what an edit's card compares it with.
func (r *request) layOut(ctx context.Context) {
	r.subject = patiently(ctx, r.session.life, r.g, func(blind bool) *present.Subject {
		if blind {
			return present.NewSubject(&r.Action, func(string) (string, error) { return "", errStalled })
		}
		return present.NewSubject(&r.Action, evidence.Contents)
	})
}

// examine may outlive the request, so it reads only what never changes.
func (r *request) examine(blind bool) (f finding) {
	defer func() {
		// An agent's odd input must not stop the gate for everyone else.
		if recover() != nil {
			f.fault = errors.New("an internal error occurred while reading it")
		}
	}()
	g := r.g
	s := g.newSurvey(blind)
	if f.origin = s.begin(r.session); r.Fault != nil {
		f.fault = r.Fault
		return f
	}
	parts, err := classify.Action(&r.Action, classify.Env{
		Home: g.opts.Home, DataDir: g.opts.DataDir, Project: f.origin.Project, Blind: blind,
		Created: g.created.proof(r.session),
	})
	f.parts = make([]judge.Part, len(parts))
	for i := range parts {
		f.parts[i] = s.situate(&parts[i])
	}
	f.blind, f.stakes = blind, s.stakesOf(&r.Action, &f.origin, f.parts)
	f.uncovered = cmp.Or(s.uncovered(r.session.who.User, f.parts, f.stakes), s.unkeepable(&f.origin, f.parts, f.stakes))
	f.fault = errors.Join(err, s.fault)
	return f
}

// patiently returns what a look at the file system finds. If that takes too long, or either
// context ends first, it leaves the look behind and has it done again, blind.
func patiently[T any](ctx, life context.Context, g *Gate, look func(blind bool) T) T {
	if g.stalled.Load() >= mostStalled {
		return look(true)
	}
	found := make(chan T, 1)
	var parted atomic.Bool
	go func() {
		if found <- look(false); parted.Swap(true) {
			g.stalled.Add(-1)
		}
	}()
	patience := time.NewTimer(lookPatience())
	defer patience.Stop()
	select {
	case result := <-found:
		return result
	case <-patience.C:
	case <-ctx.Done():
	case <-life.Done():
	}
	if !parted.Swap(true) {
		g.stalled.Add(1)
	}
	return look(true)
}
