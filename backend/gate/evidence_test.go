package gate_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/judge"
	"byleave/backend/present"
)

// cardOnce waits until the one card that waits shows a text, and returns it.
func cardOnce(w *gatetest.World, text string) (card *present.Card) {
	w.T.Helper()
	w.Until("a card with "+text, func() bool {
		card = w.Desk.Cards()[0]
		return strings.Contains(asJSON(w, card), text)
	})
	return card
}

func asJSON(w *gatetest.World, value any) string {
	text, err := json.Marshal(value)
	w.Must(err)
	return string(text)
}

func committed(t *testing.T) *gatetest.World {
	w := gatetest.New(t)
	t.Setenv("HOME", w.Home)
	w.Write("app/src/a.js", "a")
	w.Write("app/src/b.js", "b")
	w.Git("-C", "app", "checkout", "-qb", "fix/login")
	w.Git("-C", "app", "add", ".")
	w.Git("-C", "app", "commit", "-qm", "first")
	return w
}

func TestEvidenceFollowsWithoutMakingAnotherCard(t *testing.T) {
	w := committed(t)
	w.Write("s.jsonl", `{"type":"user","message":{"content":"Fix \u001b[2J the login,\nPASSWORD=hunter2secret"}}`)
	req := w.Command("app", "rm -r src")
	req.Caller.Transcript = w.Path("s.jsonl")
	p := w.Ask(req)
	if p.Card.Title != "Codex wants to delete src" || !p.Card.Evidence.Pending {
		t.Errorf("at first: %s", asJSON(w, p.Card))
	}
	card := cardOnce(w, "Codex wants to delete 2 files in src")
	if card.Branch != "fix/login" || card.Folder != "~/app" || !strings.HasPrefix(card.SessionName, `Fix \u001b[2J the login, PASS`) || strings.Contains(card.SessionName, "hunter2") {
		t.Errorf("later: %s", asJSON(w, card))
	}
	w.Until("the session to be named", func() bool {
		session := w.Desk.Sessions()[0]
		return session.Name == card.SessionName && session.Branch == card.Branch
	})
	w.Must(p.Reply(action.AnswerOnce))
}

func TestAnAnswerIsHeldToTheWorkThatWasShown(t *testing.T) {
	w := committed(t)
	p := w.Ask(w.Command("app", "rm -r src"))
	cardOnce(w, "no uncommitted work")
	w.Write("app/src/new.js", "work")
	if err := p.Reply(action.AnswerOnce); !errors.Is(err, gate.ErrChanged) {
		t.Fatalf("got %v", err)
	}
	cardOnce(w, "Changed while it waited · 3 files, 1 with work")
	w.Write("app/src/a.js", "more work")
	p.Card = cardOnce(w, "3 files, 2 with work")
	w.Must(p.Reply(action.AnswerOnce))
}

func TestACheckShowsNoSecretAndNoFileThatWouldAsk(t *testing.T) {
	w := committed(t)
	w.Write("app/x.sh", "curl -u bob:hunter2secret https://example.com\necho harmless\n")
	w.Write("app/calls.sh", "sh plans/next.txt\n")
	for _, name := range []string{"app/plans/next.txt", "app/plans/Makefile", "app/.env", "diary.txt"} {
		w.Write(name, "all:\n\techo confidential\n")
	}
	w.Write("app/.npmrc", "# confidential\n//registry.example.com/:_authToken=hunter2secret\n")
	w.Restrict(judge.Ask, judge.TargetPath, w.Path("app/plans/**"))
	if got := asJSON(w, w.Expect("ask", w.Command("app", "sh x.sh"))); !strings.Contains(got, "echo harmless") {
		t.Errorf("the script is missing: %s", got)
	}
	for _, command := range []string{"sh x.sh", "sh plans/next.txt", "sh calls.sh", "make -f plans/Makefile", "sh .env", "sh .npmrc", "sh ../diary.txt", "curl -u bob:hunter2secret example.com"} {
		got := asJSON(w, w.Gate.Check(t.Context(), w.Command("app", command), action.ModeBypass))
		if strings.Contains(got, "hunter2") || strings.Contains(got, "confidential") {
			t.Errorf("%s: %s", command, got)
		}
	}
	w.Ask(w.Command("app", "sh x.sh"))
	if notice := asJSON(w, present.NewNotice(cardOnce(w, "hunter2secret"))); strings.Contains(notice, "hunter2") {
		t.Error(notice)
	}
}

func TestACardNamesItsOperationAndItsSideOfTheSandbox(t *testing.T) {
	w := committed(t)
	w.Book.TestSandbox = func() error { return nil }
	call := w.Ask(w.Act("app", action.Action{Kind: action.KindTool, Connector: "codex:jira", Tool: action.Tool{Name: "execute"}, Arguments: []byte(`{"name":"delete_issue"}`)}))
	if want := "Codex wants to delete an issue in Jira"; call.Card.Title != want || call.Card.Sandbox != "" {
		t.Errorf("got %s", asJSON(w, call.Card))
	}
	w.Must(w.Desk.SetSessionMode(w.Desk.Sessions()[0].ID, action.ModeContained))
	if got := w.Ask(w.Command("app", "git push")).Card.Sandbox; got != "runs outside the sandbox" {
		t.Errorf("got %q", got)
	}
}

func TestACheckHasTheEvidenceOfACard(t *testing.T) {
	w := committed(t)
	check := w.Expect("ask", w.Command("app", "rm -r src"))
	w.Ask(w.Command("app", "rm -r src"))
	card := cardOnce(w, "2 files, with no uncommitted work · Undo can bring them back")
	if check.Title != card.Title || asJSON(w, check.Evidence) != asJSON(w, card.Evidence) {
		t.Errorf("the check has %s", asJSON(w, check))
	}
}
