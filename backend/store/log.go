package store

import "context"

// KindChange is the Kind of a row that records a change to rules, modes, accounts or connectors.
const KindChange = "change"

// Entry is one decision or change in the log. Its text is already redacted and bounded.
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
	Waited  int64
	Hash    []byte
	Outcome string
}

const entryColumns = `log.*, ifnull((SELECT iif(last_seq >= seq, outcome, '') FROM log_outcomes WHERE first_seq <= seq ORDER BY first_seq DESC LIMIT 1), '')`

func (e *Entry) columns() []any {
	return []any{
		&e.Seq, &e.ID, &e.Time, &e.UserID, &e.OrganizationID, &e.Agent, &e.Project, &e.Kind, &e.Connector, &e.Summary, &e.Detail, &e.Digest,
		&e.Class, &e.Result, &e.Line, &e.Reason, &e.DecidedBy, &e.Answer, &e.Waited, &e.Hash, &e.Outcome,
	}
}

func (s *Store) openLog() (err error) {
	if err := s.openChain(); err != nil {
		return err
	}
	s.lastSeq.Store(s.tail.Seq)
	ctx := context.Background()
	// A checkpoint holds up every decision while it syncs, so they are made rarer.
	if _, err = s.writer.ExecContext(ctx, `PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000`); err != nil {
		return err
	}
	s.insertEntry, err = s.writer.PrepareContext(ctx, `INSERT INTO log VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)`)
	return err
}

// Log adds an entry to the chain, and marks the choices that it used.
func (tx *Tx) Log(e *Entry, usedChoices ...string) {
	if tx.err != nil {
		return
	}
	e.Seq = tx.tail.Seq + 1
	e.Hash = e.chain(tx.tail.Hash)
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
}

// Log commits an automatic decision. It survives a crash of the gate, but is not
// synced to the disk. Decisions that arrive together share a commit.
func (s *Store) Log(e *Entry, usedChoices ...string) error {
	return s.decisions.Do(queued{e, usedChoices}, s.commitBatch)
}

func (s *Store) commitBatch(batch []queued) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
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
		s.advance(tx.tail)
	}
	return tx.err
}

// LastSeq returns the number of the log's last row.
func (s *Store) LastSeq() int64 { return s.lastSeq.Load() }

// LastUser returns the user of the latest row that has one, or "".
func (s *Store) LastUser() (id string, err error) {
	err = s.readers.QueryRow(`SELECT ifnull((SELECT user_id FROM log WHERE user_id != '' ORDER BY seq DESC LIMIT 1), '')`).Scan(&id)
	return id, err
}

// advance needs writeMu.
func (s *Store) advance(tail link) {
	if tail.Seq != s.tail.Seq {
		s.tail = tail
		s.lastSeq.Store(tail.Seq)
		s.Grown.Notify()
		s.noteGrowth()
	}
}

func (s *Store) noteGrowth() {
	select {
	case s.untended <- struct{}{}:
	default:
	}
}

// Untended is ready when there is something for IndexLog to do.
func (s *Store) Untended() <-chan struct{} { return s.untended }
