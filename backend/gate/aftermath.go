package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/undo"
)

const (
	// endPatience is how long a caller waits for the point that closes its action.
	endPatience = time.Second
	// editTime is when an edit that an agent makes itself is looked for.
	editTime = 2 * time.Second
	// longestTurn bounds the points that are remembered for an agent which never says that its turn is over.
	longestTurn = 256
)

// unfinished holds the points of a session's actions whose end nobody will report.
type unfinished struct {
	mu   sync.Mutex
	kept []kept
	// turn has those that may still be open when the turn ends: presuming closes none whose action changed nothing.
	turn []kept
	// warmed is set once the session's project has begun to be saved.
	warmed bool
}

func (u *unfinished) take() (all []kept) {
	u.mu.Lock()
	defer u.mu.Unlock()
	all, u.kept = u.kept, nil
	return all
}

// end closes the point of an action that has just ended.
func (k kept) end() {
	k.closeWith(func(p *undo.Project, ctx context.Context, id undo.ID) error {
		_, err := p.End(ctx, id)
		return err
	})
}

// presumeEnd closes a point if its action has been seen to change anything.
func (k kept) presumeEnd() { k.closeWith((*undo.Project).PresumeEnd) }

// closeWith closes a point. If that fails, it is only less certain who changed what.
func (k kept) closeWith(how func(*undo.Project, context.Context, undo.ID) error) {
	if k.id != 0 {
		ctx, cancel := context.WithTimeout(context.Background(), longestKeep)
		defer cancel()
		_ = how(k.points, ctx, k.id)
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

// EndTurn says that an outside caller's actions are all over, so that later changes are not laid to them.
func (g *Gate) EndTurn(c *action.Caller) {
	u := &g.sessionFor(g.opts.Rules.Latest(), c, false).unfinished
	u.mu.Lock()
	turn := u.turn
	u.turn, u.kept = nil, nil
	u.mu.Unlock()
	if len(turn) == 0 {
		return
	}
	atMost(context.Background(), endPatience, func() {
		for _, k := range turn {
			k.closeWith((*undo.Project).EndByNow)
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
	ended := func(old kept) bool {
		return slices.ContainsFunc(all, func(k kept) bool { return k.id != 0 && k.whole && k.checkout == old.checkout })
	}
	r.earlier = slices.DeleteFunc(r.earlier, ended)
	if r.Finishes || len(all) == 0 {
		return all
	}
	u := &r.session.unfinished
	u.mu.Lock()
	defer u.mu.Unlock()
	u.kept = append(u.kept, all...)
	u.turn = append(slices.DeleteFunc(u.turn, ended), all...)
	u.turn = u.turn[max(0, len(u.turn)-longestTurn):]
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
