//go:build linux

package agents

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/gate"
)

type object = map[string]any

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// machine is a computer on which no agent is installed until a test says so.
type machine struct{ *rig.Machine }

func newMachine(t *testing.T) machine {
	t.Helper()
	m := machine{rig.New(t)}
	node, err := exec.LookPath("node")
	rig.Must(t, err)
	// The developer's own agents may lie beside their node.
	rig.Must(t, os.Mkdir(m.inHome("bin"), 0o700))
	rig.Must(t, os.Symlink(node, m.inHome("bin/node")))
	t.Setenv("PATH", m.inHome("bin")+":/usr/bin:/bin")
	return m
}

func (m machine) inHome(name string) string { return filepath.Join(m.Home, name) }

func (m machine) read(path string) string {
	m.T.Helper()
	text, err := os.ReadFile(path)
	rig.Must(m.T, err)
	return string(text)
}

// feed starts byleave with some input.
func (m machine) feed(input string, args ...string) *rig.Process {
	m.T.Helper()
	cmd := m.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return rig.Spawn(m.T, cmd)
}

func (m machine) setUp(args ...string) string {
	m.T.Helper()
	return m.Byleave(append([]string{"setup", "--yes"}, args...)...).Exits(0).Stdout()
}

// installAt copies the programs into a folder of the home, and uses them from there.
func (m machine) installAt(folder string) {
	m.T.Helper()
	rig.Must(m.T, exec.Command("cp", "-R", m.Bin, m.inHome(folder)).Run())
	m.Bin = m.inHome(folder)
}

func (m machine) deny(note string) {
	m.T.Helper()
	card := m.Cards(1)[0]
	rig.Must(m.T, m.Desk.Answer(gate.Reply{ID: card.ID, Digest: card.Digest, Answer: action.AnswerDeny, Note: note}))
}

// snapshot describes every file and folder in the home, apart from Byleave's data and the keyring's.
func (m machine) snapshot() map[string]string {
	m.T.Helper()
	all := map[string]string{}
	rig.Must(m.T, filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
		if path == m.Data || path == m.inHome(".local") || path == m.inHome(".cache") || path == m.inHome("bin") {
			return fs.SkipDir
		}
		if info, _ := entry.Info(); info.Mode().IsRegular() {
			all[path] = info.Mode().String() + " " + m.read(path)
		} else {
			all[path] = info.Mode().String()
		}
		return err
	}))
	return all
}

func (m machine) unchangedSince(before map[string]string) {
	m.T.Helper()
	now := m.snapshot()
	for path, was := range before {
		if now[path] != was {
			m.T.Errorf("%s was %q and is %q", path, was, now[path])
		}
		delete(now, path)
	}
	for path, is := range now {
		m.T.Errorf("%s is new: %q", path, is)
	}
}
