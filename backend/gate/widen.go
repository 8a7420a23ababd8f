package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/present"
)

// sandboxTestLife is how long a self-test decides whether cards offer Contained. Turning it on tests again.
const sandboxTestLife = time.Minute

var errStillAsks = errors.New("the change was made, but this request still needs your answer")

// Widen is a person's confirmation of one of a card's widenings.
type Widen struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	// Mode is that of the widening. Without one, Pattern is the Allow pattern as the person left it.
	Mode    action.Mode `json:"mode"`
	Pattern string      `json:"pattern"`
}

// Widen makes a change that quiets cards like one that waits, and has that card judged by it, so that it runs
// as the later ones will. Other cards of its session keep the mode that they arrived in.
func (d *Desk) Widen(w Widen) error {
	return d.send(allow{ID: w.ID, Digest: w.Digest, widen: func(r *request) error {
		if !slices.ContainsFunc(r.card.Load().Widenings, func(offered present.Widening) bool { return offered.Mode == w.Mode }) {
			return ErrNotOffered
		}
		if w.Mode == "" {
			if err := r.coveredBy(w.Pattern); err != nil {
				return err
			}
			return d.g.opts.Rules.AllowPattern(r.project(), w.Pattern)
		}
		if w.Mode == action.ModeContained {
			if err := d.g.opts.Rules.SetProjectMode(r.finding.origin.Project, w.Mode); err != nil {
				return err
			}
		}
		err := d.SetSessionMode(r.session.id, w.Mode)
		if err == nil {
			r.mode, r.elsewhere = w.Mode, ""
		}
		return err
	}})
}

// takeWidening follows the check that the card is still the one that was shown.
func (r *request) takeWidening(ctx context.Context, widen func(*request) error) (_ Outcome, ended bool, _ error) {
	if err := widen(r); err != nil {
		return Outcome{}, false, err
	}
	outcome, ended := r.conclude(ctx, r.g.opts.Rules.Current())
	switch {
	case !ended:
		r.reword()
		return Outcome{}, false, errStillAsks
	case outcome.Result != action.Allowed:
		return outcome, true, errors.New("the change was made, but this request did not run: " + outcome.Message)
	}
	return outcome, true, nil
}

// widenings returns the changes under which the judge would have let this request run.
func (r *request) widenings() (offer present.Widenable) {
	if r.decision.Line != judge.LineMode || r.class() != action.Write || r.Tool != nil ||
		slices.ContainsFunc(r.finding.parts, func(p judge.Part) bool { return p.Cleanup }) {
		return offer
	}
	offer.Pattern = r.proposePattern()
	// The session's mode may have been changed since the request arrived, and an offer never tightens it.
	now := r.session.terms.Load().mode
	if !r.session.listed || now == action.ModeBypass {
		return offer
	}
	offer.AcceptEdits = now != action.ModeContained && r.runsIn(action.ModeAcceptEdits)
	offer.Contained = r.containable && !r.state.Limits.NoRemembering && r.runsIn(action.ModeContained)
	return offer
}

func (r *request) runsIn(mode action.Mode) bool {
	trial := *r
	trial.mode, trial.elsewhere = mode, ""
	trial.decide(r.state)
	return trial.decision.Verdict == action.Run && !slices.Contains(r.state.Limits.ForbiddenModes, mode)
}

// proposePattern returns an Allow pattern that would cover the request, or "".
func (r *request) proposePattern() string {
	var commands [][]string
	exact := false
	for part := range r.asking {
		if !part.Widens() {
			return ""
		}
		commands = append(commands, slices.MinFunc(part.Forms(), func(a, b []string) int { return len(a) - len(b) }))
		// With a star, a program that changes the files it is given could change any of them.
		exact = exact || part.ProjectEdit
	}
	if len(commands) == 0 {
		return ""
	}
	proposals := []string{audit.Pattern(commands), action.CommandLine(commands[0])}
	if exact {
		proposals = proposals[1:]
	}
	for _, pattern := range proposals {
		if r.coveredBy(pattern) == nil && !present.HoldsSecret(pattern) && classify.PatternObstacle(pattern) == "" {
			return pattern
		}
	}
	return ""
}

func (r *request) coveredBy(pattern string) error {
	rule := judge.Rule{Target: judge.TargetCommand, Pattern: pattern}
	if err := rule.Compile(r.g.opts.Home, nil); err != nil {
		return err
	}
	snapshot := r.state.Snapshot
	snapshot.Memory = snapshot.Memory.With(judge.Choice{ID: "trial", Project: r.project(), Words: rule.Terms})
	if judge.Decide(&r.facts, &snapshot).Verdict != action.Run {
		return errors.New("that pattern would not cover this command")
	}
	return nil
}

// sandboxTest is a self-test that cards share.
type sandboxTest struct {
	started time.Time
	// holds is set before done is closed.
	done  chan struct{}
	holds bool
	start sync.Once
}

// testSandbox returns a recent self-test, which may still be under way.
func (g *Gate) testSandbox() *sandboxTest {
	if old := g.sandbox.Load(); old == nil || time.Since(old.started) > sandboxTestLife {
		g.sandbox.CompareAndSwap(old, &sandboxTest{started: time.Now(), done: make(chan struct{})})
	}
	test := g.sandbox.Load()
	test.start.Do(func() {
		go func() {
			test.holds = g.opts.Rules.TestSandbox() == nil
			close(test.done)
		}()
	})
	return test
}
