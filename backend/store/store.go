// Package store keeps Byleave's data in SQLite: its schema, migrations and queries.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	_ "github.com/mattn/go-sqlite3" // the driver
	"github.com/pressly/goose/v3"
)

// The names of the database in the data folder, and of the file beside it that remembers how far its log had got.
const (
	FileName   = "byleave.db"
	AnchorName = "byleave.anchor"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. It is safe for concurrent use.
type Store struct {
	readers *sql.DB
	writers *sql.DB

	// writeMu admits one writer.
	writeMu sync.Mutex
	writer  *sql.Conn
}

// Open opens the database in a folder, creating and migrating it as needed.
// One that is damaged or comes from a newer version is left untouched.
func Open(folder string) (_ *Store, err error) {
	path := filepath.Join(folder, FileName)
	s := &Store{}
	defer func() {
		if err != nil {
			_ = s.Close()
			if damaged(err) {
				err = fmt.Errorf("%w. It has been left as it is. Restore it from a backup, or move it aside to start again without your rules", err)
			}
			err = fmt.Errorf("cannot open %s: %w", path, err)
		}
	}()
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		// SQLite would take it for a new one, and every Deny would be gone.
		if _, err := os.Stat(filepath.Join(folder, AnchorName)); err == nil {
			return nil, fmt.Errorf("%w: the file is empty", errDamaged)
		}
	} else if errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(filepath.Join(folder, AnchorName)) // it belongs to a database that was moved aside, if there is one
	}
	// SQLite gives its side files the database's permissions, so make that private first.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = errors.Join(file.Close(), os.Chmod(path, 0o600)); err != nil {
		return nil, err
	}
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	// database/sql gives a connection to one goroutine at a time, so SQLite needs no mutex.
	if s.writers, err = sql.Open("sqlite3", address+"?_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_secure_delete=on&_txlock=immediate&_busy_timeout=2000&_stmt_cache_size=32&_mutex=no"); err != nil {
		return nil, err
	}
	s.writers.SetMaxOpenConns(1)
	if err = migrate(s.writers); err != nil {
		return nil, err
	}
	if err = checkRules(s.writers); err != nil {
		return nil, err
	}
	if s.readers, err = sql.Open("sqlite3", address+"?_query_only=on&_mutex=no"); err != nil {
		return nil, err
	}
	if s.writer, err = s.writers.Conn(context.Background()); err != nil {
		return nil, err
	}
	// This finishes the wipe of a sign-out that was cut short after its commit.
	if err = s.emptyJournal(); err != nil && !errors.Is(err, errBeingRead) {
		return nil, err
	}
	// A checkpoint holds up every decision while it syncs, so they are made rarer.
	_, err = s.writer.ExecContext(context.Background(), `PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000`)
	return s, err
}

var (
	errDamaged   = errors.New("the database is damaged")
	errBeingRead = errors.New("another program is reading the database")
)

// damaged goes by SQLite's wording, as its codes need cgo and other systems' builds are vetted without.
func damaged(err error) bool {
	wordings := []string{"database disk image is malformed", "malformed database schema", "file is not a database"}
	return errors.Is(err, errDamaged) || slices.ContainsFunc(wordings, func(wording string) bool { return strings.Contains(err.Error(), wording) })
}

// checkRules looks for damage in the tables whose loss would loosen the gate. They are small, unlike the log.
func checkRules(db *sql.DB) error {
	for _, table := range []string{"state", "users", "organizations", "memberships", "rules"} {
		var finding string
		if err := db.QueryRow(`PRAGMA integrity_check(` + table + `)`).Scan(&finding); err != nil {
			return err
		}
		if finding != "ok" {
			return fmt.Errorf("%w: %s", errDamaged, strings.Join(strings.Fields(finding), " "))
		}
	}
	return nil
}

func migrate(db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	ctx := context.Background()
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("it was written by a newer Byleave (data format %d; this version reads up to %d)", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error {
	var errs []error
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if s.writer != nil {
		errs = append(errs, s.writer.Close())
	}
	for _, db := range []*sql.DB{s.readers, s.writers} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	return errors.Join(errs...)
}

// Scrub removes the last traces of deleted rows, which linger in the write-ahead log.
func (s *Store) Scrub() error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	return s.emptyJournal()
}

func (s *Store) emptyJournal() error {
	var busy, frames, copied int
	err := s.writer.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &copied)
	if err == nil && busy != 0 {
		return errBeingRead
	}
	return err
}

// Row runs a query that gives one row.
func (s *Store) Row(query string, args ...any) *sql.Row { return s.readers.QueryRow(query, args...) }

// All runs a query, and scans each row into the fields that columns picks from a new T.
func All[T any](s *Store, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := s.readers.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
