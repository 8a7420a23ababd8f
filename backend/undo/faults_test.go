//go:build unix

package undo

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// TestDoomedChild is the process that killedAt starts.
func TestDoomedChild(t *testing.T) {
	dir := os.Getenv("UNDO_TEST_DIR")
	if dir == "" {
		t.Skip("runs only as a child")
	}
	s := openSite(t, testOptions(dir), os.Getenv("UNDO_TEST_PROJECT"))
	last, _ := strconv.ParseInt(os.Getenv("UNDO_TEST_BEAT"), 10, 64)
	point, _ := strconv.ParseInt(os.Getenv("UNDO_TEST_POINT"), 10, 64)
	var beats atomic.Int64
	s.keeper.beat = func() {
		if beats.Add(1) == last {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	s.keep()
	s.undo(ID(point))
}

// killedAt has a child take a point and then undo, and die at a beat. It reports whether there were so many.
func (s site) killedAt(beat int, point ID) (site, bool) {
	must(s.t, s.keeper.Close())
	child := exec.Command(os.Args[0], "-test.run=^TestDoomedChild$")
	child.Env = append(os.Environ(), "UNDO_TEST_DIR="+s.keeper.options.Dir, "UNDO_TEST_PROJECT="+s.folder,
		fmt.Sprint("UNDO_TEST_BEAT=", beat), fmt.Sprint("UNDO_TEST_POINT=", point))
	output, err := child.CombinedOutput()
	if err != nil && child.ProcessState.ExitCode() != -1 {
		s.t.Fatalf("%v\n%s", err, output)
	}
	return openSite(s.t, s.keeper.options, s.folder), err != nil
}

func TestKilledAtEveryWrite(t *testing.T) {
	t.Parallel()
	for _, back := range []bool{false, true} {
		interrupted := 0
		for beat, killed := 1, true; killed; beat++ {
			s := newSite(t, "edited", "1", "deep/er/gone", "1", "kind", "file", "Case", "1", "locked/a", "1")
			s.sh("ln -s edited link; chmod 555 locked")
			earlier, point := picture(t, s.folder), s.keep()
			s.sh("echo 2 > edited; echo 2 > locked/a; rm -r deep kind; mkdir kind; echo 2 > kind/new; mv Case case; ln -sf /etc link")
			later := picture(t, s.folder)

			s, killed = s.killedAt(beat, point)
			unfinished, err := s.Unfinished(t.Context())
			must(t, err)
			switch {
			case unfinished == nil && s.sh("cat edited") == "1":
				wantPicture(t, s.folder, earlier)
			case unfinished == nil:
				wantPicture(t, s.folder, later)
			case back:
				_, err = s.TakeBack(t.Context())
				must(t, err)
				wantPicture(t, s.folder, later)
			default:
				result, err := s.Finish(t.Context())
				must(t, err)
				wantPicture(t, s.folder, earlier)
				s.undo(result.Before)
				wantPicture(t, s.folder, later)
			}
			if unfinished != nil {
				interrupted++
			}
			s.undo(point)
			wantPicture(t, s.folder, earlier)
			s.sh("chmod 755 locked")
			must(t, s.keeper.Close())
		}
		if t.Logf("%d undos were cut short", interrupted); interrupted < 20 {
			t.Fail()
		}
	}
}

func TestAnUnfinishedUndoIsKeptAndSparesLaterWork(t *testing.T) {
	s := newSite(t, "a", "1", "b", "1")
	point := s.keep()
	s.write("a", "2", "b", "2")
	for beat := 1; !strings.Contains(s.sh("ls -A"), ".byleave-undo"); beat++ {
		s, _ = s.killedAt(beat, point)
	}
	_, err := s.Plan(t.Context(), point)
	wantError(t, err, ErrUnfinished)
	wantError(t, s.Forget(t.Context()), ErrUnfinished)
	s.keeper.options.MaxAge = 1
	must(t, s.keeper.Prune(t.Context()))
	s.write("b", "3")
	s.keep()
	result, err := s.Finish(t.Context())
	must(t, err)
	wantEqual(t, result.Skipped, []Gap{{"b", Overtaken}})
	wantEqual(t, s.sh("ls -A; cat a b"), "a\nb\n13")
}

func TestNoChangeHidesBehindItsDate(t *testing.T) {
	s := newSite(t, "a", "000")
	elsewhere := filepath.Join(t.TempDir(), "link")
	info, err := os.Stat(s.absolute("a"))
	must(t, err)
	s.keep()
	must(t, os.Link(s.absolute("a"), elsewhere))
	for i := 1; i < 200; i++ {
		must(t, os.WriteFile(elsewhere, fmt.Appendf(nil, "%03d", i), 0o644))
		must(t, os.Chtimes(elsewhere, info.ModTime(), info.ModTime()))
		s.write(fmt.Sprint("new", i), "")
		if i%50 == 0 {
			settle()
		}
		point, err := s.Keep(t.Context(), agent)
		must(t, err)
		wantEqual(t, point.Changed, 2)
	}
}

func TestAFileBeingWrittenIsSavedWholeOrNotAtAll(t *testing.T) {
	s := newSite(t, "log", "start")
	s.keeper.beat = func() { s.sh("echo more >> log") }
	point, err := s.Keep(t.Context(), agent)
	must(t, err)
	wantEqual(t, point.Missed, nil)
	s.keeper.beat = func() {}
	s.undo(point.ID)
	wantEqual(t, s.sh("cat log"), "start")

	s.write("log", noise(2*chunkBytes))
	s.keeper.beat = func() { s.write("log", noise(2*chunkBytes)) }
	point, err = s.Keep(t.Context(), agent)
	must(t, err)
	wantEqual(t, point.Missed, []Gap{{"log", Busy}})
	s.keeper.beat = func() {}
	later := picture(t, s.folder)
	wantEqual(t, s.undo(point.ID).Skipped, []Gap{{"log", Busy}})
	wantPicture(t, s.folder, later)
}

// damaged alters the closed store. A failing disk does so quietly, leaving the date.
func (s site) damaged(damage func([]byte) []byte, quietly bool) site {
	s, name := s.restart(), filepath.Join(s.dir, databaseFile)
	info, statErr := os.Stat(name)
	data, readErr := os.ReadFile(name)
	settle()
	must(s.t, errors.Join(statErr, readErr, os.WriteFile(name, damage(data), 0o600)))
	if quietly {
		must(s.t, os.Chtimes(name, info.ModTime(), info.ModTime()))
	}
	return s
}

func alter(text string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(text[:8]), []byte("12345678")) }
}

func TestACopyAlteredWhileTheGateWasOffIsSavedAgain(t *testing.T) {
	text := noise(2000)
	s := newSite(t, "document", text)
	settle()
	earlier := picture(t, s.folder)
	s.keep()
	s = s.damaged(alter(text), false)
	point := s.keep()
	s.sh("rm document")
	s.undo(point)
	wantPicture(t, s.folder, earlier)

	s = s.restart()
	s.keep()
	s = s.restart()
	must(t, s.open())
	wantEqual(t, s.suspect.Load(), false)
}

func TestADamagedStoreSaysSoAndChangesNothing(t *testing.T) {
	earlierText, laterText := noise(2000), noise(2000)
	for name, damage := range map[string]func([]byte) []byte{
		"the copy to bring back":   alter(earlierText),
		"the copy of what is here": alter(laterText),
		"a name":                   alter("document"),
		"cut short":                func(data []byte) []byte { return data[:len(data)/2] },
		"overwritten":              func(data []byte) []byte { return []byte(noise(len(data))) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "document", earlierText)
			point := s.keep()
			s.write("document", laterText, "added", "1")
			settle()
			later, plan := picture(t, s.folder), s.preview(point)
			s = s.damaged(damage, true)

			_, err := s.Apply(t.Context(), plan, agent)
			wantError(t, err, ErrDamaged)
			wantPicture(t, s.folder, later)
			_, err = s.Covers(t.Context(), "document")
			wantError(t, err, ErrDamaged)

			fresh, err := s.Keep(t.Context(), agent)
			if wasCopy := strings.Contains(name, "copy"); !wasCopy {
				wantError(t, err, ErrDamaged)
				must(t, s.Forget(t.Context()))
				fresh, err = s.Keep(t.Context(), agent)
			}
			must(t, err)
			s.sh("rm document")
			s.undo(fresh.ID)
			wantPicture(t, s.folder, later)
		})
	}
}

func TestAStoreSpoiltWhileOpenGivesNoFalsePoint(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"deleted":     os.Remove,
		"emptied":     func(name string) error { return os.Truncate(name, 0) },
		"overwritten": func(name string) error { return os.WriteFile(name, []byte(noise(50_000)), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "a", "1")
			settle()
			s.keep()
			must(t, errors.Join(spoil(filepath.Join(s.dir, databaseFile)), spoil(filepath.Join(s.dir, databaseFile+"-wal"))))
			point, err := s.Keep(t.Context(), agent)
			if err != nil {
				wantError(t, err, ErrDamaged)
				return
			}
			s.sh("rm a")
			s.restart().undo(point.ID)
			wantEqual(t, s.sh("cat a"), "1")
		})
	}
}
