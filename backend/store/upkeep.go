package store

import (
	"context"
	"database/sql"
	"errors"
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

// IndexLog adds new rows to the search index and the tallies, stores the outcomes
// of calls, and moves the anchor. It is kept off the path of decisions, and gives
// way to them: if one is logged meanwhile, it stops and reports that it is not done.
func (s *Store) IndexLog(ctx context.Context) (done bool, err error) {
	s.upkeepMu.Lock()
	defer s.upkeepMu.Unlock()
	var indexed int64
	if err := s.readers.QueryRow(`SELECT log_indexed FROM state`).Scan(&indexed); err != nil {
		return false, err
	}
	last := s.LastSeq()
	for indexed < last && ctx.Err() == nil {
		from, to := indexed, min(indexed+upkeepBatch, last)
		err := s.updateUnsynced(func(tx *Tx) {
			tx.exec(`INSERT INTO log_words (docid, `+indexedColumns+`) SELECT seq, `+indexedColumns+` FROM log WHERE seq > ? AND seq <= ? ORDER BY seq DESC`, from, to)
			tx.exec(`INSERT INTO log_tallies `+tallyRows+` AND seq > ? AND seq <= ? `+tallyGroups+` ON CONFLICT DO UPDATE
				SET asked = asked + excluded.asked, automatic = automatic + excluded.automatic, last = max(last, excluded.last)`, from, to)
			tx.exec(`UPDATE state SET log_indexed = ?`, to)
		})
		if err != nil {
			return false, err
		}
		if indexed = to; s.LastSeq() != last {
			break
		}
	}
	return indexed >= last, s.settle()
}

// settle stores the outcomes of calls, syncs the log, and moves the anchor up to it.
func (s *Store) settle() error {
	runs := s.takeOutcomes()
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if len(runs) == 0 && s.anchor.Seq == s.tail.Seq {
		return nil
	}
	err := s.synced(func(tx *Tx) {
		for _, run := range runs {
			tx.exec(`INSERT OR REPLACE INTO log_outcomes VALUES (?, ?, ?)`, run.first, run.last, run.outcome)
		}
		// A commit that changes nothing is not synced.
		tx.exec(`UPDATE state SET log_synced = ?`, s.tail.Seq)
	})
	if err != nil {
		return err
	}
	return s.moveAnchor()
}

// PruneLog removes the rows from before a time, and returns how many. The chain then starts from the last of them.
func (s *Store) PruneLog(ctx context.Context, before int64) (removed int64, err error) {
	s.upkeepMu.Lock()
	defer s.upkeepMu.Unlock()
	base, err := s.base()
	for start := base.Seq; err == nil && ctx.Err() == nil; removed = base.Seq - start {
		// Only an unbroken run of old rows goes, so a row from a wrong clock takes no newer ones with it.
		err = s.readers.QueryRow(`SELECT seq, hash FROM log WHERE seq <= min((SELECT log_indexed FROM state),
				ifnull((SELECT min(seq) - 1 FROM log WHERE seq <= ?1 AND time >= ?2), ?1)) ORDER BY seq DESC LIMIT 1`,
			base.Seq+upkeepBatch, before).Scan(&base.Seq, &base.Hash)
		if err == nil {
			err = s.updateUnsynced(func(tx *Tx) {
				tx.exec(`DELETE FROM log_words WHERE docid IN (SELECT seq FROM log WHERE seq <= ?)`, base.Seq)
				tx.exec(`DELETE FROM log WHERE seq <= ?`, base.Seq)
				tx.exec(`DELETE FROM log_outcomes WHERE first_seq <= ?1 AND last_seq <= ?1`, base.Seq)
				tx.exec(`DELETE FROM log_tallies WHERE last < ?`, before)
				tx.exec(`UPDATE state SET log_base_seq = ?, log_base_hash = ?`, base.Seq, base.Hash)
			})
		}
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	if removed > 0 && err == nil {
		// The index keeps a deleted row's words until it is merged.
		err = s.updateUnsynced(func(tx *Tx) { tx.exec(`INSERT INTO log_words (log_words) VALUES ('merge=500,2')`) })
	}
	return removed, err
}

// Exported returns the last row that has been copied out for a user in an organization.
func (s *Store) Exported(userID, organizationID string) (seq int64, err error) {
	err = s.readers.QueryRow(`SELECT ifnull(max(seq), 0) FROM log_exports WHERE user_id = ? AND organization_id = ?`, userID, organizationID).Scan(&seq)
	return seq, err
}

// SetExported notes that row.
func (tx *Tx) SetExported(userID, organizationID string, seq int64) {
	tx.exec(`INSERT OR REPLACE INTO log_exports VALUES (?, ?, ?)`, userID, organizationID, seq)
}
