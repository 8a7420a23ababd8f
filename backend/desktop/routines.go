package desktop

import (
	"context"
	"errors"
	"time"

	"byleave/backend/routine"
	"byleave/backend/store"
)

// Routines is the screen of routines.
type Routines struct{ app *App }

// List returns the routines.
func (r *Routines) List() ([]routine.Listed, error) { return r.app.assistant.Routines.List() }

// Runs returns a routine's history.
func (r *Routines) Runs(id string, limit int) ([]store.Conversation, error) {
	return r.app.assistant.Routines.Runs(id, limit)
}

// Upcoming returns a schedule's next three times.
func (r *Routines) Upcoming(cron, zone string) ([]int64, error) {
	return routine.Upcoming(cron, zone, time.Now(), 3)
}

// Propose asks the model which writes a routine needs.
func (r *Routines) Propose(draft store.Routine) (store.Writes, error) {
	return r.app.assistant.Routines.Propose(context.Background(), draft)
}

// SavedRoutine names the routine that was stored, unless its list must first be confirmed.
type SavedRoutine struct {
	ID              string `json:"id"`
	NeedsConfirming bool   `json:"needsConfirming"`
}

// Save stores a routine.
func (r *Routines) Save(draft store.Routine, confirmed bool) (SavedRoutine, error) {
	id, err := r.app.assistant.Routines.Save(draft, confirmed)
	if errors.Is(err, routine.ErrUnconfirmed) {
		return SavedRoutine{NeedsConfirming: true}, nil
	}
	return SavedRoutine{ID: id}, err
}

// RunNow starts a run.
func (r *Routines) RunNow(id string) error { return r.app.assistant.Routines.RunNow(id) }

// Pause takes a routine off its schedule, or puts it back.
func (r *Routines) Pause(id string, paused bool) error {
	return r.app.assistant.Routines.Pause(id, paused)
}

// Delete erases a routine and its history.
func (r *Routines) Delete(id string) error { return r.app.assistant.Routines.Delete(id) }
