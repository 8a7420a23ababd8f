package gate_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// rowOf returns the log row of a request that had a card. It must have exactly one.
func rowOf(w *gatetest.World, p *gatetest.Pending) audit.Entry {
	w.T.Helper()
	rows := slices.DeleteFunc(w.Rows(), func(e audit.Entry) bool { return e.ID != p.Card.ID })
	if len(rows) != 1 {
		w.T.Fatalf("%s has %d rows", p.Card.Subject.Command, len(rows))
	}
	return rows[0]
}

func TestTheFirstAnswerWins(t *testing.T) {
	w := gatetest.New(t)
	answers := []action.Answer{action.AnswerDeny, action.AnswerOnce, action.AnswerAlways, action.AnswerDeny, action.AnswerSession}
	for round := range 50 {
		text := fmt.Sprint("cargo build round", round, "x")
		p := w.Ask(w.Command("app", text))
		var racers sync.WaitGroup
		taken := make(chan action.Answer, len(answers))
		// Every other round has only allows, as a Deny mostly overtakes them.
		for i := range answers {
			if answer := answers[(i+round)%len(answers)]; answer != action.AnswerDeny || round%2 == 0 {
				racers.Go(func() {
					if err := p.Reply(answer); err == nil {
						taken <- answer
					} else if !errors.Is(err, gate.ErrEnded) {
						t.Errorf("%s got %v", answer, err)
					}
				})
			}
		}
		if racers.Wait(); len(taken) != 1 {
			t.Fatalf("%d answers were taken", len(taken))
		}
		winner, outcome, row := <-taken, p.Outcome(), rowOf(w, p)
		choices, err := w.Book.Choices(text, 10)
		w.Must(err)
		if outcome.Answer != winner || row.Answer != string(winner) || row.Result != string(outcome.Result) ||
			(outcome.Result == action.Allowed) != (winner != action.AnswerDeny) || (len(choices) == 1) != (winner == action.AnswerAlways) {
			t.Fatalf("%s won, but the caller got %+v, the log %s by %s, and %d choices are stored", winner, outcome, row.Result, row.Answer, len(choices))
		}
	}
}

func TestNothingIsReleasedOrRememberedAfterSignOut(t *testing.T) {
	w := gatetest.New(t)
	for round := range 20 {
		p := w.Ask(w.Command("app", "cargo build"))
		answered := make(chan error, 1)
		go func() { answered <- p.Reply(action.AnswerAlways) }()
		var reads []*gatetest.Pending
		for range 4 {
			reads = append(reads, w.Send(w.Command("app", "ls")))
		}
		if round%4 == 0 {
			p.Outcome()
		}
		w.SignOut()
		if cards := w.Desk.Cards(); len(cards) != 0 {
			t.Fatalf("%d cards outlast the sign-out", len(cards))
		}
		err, outcome := <-answered, p.Outcome()
		for _, read := range reads {
			read.Outcome()
		}
		stored, countErr := w.Store.CountChoices()
		if (err == nil) != (outcome.Result == action.Allowed) || rowOf(w, p).Result != string(outcome.Result) || stored != 0 || countErr != nil {
			t.Fatalf("the answer got %v, the caller %s, and %d choices are stored (%v)", err, outcome.Result, stored, countErr)
		}
		for _, row := range slices.Backward(w.Rows()) {
			if row.Kind == audit.KindChange {
				break
			} else if row.Result == string(action.Allowed) {
				t.Fatalf("%s was allowed after the sign-out", row.Summary)
			}
		}
		w.SignIn()
	}
}

func TestAnAnswerMustFitItsCard(t *testing.T) {
	w := gatetest.New(t)
	p := w.Ask(w.Command("app", "cargo build"))
	if err := w.Desk.Answer(gate.Reply{ID: p.Card.ID, Digest: "another", Answer: action.AnswerOnce}); !errors.Is(err, gate.ErrChanged) {
		t.Errorf("another digest got %v", err)
	}
	for _, answer := range []action.Answer{"", "yes"} {
		if err := p.Reply(answer); !errors.Is(err, gate.ErrNotOffered) {
			t.Errorf("%q got %v", answer, err)
		}
	}
	w.Restrict(judge.Ask, judge.TargetCommand, "cargo *")
	if err := p.Reply(action.AnswerOnce); !errors.Is(err, gate.ErrChanged) {
		t.Errorf("an answer to the card as it was got %v", err)
	}
	p.Card = w.Desk.Cards()[0]
	if err := p.Reply(action.AnswerAlways); !errors.Is(err, gate.ErrNotOffered) {
		t.Errorf("Always allow under an Ask got %v", err)
	}
	w.Must(w.Desk.Answer(gate.Reply{ID: p.Card.ID, Answer: action.AnswerDeny, Note: "use make"}))
	if got := p.Outcome(); got.Result != action.Denied || !strings.Contains(got.Message, "use make") {
		t.Errorf("got %+v", got)
	}
}

func TestTheWorldIsLookedAtAgainAtRelease(t *testing.T) {
	for name, change := range map[string]func(*gatetest.World){
		"the project turns to Plan": func(w *gatetest.World) { w.Write("app/byleave.toml", `permission_mode = "plan"`) },
		"the file gains content":    func(w *gatetest.World) { w.Write("app/notes.txt", "somebody's work") },
		"the file becomes a link":   func(w *gatetest.World) { w.Must(os.Symlink(w.Path(".bashrc"), w.Path("app/notes.txt"))) },
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.New(t)
			p := w.Ask(write(w, "app", "app/notes.txt"))
			change(w)
			if p.Reply(action.AnswerOnce) == nil {
				t.Error("the answer was taken")
			}
			if p.Leave(); p.Outcome().Result == action.Allowed {
				t.Error("it ran")
			}
		})
	}
}

func TestANewRuleOrChoiceSettlesTheCardsThatItCovers(t *testing.T) {
	w := gatetest.New(t)
	first, twin, push, other := w.Ask(w.Command("app", "cargo build")), w.Ask(w.Command("app", "cargo build")),
		w.Ask(w.Command("app", "git push")), w.Ask(w.Command("app", "cargo test"))
	w.Must(first.Reply(action.AnswerProject))
	w.Restrict(judge.Deny, judge.TargetCommand, "git push")
	if twin.Outcome().Result != action.Allowed || push.Outcome().Result != action.Refused || rowOf(w, twin).DecidedBy != "choice" {
		t.Errorf("got %+v and %+v", twin.Outcome(), push.Outcome())
	}
	w.Must(other.Reply(action.AnswerOnce))
}

func TestWithNoLogRowNothingRuns(t *testing.T) {
	w := gatetest.New(t)
	p := w.Ask(w.Command("app", "cargo build"))
	execute := func(statement string) { w.Must(w.Store.Update(func(tx *store.Tx) { tx.Exec(statement) })) }
	execute(`CREATE TRIGGER full BEFORE INSERT ON log BEGIN SELECT raise(ABORT, 'the disk is full'); END`)
	if got := w.Gate.Ask(t.Context(), w.Command("app", "ls")); got.Result != action.Refused || !strings.Contains(got.Message, "the disk is full") {
		t.Errorf("a read got %+v", got)
	}
	for _, answer := range []action.Answer{action.AnswerOnce, action.AnswerSession, action.AnswerAlways} {
		if err := p.Reply(answer); err == nil || p.Ended() {
			t.Fatalf("%s got %v", answer, err)
		}
	}
	execute(`DROP TRIGGER full`)
	w.Expect("ask", w.Command("app", "cargo build"))
	w.Must(p.Reply(action.AnswerOnce))
	_, err := w.Log.Verify()
	w.Must(err)
}
