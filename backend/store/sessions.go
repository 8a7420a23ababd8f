package store

import (
	"database/sql"
	"errors"
	"time"

	"byleave/backend/action"
)

// SessionMode returns an outside session's mode, or "", and whether the person gave it.
func (s *Store) SessionMode(key []byte) (mode action.Mode, chosen bool, err error) {
	if err = s.Row(`SELECT mode, chosen FROM session_modes WHERE key = ?`, key).Scan(&mode, &chosen); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return mode, chosen, err
}

// SetSessionMode keeps the mode that the person gave a session across a restart.
func (tx *Tx) SetSessionMode(key []byte, mode action.Mode) {
	tx.Exec(`INSERT OR REPLACE INTO session_modes VALUES (?, ?, true, unixepoch())`, key, mode)
}

// BeginSession notes the mode that a session began in, unless it has one.
func (tx *Tx) BeginSession(key []byte, mode action.Mode) {
	tx.Exec(`INSERT OR IGNORE INTO session_modes VALUES (?, ?, false, unixepoch())`, key, mode)
}

// EndSession forgets a session's mode.
func (tx *Tx) EndSession(key []byte) { tx.Exec(`DELETE FROM session_modes WHERE key = ?`, key) }

// ForgetSessions forgets the modes that sessions began in before a time.
func (tx *Tx) ForgetSessions(before time.Time) {
	tx.Exec(`DELETE FROM session_modes WHERE NOT chosen AND set_at < ?`, before.Unix())
}

// EndSessions forgets the modes of all outside sessions.
func (tx *Tx) EndSessions() { tx.Exec(`DELETE FROM session_modes`) }
