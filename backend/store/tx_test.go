package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/internal/gatetest"
	"byleave/backend/store"
)

func TestAChangeIsMadeWholeOrNotAtAll(t *testing.T) {
	w := gatetest.New(t)
	committed := false
	err := w.Store.Update(func(tx *store.Tx) {
		tx.SetHTTPPort(1)
		tx.Exec(`INSERT INTO nowhere VALUES (1)`)
		tx.SetHTTPPort(2)
		tx.OnCommit(func() { committed = true })
	})
	if port, _ := w.Store.HTTPPort(); err == nil || !strings.Contains(err.Error(), "nowhere") || port != 0 || committed {
		t.Errorf("got %v, the port %d, and committed %t", err, port, committed)
	}
	w.Must(w.Store.Update(func(tx *store.Tx) { tx.SetHTTPPort(3) }))
}

func TestSigningOutLeavesNoChoiceInTheFiles(t *testing.T) {
	w := gatetest.New(t)
	w.Must(w.Book.AllowPattern("app", "xylophone *"))
	w.Organize("Acme", "")
	w.Must(w.Book.AllowPattern("app", "xylophone tune"))
	w.SignOut()
	w.Must(w.Store.Scrub())
	for _, name := range []string{store.FileName, store.FileName + "-wal"} {
		if content, err := os.ReadFile(filepath.Join(w.Data, name)); err != nil || bytes.Contains(content, []byte("xylophone")) {
			t.Errorf("%s still holds a pattern, or %v", name, err)
		}
	}
}

func TestADatabaseThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	for saying, content := range map[string]func(newer []byte) []byte{
		"newer Byleave":  func(newer []byte) []byte { return newer },
		"file is empty":  func([]byte) []byte { return nil },
		"not a database": func([]byte) []byte { return bytes.Repeat([]byte("text"), 1024) },
	} {
		w := gatetest.New(t)
		w.Must(w.Store.Update(func(tx *store.Tx) { tx.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`) }))
		w.Stop()
		path := filepath.Join(w.Data, store.FileName)
		before, err := os.ReadFile(path)
		w.Must(err)
		before = content(before)
		w.Write(path, string(before))
		_, err = store.Open(w.Data)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), saying) || !bytes.Equal(before, after) {
			t.Errorf("%s: got %v, and the file is unchanged: %t", saying, err, bytes.Equal(before, after))
		}
	}
}
