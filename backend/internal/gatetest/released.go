package gatetest

import (
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"byleave/backend/store"
)

// released is a data folder as the first release wrote it, with its database as the sqlite3 shell dumps it.
//
//go:embed released
var released embed.FS

// WriteReleased makes that data folder. Its choices and its connector are moved from /home/me/app to a
// project, and the connector's program to a folder. They hold on a machine whose id is ReleasedMachine.
func WriteReleased(folder, project, programs string) error {
	files, err := fs.Sub(released, "released")
	if err = errors.Join(err, os.CopyFS(folder, files)); err != nil {
		return err
	}
	dump, err := fs.ReadFile(files, "byleave.sql")
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", filepath.Join(folder, store.FileName))
	if err != nil {
		return err
	}
	_, err = db.Exec(string(dump))
	if err == nil {
		_, err = db.Exec(`UPDATE choices SET project = ? WHERE project != ''; UPDATE connectors SET launch = json_set(launch, '$.folder', ?, '$.found', ?)`, project, project, programs)
	}
	return errors.Join(err, db.Close(), os.Remove(filepath.Join(folder, "byleave.sql")))
}

// ReleasedMachine is the content of /etc/machine-id where the released folder was written.
const ReleasedMachine = "0123456789abcdef0123456789abcdef"

// Released is New, with the released folder, on another machine.
func Released(t testing.TB) *World {
	t.Helper()
	w := New(t)
	w.Stop()
	w.Must(errors.Join(os.RemoveAll(w.Data), WriteReleased(w.Data, w.App, "")))
	w.Start()
	return w
}
