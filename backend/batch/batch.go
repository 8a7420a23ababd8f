// Package batch lets callers that arrive together share one costly step, such as a commit or a write.
package batch

import (
	"runtime"
	"sync"
)

// Group gathers items into rounds. The zero value is ready.
type Group[T any] struct {
	mu   sync.Mutex
	open *round[T]

	// turn admits one round at a time, and guards crowded.
	turn    sync.Mutex
	crowded bool
}

type round[T any] struct {
	items []T
	done  sync.WaitGroup
	err   error
}

// Do returns once a flush has dealt with the item, and returns that flush's error.
// Flushes never overlap, and see items in the order in which they came.
func (g *Group[T]) Do(item T, flush func([]T) error) error {
	g.mu.Lock()
	if r := g.open; r != nil {
		r.items = append(r.items, item)
		g.mu.Unlock()
		r.done.Wait()
		return r.err
	}
	r := &round[T]{items: []T{item}}
	r.done.Add(1)
	defer r.done.Done()
	g.open = r
	g.mu.Unlock()

	waited := !g.turn.TryLock()
	if waited {
		g.turn.Lock()
	}
	defer g.turn.Unlock()
	if g.crowded {
		// This lets those who are ready to run join. A lone caller never pays for it.
		runtime.Gosched()
	}
	g.mu.Lock()
	g.open = nil
	g.mu.Unlock()
	g.crowded = waited || len(r.items) > 1
	r.err = flush(r.items)
	return r.err
}
