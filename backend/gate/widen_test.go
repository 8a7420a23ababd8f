package gate_test

import (
	"errors"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/judge"
	"byleave/backend/present"
)

func widen(w *gatetest.World, card *present.Card, mode action.Mode, pattern string) error {
	return w.Desk.Widen(gate.Widen{ID: card.ID, Digest: card.Digest, Mode: mode, Pattern: pattern})
}

// widenings lists what a card offers, each as its mode or its pattern.
func widenings(card *present.Card) string {
	var offered []string
	for _, w := range card.Widenings {
		offered = append(offered, string(w.Mode)+w.Pattern)
	}
	return strings.Join(offered, ", ")
}

func edit(w *gatetest.World, path string) *gate.Request {
	return w.Act("app", action.Action{Kind: action.KindEdit, Files: []action.File{{Path: path, Op: action.OpWrite}}})
}

func TestOnlyWhatWouldQuietACardIsOffered(t *testing.T) {
	w := committed(t)
	w.Restrict(judge.Ask, judge.TargetCommand, "cargo *")
	for command, want := range map[string]string{
		"pytest -k login": "pytest *", "CI=1 timeout 120 pnpm run typecheck": "pnpm typecheck *", "mkdir made": "mkdir made, accept_edits",
		"rm -r src": "", "cat .env": "", "cargo build": "", "touch ../outside": "", "touch byleave.toml": "", "pytest && go vet": "",
		"sed -i s/a/b/ src/a.js": "sed -i s/a/b/ src/a.js, accept_edits",
	} {
		w.Write("app/.env", "KEY=1")
		if got := widenings(w.Ask(w.Command("app", command)).Card); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	for path, want := range map[string]string{"new.txt": "accept_edits", "../new.txt": ""} {
		if got := widenings(w.Ask(edit(w, path)).Card); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAPatternFromACardRunsItAndItsKin(t *testing.T) {
	w := committed(t)
	p, kin := w.Ask(w.Command("app", "pytest -k login")), w.Ask(w.Command("app", "pytest -x"))
	for _, pattern := range []string{"jest *", "*", ""} {
		if widen(w, p.Card, "", pattern) == nil || p.Ended() {
			t.Errorf("%q was taken", pattern)
		}
	}
	w.Expect("ask", w.Command("app", "jest x"))
	if err := widen(w, p.Card, action.ModeBypass, ""); !errors.Is(err, gate.ErrNotOffered) {
		t.Errorf("got %v", err)
	}
	w.Must(widen(w, p.Card, "", "pytest *"))
	if p.Outcome().Result != action.Allowed || kin.Outcome().Result != action.Allowed {
		t.Error("a card was not released")
	}
	if err := widen(w, p.Card, "", "pytest *"); !errors.Is(err, gate.ErrEnded) {
		t.Errorf("a second time: %v", err)
	}
	w.Expect("ask", w.Command(w.Repository("other"), "pytest -x"))
}

func TestAutoApprovingFromACardLeavesOtherCardsAndSessions(t *testing.T) {
	w := committed(t)
	p, other := w.Ask(edit(w, "one")), w.Ask(edit(w, "two"))
	w.Must(widen(w, p.Card, action.ModeAcceptEdits, ""))
	if p.Outcome().Result != action.Allowed || other.Ended() {
		t.Error("just the one card should have run")
	}
	w.Expect("run", edit(w, "three"))
	w.Expect("ask", w.Command("app/src", "mkdir x"))
}

func TestContainedFromACardBecomesTheProjectsMode(t *testing.T) {
	w := committed(t)
	w.Book.TestSandbox = func() error { return nil }
	p := w.Ask(edit(w, "one"))
	w.Must(widen(w, cardOnce(w, "Use Contained"), action.ModeContained, ""))
	if got := p.Outcome().Result; got != action.Allowed || w.Desk.Sessions()[0].Mode != action.ModeContained {
		t.Errorf("it was %s, in %+v", got, w.Desk.Sessions())
	}
	if w.Book.OwnMode(w.App) != action.ModeContained || w.Book.OwnMode(w.Repository("other")) != "" {
		t.Error("just the one project should have the mode")
	}
}

func TestWhatAnOrganizationForbidsIsNotOffered(t *testing.T) {
	w := committed(t)
	w.Organize("Acme", "forbidden_modes = ['accept_edits']\nforbid_remembering = true\n")
	card := w.Ask(w.Command("app", "mkdir made")).Card
	if got := widenings(card); got != "" || !errors.Is(widen(w, card, action.ModeAcceptEdits, ""), gate.ErrNotOffered) {
		t.Errorf("offered: %q", got)
	}
}
