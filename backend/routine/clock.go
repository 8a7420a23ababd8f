package routine

import (
	"context"
	"errors"
	"log"
	"time"

	"byleave/backend/store"
)

const (
	// lookEvery is how often the wall clock is read. A timer would stop during sleep.
	lookEvery = 10 * time.Second
	// settleFor bounds the looks that a burst of changes causes.
	settleFor = 250 * time.Millisecond
)

// Follow starts routines when they are due and gives held calls their cards, until ctx ends.
func (rs *Routines) Follow(ctx context.Context) {
	defer rs.waiting.Wait()
	changed, unwatch := rs.Runner.Changed.Listen()
	defer unwatch()
	for {
		if err := errors.Join(rs.StartDue(time.Now()), rs.raiseHeld(ctx), rs.eraseUnheld()); err != nil {
			log.Print("routines: ", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			time.Sleep(settleFor)
		case <-time.After(lookEvery):
		}
	}
}

// StartDue starts each routine whose time has come, once however many times it missed.
// The next time is stored first, so neither a crash nor a clock set back runs it twice.
func (rs *Routines) StartDue(now time.Time) error {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	who := rs.Runner.Who()
	routines, listErr := rs.Runner.Store.Routines(who)
	errs := []error{listErr}
	for _, r := range routines {
		if r.Paused || r.NextAt > now.UnixMilli() {
			continue
		}
		// A schedule with no time left has run its course.
		r.Paused = schedule(&r, now) != nil
		// The window is told by the run. Telling it of a failure here would wake Follow again at once.
		err := rs.Runner.Store.Update(func(tx *store.Tx) { tx.SaveRoutine(who, &r) })
		if err == nil {
			err = rs.startLocked(who, &r)
		}
		if !errors.Is(err, errRunning) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
