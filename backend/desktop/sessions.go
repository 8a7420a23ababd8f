package desktop

import (
	"context"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/rewind"
)

// Sessions is the screen of sessions, their changes and Undo.
type Sessions struct{ app *App }

func (s *Sessions) rewinder() *rewind.Rewinder { return s.app.service.Rewinder }

// List returns the live sessions, and up to so many past ones.
func (s *Sessions) List(past int) ([]rewind.Session, error) { return s.rewinder().Sessions(past) }

// One returns a session.
func (s *Sessions) One(id string) (rewind.Session, error) { return s.rewinder().Session(id) }

// SetMode changes a live session's mode.
func (s *Sessions) SetMode(id, mode string) error {
	return s.app.service.Desk.SetSessionMode(id, action.Mode(mode))
}

// Steps returns a session's latest actions and undos, with what they changed.
func (s *Sessions) Steps(id string, limit int) ([]rewind.Step, error) {
	return s.rewinder().Steps(context.Background(), id, limit)
}

// Diff shows what an action did to a file or, if undoing is set, what going back would.
func (s *Sessions) Diff(seq int64, folder, key string, undoing bool) (present.Diff, error) {
	return s.rewinder().Diff(context.Background(), rewind.Target{Seq: seq, Folder: folder}, key, undoing)
}

// Preview lists what an undo would change.
func (s *Sessions) Preview(order rewind.Order) (*rewind.Preview, error) {
	return s.rewinder().Preview(context.Background(), order)
}

// Undo does what a preview showed.
func (s *Sessions) Undo(order rewind.Order) (*rewind.Result, error) {
	return s.rewinder().Undo(context.Background(), order)
}

// Storage returns the space used, the limits, and each project's state.
func (s *Sessions) Storage() (rewind.Storage, error) {
	return s.rewinder().Storage(context.Background())
}

// Switch turns a project's restore points on or off.
func (s *Sessions) Switch(folder string, on bool) error {
	return s.app.service.Rules.SetUndo(folder, on)
}

// Settle finishes an undo that was cut short, or takes it back.
func (s *Sessions) Settle(folder string, back bool) ([]rewind.Skipped, error) {
	return s.rewinder().Settle(context.Background(), folder, back)
}

// Erase deletes a folder's restore points.
func (s *Sessions) Erase(folder string) error {
	return s.rewinder().Erase(context.Background(), folder)
}
