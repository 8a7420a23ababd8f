// Package audit is the log of decisions and changes: its chain, search, upkeep
// and export, and the Allow patterns that it suggests.
package audit

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"

	"byleave/backend/batch"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Log is the log in a store. It is safe for concurrent use.
type Log struct {
	store  *store.Store
	folder string
	insert *sql.Stmt
	// tail is the last committed row. Only the store's one writer moves it.
	tail      atomic.Pointer[link]
	decisions batch.Group[Decision]
	grown     watch.Signal
	// untended is ready when there is something for Index to do.
	untended chan struct{}

	outcomesMu sync.Mutex
	outcomes   []outcomeRun

	// upkeepMu keeps indexing, pruning and verifying apart, and guards anchor.
	upkeepMu sync.Mutex
	anchor   anchor
}

// Open opens the log of the store in a folder.
func Open(s *store.Store, folder string) (l *Log, err error) {
	l = &Log{store: s, folder: folder, untended: make(chan struct{}, 1)}
	if err := l.openChain(); err != nil {
		return nil, err
	}
	l.insert, err = s.Prepare(`INSERT INTO log VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)`)
	return l, err
}

// Close stores what is outstanding. The store stays open.
func (l *Log) Close() error {
	l.upkeepMu.Lock()
	defer l.upkeepMu.Unlock()
	return errors.Join(l.settle(), l.insert.Close())
}

// Decision is a row, with the ids of the stored choices that it used.
type Decision struct {
	*Entry
	Used []string
}

// Write adds rows to the chain. A transaction can call it once.
func (l *Log) Write(tx *store.Tx, rows ...Decision) {
	tail := *l.tail.Load()
	for _, row := range rows {
		row.Seq, row.version = tail.Seq+1, chainVersion
		row.hash = row.chain(tail.Hash)
		tail = link{row.Seq, row.hash}
		tx.Run(l.insert, row.values()...)
		for _, id := range row.Used {
			tx.UseChoice(id, int64(row.Time))
		}
	}
	tx.OnCommit(func() {
		l.tail.Store(&tail)
		l.grown.Notify()
		l.noteGrowth()
	})
}

// Commit logs a row, and returns once it is on the disk.
func (l *Log) Commit(row Decision) error {
	return l.store.Update(func(tx *store.Tx) { l.Write(tx, row) })
}

// Append logs an automatic decision. It survives a crash of the gate, but is not
// synced to the disk. Decisions that arrive together share a commit.
func (l *Log) Append(row Decision) error { return l.decisions.Do(row, l.appendAll) }

func (l *Log) appendAll(rows []Decision) error {
	write := func(tx *store.Tx) { l.Write(tx, rows...) }
	if len(rows) == 1 && len(rows[0].Used) == 0 {
		return l.store.UpdateOnce(write)
	}
	return l.store.UpdateUnsynced(write)
}

// LastSeq returns the number of the last row.
func (l *Log) LastSeq() int64 { return l.tail.Load().Seq }

// LastUser returns the user of the latest row that has one, or "".
func (l *Log) LastUser() (id string, err error) {
	err = l.store.Row(`SELECT ifnull((SELECT user_id FROM log WHERE user_id != '' ORDER BY seq DESC LIMIT 1), '')`).Scan(&id)
	return id, err
}

// Await returns once the log has a row after this one or has been tended, or ctx has ended.
func (l *Log) Await(ctx context.Context, after int64) error {
	grown, stop := l.grown.Listen()
	defer stop()
	if l.LastSeq() <= after {
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (l *Log) noteGrowth() {
	select {
	case l.untended <- struct{}{}:
	default:
	}
}
