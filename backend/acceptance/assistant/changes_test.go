package assistant

import (
	"os"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/store"
)

// started waits until a file appears in the project.
func (m *machine) started(name string) {
	m.T.Helper()
	rig.Eventually(m.T, name, func() bool {
		_, err := os.Stat(m.Path(name))
		return err == nil
	})
}

func TestARunLosesTheWritesThatAreTakenOffItsList(t *testing.T) {
	m, r := newRoutine(t)
	m.Write("pause.sh", "touch paused\nuntil [ -e resumed ]; do sleep 0.02; done\n")
	r.Writes.Tools, r.Writes.Commands, r.Writes.ProjectEdits = []string{"echo/create_item"}, []string{"sh pause.sh", "git init *"}, true
	_, err := m.Routines.Save(r, true)
	rig.Must(t, err)
	writes := func(name string) []call {
		return []call{{"echo__create_item", `{}`}, command("git init " + name), {"write_file", `{"path":"` + name + `.txt","content":"x"}`}}
	}
	m.script(writes("before")...)
	m.script(command("sh pause.sh"))
	m.script(writes("after")...)
	rig.Must(t, m.Routines.RunNow(r.ID))
	m.started("paused")

	r.Writes.Tools, r.Writes.Commands, r.Writes.ProjectEdits = nil, []string{"sh pause.sh"}, false
	_, err = m.Routines.Save(r, true)
	rig.Must(t, err)
	m.Write("resumed", "")
	for _, late := range m.ended(m.runs(r.ID, 1)[0].ID, store.Call)[4:7] {
		rig.Contains(t, late.Text, "is not on the routine's confirmed list")
	}
	for name, want := range map[string]bool{"before": true, "before.txt": true, "after": false, "after.txt": false} {
		m.Exists(name, want)
	}
	if heard, _ := os.ReadFile(m.Path("heard")); strings.Count(string(heard), `"tools/call"`) != 1 {
		t.Errorf("the server heard:\n%s", heard)
	}
}

func TestAChatsChangeOfModeIsLogged(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	id := m.chat("manual")
	m.ended(id, store.Call)
	rig.Must(t, m.Chats.SetMode(id, action.ModeBypass))
	m.restart()
	rig.Must(t, m.Chats.SetMode(id, action.ModePlan))
	rig.Contains(t, m.Byleave("log").Exits(0).Stdout(), "You: Set a session of Chat to Don't ask", "You: Set a session of Chat to Plan")
}

func TestStopEndsAllThatACommandStarted(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write("migrate.sh", "echo $$ > pid\ntouch migrating\nsleep 100\n")
	id := m.chat("ask_all", command("timeout 120 sh migrate.sh | tail"))
	m.Answer(action.AnswerOnce)
	m.started("migrating")
	m.Runner.Stop(id)
	m.ended(id, store.Call)
	m.Output("sh", "-c", `! kill -0 "$(cat "$0")"`, m.Path("pid"))
}
