package gate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"byleave/backend/classify/place"
	"byleave/backend/evidence"
)

// restorable answers a card's evidence from the points that the request would take, as things stand.
// Its result may be called from any goroutine.
func (r *request) restorable() evidence.Restorable {
	r.promised = cmp.Or(r.promised, new(sync.Map))
	all, state, unready, user, said := r.finding.stakes, r.state, r.unready, r.session.who.User, r.promised
	return func(_ string, paths []string) (missing []string, obstacle string) {
		missing = slices.Clone(paths)
		for _, at := range all {
			if !slices.ContainsFunc(missing, at.holds) {
				continue
			}
			points, err := r.g.pointsOf(user, at.checkout)
			switch {
			case !state.Undoes(at.project):
				return nil, switchedOff
			case unready != "":
				return nil, unready
			case err != nil:
				return nil, err.Error()
			}
			leavesOut := points.Sieve()
			missing = slices.DeleteFunc(missing, func(path string) bool {
				kept := at.holds(path) && leavesOut(path) == ""
				if kept {
					said.Store(path, true)
				}
				return kept
			})
		}
		return missing, ""
	}
}

// holds reports whether the stake's point would look at a resolved path.
func (s stake) holds(path string) bool {
	return s.whole && place.Within(path, s.checkout) || slices.ContainsFunc(s.paths, func(named string) bool { return place.Within(path, named) })
}

// countedOn lists the files that a point must not miss: those whose replacement counts on Undo, and those that a card has promised.
func (r *request) countedOn() (paths []string) {
	for i := range r.finding.parts {
		if r.finding.uncovered == "" {
			paths = append(paths, r.finding.parts[i].Replaced...)
		}
	}
	for path := range cmp.Or(r.promised, new(sync.Map)).Range {
		paths = append(paths, path.(string))
	}
	return paths
}

// withdrawPromise gathers a card's evidence afresh, since what it says of Undo no longer holds.
func (r *request) withdrawPromise(ctx context.Context) {
	if r.waiter != nil && !r.inquiry.Empty() {
		r.shown.stakes = r.inquiry.Outline()
		r.gatherLater(ctx)
	}
}
