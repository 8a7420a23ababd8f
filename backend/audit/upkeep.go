package audit

import (
	"context"
	"database/sql"
	"errors"

	"byleave/backend/store"
)

// upkeepBatch bounds how long upkeep keeps a decision waiting for the database.
const upkeepBatch = 500

const (
	indexedColumns = `summary, detail, agent, connector, project, class, result`
	// A row waited if it had a card.
	tallyRows = `SELECT user_id, time / 3600000, agent, connector, project, sum(waited > 0), sum(waited = 0), max(time)
		FROM log WHERE kind != '` + KindChange + `'`
	tallyGroups = `GROUP BY 1, 2, 3, 4, 5`
)

// Index adds new rows to the search index and the tallies, stores the outcomes
// of calls, and moves the anchor. It is kept off the path of decisions, and gives
// way to them: if one is logged meanwhile, it stops and reports that it is not done.
func (l *Log) Index(ctx context.Context) (done bool, err error) {
	l.upkeepMu.Lock()
	defer l.upkeepMu.Unlock()
	var indexed int64
	if err := l.store.Row(`SELECT log_indexed FROM state`).Scan(&indexed); err != nil {
		return false, err
	}
	last := l.LastSeq()
	for indexed < last && ctx.Err() == nil {
		from, to := indexed, min(indexed+upkeepBatch, last)
		err := l.store.UpdateUnsynced(func(tx *store.Tx) {
			tx.Exec(`INSERT INTO log_words (docid, `+indexedColumns+`) SELECT seq, `+indexedColumns+` FROM log WHERE seq > ? AND seq <= ? ORDER BY seq DESC`, from, to)
			tx.Exec(`INSERT INTO log_tallies `+tallyRows+` AND seq > ? AND seq <= ? `+tallyGroups+` ON CONFLICT DO UPDATE
				SET asked = asked + excluded.asked, automatic = automatic + excluded.automatic, last = max(last, excluded.last)`, from, to)
			tx.Exec(`INSERT INTO log_sessions `+sessionRows+` AND seq > ? AND seq <= ? GROUP BY 1, 2 ON CONFLICT DO UPDATE SET last_seq = excluded.last_seq`, from, to)
			tx.Exec(`UPDATE state SET log_indexed = ?`, to)
		})
		if err != nil {
			return false, err
		}
		if indexed = to; l.LastSeq() != last {
			break
		}
	}
	return indexed >= last, l.settle()
}

// settle stores the outcomes of calls, syncs the log, and only then moves the
// anchor up to it: an anchor ahead of the log would look like tampering. It needs upkeepMu.
func (l *Log) settle() error {
	runs, tail := l.takeOutcomes(), l.tail.Load()
	if len(runs) == 0 && l.anchor.Seq == tail.Seq {
		return nil
	}
	err := l.store.Update(func(tx *store.Tx) {
		for _, run := range runs {
			tx.Exec(`INSERT OR REPLACE INTO log_outcomes VALUES (?, ?, ?)`, run.first, run.last, run.outcome)
		}
		// A commit that changes nothing is not synced.
		tx.Exec(`UPDATE state SET log_synced = ?`, tail.Seq)
	})
	if err != nil || l.anchor.Seq == tail.Seq {
		return err
	}
	l.anchor.link = *tail
	return l.saveAnchor()
}

// Prune removes the rows from before a time, and returns how many. The chain then starts from the last of them.
func (l *Log) Prune(ctx context.Context, before int64) (removed int64, err error) {
	l.upkeepMu.Lock()
	defer l.upkeepMu.Unlock()
	base, err := l.base()
	for start := base.Seq; err == nil && ctx.Err() == nil; removed = base.Seq - start {
		// Only an unbroken run of old rows goes, so a row from a wrong clock takes no newer ones with it.
		err = l.store.Row(`SELECT seq, hash FROM log WHERE seq <= min((SELECT log_indexed FROM state),
				ifnull((SELECT min(seq) - 1 FROM log WHERE seq <= ?1 AND time >= ?2), ?1)) ORDER BY seq DESC LIMIT 1`,
			base.Seq+upkeepBatch, before).Scan(&base.Seq, &base.Hash)
		if err == nil {
			err = l.store.UpdateUnsynced(func(tx *store.Tx) {
				tx.Exec(`DELETE FROM log_words WHERE docid IN (SELECT seq FROM log WHERE seq <= ?)`, base.Seq)
				tx.Exec(`DELETE FROM log WHERE seq <= ?`, base.Seq)
				tx.Exec(`DELETE FROM log_outcomes WHERE first_seq <= ?1 AND last_seq <= ?1`, base.Seq)
				tx.Exec(`DELETE FROM log_tallies WHERE last < ?`, before)
				tx.Exec(`DELETE FROM session_names WHERE session IN (SELECT session FROM log_sessions WHERE last_seq <= ?)`, base.Seq)
				tx.Exec(`DELETE FROM log_sessions WHERE last_seq <= ?`, base.Seq)
				tx.Exec(`UPDATE state SET log_base_seq = ?, log_base_hash = ?`, base.Seq, base.Hash)
			})
		}
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	if removed > 0 && err == nil {
		// The index keeps a deleted row's words until it is merged.
		err = l.store.UpdateUnsynced(func(tx *store.Tx) { tx.Exec(`INSERT INTO log_words (log_words) VALUES ('merge=500,2')`) })
	}
	return removed, err
}
