package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	defaultTimeout = time.Hour
	// deadlineMargin ends a card early enough for the refusal to reach a caller that is about to give up.
	deadlineMargin = 2 * time.Second

	// The limits on waiting cards. One flooding session leaves room for the others.
	mostPerSession   = 1000
	mostWaiting      = 2000
	mostWaitingBytes = 256 << 20

	// clockCheckEvery bounds how long a card outlives its deadline after the machine has slept.
	clockCheckEvery = 30 * time.Second
)

// wait gives a request a card, and returns when the card ends.
func (g *Gate) wait(ctx context.Context, r *request) Outcome {
	r.subject = present.NewSubject(&r.Action)
	r.ended = make(chan Outcome, 1)
	r.expires = r.arrived.Add(cmp.Or(r.finding.timeout, defaultTimeout))
	if deadline := r.Caller.Deadline; !deadline.IsZero() {
		left := deadline.Sub(r.arrived)
		r.expires = r.arrived.Add(min(r.expires.Sub(r.arrived), left-min(deadlineMargin, left/10)))
	}
	if !r.HeldUntil.IsZero() {
		r.expires = r.HeldUntil
	}
	if g.enqueue(r) && r.OnWait != nil {
		r.OnWait()
	}

	for {
		select {
		case outcome := <-r.ended:
			return unlessLeft(ctx, r, outcome)
		case <-ctx.Done():
			g.end(r.stopped(action.Cancelled, callerLeft))
			return unlessLeft(ctx, r, <-r.ended)
		case <-time.After(min(time.Until(r.expires), clockCheckEvery)):
			if r.pastDeadline() {
				g.end(r.expired())
			}
		}
	}
}

const callerLeft = "the caller stopped waiting"

// unlessLeft withholds an allow that crossed with the caller's leaving.
func unlessLeft(ctx context.Context, r *request, outcome Outcome) Outcome {
	if outcome.Result == action.Allowed && ctx.Err() != nil {
		return r.stopped(action.Cancelled, callerLeft).outcome()
	}
	return outcome
}

// enqueue reports whether the request got a card. If not, it has ended.
func (g *Gate) enqueue(r *request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	// The rules may have changed since the first look.
	e, settled := g.settleLocked(r)
	if !settled && (len(g.waiting) >= mostWaiting || r.session.waiting >= mostPerSession || g.waitingBytes+size(&r.Action) > mostWaitingBytes) {
		e, settled = r.stopped(action.Refused, fmt.Sprintf(
			"Too many requests are waiting for an answer (at most %d in a session and %d in all, of %d MiB together).", mostPerSession, mostWaiting, mostWaitingBytes>>20)), true
	}
	if settled {
		g.finishLocked(e)
		return false
	}
	r.card = g.cardLocked(r)
	r.session.waiting++
	g.waitingBytes += size(&r.Action)
	g.waiting = append(g.waiting, r)
	g.opts.Changed.Notify()
	return true
}

func (g *Gate) cardLocked(r *request) *present.Card {
	return present.NewCard(&present.Question{
		ID: r.id, Caller: r.Caller, Project: r.session.project, Organization: g.active.governance.Organization.Name, Expires: r.expires,
		Action: &r.Action, Subject: r.subject, Parts: r.finding.parts, Decision: r.decision,
		ToolChange: r.tool.Change, ConnectFirst: r.tool.NeedsSignIn,
	})
}

// end ends a request, unless something else already has.
func (g *Gate) end(e ending) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !e.over {
		g.finishLocked(e)
	}
}

// wallClock is the time that the person's clock shows.
var wallClock = func() time.Time { return time.Now().Round(0) }

// pastDeadline asks both clocks: the monotonic one stops during sleep, and the wall clock can be set back.
func (r *request) pastDeadline() bool {
	return time.Now().After(r.expires) || wallClock().After(r.expires.Round(0))
}

func (g *Gate) cancelLocked(requests []*request, cause string) {
	endings := make([]ending, len(requests))
	for i, r := range requests {
		endings[i] = r.stopped(action.Cancelled, cause)
	}
	g.finishLocked(endings...)
}

// finishLocked logs endings in one commit, and tells their callers.
func (g *Gate) finishLocked(endings ...ending) {
	if len(endings) == 0 {
		return
	}
	g.releaseLocked(g.opts.Store.Update(func(tx *store.Tx) {
		for _, e := range endings {
			tx.Log(g.entryLocked(e), e.usedChoices()...)
		}
	}), endings...)
}

// releaseLocked tells callers of endings whose commit returned logErr.
func (g *Gate) releaseLocked(logErr error, endings ...ending) {
	for _, e := range endings {
		e.over = true
		if e.card != nil {
			e.session.waiting--
			g.waitingBytes -= size(&e.Action)
		}
		e.ended <- logged(e.outcome(), logErr)
	}
	g.waiting = slices.DeleteFunc(g.waiting, func(r *request) bool { return r.over })
	g.opts.Changed.Notify()
}

// Reconsider judges every waiting request afresh, as after a connector's sign-in.
func (g *Gate) Reconsider() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reconsiderLocked()
}

// reconsiderLocked settles the cards that the rules now cover, and rewords those that they change.
func (g *Gate) reconsiderLocked() {
	var endings []ending
	for _, r := range g.waiting {
		shown, shownTool := r.decision, r.tool
		e, settled := g.settleLocked(r)
		reexamined := settled && e.result == action.Allowed
		if reexamined {
			// What a path leads to may have changed while the card waited.
			r.finding = g.examine(r)
			e, settled = g.settleLocked(r)
		}
		switch {
		case r.pastDeadline():
			endings = append(endings, r.expired())
		case settled:
			endings = append(endings, e)
		case reexamined || shownTool != r.tool || !shown.Equal(r.decision):
			r.card = g.cardLocked(r)
		}
	}
	g.finishLocked(endings...)
	g.opts.Changed.Notify()
}
