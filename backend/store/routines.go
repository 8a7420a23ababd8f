package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"

	"byleave/backend/judge"
)

// Routine is a prompt on a schedule.
type Routine struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Prompt    string `json:"prompt"`
	Folder    string `json:"folder"`
	Workspace string `json:"workspace"`
	ModelID   string `json:"modelId"`
	Cron      string `json:"cron"`
	Zone      string `json:"zone"`
	Writes    Writes `json:"writes"`
	Paused    bool   `json:"paused"`
	NextAt    int64  `json:"nextAt"`
}

// Writes is what a routine may change: tools as "connector/tool", and commands as patterns.
type Writes struct {
	Tools        []string `json:"tools"`
	Commands     []string `json:"commands"`
	ProjectEdits bool     `json:"projectEdits"`
}

// Value implements driver.Valuer.
func (w Writes) Value() (driver.Value, error) {
	encoded, err := json.Marshal(w)
	return string(encoded), err
}

// Scan implements sql.Scanner.
func (w *Writes) Scan(column any) error { return json.Unmarshal(fmt.Appendf(nil, "%s", column), w) }

const (
	routineColumns = `id, name, prompt, folder, workspace, model_id, cron, zone, writes, paused, next_at`
	ownRoutines    = `SELECT ` + routineColumns + ` FROM routines WHERE user_id = ? AND organization_id = ?`
)

func (r *Routine) columns() []any {
	return []any{&r.ID, &r.Name, &r.Prompt, &r.Folder, &r.Workspace, &r.ModelID, &r.Cron, &r.Zone, &r.Writes, &r.Paused, &r.NextAt}
}

// Routines returns an identity's routines, by name.
func (s *Store) Routines(who judge.Identity) ([]Routine, error) {
	return All(s, (*Routine).columns, ownRoutines+` ORDER BY name COLLATE NOCASE, id`, who.User, who.Organization)
}

// Routine returns one of an identity's routines.
func (s *Store) Routine(who judge.Identity, id string) (Routine, error) {
	rows, err := All(s, (*Routine).columns, ownRoutines+` AND id = ?`, who.User, who.Organization, id)
	return only("routine", rows, err)
}

// SaveRoutine stores a routine, or replaces the one with its id.
func (tx *Tx) SaveRoutine(who judge.Identity, r *Routine) {
	tx.Exec(`INSERT OR REPLACE INTO routines (user_id, organization_id, `+routineColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		append([]any{who.User, who.Organization}, r.columns()...)...)
}

// RemoveRoutine deletes a routine with its runs and held calls.
func (tx *Tx) RemoveRoutine(who judge.Identity, id string) {
	tx.Exec(`DELETE FROM conversations WHERE user_id = ? AND organization_id = ? AND routine_id = ?`, who.User, who.Organization, id)
	tx.Exec(`DELETE FROM routines WHERE id = ?`, id)
}

// HeldCall names a routine's call that waits for the person.
type HeldCall struct {
	RoutineID, RunID string
	Seq, Until       int64
}

// HeldCalls returns an identity's held calls, oldest first.
func (s *Store) HeldCalls(who judge.Identity) ([]HeldCall, error) {
	return All(s, func(h *HeldCall) []any { return []any{&h.RoutineID, &h.RunID, &h.Seq, &h.Until} },
		`SELECT routine_id, id, seq, until FROM held_calls CROSS JOIN conversations ON id = conversation_id
		WHERE user_id = ? AND organization_id = ? ORDER BY until, seq`, who.User, who.Organization)
}

// Hold stores a held call.
func (tx *Tx) Hold(h HeldCall) {
	tx.Exec(`INSERT INTO held_calls VALUES (?, ?, ?)`, h.RunID, h.Seq, h.Until)
}

// Unhold deletes a held call, and leaves its message.
func (tx *Tx) Unhold(h HeldCall) {
	tx.Exec(`DELETE FROM held_calls WHERE conversation_id = ? AND seq = ?`, h.RunID, h.Seq)
}
