package store

import (
	"database/sql"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
)

func TestEveryEarlierFormatOpensWithItsRules(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	files, err := fs.Sub(migrations, "migrations")
	must(err)
	formats, err := fs.Glob(files, "*.sql")
	must(err)
	for format := 1; format <= len(formats); format++ {
		folder := t.TempDir()
		db, err := sql.Open("sqlite3", filepath.Join(folder, FileName))
		must(err)
		provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
		must(err)
		_, err = provider.UpTo(t.Context(), 1)
		must(err)
		_, err = db.Exec(`
			INSERT INTO organizations VALUES ('o', 'Personal', 1, '', '', '', '', '', 0, '');
			INSERT INTO users VALUES ('u', 'me', '', '', '', 'o');
			INSERT INTO rules VALUES ('r', 'u', 'o', 'user', 'deny', 'command', 'git push *', '')`)
		must(err)
		_, err = provider.UpTo(t.Context(), int64(format))
		must(err)
		must(db.Close())

		s, err := Open(folder)
		must(err)
		var pattern string
		must(s.readers.QueryRow(`SELECT pattern FROM rules WHERE effect = 'deny'`).Scan(&pattern))
		if pattern != "git push *" {
			t.Errorf("format %d: the rule became %q", format, pattern)
		}
		must(s.Close())
	}
}
