package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// anchorName is the file beside the database that remembers how far the log had got.
const anchorName = "byleave.anchor"

// link is a row's place in the chain.
type link struct {
	Seq  int64
	Hash []byte
}

// anchor shows up rows that were cut from the end of the log, which a chain alone cannot.
type anchor struct {
	// Database tells this database from one that was moved aside.
	Database []byte
	link
}

// chain hashes the previous row's hash with every column that never changes.
func (e *Entry) chain(previous []byte) []byte {
	data := append(make([]byte, 0, 1024), previous...)
	for _, number := range [...]int64{e.Seq, e.Time, e.Line, e.Waited} {
		data = binary.AppendVarint(data, number)
	}
	for _, text := range [...]string{
		e.ID, e.UserID, e.OrganizationID, e.Agent, e.Project, e.Kind, e.Connector, e.Summary, e.Detail, string(e.Digest),
		e.Class, e.Result, e.Reason, e.DecidedBy, e.Answer,
	} {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	sum := sha256.Sum256(data)
	return sum[:]
}

// base returns the last row that retention has removed, which is where the chain now starts.
func (s *Store) base() (l link, err error) {
	err = s.readers.QueryRow(`SELECT log_base_seq, log_base_hash FROM state`).Scan(&l.Seq, &l.Hash)
	return l, err
}

func (s *Store) openChain() (err error) {
	var salt []byte
	if err := s.readers.QueryRow(`SELECT log_salt FROM state`).Scan(&salt); err != nil {
		return err
	}
	id := sha256.Sum256(salt)
	err = s.writer.QueryRowContext(context.Background(), `SELECT seq, hash FROM log ORDER BY seq DESC LIMIT 1`).Scan(&s.tail.Seq, &s.tail.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		s.tail, err = s.base()
	}
	if err != nil {
		return err
	}
	if text, err := os.ReadFile(filepath.Join(s.folder, anchorName)); err != nil || json.Unmarshal(text, &s.anchor) != nil || !bytes.Equal(s.anchor.Database, id[:]) {
		s.anchor = anchor{Database: id[:]}
		return s.saveAnchor()
	}
	if s.anchor.Seq > s.tail.Seq {
		// Numbering goes on from where it was, so the gap stays for VerifyLog to find.
		s.tail = s.anchor.link
	}
	return nil
}

// moveAnchor needs writeMu, and the log synced to the disk: an anchor ahead of it would look like tampering.
func (s *Store) moveAnchor() error {
	if s.anchor.Seq == s.tail.Seq {
		return nil
	}
	s.anchor.link = s.tail
	return s.saveAnchor()
}

func (s *Store) saveAnchor() error {
	text, err := json.Marshal(s.anchor)
	if err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(s.folder, anchorName), bytes.NewReader(text))
}

// VerifyLog checks the whole chain, and returns how many rows it holds.
func (s *Store) VerifyLog() (int64, error) {
	s.upkeepMu.Lock()
	defer s.upkeepMu.Unlock()
	s.writeMu.Lock()
	tail := s.tail
	s.writeMu.Unlock()
	base, err := s.base()
	if err != nil {
		return 0, err
	}
	last := base
	err = s.EachEntry(Filter{AnyUser: true}, func(e *Entry) error {
		if e.Seq != last.Seq+1 {
			return fmt.Errorf("row %d of the log is missing", last.Seq+1)
		}
		if !bytes.Equal(e.chain(last.Hash), e.Hash) || e.Seq == tail.Seq && !bytes.Equal(e.Hash, tail.Hash) {
			return fmt.Errorf("row %d of the log was changed or moved", e.Seq)
		}
		last = link{e.Seq, e.Hash}
		return nil
	})
	if err == nil && last.Seq < tail.Seq {
		err = fmt.Errorf("row %d of the log is missing", last.Seq+1)
	}
	return last.Seq - base.Seq, err
}
