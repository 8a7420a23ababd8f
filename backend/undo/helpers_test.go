//go:build unix

package undo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// failer is what testing and rapid have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

var agent = Label{Session: "agent", What: "a command"}

func testOptions(dir string) Options {
	return Options{
		Dir:          dir,
		MaxFileBytes: 4 << 20,
		Private:      func(path string, _ bool) bool { return filepath.Base(path) == ".env" || filepath.Ext(path) == ".key" },
		Generated:    func(path string, isDir bool) bool { return isDir && filepath.Base(path) == "node_modules" },
		Guard: func() func(string) string {
			return func(path string) string {
				if filepath.Base(path) == ".mcp.json" {
					return "changes an agent's settings"
				}
				return ""
			}
		},
	}
}

// site is a project with a keeper of its own.
type site struct {
	*Project
	t testing.TB
}

func openSite(t testing.TB, options Options, folder string) site {
	t.Helper()
	keeper, err := Open(options)
	must(t, err)
	t.Cleanup(func() { _ = keeper.Close() })
	project, err := keeper.Project("ada", folder)
	must(t, err)
	return site{project, t}
}

// newSite makes a project of files, given as name and content in turn.
func newSite(t testing.TB, files ...string) site {
	t.Helper()
	s := openSite(t, testOptions(filepath.Join(t.TempDir(), "points ?#%")), t.TempDir())
	s.write(files...)
	return s
}

func (s site) restart() site {
	s.t.Helper()
	must(s.t, s.keeper.Close())
	return openSite(s.t, s.keeper.options, s.folder)
}

func (s site) write(files ...string) {
	s.t.Helper()
	for pair := range slices.Chunk(files, 2) {
		must(s.t, os.MkdirAll(filepath.Dir(s.absolute(pair[0])), 0o755))
		must(s.t, os.WriteFile(s.absolute(pair[0]), []byte(pair[1]), 0o644))
	}
}

// sh runs a script in the project, where git knows nothing of the machine's settings.
func (s site) sh(script string) string {
	s.t.Helper()
	output, err := s.command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (s site) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.folder
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return cmd
}

func (s site) keep(paths ...string) ID {
	s.t.Helper()
	point, err := s.Keep(s.t.Context(), agent, paths...)
	must(s.t, err)
	return point.ID
}

func (s site) preview(point ID, files ...string) Plan {
	s.t.Helper()
	plan, err := s.Plan(s.t.Context(), point, files...)
	must(s.t, err)
	return plan
}

func (s site) undo(point ID, files ...string) Result {
	s.t.Helper()
	result, err := s.Apply(s.t.Context(), s.preview(point, files...), Label{Session: "person", What: "undo"})
	must(s.t, err)
	return result
}

// settle waits until the stamps of what was just written can be trusted.
func settle() { time.Sleep(40 * time.Millisecond) }

// watchAll takes a point, and waits until every file that can have a watch has one.
func (s site) watchAll() {
	settle()
	s.keep()
	must(s.t, s.inTurn(s.t.Context(), func(context.Context) error {
		s.watchBelow(s.top, "", func() bool { return true })
		return nil
	}))
}

// picture describes all that is in a folder, without the package's help.
func picture(t failer, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		target, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		found[strings.TrimPrefix(path[len(dir):], "/")] = fmt.Sprint(info.Mode(), " ", target, string(content))
		return err
	}))
	return found
}

func wantPicture(t failer, dir string, want map[string]string) {
	t.Helper()
	got := picture(t, dir)
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if got[path] != want[path] {
			t.Fatalf("%q is %.80q, want %.80q", path, got[path], want[path])
		}
	}
}

func wantEqual[T any](t failer, got, want T) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func pathsOf(changes []Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

func wantError(t failer, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// noise is text that does not compress, and differs each time.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data) // never fails
	return string(data)
}
