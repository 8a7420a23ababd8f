package assistant

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/gate"
	"byleave/backend/routine"
	"byleave/backend/store"
)

func newRoutine(t *testing.T) (*machine, store.Routine) {
	t.Helper()
	m := newMachine(t, assistant.OpenAI)
	m.AddConnector("echo", "--", m.Bin+"/echoserver", "-heard", m.Path("heard"))
	r := store.Routine{Name: "Yearly", Prompt: "Go", ModelID: m.model, Folder: m.Project, Cron: "0 0 1 7 *", Zone: "UTC"}
	var err error
	r.ID, err = m.Routines.Save(r, true)
	rig.Must(t, err)
	return m, r
}

func (m *machine) runs(id string, want int) []store.Conversation {
	m.T.Helper()
	runs, err := m.Routines.Runs(id, 100)
	if err != nil || len(runs) != want {
		m.T.Fatalf("got %d runs, want %d: %v", len(runs), want, err)
	}
	return runs
}

func TestClockChangesAndOverlapsRunNothingTwice(t *testing.T) {
	m, r := newRoutine(t)
	year := func(n int) time.Time { return time.Now().AddDate(n, 0, 0) }
	rig.Must(t, m.Routines.StartDue(year(5)))
	m.ended(m.runs(r.ID, 1)[0].ID, store.Call)
	m.restart()
	for _, now := range []time.Time{year(5), year(3), year(5)} {
		rig.Must(t, m.Routines.StartDue(now))
	}
	m.runs(r.ID, 1)

	m.script(call{"echo__get_echo", `{"sleepMS":600000}`})
	rig.Must(t, m.Routines.StartDue(year(6)))
	rig.Must(t, m.Routines.StartDue(year(7)))
	if m.Routines.RunNow(r.ID) == nil {
		t.Error("a second run started beside the first")
	}
	m.runs(r.ID, 2)
}

func TestARunEndsAtItsStepLimit(t *testing.T) {
	m, r := newRoutine(t)
	for range 40 {
		m.script(call{"list_files", `{}`})
	}
	rig.Must(t, m.Routines.RunNow(r.ID))
	id := m.runs(r.ID, 1)[0].ID
	rig.Contains(t, m.ended(id, store.Problem)[0].Text, "limit of 30 steps")
	if calls := m.ended(id, store.Call); len(calls) != 30 {
		t.Errorf("it made %d calls", len(calls))
	}
}

func TestARunEndsAtItsTimeLimit(t *testing.T) {
	m, r := newRoutine(t)
	m.script(call{"echo__get_echo", `{"sleepMS":600000}`})
	job := assistant.Job{Who: m.Gate.Who(), Conversation: store.Conversation{ID: "timed", ModelID: m.model}, Steps: 5, Time: time.Second}
	var err error
	job.Session, err = m.Desk.Host(job.Who, job.Caller(), gate.Hosting{})
	rig.Must(t, err)
	rig.Must(t, m.Runner.Start(job, r.Prompt))
	rig.Contains(t, m.ended(job.Conversation.ID, store.Problem)[0].Text, "ran for its limit")
}

func TestWhatARoutineCanDoChangesOnlyWithConfirmation(t *testing.T) {
	m, saved := newRoutine(t)
	for name, change := range map[string]func(*store.Routine){
		"a new one": func(r *store.Routine) { r.ID = "" },
		"prompt":    func(r *store.Routine) { r.Prompt = "Other" },
		"folder":    func(r *store.Routine) { r.Folder = "" },
		"tools":     func(r *store.Routine) { r.Writes.Tools = []string{"echo/create_item"} },
		"commands":  func(r *store.Routine) { r.Writes.Commands = []string{"make"} },
		"edits":     func(r *store.Routine) { r.Writes.ProjectEdits = true },
	} {
		r := saved
		change(&r)
		if _, err := m.Routines.Save(r, false); !errors.Is(err, routine.ErrUnconfirmed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAHeldCallOutlivesRestartsAndIsSentOnce(t *testing.T) {
	m, r := newRoutine(t)
	m.script(call{"echo__delete_item", `{"sleepMS":600000}`}, call{"echo__delete_item", `{"other":1}`})
	rig.Must(t, m.Routines.RunNow(r.ID))
	m.Cards(2)
	m.restart()
	sent := func() int {
		heard, _ := os.ReadFile(m.Path("heard"))
		return strings.Count(string(heard), `"tools/call"`)
	}
	for _, card := range m.Cards(2) {
		if card.Call == "3" {
			rig.Must(t, m.Reply(card, action.AnswerOnce))
		}
	}
	rig.Eventually(t, "the call", func() bool { return sent() == 1 })
	m.restart()
	if held, err := m.Runner.Store.HeldCalls(m.Runner.Who()); len(held) != 1 || m.Cards(1)[0].Call != "4" {
		t.Fatalf("got %v, %v", held, err)
	}
	rig.Must(t, m.Routines.Delete(r.ID))
	m.Cards(0)
	if sent() != 1 {
		t.Errorf("the server got %d calls", sent())
	}
}
