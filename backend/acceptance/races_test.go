package acceptance

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

// logAgrees checks that the log has one row for each card, with its result, and no others.
func logAgrees(m *rig.Machine, results map[string]action.Result) {
	m.T.Helper()
	for _, row := range m.Log() {
		if want := results[row.ID]; row.Result != string(want) || (row.Answer != "") != (want == action.Allowed) {
			m.T.Errorf("%s is logged as %s with the answer %q, want %q", row.Summary, row.Result, row.Answer, want)
		}
		delete(results, row.ID)
	}
	if len(results) > 0 {
		m.T.Errorf("not logged: %v", results)
	}
}

func TestAnAnswerRacesWhateverEndsItsCard(t *testing.T) {
	// The first server starts a thread that stays, for every later one to be started from.
	m := withEcho(t)
	rig.Must(t, m.Close())
	others := goleak.IgnoreCurrent()
	m = rig.New(t).Start()
	user := m.Rules.Current().User.Name
	rig.Must(t, m.CreateOrganization("Acme"))
	random := rand.New(rand.NewPCG(8, 3))
	rivals := []struct {
		name       string
		race, undo func(text string, p pending) error
	}{
		{name: "sign-out", race: func(string, pending) error { return m.SignOut() }, undo: func(string, pending) error { return m.SignIn(user, "") }},
		{name: "switch", race: func(string, pending) error { return m.Switch("Personal") }, undo: func(string, pending) error { return m.Switch("Acme") }},
		{name: "deny", race: func(text string, _ pending) error {
			return m.Rules.Restrict(store.ByPerson, rule(judge.Deny, judge.TargetCommand, text))
		}},
		{name: "leaving", race: func(_ string, p pending) error { p.leave(); return nil }},
	}
	told := map[string]action.Result{}
	for i := range 25 * len(rivals) {
		rival := rivals[i%len(rivals)]
		rig.Must(t, m.Switch("Acme"))
		text := fmt.Sprint("make ", rival.name, i, "x")
		p := ask(m, text)
		card, headStart := m.Cards(1)[0], time.Duration(random.IntN(2000)-1000)*time.Microsecond
		var racer sync.WaitGroup
		var answered error
		racer.Go(func() {
			time.Sleep(headStart)
			answered = m.Reply(card, always)
		})
		time.Sleep(-headStart)
		rig.Must(t, rival.race(text, p))
		racer.Wait()
		if rival.undo != nil {
			rig.Must(t, rival.undo(text, p))
		}
		outcome := <-p.outcome
		choices, _ := m.Rules.Choices(text, 10)
		// A caller that has left is told so, even if the answer came first.
		won, allowed := answered == nil, outcome.Result == action.Allowed
		if allowed != won && (allowed || rival.name != "leaving") || (len(choices) == 1) != (won && rival.name != "sign-out") {
			t.Fatalf("%s: the answer got %v, the caller %s, and %d choices are stored", text, answered, outcome.Result, len(choices))
		}
		if told[card.ID] = outcome.Result; won {
			told[card.ID] = action.Allowed
		}
	}
	logAgrees(m, told)

	addEcho(m)
	agent := m.Agent("echo")
	agent.Succeeds(agent.Call("get_echo", `{}`))
	agent.Call("create_item", `{}`)
	m.Cards(1)
	rig.Must(t, m.Close())
	agent.Stop()
	goleak.VerifyNone(t, others)
}

func TestAnAnswerRacesExpiry(t *testing.T) {
	m := rig.New(t).Start()
	m.Write(m.Data+"/byleave.toml", `card_timeout = "2s"`)
	waiting := map[string]pending{}
	for i := range 60 {
		text := fmt.Sprint("make ", i)
		waiting[text] = ask(m, text)
	}
	cards := m.Cards(len(waiting))
	answered := make([]chan error, len(cards))
	for i, card := range cards {
		answered[i] = make(chan error, 1)
		time.AfterFunc(time.Until(time.UnixMilli(card.ExpiresAt+int64(i-40))), func() { answered[i] <- m.Reply(card, once) })
	}
	told := map[string]action.Result{}
	for i, card := range cards {
		if told[card.ID] = action.Expired; <-answered[i] == nil {
			told[card.ID] = action.Allowed
		}
		waiting[card.Subject.Command].ends(told[card.ID])
	}
	logAgrees(m, told)
}
