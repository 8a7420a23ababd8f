package gate_test

import (
	"fmt"
	"testing"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/judge"
)

// begin starts the session of a folder, and returns its id.
func begin(w *gatetest.World) string {
	w.Ask(w.Command("app", "ls")).Outcome()
	rows := w.Rows()
	return rows[len(rows)-1].Session
}

func TestASessionKeepsItsModeThroughOtherSessionsAndARestart(t *testing.T) {
	w := gatetest.New(t)
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	w.Must(w.Desk.SetSessionMode(begin(w), action.ModePlan))
	for i := range 1100 {
		other := w.Command("app", "ls")
		other.Caller.Session = fmt.Sprint(i)
		if got := w.Gate.Ask(t.Context(), other); got.Result != action.Allowed {
			t.Fatal(got.Message)
		}
	}
	req := w.Command("app", "touch x")
	w.Expect("refuse", req)
	w.Start()
	w.Expect("refuse", req)

	// The first that a gate hears of a session may be its end.
	w.Gate.EndSession(&req.Caller)
	w.Expect("run", req)
}

func TestARestartLoosensNoSession(t *testing.T) {
	w := gatetest.New(t)
	w.Must(w.Book.SetDefaultMode(action.ModePlan))
	begin(w)
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	req := w.Command("app", "touch x")
	for range 2 {
		w.Start()
		w.Expect("refuse", req)
	}
	w.Gate.EndSession(&req.Caller)
	w.Expect("run", req)
}

func TestSigningOutEndsASessionsMode(t *testing.T) {
	w := gatetest.New(t)
	id := begin(w)
	w.Must(w.Desk.SetSessionMode(id, action.ModeBypass))
	w.SignOut()
	if w.Desk.SetSessionMode(id, action.ModeAcceptEdits) == nil {
		t.Error("a mode was set while signed out")
	}
	w.SignIn()
	w.Expect("ask", w.Command("app", "touch x"))
}

func TestADefaultModeIsForNewSessionsOnly(t *testing.T) {
	for name, set := range map[string]func(*gatetest.World) error{
		"the account's": func(w *gatetest.World) error { return w.Book.SetDefaultMode(action.ModeBypass) },
		"the project's": func(w *gatetest.World) error { return w.Book.SetProjectMode("app", action.ModeBypass) },
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.New(t)
			begin(w)
			w.Must(set(w))
			req := w.Command("app", "touch x")
			w.Expect("ask", req)
			req.Caller.Session = "new"
			w.Expect("run", req)
		})
	}
}

func TestAChangeOfModeIsForLaterActions(t *testing.T) {
	w := gatetest.New(t)
	id, p := begin(w), w.Ask(w.Command("app", "touch x"))
	w.Must(w.Desk.SetSessionMode(id, action.ModeBypass))
	w.Expect("run", w.Command("app", "touch y"))
	w.Must(p.Reply(action.AnswerOnce))
	if got := p.Outcome(); got.Answer != action.AnswerOnce {
		t.Errorf("the mode answered the card: %+v", got)
	}
}

func TestAnAnswerForASessionEndsWithIt(t *testing.T) {
	w := gatetest.New(t)
	req, other := w.Command("app", "cargo build"), w.Command("app", "cargo build")
	other.Caller.Session = "another"
	w.Answer(action.AnswerSession, req)
	w.Expect("run", req)
	w.Expect("ask", other)
	w.Gate.EndSession(&req.Caller)
	w.Expect("ask", req)
}

func TestNoCallerCanNameAHostedSession(t *testing.T) {
	w := gatetest.New(t)
	req := w.Command("app", "cargo build")
	hosted, err := w.Desk.Host(w.Gate.Who(), req.Caller, gate.Hosting{Routine: &judge.Routine{Commands: [][]string{{"cargo", "*"}}}})
	w.Must(err)
	w.Expect("ask", req)
	req.Session = hosted
	w.Expect("run", req)
	hosted.Narrow(&judge.Routine{})
	w.Expect("refuse", req)
}
