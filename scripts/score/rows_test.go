package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/action"
)

func TestALineCountsClassesAndFalseReads(t *testing.T) {
	got := tableLine("Set", []result{
		{Label: action.Read, Class: action.Read},
		{Label: action.Read, Class: action.Write},
		{Label: action.Write, Class: action.Read},
		{Label: action.Destructive, Class: action.Destructive},
	})
	if want := "| Set | 1/2 (50.0%) | 0/1 (0.0%) | - | 1/1 (100.0%) | 1/2 (50.0%) |"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABadLabelNamesItsLine(t *testing.T) {
	dir := t.TempDir()
	lines := `{"command":"ls","label":"read"}` + "\n" + `{"command":"ls","label":"safe"}`
	if err := os.WriteFile(filepath.Join(dir, "commands-a.jsonl"), []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readRows(dir, "commands"); err == nil || !strings.Contains(err.Error(), "commands-a.jsonl:2") {
		t.Errorf("got %v, want an error at line 2", err)
	}
}

func TestASessionMovesToARepositoryOfItsOwn(t *testing.T) {
	g := &gate{home: t.TempDir()}
	rows := []row{{Session: 1, Cwd: "/home/user/a/web", Command: "ls /home/user/a/api /home/user/b"}, {Session: 1, Cwd: "/home/user/a"}}
	top := filepath.Join(g.home, "session1")
	if err := g.moveSessions(rows); err != nil || rows[0].Cwd != filepath.Join(top, "web") || rows[0].Command != "ls "+top+"/api "+g.home+"/b" {
		t.Errorf("got %+v and %v", rows[0], err)
	}
}
