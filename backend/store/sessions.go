package store

import (
	"database/sql"
	"errors"

	"byleave/backend/action"
)

// SessionMode returns the mode that the person gave an outside session, or "".
func (s *Store) SessionMode(key []byte) (mode action.Mode, err error) {
	if err = s.Row(`SELECT mode FROM session_modes WHERE key = ?`, key).Scan(&mode); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return mode, err
}

// SetSessionMode keeps that mode across a restart, or with "" forgets it.
func (tx *Tx) SetSessionMode(key []byte, mode action.Mode) {
	if tx.Exec(`DELETE FROM session_modes WHERE key = ?`, key); mode != "" {
		tx.Exec(`INSERT INTO session_modes VALUES (?, ?)`, key, mode)
	}
}

// EndSessions forgets the modes of all outside sessions.
func (tx *Tx) EndSessions() { tx.Exec(`DELETE FROM session_modes`) }
