package assistant

import (
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/store"
)

const escapingBuild = `const fs = require("fs"); fs.writeFileSync("built", ""); try { fs.writeFileSync("../escaped", "") } catch { process.exit(3) }`

func TestAContainedChatLeavesTheSandboxOnlyOnACard(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write("build.js", escapingBuild)
	id := m.chat("contained", command("node build.js"), command("byleave run --outside -- node build.js"))
	m.Cards(1)
	m.Exists("built", true)
	m.Exists("../escaped", false)
	m.Answer(action.AnswerOnce)
	t.Log(m.ended(id, store.Call))
	rig.Contains(t, m.ended(id, store.Call)[0].Text, "escaped, which is outside the project", "exit status 3")
	m.Exists("../escaped", true)
}

func TestARoutineIsContainedAndGainsNoCommand(t *testing.T) {
	m, r := newRoutine(t)
	m.Write("build.js", escapingBuild)
	rig.Must(t, m.Rules.SetDefaultMode(action.ModeContained))
	r.Writes.Commands = []string{"node build.js"}
	_, err := m.Routines.Save(r, true)
	rig.Must(t, err)
	m.script(command("node build.js"), command("touch held"))
	rig.Must(t, m.Routines.RunNow(r.ID))
	m.Cards(1)
	for name, want := range map[string]bool{"built": true, "../escaped": false, "held": false} {
		m.Exists(name, want)
	}
}
