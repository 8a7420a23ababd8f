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
	rig.Contains(t, m.ended(m.chat("contained", command("node build.js")), store.Call)[0].Text, "escaped, which is outside the project", "exit status 3")
	m.Exists("built", true)
	m.Exists("../escaped", false)
	id := m.chat("contained", command(m.Bin+"/byleave run --outside -- node build.js"))
	m.Answer(action.AnswerOnce)
	m.ended(id, store.Call)
	m.Exists("../escaped", true)
}

func TestARoutineIsContainedAndGainsNoCommand(t *testing.T) {
	m, r := newRoutine(t)
	m.Write("build.js", escapingBuild)
	rig.Must(t, m.Rules.SetDefaultMode(action.ModeContained))
	r.Writes.Commands = []string{"node build.js"}
	_, err := m.Routines.Save(r, true)
	rig.Must(t, err)
	m.script(command("node build.js"), command("touch unlisted"))
	rig.Must(t, m.Routines.RunNow(r.ID))
	m.ended(m.runs(r.ID, 1)[0].ID, store.Call)
	for name, want := range map[string]bool{"built": true, "../escaped": false, "unlisted": false} {
		m.Exists(name, want)
	}
}
