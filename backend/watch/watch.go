// Package watch tells listeners that something changed, and leaves them to read what.
package watch

import "sync"

// Signal wakes its listeners. Wake-ups coalesce and are never lost: a listener
// always wakes at least once after the last change. The zero value is ready.
type Signal struct {
	mu        sync.Mutex
	listeners map[chan struct{}]struct{}
}

// Listen returns a channel that is ready after each change, and closed by stop.
func (s *Signal) Listen() (changed <-chan struct{}, stop func()) {
	listener := make(chan struct{}, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listeners == nil {
		s.listeners = map[chan struct{}]struct{}{}
	}
	s.listeners[listener] = struct{}{}
	return listener, sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, listener)
		close(listener)
	})
}

// Notify announces a change. It never blocks.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for listener := range s.listeners {
		select {
		case listener <- struct{}{}:
		default:
		}
	}
}
