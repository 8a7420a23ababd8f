package undo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// A version belongs to every point from born up to, and without, died. A point
// so costs one row, and a row for each path that changed.
const schema = `
CREATE TABLE IF NOT EXISTS points (id INTEGER PRIMARY KEY, time INTEGER, occasion TEXT, session TEXT, what TEXT,
	paths BLOB, ended INTEGER, changed INTEGER, sum BLOB);
CREATE TABLE IF NOT EXISTS versions (path BLOB, died INTEGER, born INTEGER, version BLOB, stamp BLOB, PRIMARY KEY (path, died)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS chunks (hash BLOB PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS journal (path BLOB PRIMARY KEY, before INTEGER, target INTEGER, old BLOB, new BLOB);
CREATE INDEX IF NOT EXISTS versions_born ON versions (born);
CREATE INDEX IF NOT EXISTS versions_died ON versions (died);`

const (
	databaseFile = "points.db"
	// alive is when the newest version of a path dies.
	alive ID = math.MaxInt64
)

// store is one project's database. Readers never wait for the writer.
type store struct {
	writer, reader *sql.DB
}

func openStore(dir string) (*store, error) {
	name := filepath.Join(dir, databaseFile)
	// SQLite would make the file readable to all.
	if _, err := os.Stat(name); err != nil {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			return nil, err
		}
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(name)}).EscapedPath() + "?_busy_timeout=10000&_stmt_cache_size=16"
	writer, writerErr := sql.Open("sqlite3", address+"&_auto_vacuum=incremental&_journal_mode=WAL&_synchronous=NORMAL&_txlock=immediate")
	reader, readerErr := sql.Open("sqlite3", address+"&_query_only=true")
	if err := errors.Join(writerErr, readerErr); err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(2)
	s := &store{writer: writer, reader: reader}
	if _, err := writer.Exec("PRAGMA journal_size_limit = 4194304; BEGIN;" + schema + "COMMIT"); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *store) close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

func (s *store) write(change func(*sql.Tx) error) error {
	tx, err := s.writer.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// each scans every row of a query into the fields, and calls visit.
func (s *store) each(ctx context.Context, query string, args, fields []any, visit func() error) error {
	// Given a context that can end, the driver starts a goroutine for each row.
	rows, err := s.reader.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := errors.Join(ctx.Err(), rows.Scan(fields...)); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// points gives the points that the rest of a query selects.
func (s *store) points(ctx context.Context, rest string, args ...any) (points []Point, err error) {
	var p Point
	var micros int64
	var paths, sum []byte
	fields := []any{&p.ID, &micros, &p.Occasion, &p.Session, &p.What, &paths, &p.End, &p.Changed, &sum}
	err = s.each(ctx, "SELECT * FROM points "+rest, args, fields, func() error {
		p.Time, p.Paths = time.UnixMicro(micros), nil
		if len(paths) > 0 {
			p.Paths = strings.Split(string(paths), "\x00")
		}
		copy(p.sum[:], sum)
		points = append(points, p)
		return nil
	})
	return points, err
}

func (s *store) point(ctx context.Context, id ID) (Point, error) {
	points, err := s.points(ctx, "WHERE id = ?", id)
	if err != nil {
		return Point{}, err
	}
	if len(points) == 0 {
		return Point{}, ErrNoPoint
	}
	return points[0], nil
}

// record is a row of versions.
type record struct {
	path       string
	born, died ID
	stamp      []byte
	Version
}

func (s *store) versions(ctx context.Context, rest string, args []any, visit func(record) error) error {
	var r record
	var stored []byte
	return s.each(ctx, "SELECT * FROM versions "+rest, args, []any{&r.path, &r.died, &r.born, &stored, &r.stamp}, func() (err error) {
		if r.Version, err = decodeVersion(stored); err != nil {
			return err
		}
		return visit(r)
	})
}

var errChecksum = fmt.Errorf("%w: the list of files does not match its checksum", ErrDamaged)

// load gives the newest point, and each path as it was last seen.
func (s *store) load(ctx context.Context) (head Point, top *node, err error) {
	newest, err := s.points(ctx, "ORDER BY id DESC LIMIT 1")
	if err != nil {
		return head, nil, err
	}
	if len(newest) > 0 {
		head = newest[0]
	}
	top = &node{}
	var sum checksum
	err = s.versions(ctx, "WHERE died = ? ORDER BY path", []any{alive}, func(r record) error {
		n := top
		if dir, name := split(r.path); r.path != "" {
			n = top.find(dir).child(strings.Clone(name))
		}
		if n.Version = r.Version; r.Kind != Folder {
			n.stamp = decodeStamp(r.stamp)
		}
		sum.toggle(r.path, r.Version)
		return nil
	})
	if err == nil && sum != head.sum {
		err = errChecksum
	}
	return head, top, err
}

// edit is news of one path: another version, or only another stamp.
type edit struct {
	path     string
	old, new Version
	stamp    stamp
}

func insertPoint(tx *sql.Tx, p Point, closes ID) error {
	_, err := tx.Exec("INSERT INTO points VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?)",
		p.ID, p.Time.UnixMicro(), p.Occasion, p.Session, p.What, []byte(strings.Join(p.Paths, "\x00")), p.Changed, p.sum[:])
	if err == nil && closes != 0 {
		_, err = tx.Exec("UPDATE points SET ended = ? WHERE id = ?", p.ID, closes)
	}
	return err
}

func (e edit) save(tx *sql.Tx, at ID) (err error) {
	if e.old == e.new {
		_, err = tx.Exec("UPDATE versions SET stamp = ? WHERE path = ? AND died = ?", e.stamp.encode(), []byte(e.path), alive)
		return err
	}
	if e.old.Kind != Absent {
		_, err = tx.Exec("UPDATE versions SET died = ?, stamp = NULL WHERE path = ? AND died = ?", at, []byte(e.path), alive)
	}
	if err == nil && e.new.Kind != Absent {
		_, err = tx.Exec("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", []byte(e.path), alive, at, e.new.encode(), e.stamp.encode())
	}
	return err
}

// explain names a full disk and a damaged database. It goes by SQLite's words,
// since the driver has its error codes only when built with cgo.
func explain(err error) error {
	if err == nil || errors.Is(err, ErrNoRoom) || errors.Is(err, ErrDamaged) {
		return err
	}
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	switch {
	case isDiskFull(err), says("database or disk is full"), says("no space left on device"):
		return fmt.Errorf("%w: %w", ErrNoRoom, err)
	case says("malformed"), says("file is not a database"), says("sql: Scan error"), says("unsupported file format"), says("no such table"):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}
