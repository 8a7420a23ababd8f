//go:build unix

package undo

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func TestUndoAndItsUndo(t *testing.T) {
	s := newSite(t, "a.txt", "one\r\n", "src/main.go", "package main", "empty", "")
	s.sh("ln -s a.txt link; chmod 755 src/main.go; mkdir hollow")
	earlier, point := picture(t, s.folder), s.keep()
	s.sh("rm -r src link hollow; echo two > a.txt; mkdir -p link/deep; echo new > link/deep/file; ln -s /etc src")
	later := picture(t, s.folder)
	s = s.restart()
	result := s.undo(point)
	wantPicture(t, s.folder, earlier)
	s.undo(result.Before)
	wantPicture(t, s.folder, later)
}

func TestBytesComeBackWhateverGitIsToldAndNothingRuns(t *testing.T) {
	s := newSite(t, "mixed.txt", "a\r\nb\n$Id$\n", "big.bin", "not a pointer", "ignored.log", "kept too",
		".gitignore", "*.log\n", ".gitattributes", "* text=auto ident\n*.bin filter=lfs\n")
	ran := filepath.Join(t.TempDir(), "ran")
	s.sh(`git init -q; git config core.autocrlf true; git config core.safecrlf false
		for key in filter.lfs.clean filter.lfs.smudge core.fsmonitor; do git config $key "touch ` + ran + `"; done`)
	earlier, stamps := picture(t, s.folder), s.sh("ls -lAciR --full-time")
	point := s.keep()
	wantEqual(t, s.sh("ls -lAciR --full-time"), stamps)
	s.sh("rm mixed.txt big.bin ignored.log .gitignore")
	s.undo(point)
	wantPicture(t, s.folder, earlier)
	_, err := os.Stat(ran)
	wantError(t, err, os.ErrNotExist)
}

func TestADeletedGitFolderComesBack(t *testing.T) {
	s := newSite(t, "a", "1", "nested/n", "n")
	s.keeper.options.MaxFileBytes = 20_000
	s.write("large", noise(50_000))
	s.sh(`(cd nested; git init -q; git add .; git commit -qm nested)
		git init -q; git add a large; git commit -qm first; git gc -q; git -c protocol.file.allow=always submodule -q add ./nested module
		git commit -qm module; git branch signing.key; git branch node_modules/x; git worktree add -q tree; echo 2 > a; git stash -q`)
	const state = "git fsck --strict 2>&1; git for-each-ref; git stash list; git status -s; git -C nested log; git -C module log; git -C tree log"
	earlier, point := s.sh(state), s.keep()
	gaps, err := s.Covers(t.Context())
	must(t, err)
	wantEqual(t, gaps, []Gap{{"large", TooLarge}, {"tree/large", TooLarge}})
	s.sh("rm -rf .git nested module tree/.git")
	s.undo(point)
	wantEqual(t, s.sh(state), earlier)
}

func TestUndoingCommitsMovesRefsAndKeepsObjects(t *testing.T) {
	s := newSite(t, "a", "1")
	bare, noGit := picture(t, s.folder), s.keep()
	first := s.sh("git init -q; git add .; git commit -qm first; git rev-parse HEAD")
	s.write(".git/index.lock", "")
	point := s.keep()
	second := s.sh("rm .git/index.lock; echo 2 > a; git commit -qam second; git gc -q; git rev-parse HEAD")
	s.undo(point)
	wantEqual(t, s.sh("git fsck --no-dangling; git add -A; git status -s; git rev-parse HEAD"), first)
	wantEqual(t, s.sh("git cat-file -t "+second), "commit\n")
	s.undo(noGit)
	wantPicture(t, s.folder, bare)
}

func TestAWorktreeLeavesItsMainRepositoryAlone(t *testing.T) {
	main := newSite(t, "a", "1")
	folder := filepath.Join(t.TempDir(), "tree")
	main.sh("git init -q; git add .; git commit -qm first; git worktree add -q " + folder)
	s := openSite(t, testOptions(t.TempDir()), folder)
	gaps, err := s.Covers(t.Context())
	must(t, err)
	wantEqual(t, gaps, []Gap{{".git", GitOutside}})
	earlier, outside, point := picture(t, s.folder), picture(t, main.folder), s.keep()
	must(t, os.RemoveAll(s.folder))
	result := s.undo(point)
	wantPicture(t, s.folder, earlier)
	wantPicture(t, main.folder, outside)
	s.undo(result.Before)
	_, err = os.Stat(s.folder)
	wantError(t, err, os.ErrNotExist)
}

func TestWhatHasNoCopyIsNeverTouched(t *testing.T) {
	s := newSite(t, ".env", "secret-one", "node_modules/x", "1", "grows", "small", "shrinks", noise(5<<20), "swapped", "file", "gone.key", "k")
	point := s.keep()
	s.sh("rm swapped gone.key; mkfifo pipe")
	s.write(".env", "secret-other", "node_modules/y", "2", "grows", noise(5<<20), "shrinks", "small", "new/.env", "secret", "new/file", "x", "swapped/a.key", "k")
	want := picture(t, s.folder)
	delete(want, "new/file")
	wantEqual(t, s.undo(point).Skipped, []Gap{
		{".env", Private}, {"gone.key", Private}, {"grows", TooLarge}, {"new", Occupied}, {"new/.env", Private},
		{"pipe", Special}, {"shrinks", TooLarge}, {"swapped", Occupied}, {"swapped/a.key", Private},
	})
	wantPicture(t, s.folder, want)
	for name, content := range picture(t, s.keeper.options.Dir) {
		if strings.Contains(content, "secret") {
			t.Errorf("%s holds a private file's text", name)
		}
	}
}

func TestAPrivateFileUnderANewNameStays(t *testing.T) {
	s := newSite(t, ".env", "secret")
	point := s.keep()
	s.sh("mv .env settings; echo other > new")
	wantEqual(t, s.undo(point).Skipped, []Gap{{".env", Private}, {"settings", Renamed}})
	wantEqual(t, s.sh("ls -A"), "settings\n")
}

func TestUndoWritesThroughNoHardLinkAndNoLinkAtTheTop(t *testing.T) {
	s := newSite(t, "a", "1")
	outside, point := newSite(t, "a", "outside"), s.keep()
	want := picture(t, outside.folder)
	s.sh("ln -f " + outside.absolute("a") + " a")
	plan := s.preview(point)
	s.undo(point)
	wantPicture(t, outside.folder, want)
	must(t, errors.Join(os.RemoveAll(s.folder), os.Symlink(outside.folder, s.folder)))
	if _, err := s.Apply(t.Context(), plan, agent); err == nil || !strings.Contains(err.Error(), "leads to another folder") {
		t.Fatalf("got %v", err)
	}
	wantPicture(t, outside.folder, want)
}

func TestSessionsWorkInOneProjectAtOnce(t *testing.T) {
	s := newSite(t, "shared", "1")
	earlier, first := picture(t, s.folder), s.keep()
	var sessions errgroup.Group
	for _, name := range []string{"one", "two", "three"} {
		sessions.Go(func() error {
			for i := range 8 {
				point, keepErr := s.Keep(t.Context(), Label{Session: name}, []string{name, "."}[i%2])
				writeErr := os.WriteFile(s.absolute(name), []byte(noise(100)), 0o644)
				end, endErr := s.End(t.Context(), point.ID)
				_, changesErr := s.Changes(t.Context(), first, end.ID)
				if err := errors.Join(keepErr, writeErr, endErr, changesErr, s.keeper.Prune(t.Context())); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, sessions.Wait())
	s.undo(first)
	wantPicture(t, s.folder, earlier)
}

func TestAFolderThatStopsBeingBuildOutputIsNotCleaned(t *testing.T) {
	s := newSite(t, ".gitignore", "out", "out/result", "hours of work")
	s.keeper.options.Generated = func(path string, _ bool) bool {
		ignored, _ := os.ReadFile(s.absolute(".gitignore"))
		return filepath.Base(path) == string(ignored)
	}
	earlier, point := picture(t, s.folder), s.keep()
	s.write(".gitignore", "")
	wantEqual(t, s.preview(point, "out/result").Skipped, []Gap{{"out", Generated}})
	wantEqual(t, pathsOf(s.undo(point).Changes), []string{".gitignore"})
	wantPicture(t, s.folder, earlier)
}

func TestChosenFilesBringTheirFoldersAndNothingElse(t *testing.T) {
	s := newSite(t, "dir/a", "a", "dir/b", "b", "other", "1")
	outside, point := t.TempDir(), s.keep()
	s.sh("rm -r dir; ln -s " + outside + " dir; echo 2 > other")
	wantEqual(t, pathsOf(s.undo(point, "dir/a").Changes), []string{"dir", "dir/a"})
	wantEqual(t, s.sh("cat dir/* other; ls "+outside), "a2\n")
	for _, name := range []string{"../x", outside, ""} {
		if _, err := s.Plan(t.Context(), point, name); err == nil {
			t.Errorf("planned for %q", name)
		}
	}
}

func TestAPlanMarksGuardedFilesAndAppliesOnlyAsShown(t *testing.T) {
	s := newSite(t, ".mcp.json", "{}", "a", "1")
	point := s.keep()
	s.write("a", "2")
	harmless := s.preview(point)
	s.write(".mcp.json", "[]")
	later := picture(t, s.folder)
	_, err := s.Apply(t.Context(), harmless, agent)
	wantError(t, err, ErrStale)
	plan := s.preview(point)
	wantEqual(t, []string{plan.Changes[0].Guarded, plan.Changes[1].Guarded}, []string{"changes an agent's settings", ""})

	cancelled, cancel := context.WithCancel(t.Context())
	s.keeper.beat = func() {
		if s.staging != "" {
			cancel()
		}
	}
	_, err = s.Apply(cancelled, plan, agent)
	wantError(t, err, context.Canceled)
	wantPicture(t, s.folder, later)

	_, err = s.Apply(t.Context(), Plan{Point: plan.Point, Digest: plan.Digest}, agent)
	must(t, err)
	_, err = s.Apply(t.Context(), plan, agent)
	wantError(t, err, ErrStale)
}

func TestAChangeDuringAnUndoIsNotOverwritten(t *testing.T) {
	s := newSite(t, "a", "1", "b", "1")
	point := s.keep()
	s.write("a", "2", "b", "2")
	plan := s.preview(point)
	s.keeper.beat = func() {
		if a, _ := os.ReadFile(s.absolute("a")); string(a) == "1" {
			_ = os.WriteFile(s.absolute("b"), []byte("3"), 0o644)
		}
	}
	_, err := s.Apply(t.Context(), plan, agent)
	wantError(t, err, ErrStale)
	wantEqual(t, s.sh("ls -A; cat a b"), "a\nb\n23")
}

func TestChangesTellWhoMadeThem(t *testing.T) {
	s := newSite(t, "own", "0", "person", "0", "edited", "0", "both", "0")
	act := func(session string, paths ...string) ID {
		point, err := s.Keep(t.Context(), Label{Session: session}, paths...)
		must(t, err)
		return point.ID
	}
	end := func(point ID) ID {
		closed, err := s.End(t.Context(), point)
		must(t, err)
		return closed.ID
	}
	first := act("one")
	s.write("own", "1", "both", "1")
	closed := end(first)
	wantEqual(t, end(first), closed)
	s.write("both", "2")
	edit := act("two", "edited")
	s.write("edited", "1", "person", "1")
	end(edit)
	one, two := act("one"), act("two")
	s.write("overlap", "1")
	end(one)
	end(two)
	act("silent")
	s.write("unreported", "1")

	changes, err := s.Changes(t.Context(), first, Now)
	must(t, err)
	got := map[string]Authors{}
	for _, change := range changes {
		got[change.Path] = change.Authors
	}
	wantEqual(t, got, map[string]Authors{
		"own": {Sessions: []string{"one"}}, "edited": {Sessions: []string{"two"}}, "person": {Between: true},
		"both":       {Sessions: []string{"one"}, Between: true},
		"overlap":    {Sessions: []string{"one", "two"}, Unsure: true},
		"unreported": {Sessions: []string{"silent"}, Unsure: true},
	})

	changes, err = s.Changes(t.Context(), first, closed)
	must(t, err)
	wantEqual(t, pathsOf(changes), []string{"both", "own"})
	var text strings.Builder
	must(t, errors.Join(s.Content(t.Context(), &text, changes[0].From), s.Content(t.Context(), &text, changes[0].To)))
	wantEqual(t, text.String(), "01")
}

func TestAnEditsPointLooksOnlyAtItsFile(t *testing.T) {
	s := newSite(t, "dir/real", "1", "dir/other", "1", "far/other", "1")
	s.sh("ln -s dir/real link; ln -s dir/missing dangling")
	s.keep()
	s.write("dir/other", "by the person", "far/other", "by the person")
	earlier := picture(t, s.folder)
	point, err := s.Keep(t.Context(), agent, "link", "dangling", s.absolute("new/deep/file"), "/etc/hosts")
	must(t, err)
	wantEqual(t, point.Paths, []string{"dangling", "dir/missing", "dir/real", "link", "new"})
	wantEqual(t, point.Changed, 0)
	s.write("link", "2", "dangling", "2", "new/deep/file", "2")
	s.undo(point.ID)
	wantPicture(t, s.folder, earlier)
}

func TestAnEditOfAHardLinkCoversItsOtherNames(t *testing.T) {
	s := newSite(t, "a", "1")
	s.sh("ln a b")
	point := s.keep("a")
	s.write("a", "2")
	s.undo(point)
	wantEqual(t, s.sh("cat a b"), "11")
}

func TestCoversSaysWhatCouldNotComeBack(t *testing.T) {
	s := newSite(t, "src/a", "1", "src/.env", "s", "node_modules/x/y", "1", "large", noise(5<<20))
	s.sh("ln -s /etc out; ln -s src/.env alias")
	entrance := filepath.Join(t.TempDir(), "entrance")
	must(t, os.Symlink(s.folder, entrance))
	for path, want := range map[string][]Gap{
		"src/a": nil, "src/new": nil, entrance + "/src/a": nil,
		"src":              {{"src/.env", Private}},
		"alias":            {{"src/.env", Private}},
		"new.key":          {{"new.key", Private}},
		"node_modules/x/y": {{"node_modules/x/y", Generated}},
		"out/hosts":        {{"out/hosts", Outside}},
		"out/../x":         {{"out/../x", Outside}},
		"..":               {{"..", Outside}},
		".":                {{"large", TooLarge}, {"node_modules", Generated}, {"src/.env", Private}},
	} {
		gaps, err := s.Covers(t.Context(), path)
		must(t, err)
		wantEqual(t, gaps, want)
	}
}

func TestAnotherUserSeesAndUsesNothing(t *testing.T) {
	s := newSite(t, "a", "1")
	point := s.keep()
	s.write("a", "2")
	plan := s.preview(point)
	other, err := s.keeper.Project("../ada", s.folder)
	must(t, err)
	points, err := other.Points(t.Context())
	must(t, err)
	usage, err := s.keeper.Usage("../ada")
	must(t, err)
	wantEqual(t, len(points)+len(usage.Projects), 0)
	for range 2 {
		_, err = other.Apply(t.Context(), plan, agent)
		wantError(t, err, ErrNoPoint)
		_, err = other.Changes(t.Context(), point, Now)
		wantError(t, err, ErrNoPoint)
		if other.Content(t.Context(), io.Discard, plan.Changes[0].To) == nil {
			t.Fatal("another user read a saved file")
		}
		site{other, t}.keep()
	}
	must(t, other.Forget(t.Context()))
	s.undo(point)
	for name, description := range picture(t, s.keeper.options.Dir) {
		if description[4:10] != "------" {
			t.Errorf("%s has the mode %.10s", name, description)
		}
	}
}

func TestLimitsAndBadInput(t *testing.T) {
	s := newSite(t, "a", "1", "b", "2", "c", "3")
	s.keeper.options.MaxFiles = 2
	_, err := s.Keep(t.Context(), agent)
	wantError(t, err, ErrTooMany)
	_, err = s.Covers(t.Context())
	wantError(t, err, ErrTooMany)
	wantError(t, s.Ready(true), ErrTooMany)
	_, err = s.Covers(t.Context(), "a")
	must(t, err)
	s.keep("a")

	_, outside := s.Keep(t.Context(), agent, "../elsewhere")
	_, twice := Open(s.keeper.options)
	_, relative := s.keeper.Project("ada", "here")
	_, nobody := s.keeper.Project("", s.folder)
	_, own := s.keeper.Project("ada", s.keeper.options.Dir)
	file, err := s.keeper.Project("ada", s.absolute("a"))
	must(t, err)
	_, notFolder := file.Keep(t.Context(), agent)
	for words, err := range map[string]error{
		"outside the project": outside, "in use": twice, "absolute": relative, "need a user": nobody, "cannot be a project": own, "not a folder": notFolder,
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	must(t, s.keeper.Close())
	_, err = s.Keep(t.Context(), agent)
	wantError(t, err, ErrClosed)
}

func TestPointsInsideTheProjectAreLeftOut(t *testing.T) {
	folder := t.TempDir()
	s := openSite(t, testOptions(filepath.Join(folder, "points")), folder)
	point := s.keep()
	s.write("a", "1")
	wantEqual(t, pathsOf(s.undo(point).Changes), []string{"a"})
}

func TestASlowFirstPointShowsProgressAndHoldsUpNobodyElse(t *testing.T) {
	s := newSite(t, "a", "12345")
	reached, release := make(chan struct{}), make(chan struct{})
	var held atomic.Bool
	s.keeper.beat = func() {
		if held.CompareAndSwap(false, true) {
			close(reached)
			<-release
		}
	}
	// A failure must not leave the point waiting, or closing would.
	letGo := sync.OnceFunc(func() { close(release) })
	defer letGo()
	s.Warm()
	<-reached
	wantEqual(t, s.Progress(), Progress{Running: true, First: true, Bytes: 5, Total: 5})
	other, err := s.keeper.Project("ada", t.TempDir())
	must(t, err)
	site{other, t}.keep()
	_, coversErr := s.Covers(t.Context())
	_, pointsErr := s.Points(t.Context())
	must(t, errors.Join(coversErr, pointsErr))
	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = s.Keep(impatient, agent)
	wantError(t, err, context.DeadlineExceeded)
	letGo()
	point, err := s.Keep(t.Context(), agent)
	must(t, err)
	wantEqual(t, point.Changed, 0)
}
