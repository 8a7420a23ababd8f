package gate_test

import (
	"testing"
	"time"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
)

// Across a suspend, the wall clock moves on and timers do not. So it looks like a jump forward.
func TestACardDoesNotOutliveAJumpOfTheClock(t *testing.T) {
	for jump, want := range map[time.Duration]action.Result{8 * time.Hour: action.Expired, -8 * time.Hour: action.Allowed} {
		t.Run(jump.String(), func(t *testing.T) {
			w := gatetest.New(t)
			p := w.Ask(w.Command("app", "make"))
			gate.JumpClock(t, jump)
			err := p.Reply(action.AnswerOnce)
			if got := p.Outcome().Result; got != want || (err == nil) != (want == action.Allowed) {
				t.Errorf("got %s, and the answer got %v", got, err)
			}
		})
	}
}
