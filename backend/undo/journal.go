package undo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// journal is an undo that has begun. It is empty if there is none.
type journal struct {
	before, target ID
	steps          []step
}

// staging starts the names of the undo's temporary files.
func (j journal) staging() string {
	if j.before == 0 {
		return ""
	}
	return fmt.Sprintf(".byleave-undo-%d-", j.before)
}

func (s *store) journal(ctx context.Context) (j journal, err error) {
	var path string
	var before, after []byte
	err = s.each(ctx, "SELECT * FROM journal ORDER BY path", nil, []any{&path, &j.before, &j.target, &before, &after}, func() error {
		old, oldErr := decodeVersion(before)
		next, nextErr := decodeVersion(after)
		j.steps = append(j.steps, step{path, old, next})
		return errors.Join(oldErr, nextErr)
	})
	return j, err
}

// setJournal returns once the journal, and every copy made before it, would survive a power cut.
func (p *Project) setJournal(j journal) error {
	if _, err := p.store.writer.Exec("PRAGMA synchronous = FULL"); err != nil {
		return err
	}
	defer func() { _, _ = p.store.writer.Exec("PRAGMA synchronous = NORMAL") }() // otherwise it is only slower
	err := p.store.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM journal")
		for i := 0; i < len(j.steps) && err == nil; i++ {
			s := j.steps[i]
			_, err = tx.Exec("INSERT INTO journal VALUES (?, ?, ?, ?, ?)", []byte(s.path), j.before, j.target, s.old.encode(), s.new.encode())
		}
		return err
	})
	if err == nil {
		p.staging = j.staging()
	}
	p.keeper.beat()
	return err
}
