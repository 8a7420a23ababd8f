package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"byleave/backend/audit"
	"byleave/backend/classify/place"
	"byleave/backend/rules"
	"byleave/backend/undo"
)

var (
	// keepPatience is how long a request waits for a restore point that makes no progress.
	keepPatience = 30 * time.Second
	// slowPoint is how long one may take before the request is looked at again.
	slowPoint = time.Second
)

// longestKeep bounds the wait for one that does make progress.
const longestKeep = 5 * time.Minute

const switchedOff = "Undo is switched off for this project"

var errSlow = errors.New("the project is still being saved")

// kept is the attempt to keep a restore point of one stake. It has a point, or else says why not.
type kept struct {
	stake
	points *undo.Project
	id     undo.ID
	unkept string
}

// unkept says why the request cannot have all its restore points under a state, as far as is known yet.
func (r *request) unkept(state *rules.State) string {
	if slices.ContainsFunc(r.finding.stakes, func(s stake) bool { return !s.shared && !state.Undoes(s.project) }) {
		return switchedOff
	}
	return cmp.Or(r.unready, r.finding.uncovered)
}

// foresee finds out, for a card, whether restore points can be expected.
func (r *request) foresee(ctx context.Context) {
	all, user := r.finding.stakes, r.session.who.User
	if len(all) == 0 || r.unready != "" {
		return
	}
	r.unready = patiently(ctx, r.session.life, r.g, func(blind bool) string {
		if blind {
			return errStalled.Error()
		}
		for _, s := range all {
			points, err := r.g.pointsOf(user, s.checkout)
			if err == nil {
				err = points.Ready(s.whole)
			}
			if err != nil && !s.shared {
				return err.Error()
			}
		}
		return ""
	})
	if r.unready != "" {
		r.decide(r.state)
	}
}

// keep takes the restore points of an allow. It returns [rules.ErrStale] if the request must be
// decided again: because one failed that the decision counted on, or because time has passed.
func (e ending) keep(ctx context.Context) error {
	r, began, tried := e.request, time.Now(), false
	for _, s := range r.finding.stakes {
		same := func(k kept) bool { return k.checkout == s.checkout && slices.Equal(k.paths, s.paths) }
		switch {
		case slices.ContainsFunc(r.kept, same):
		case !r.state.Undoes(s.project):
			r.kept = append(r.kept, kept{stake: s, unkept: switchedOff})
		default:
			k := r.keepOne(ctx, s)
			if r.kept, tried = append(r.kept, k), true; !s.shared {
				r.unready = cmp.Or(r.unready, k.unkept)
			}
		}
	}
	if !tried {
		return nil
	}
	_, interrupted := r.interruption(ctx)
	slow := time.Since(began) > slowPoint
	if slow && !interrupted && !r.lookedAgain {
		r.lookedAgain = true
		r.look(ctx)
	}
	failed := r.unkept(r.state) != r.facts.Unkept
	if failed {
		r.withdrawPromise(ctx)
	}
	if interrupted || slow || failed {
		return rules.ErrStale
	}
	return nil
}

// keepOne waits for a point for as long as that makes progress and anybody wants the action.
func (r *request) keepOne(ctx context.Context, s stake) kept {
	failed := func(err error) kept { return kept{stake: s, unkept: err.Error()} }
	if r.finding.blind {
		return failed(errStalled)
	}
	limit := longestKeep
	if !r.Caller.Deadline.IsZero() {
		limit = min(limit, time.Until(r.Caller.Deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	opened, done, needed := make(chan *undo.Project, 1), make(chan kept), r.countedOn()
	go func() {
		k := kept{stake: s}
		if err := k.take(ctx, r.g, r.session, needed, opened); err != nil {
			k.unkept = err.Error()
		}
		select {
		case done <- k:
		case <-ctx.Done():
			k.end()
		}
	}()
	var points *undo.Project
	var progress undo.Progress
	stalled := time.NewTicker(keepPatience)
	defer stalled.Stop()
	for {
		select {
		case k := <-done:
			return k
		case points = <-opened:
			continue
		case <-stalled.C:
			if points == nil || points.Progress() == progress {
				return failed(errStalled)
			}
			progress = points.Progress()
			continue
		case <-ctx.Done():
		case <-r.session.life.Done():
		}
		if points != nil && s.whole && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			points.Warm()
		}
		return failed(errSlow)
	}
}

// take may outlive its request.
func (k *kept) take(ctx context.Context, g *Gate, s *Session, needed []string, opened chan<- *undo.Project) (err error) {
	if k.points, err = g.pointsOf(s.who.User, k.checkout); err != nil {
		return err
	}
	opened <- k.points
	point, err := k.points.Keep(ctx, undo.Label{Session: s.id}, k.paths...)
	k.id = point.ID
	for _, gap := range point.Missed {
		missed := filepath.Join(k.checkout, gap.Path)
		if slices.ContainsFunc(needed, func(path string) bool { return place.Within(path, missed) }) {
			return fmt.Errorf("%s %s", gap.Path, gap.Reason)
		}
	}
	leavesOut := k.points.Sieve()
	for i := 0; i < len(needed) && err == nil; i++ {
		if reason := leavesOut(needed[i]); reason != "" && reason != undo.Outside {
			err = fmt.Errorf("%s %s", filepath.Base(needed[i]), reason)
		}
	}
	return err
}

// dropPoints gives up points that no action has followed. They would be out of date by the time that one does.
func (r *request) dropPoints() {
	for _, k := range r.kept {
		go k.end()
	}
	r.kept, r.lookedAgain = nil, false
}

// loggedPoints ties an allow's row to its restore points.
func (r *request) loggedPoints() audit.Points {
	var all []audit.Point
	for _, k := range r.kept {
		all = append(all, audit.Point{Folder: k.checkout, ID: int64(k.id), Unkept: k.unkept, Shared: k.shared})
	}
	return audit.NewPoints(all)
}
