package audit

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"byleave/backend/store"

	"github.com/natefinch/atomic"
)

// chainVersion is that of new rows.
const chainVersion = 2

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
	for _, number := range [...]int64{e.Seq, int64(e.Time), e.Line, e.WaitedMS} {
		data = binary.AppendVarint(data, number)
	}
	add := func(texts ...string) {
		for _, text := range texts {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
	}
	add(e.ID, e.UserID, e.OrganizationID, e.Agent, e.Project, e.Kind, e.Connector, e.Summary, e.Detail, string(e.Digest),
		e.Class, e.Result, e.Reason, e.DecidedBy, e.Answer)
	// Version 1 had none of these, so a row of it that has gained any no longer matches.
	if e.version != 1 || e.Session != "" || e.Folder != "" || e.Mode != "" || e.Parts != "" || e.Points != "" {
		data = binary.AppendVarint(data, e.version)
		add(e.Session, e.Folder, e.Mode, string(e.Parts), string(e.Points))
	}
	sum := sha256.Sum256(data)
	return sum[:]
}

// base returns the last row that retention has removed, which is where the chain now starts.
func (l *Log) base() (base link, err error) {
	err = l.store.Row(`SELECT log_base_seq, log_base_hash FROM state`).Scan(&base.Seq, &base.Hash)
	return base, err
}

func (l *Log) openChain() error {
	var salt []byte
	if err := l.store.Row(`SELECT log_salt FROM state`).Scan(&salt); err != nil {
		return err
	}
	id := sha256.Sum256(salt)
	var tail link
	err := l.store.Row(`SELECT seq, hash FROM log ORDER BY seq DESC LIMIT 1`).Scan(&tail.Seq, &tail.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		tail, err = l.base()
	}
	if err != nil {
		return err
	}
	l.tail.Store(&tail)
	if text, err := os.ReadFile(filepath.Join(l.folder, store.AnchorName)); err != nil || json.Unmarshal(text, &l.anchor) != nil || !bytes.Equal(l.anchor.Database, id[:]) {
		l.anchor = anchor{Database: id[:]}
		return l.saveAnchor()
	}
	if l.anchor.Seq > tail.Seq {
		// Numbering goes on from where it was, so the gap stays for Verify to find.
		l.tail.Store(new(l.anchor.link))
	}
	return nil
}

func (l *Log) saveAnchor() error {
	text, err := json.Marshal(l.anchor)
	if err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(l.folder, store.AnchorName), bytes.NewReader(text))
}

// Verify checks the whole chain, and returns how many rows it holds.
func (l *Log) Verify() (int64, error) {
	l.upkeepMu.Lock()
	defer l.upkeepMu.Unlock()
	tail := l.tail.Load()
	base, err := l.base()
	if err != nil {
		return 0, err
	}
	last := base
	err = l.scan("true", nil, 0, math.MaxInt64, func(e *Entry) error {
		if e.Seq != last.Seq+1 {
			return fmt.Errorf("row %d of the log is missing", last.Seq+1)
		}
		if !bytes.Equal(e.chain(last.Hash), e.hash) || e.Seq == tail.Seq && !bytes.Equal(e.hash, tail.Hash) {
			return fmt.Errorf("row %d of the log was changed or moved", e.Seq)
		}
		last = link{e.Seq, e.hash}
		return nil
	})
	if err == nil && last.Seq < tail.Seq {
		err = fmt.Errorf("row %d of the log is missing", last.Seq+1)
	}
	return last.Seq - base.Seq, err
}
