package gate

import (
	"fmt"
	"slices"
	"sync"

	"byleave/backend/action"
	"byleave/backend/present"
)

// The limits on waiting cards. One flooding session leaves room for the others.
const (
	mostPerSession   = 1000
	mostWaiting      = 2000
	mostWaitingBytes = 256 << 20
)

var tooMany = fmt.Sprintf("Too many requests are waiting for an answer (at most %d in a session and %d in all, of %d MiB together).",
	mostPerSession, mostWaiting, mostWaitingBytes>>20)

// queue holds the requests that have cards, oldest first.
type queue struct {
	mu      sync.Mutex
	waiting []*request
	bytes   int
}

// add reports whether there was room.
func (q *queue) add(r *request) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) >= mostWaiting || r.session.waiting.Load() >= mostPerSession || q.bytes+size(&r.Action) > mostWaitingBytes {
		return false
	}
	r.session.waiting.Add(1)
	q.waiting, q.bytes = append(q.waiting, r), q.bytes+size(&r.Action)
	return true
}

func (q *queue) remove(r *request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	r.session.waiting.Add(-1)
	q.waiting, q.bytes = slices.DeleteFunc(q.waiting, func(other *request) bool { return other == r }), q.bytes-size(&r.Action)
}

func (q *queue) all() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.waiting)
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

func (q *queue) find(id string) *request {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.IndexFunc(q.waiting, func(r *request) bool { return r.id == id }); i >= 0 {
		return q.waiting[i]
	}
	return nil
}

// cards leaves out those of an ended session, which the next user must not see even for a moment.
func (q *queue) cards() []*present.Card {
	cards := []*present.Card{}
	for _, r := range q.all() {
		if r.session.life.Err() == nil {
			cards = append(cards, r.card.Load())
		}
	}
	return cards
}

// Reconsider has every waiting request judged afresh, as after a connector's sign-in.
func (g *Gate) Reconsider() {
	for _, r := range g.queue.all() {
		select {
		case r.nudge <- struct{}{}:
		default:
		}
	}
}

// size is about how much memory an action holds.
func size(a *action.Action) int {
	total := len(a.Command) + len(a.Arguments) + len(a.URL)
	for _, f := range a.Files {
		total += len(f.Old) + len(f.New) + len(f.Patch)
	}
	return total
}
