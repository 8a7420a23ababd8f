package rewind

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/undo"
)

func TestAnUndoIsLoggedAndCanBeUndone(t *testing.T) {
	w := newWorld(t)
	first := w.run("Codex", "app", "echo more >> a.txt")
	w.run("Codex", "app", "rm b.txt; mkdir new; echo c > new/c.txt")
	w.lists(w.preview(first).Lines(WouldDo), "revert  a.txt", "restore b.txt", "remove  new/c.txt")

	done := w.undo(first)
	w.holds("app/a.txt", "one\n")
	w.holds("app/b.txt", "two\n")
	w.holds("app/new/c.txt", "")
	row, err := w.Log.Row(w.Gate.Who().User, done.Seq)
	if w.Must(err); row.Kind != audit.KindChange || row.DecidedBy != "person" || !strings.Contains(row.Summary, "Undo of 3 files") {
		t.Errorf("the row is %+v", row)
	}
	if again := w.undo(first); again.Seq != 0 {
		t.Errorf("a second undo changed %s", again.Count())
	}

	w.Start()
	w.undo(done.Seq)
	w.holds("app/a.txt", "one\nmore\n")
	w.holds("app/b.txt", "")
	w.holds("app/new/c.txt", "c\n")
}

func TestChosenFilesGoBackAlone(t *testing.T) {
	w := newWorld(t)
	const odd = "odd \x1b[2J\n%41\xff.txt"
	w.Write("app/"+odd, "odd")
	seq := w.run("Codex", "app", "rm ./*.txt")
	if text := w.preview(seq).Text(); strings.ContainsAny(text, "\x1b") || strings.Count(text, "\n") != 3 {
		t.Errorf("a name did not stay text: %q", text)
	}
	w.undo(seq, odd, "b.txt")
	w.holds("app/"+odd, "odd")
	w.holds("app/b.txt", "two\n")
	w.holds("app/a.txt", "")
}

func TestAPreviewPointsOutOthersChangesGuardedFilesAndWhatStays(t *testing.T) {
	w := newWorld(t)
	w.Write("app/.env", "KEY=1")
	seq := w.run("Codex", "app", "echo more >> a.txt; rm .env; echo {} > .mcp.json")
	w.Write("app/b.txt", "mine")
	w.run("Gemini CLI", "app", "touch theirs")
	preview := w.preview(seq)
	lines := preview.Lines(WouldDo)
	if !strings.HasPrefix(lines[2], "remove  .mcp.json  [Guarded: it ") {
		t.Errorf("got %q", lines[2])
	}
	w.lists(slices.Delete(lines, 2, 3), "revert  b.txt  [Changed by you or another program]", "remove  theirs  [Changed by another session (Gemini CLI)]", "revert  a.txt")
	w.lists(skippedLines(preview.Skipped), ".env: it is private")

	w.Write("app/a.txt", "typed after the preview")
	if _, err := w.rewinder().Undo(t.Context(), preview.Order); !errors.Is(err, undo.ErrStale) {
		t.Errorf("got %v", err)
	}
	w.holds("app/a.txt", "typed after the preview")
	w.holds("app/b.txt", "mine")
}

func TestSessionsOutliveTheGateWithTheirStepsAndDiffs(t *testing.T) {
	w := newWorld(t)
	w.Git("-C", "app", "switch", "-qc", "login")
	read := w.Command("app", "ls")
	read.Caller.Name = "Fix the login"
	w.allow(read)
	w.Until("the session's name", func() bool {
		logged, _ := w.Log.Sessions(w.Gate.Who().User, "", 1)
		return len(logged) == 1 && logged[0].Name == "Fix the login" && logged[0].Branch == "login"
	})
	seq := w.run("Codex", "app", "echo more >> a.txt")
	w.Write("app/b.txt", "mine")
	w.run("Codex", "app", "printf 'a\\000' > blob")
	w.undo(seq, "blob")
	w.Start()

	sessions, err := w.rewinder().Sessions(10)
	if w.Must(err); len(sessions) != 1 || sessions[0].State != Ended || sessions[0].Name != "Fix the login" || sessions[0].Project != w.App || sessions[0].Mode != action.ModeBypass {
		t.Fatalf("got %+v", sessions)
	}
	steps, err := w.rewinder().Steps(t.Context(), sessions[0].ID, 10)
	w.Must(err)
	var lines []string
	for _, step := range steps {
		lines = append(lines, step.Effects[0].Lines(Did)...)
	}
	w.lists(lines, "removed blob", "added   blob", "changed a.txt")

	diff, err := w.rewinder().Diff(t.Context(), Target{Seq: seq}, keyOf("a.txt"), false)
	if w.Must(err); !strings.Contains(diff.Text, "\n+more") {
		t.Errorf("the action's diff is %q", diff.Text)
	}
	diff, err = w.rewinder().Diff(t.Context(), Target{Seq: seq}, keyOf("a.txt"), true)
	if w.Must(err); !strings.Contains(diff.Text, "\n-more") {
		t.Errorf("the undo's diff is %q", diff.Text)
	}
	diffs, _, err := w.rewinder().Diffs(t.Context(), Order{Seq: steps[1].Seq}, 10)
	if w.Must(err); len(diffs) != 1 || diffs[0].Text != "" || !strings.Contains(diffs[0].Note, "binary") {
		t.Errorf("got %+v", diffs)
	}
}

func TestTheLastChangeIsNotAnActionThatChangedNothing(t *testing.T) {
	w := newWorld(t)
	_, err := w.propose("app", 0)
	w.fails(err, "no restore points")
	w.Write("app/sub/keep", "x")
	w.run("Codex", "app", "echo 2 >> a.txt")
	w.run("Codex", "app", "echo 3 >> a.txt")
	w.run("Codex", "app", "mkdir -p sub")
	done, err := w.propose("app/sub", 0)
	w.Must(err)
	w.holds("app/a.txt", "one\n2\n")
	if row, _ := w.Log.Row(w.Gate.Who().User, done.Seq); row.Agent != "Shell" {
		t.Errorf("the undo is laid to %q", row.Agent)
	}

	w.Repository("other")
	elsewhere := w.run("Codex", "other", "touch x")
	_, err = w.propose("app", elsewhere)
	w.fails(err, "another project")
	_, err = w.propose("app", 9999)
	w.fails(err, "no row 9999")
}

func TestAProposalIsHeldToTheRules(t *testing.T) {
	w := newWorld(t)
	w.run("Codex", "app", "echo 2 >> a.txt")
	w.Restrict(judge.Deny, judge.TargetPath, w.Path("app/a.txt"))
	if result, err := w.propose("app", 0); result != nil || err != nil {
		t.Errorf("got %v, %v", result, err)
	}
	w.holds("app/a.txt", "one\n2\n")
	if got := w.Ask(w.Act("app", action.Action{Kind: action.KindUndo})); got.Card != nil || got.Outcome().Result != action.Refused {
		t.Error("an undo that the gate has not worked out was not refused")
	}
}

func TestAnotherAccountSeesAndUsesNothing(t *testing.T) {
	w := newWorld(t)
	seq := w.run("Codex", "app", "rm a.txt")
	order, session := w.preview(seq).Order, w.Desk.Sessions()[0].ID
	w.Must(w.Book.SetUndo(w.Repository("other"), false))
	for _, leave := range []func(){w.SignOut, w.NewAccount} {
		leave()
		r := w.rewinder()
		sessions, _ := r.Sessions(10)
		steps, _ := r.Steps(t.Context(), session, 10)
		points, _ := r.Points(t.Context(), w.App)
		storage, _ := r.Storage(t.Context())
		if len(sessions)+len(steps)+len(points)+len(storage.Checkouts) > 0 || storage.Bytes > 0 {
			t.Errorf("it sees %v, %v, %v and %v", sessions, steps, points, storage)
		}
		_, previewErr := r.Preview(t.Context(), order)
		_, undoErr := r.Undo(t.Context(), order)
		_, diffErr := r.Diff(t.Context(), Target{Seq: seq}, "a.txt", false)
		if previewErr == nil || undoErr == nil || diffErr == nil || r.Erase(t.Context(), w.App) == nil {
			t.Errorf("it got %v, %v and %v, or could erase", previewErr, undoErr, diffErr)
		}
		w.holds("app/a.txt", "")
	}
}

func TestErasingIsTheWayOutOfADamagedStore(t *testing.T) {
	w := newWorld(t)
	old := w.run("Codex", "app", "rm a.txt")
	w.Stop()
	stores, _ := filepath.Glob(filepath.Join(w.Data, gate.PointsFolder, "*", "*", "*.db"))
	w.Must(os.WriteFile(stores[0], []byte(strings.Repeat("junk", 4096)), 0o600))
	w.Start()

	_, err := w.rewinder().Preview(t.Context(), Order{Seq: old})
	w.fails(err, "damaged")
	storage, err := w.rewinder().Storage(t.Context())
	if w.Must(err); len(storage.Checkouts) != 1 || !storage.Checkouts[0].Damaged {
		t.Fatalf("got %+v", storage)
	}
	w.Must(w.rewinder().Erase(t.Context(), w.App))
	fresh := w.run("Codex", "app", "rm b.txt")
	_, err = w.rewinder().Preview(t.Context(), Order{Seq: old})
	w.fails(err, "no longer kept")
	w.undo(fresh)
	w.holds("app/b.txt", "two\n")
}

func TestTrackedWorkIsKeptWhateverItsName(t *testing.T) {
	w := newWorld(t)
	names := []string{"build/make.sh", "dist/index.js", "node_modules/patched/index.js", "target/notes.md", "__pycache__/fixture.pyc"}
	for _, name := range names {
		w.Write("app/"+name, "work")
	}
	w.Git("-C", "app", "add", ".")
	w.Write("app/.gitignore", "build/\ndist/\nnode_modules/\n")
	w.Write("app/out/draft.md", "neither tracked nor ignored")
	w.Write("app/web/node_modules/x/index.js", "installed")
	seq := w.run("Codex", "app", "rm -r build dist node_modules target __pycache__ out web/node_modules")
	w.lists(skippedLines(w.undo(seq).Skipped), "web/node_modules: it is build output or a cache")
	for _, name := range names {
		w.holds("app/"+name, "work")
	}
	w.holds("app/out/draft.md", "neither tracked nor ignored")
}

func TestAnActionIsUndoneInEachProjectThatItChanged(t *testing.T) {
	w := newWorld(t)
	other := w.Repository("other")
	w.Write("other/x", "theirs")
	seq := w.run("Codex", "app", "rm a.txt ../other/x")
	_, err := w.propose(other, seq)
	w.Must(err)
	w.holds("other/x", "theirs")
	w.holds("app/a.txt", "")
}

func TestWithUndoOffLookingAtASessionCopiesNothing(t *testing.T) {
	w := newWorld(t)
	w.run("Codex", "app", "touch x")
	w.Must(w.Book.SetUndo(w.App, false))
	keeper, err := w.Desk.Points()
	w.Must(err)
	project, err := keeper.Project(w.Gate.Who().User, w.App)
	w.Must(err)
	w.Until("the session's start to be saved", func() bool { return !project.Progress().Running })
	before, _ := project.Points(t.Context())
	w.Write("app/later", "not to be kept")
	_, err = w.rewinder().Steps(t.Context(), w.Desk.Sessions()[0].ID, 10)
	if after, _ := project.Points(t.Context()); err != nil || len(after) != len(before) {
		t.Errorf("%d points became %d: %v", len(before), len(after), err)
	}
}

func TestAnUndoInAWorktreeSaysWhereItsCommitsGoBack(t *testing.T) {
	w := newWorld(t)
	const commit = "git -c user.name=a -c user.email=a@example.com commit -q"
	w.run("Codex", "app", "git init -q && git add . && "+commit+" -m one && git worktree add -q ../side")
	edit := w.run("Codex", "side", "echo more >> a.txt")
	w.lists(skippedLines(w.preview(edit).Skipped))

	committed := w.run("Codex", "side", commit+" -am two")
	_, err := w.propose("side", 0)
	w.fails(err, fmt.Sprintf("undo row %d in %s", committed, w.Path("app")))

	reset := w.run("Codex", "side", "git reset -q --hard HEAD~1")
	result, err := w.propose("side", 0)
	w.Must(err)
	w.holds("side/a.txt", "one\nmore\n")
	w.lists(skippedLines(result.Skipped), "git's data: it "+keptWith(w.Path("app"), reset))

	_, err = w.propose("app", reset)
	w.Must(err)
	w.run("Codex", "side", `test "$(git log -1 --format=%s)" = two && git diff --quiet HEAD`)
}

func TestASessionInASubmoduleHasItsBranchesKept(t *testing.T) {
	w := newWorld(t)
	w.Write("lib/l.txt", "lib\n")
	const git = "git -c user.name=a -c user.email=a@example.com -c protocol.file.allow=always "
	w.run("Codex", "lib", "git init -q && git add . && "+git+"commit -qm one")
	w.run("Gemini CLI", "app", "git init -q && "+git+"submodule add -q ../lib && cd lib && git branch idea")
	deleted := w.run("Claude Code", "app/lib", "git branch -qD idea")
	_, err := w.propose("app/lib", 0)
	w.fails(err, fmt.Sprintf("undo row %d in %s", deleted, w.Path("app")))
	_, err = w.propose("app", deleted)
	w.Must(err)
	w.run("Claude Code", "app/lib", "git rev-parse --verify idea")
}
