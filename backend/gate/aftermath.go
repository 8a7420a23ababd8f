package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
)

const (
	// endPatience is how long a caller waits for the point that closes its action.
	endPatience = time.Second
	// editTime is when an edit that an agent makes itself is looked for.
	editTime = 2 * time.Second
)

// unfinished holds the points of a session's actions whose end nobody will report.
type unfinished struct {
	mu   sync.Mutex
	kept []kept
	// warmed is set once the session's project has begun to be saved.
	warmed bool
}

func (u *unfinished) take() (all []kept) {
	u.mu.Lock()
	defer u.mu.Unlock()
	all, u.kept = u.kept, nil
	return all
}

// end closes a point. If that fails, it is only less certain who changed what.
func (k kept) end() {
	if k.id != 0 {
		ctx, cancel := context.WithTimeout(context.Background(), longestKeep)
		defer cancel()
		_, _ = k.points.End(ctx, k.id)
	}
}

// presumeEnd closes a point if its action has been seen to change anything.
func (k kept) presumeEnd() {
	if k.id != 0 {
		ctx, cancel := context.WithTimeout(context.Background(), longestKeep)
		defer cancel()
		_ = k.points.PresumeEnd(ctx, k.id) // as in end
	}
}

// Finished says that an allowed action has ended, so that later changes are not laid to it.
func (g *Gate) Finished(allowed Outcome) {
	if allowed.Approval == nil || len(allowed.Approval.kept) == 0 {
		return
	}
	atMost(context.Background(), endPatience, func() {
		for _, k := range allowed.Approval.kept {
			k.end()
		}
		g.opts.Changed.Notify()
	})
}

// FinishesWith calls Finished, in the background, once a process has ended.
func (g *Gate) FinishesWith(allowed Outcome, pid int) {
	if allowed.Approval == nil || len(allowed.Approval.kept) == 0 || pid == 0 {
		return
	}
	go func() {
		life := g.opts.Rules.Latest().Life()
		for born, pause := birth(pid), 2*time.Millisecond; born != 0 && birth(pid) == born; pause = min(pause+pause/4, time.Second) {
			select {
			case <-time.After(pause):
			case <-life.Done():
				return
			}
		}
		g.Finished(allowed)
	}()
}

// handOver gives away the points of a request that is being released.
func (r *request) handOver() []kept {
	all := r.kept
	r.kept = nil
	// A point of everything ends the session's earlier actions there by itself.
	r.earlier = slices.DeleteFunc(r.earlier, func(old kept) bool {
		return slices.ContainsFunc(all, func(k kept) bool { return k.id != 0 && k.whole && k.checkout == old.checkout })
	})
	if r.Finishes || len(all) == 0 {
		return all
	}
	u := &r.session.unfinished
	u.mu.Lock()
	defer u.mu.Unlock()
	u.kept = append(u.kept, all...)
	for _, k := range all {
		if !k.whole && !k.shared {
			time.AfterFunc(editTime, k.presumeEnd)
		}
	}
	return all
}

// tidy does, in the background, what a request should not wait for: it takes the
// session's earlier actions to have ended, and starts to save a new session's project.
func (r *request) tidy() {
	r.dropPoints()
	for _, k := range r.earlier {
		go k.presumeEnd()
	}
	r.earlier = nil
	s, origin := r.session, r.finding.origin
	if !s.listed || origin.Project == "" || r.finding.blind || r.mode == action.ModePlan || !r.state.Undoes(origin.Project) {
		return
	}
	s.unfinished.mu.Lock()
	defer s.unfinished.mu.Unlock()
	if !s.unfinished.warmed {
		s.unfinished.warmed = true
		go r.g.warm(s, origin.Folder)
		context.AfterFunc(s.life, func() {
			for _, k := range s.unfinished.take() {
				k.presumeEnd()
			}
		})
	}
}

func (g *Gate) warm(s *Session, folder string) {
	// A point that cannot be taken is reported by the request that needs it.
	if points, err := g.pointsOf(s.who.User, g.newSurvey(false).checkoutAt(folder).checkout); err == nil {
		points.Warm()
		g.opts.Changed.Notify()
	}
}
