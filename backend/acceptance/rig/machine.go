// Package rig is what the acceptance tests share: a scratch home, the real
// programs, and a gate whose cards a test can answer. Only tests import it.
package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/service"
)

// Patience is how long a test waits for something that should happen. It is long for busy machines.
const Patience = time.Minute

// Root is the top of the repository.
var Root = func() string {
	// A test starts in its package's folder.
	here, _ := os.Getwd()
	return here[:strings.LastIndex(here, string(filepath.Separator)+"backend")]
}()

// developerEnv is the environment from before any test replaced it, for the Go toolchain.
var developerEnv = os.Environ()

// Build compiles packages, which flags may precede, into a folder under build/test, and returns that folder.
func Build(folder string, packages ...string) (string, error) {
	bin := filepath.Join(Root, "build", "test", folder)
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return "", err
	}
	// Test packages run side by side.
	lock := flock.New(filepath.Join(bin, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", append([]string{"build", "-trimpath", "-o", bin + "/"}, packages...)...)
	build.Dir, build.Env, build.Stderr = Root, developerEnv, os.Stderr
	return bin, build.Run()
}

// Make runs make on the programs as they are already built.
func Make(t testing.TB, args ...string) {
	t.Helper()
	cmd := exec.Command("make", append([]string{"--old-file=build"}, args...)...)
	cmd.Dir, cmd.Env = Root, developerEnv
	Spawn(t, cmd).Exits(0)
}

// Programs builds those that the tests run, and returns their folder.
var Programs = sync.OnceValues(func() (string, error) {
	return Build("bin", "./backend/cmd/byleave", "./backend/cmd/byleave-serve", "./backend/acceptance/echoserver", "./backend/acceptance/busygate",
		"github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
})

// Installed returns the path of a program from the tests' npm packages.
func Installed(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root, "backend", "acceptance", "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s is not installed; make test installs it", name)
	}
	return path
}

// Machine is a person's computer in a temporary folder.
type Machine struct {
	T testing.TB
	// Home holds Data, the data folder, and Project, a git repository.
	Home, Data, Project string
	// Bin holds the byleave programs.
	Bin string
	// Service is the gate that Start runs inside the test.
	*service.Service
}

// New makes a machine, and points this process's environment at it: away from
// the real home, display, session bus and keyring.
func New(t testing.TB) *Machine {
	t.Helper()
	bin, err := Programs()
	Must(t, err)
	home, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	m := &Machine{T: t, Home: home, Data: filepath.Join(home, ".byleave"), Project: filepath.Join(home, "app"), Bin: bin}
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if !strings.HasPrefix(name, "GO") && !strings.HasPrefix(name, "LC_") && name != "PATH" && name != "LANG" && name != "TMPDIR" {
			t.Setenv(name, "")
			Must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(home, "no-bus"))
	Must(t, exec.Command("git", "init", "-q", m.Project).Run())
	return m
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Contains fails the test unless text holds each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, present.Clip(text, 4000))
		}
	}
}

// Start runs a gate inside the test, after closing any that it ran before.
func (m *Machine) Start() *Machine {
	m.T.Helper()
	if m.Service != nil {
		Must(m.T, m.Close())
	}
	started, err := service.Start(service.Options{Folder: m.Data, Front: service.Terminal})
	Must(m.T, err)
	m.Service = started
	m.T.Cleanup(func() { Must(m.T, started.Close()) })
	return m
}

// Cards waits until exactly n cards wait, and returns them.
func (m *Machine) Cards(n int) (cards []*present.Card) {
	m.T.Helper()
	Eventually(m.T, present.Count(n, "card"), func() bool {
		cards = m.Desk.Cards()
		return len(cards) == n
	})
	return cards
}

// Reply answers a card as the person would.
func (m *Machine) Reply(card *present.Card, answer action.Answer) error {
	return m.Desk.Answer(gate.Reply{ID: card.ID, Digest: card.Digest, Answer: answer})
}

// Answer waits for one card, answers it, and returns it.
func (m *Machine) Answer(answer action.Answer) *present.Card {
	m.T.Helper()
	card := m.Cards(1)[0]
	Must(m.T, m.Reply(card, answer))
	return card
}

// Path returns the path of a file in the project.
func (m *Machine) Path(name string) string { return filepath.Join(m.Project, name) }

// Write saves a file, making its folders. A relative path is in the project.
func (m *Machine) Write(path, text string) {
	m.T.Helper()
	if !filepath.IsAbs(path) {
		path = m.Path(path)
	}
	Must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(m.T, os.WriteFile(path, []byte(text), 0o600))
}

// Exists fails the test unless a file in the project exists, or does not, as wanted.
func (m *Machine) Exists(name string, want bool) {
	m.T.Helper()
	if _, err := os.Lstat(m.Path(name)); (err == nil) != want {
		m.T.Errorf("%s exists: %v, want %v", name, err == nil, want)
	}
}

// Holds fails the test unless a file in the project has this text.
func (m *Machine) Holds(name, want string) {
	m.T.Helper()
	if got, err := os.ReadFile(m.Path(name)); err != nil || string(got) != want {
		m.T.Errorf("%s holds %q, want %q: %v", name, got, want, err)
	}
}

// Undo runs `byleave undo ARGS…`, allows it, and returns its card's text.
func (m *Machine) Undo(args ...string) string {
	m.T.Helper()
	undo := m.Byleave(append([]string{"undo"}, args...)...)
	card := m.Answer(action.AnswerOnce)
	undo.Exits(0)
	return fmt.Sprint(card.Title, "\n", card.Subject.Fields)
}

// Stored reports whether any file in the data folder holds these bytes. It reads
// them in another process, because closing a file here would drop SQLite's locks.
func (m *Machine) Stored(needle []byte) bool {
	m.T.Helper()
	all, err := exec.Command("find", m.Data, "-type", "f", "-exec", "cat", "{}", "+").Output()
	Must(m.T, err)
	return bytes.Contains(all, needle)
}

// Log returns the decisions that `byleave log` prints.
func (m *Machine) Log() (entries []audit.Entry) {
	m.T.Helper()
	for line := range strings.Lines(m.Byleave("log", "--json").Exits(0).Stdout()) {
		var entry audit.Entry
		Must(m.T, json.Unmarshal([]byte(line), &entry))
		if entry.Kind != "change" {
			entries = append(entries, entry)
		}
	}
	return entries
}
