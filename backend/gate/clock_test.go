package gate

import (
	"errors"
	"testing"
	"time"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Across a suspend, the wall clock moves on and timers do not. So it looks like a jump forward.
func TestACardDoesNotOutliveAJumpOfTheClock(t *testing.T) {
	for jump, want := range map[time.Duration]action.Result{8 * time.Hour: action.Expired, -8 * time.Hour: action.Allowed} {
		home := t.TempDir()
		db, err := store.Open(home)
		if err != nil {
			t.Fatal(err)
		}
		failure := account.EnsureFirstUser(db)
		g, desk, err := New(Options{Store: db, Device: "device", Home: home, DataDir: home + "/data", Changed: &watch.Signal{}, RulesChanged: &watch.Signal{}})
		if err = errors.Join(failure, err); err != nil {
			t.Fatal(err)
		}
		before := wallClock
		outcome := g.Ask(t.Context(), &Request{
			Caller: action.Caller{Agent: "Codex", Folder: home},
			Action: action.Action{Kind: action.KindCommand, Command: "make", Cwd: home},
			OnWait: func() {
				wallClock = func() time.Time { return before().Add(jump) }
				card := desk.Cards()[0]
				failure = desk.Answer(Reply{ID: card.ID, Digest: card.Digest, Answer: action.AnswerOnce})
			},
		})
		wallClock = before
		if outcome.Result != want || (failure == nil) != (want == action.Allowed) {
			t.Errorf("after a jump of %s: %s, and the answer got %v", jump, outcome.Result, failure)
		}
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}
}
