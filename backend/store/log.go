package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"

	"byleave/backend/policy"
)

// Entry is one decision in the log. Its text is already redacted and bounded.
type Entry struct {
	Seq                    int64
	ID                     string
	Time                   int64
	UserID, OrganizationID string
	Agent, Project         string
	Kind, Connector        string
	Summary, Detail        string
	// Digest is a keyed digest of the whole action.
	Digest            []byte
	Class, Result     string
	Line              int64
	Reason, DecidedBy string
	// Answer is empty unless a person gave one.
	Answer string
	// Waited is in milliseconds.
	Waited int64
	Hash   []byte
}

const entryColumns = `seq, id, time, user_id, organization_id, agent, project, kind, connector, summary, detail, digest,
	class, result, line, reason, decided_by, answer, waited, hash`

func (e *Entry) columns() []any {
	return []any{
		&e.Seq, &e.ID, &e.Time, &e.UserID, &e.OrganizationID, &e.Agent, &e.Project, &e.Kind, &e.Connector, &e.Summary, &e.Detail, &e.Digest,
		&e.Class, &e.Result, &e.Line, &e.Reason, &e.DecidedBy, &e.Answer, &e.Waited, &e.Hash,
	}
}

// link is a row's place in the chain.
type link struct {
	seq  int64
	hash []byte
}

// chain hashes the previous row's hash with every column but the last, which holds the result.
func (e *Entry) chain(previous []byte) []byte {
	data := append(make([]byte, 0, 1024), previous...)
	columns := e.columns()
	for _, column := range columns[:len(columns)-1] {
		switch value := column.(type) {
		case *int64:
			data = binary.AppendVarint(data, *value)
		case *string:
			data = append(binary.AppendUvarint(data, uint64(len(*value))), *value...)
		case *[]byte:
			data = append(binary.AppendUvarint(data, uint64(len(*value))), *value...)
		}
	}
	sum := sha256.Sum256(data)
	return sum[:]
}

func (s *Store) openLog() (err error) {
	ctx := context.Background()
	err = s.writer.QueryRowContext(ctx, `SELECT seq, hash FROM log ORDER BY seq DESC LIMIT 1`).Scan(&s.tail.seq, &s.tail.hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if _, err = s.writer.ExecContext(ctx, `PRAGMA synchronous = NORMAL`); err != nil {
		return err
	}
	s.insertEntry, err = s.writer.PrepareContext(ctx, `INSERT INTO log (`+entryColumns+`) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)`)
	return err
}

// Log adds an entry to the chain, and marks the choices that it used.
func (tx *Tx) Log(e *Entry, usedChoices ...string) {
	if tx.err != nil {
		return
	}
	e.Seq = tx.tail.seq + 1
	e.Hash = e.chain(tx.tail.hash)
	tx.tail = link{e.Seq, e.Hash}
	_, tx.err = tx.store.insertEntry.Exec(e.Seq, e.ID, e.Time, e.UserID, e.OrganizationID, e.Agent, e.Project, e.Kind, e.Connector,
		e.Summary, e.Detail, e.Digest, e.Class, e.Result, e.Line, e.Reason, e.DecidedBy, e.Answer, e.Waited, e.Hash)
	for _, id := range usedChoices {
		tx.exec(`UPDATE choices SET used_at = ? WHERE id = ?`, e.Time, id)
	}
}

type queued struct {
	entry *Entry
	used  []string
	// done and err are guarded by Store.writeMu.
	done bool
	err  error
}

// Log commits an automatic decision. It survives a crash of the gate, but is not
// synced to the disk. Whoever gets to write first commits for all who are waiting.
func (s *Store) Log(e *Entry, usedChoices ...string) error {
	mine := &queued{entry: e, used: usedChoices}
	s.queueMu.Lock()
	s.queue = append(s.queue, mine)
	s.queueMu.Unlock()

	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if mine.done {
		return mine.err
	}
	s.queueMu.Lock()
	batch := s.queue
	s.queue = nil
	s.queueMu.Unlock()

	err := s.commitBatch(batch)
	for _, q := range batch {
		q.done, q.err = true, err
	}
	return err
}

func (s *Store) commitBatch(batch []*queued) error {
	if len(batch) > 1 || len(batch[0].used) > 0 {
		return s.transact(func(tx *Tx) {
			for _, q := range batch {
				tx.Log(q.entry, q.used...)
			}
		})
	}
	// One statement is its own transaction.
	tx := Tx{store: s, tail: s.tail}
	if tx.Log(batch[0].entry); tx.err == nil {
		s.tail = tx.tail
	}
	return tx.err
}

// entryPage bounds each read, so that a slow reader never holds the write-ahead log open.
const entryPage = 1000

// EachEntry calls visit for every row after a sequence number, oldest first, until it fails.
func (s *Store) EachEntry(after int64, visit func(*Entry) error) error {
	for {
		page, err := all(s, (*Entry).columns, `SELECT `+entryColumns+` FROM log WHERE seq > ? ORDER BY seq LIMIT ?`, after, entryPage)
		if err != nil {
			return err
		}
		for i := range page {
			if err := visit(&page[i]); err != nil {
				return err
			}
			after = page[i].Seq
		}
		if len(page) < entryPage {
			return nil
		}
	}
}

// Answers returns an identity's latest rows that a person decided, newest first.
func (s *Store) Answers(who policy.Identity, limit int) ([]Entry, error) {
	return all(s, (*Entry).columns,
		`SELECT `+entryColumns+` FROM log WHERE answer != '' AND user_id = ? AND organization_id = ? ORDER BY seq DESC LIMIT ?`,
		who.User, who.Organization, limit)
}

// Heard is when an agent last asked.
type Heard struct {
	Agent string
	Time  int64
}

// LastHeard returns when each agent last asked for a user, among the log's latest rows.
func (s *Store) LastHeard(userID string) ([]Heard, error) {
	return all(s, func(h *Heard) []any { return []any{&h.Agent, &h.Time} },
		`SELECT agent, max(time) FROM log WHERE seq > (SELECT max(seq) FROM log) - 5000 AND user_id = ? GROUP BY agent`, userID)
}

// VerifyLog checks the whole chain, and returns how many rows it holds.
func (s *Store) VerifyLog() (int64, error) {
	s.writeMu.Lock()
	written := s.tail.seq
	s.writeMu.Unlock()
	var last link
	err := s.EachEntry(0, func(e *Entry) error {
		if e.Seq != last.seq+1 {
			return fmt.Errorf("row %d of the log is missing", last.seq+1)
		}
		if string(e.chain(last.hash)) != string(e.Hash) {
			return fmt.Errorf("row %d of the log was changed or moved", e.Seq)
		}
		last = link{e.Seq, e.Hash}
		return nil
	})
	if err == nil && last.seq < written {
		err = fmt.Errorf("row %d of the log is missing", last.seq+1)
	}
	return last.seq, err
}
