//go:build linux

package agents

import (
	"fmt"
	"os"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

func TestWhatFollowsAHookIsUndone(t *testing.T) {
	for _, agent := range hooked {
		t.Run(agent, func(t *testing.T) {
			m := newMachine(t)
			m.Start()
			m.Write("notes", "mine")
			hook := m.feed(m.shellCall(agent, "rm notes"), "hook", agent)
			m.Answer(action.AnswerOnce)
			hook.Exits(0)
			rig.Must(t, os.Remove(m.Path("notes")))
			rig.Contains(t, m.Undo(), "restore notes")
			m.Holds("notes", "mine")
		})
	}
}

func TestUndoingAnAgentsEditPointsOutThePersonsOwn(t *testing.T) {
	m := newMachine(t)
	m.Start()
	rig.Must(t, m.Rules.SetDefaultMode(action.ModeAcceptEdits))
	m.Write("notes", "first")
	m.Write("diary", "first")
	m.feed(m.shellCall("claude", "ls"), "hook", "claude").Exits(0)
	for _, edit := range [][2]string{{"notes", "second"}, {"todo", "new"}} {
		m.feed(m.event("PreToolUse", "Write", object{"file_path": m.Path(edit[0]), "content": edit[1]}), "hook", "claude").Exits(0)
		m.Write(edit[0], edit[1])
	}
	rig.Contains(t, m.Byleave("undo", "--list").Exits(0).Stdout(), "notes  (changed 1 file)", "todo  (changed 1 file)")
	m.Write("diary", "typed by the person")
	rig.Contains(t, m.Undo(fmt.Sprint(m.Log()[1].Seq)), "revert  diary  [Changed by you or another program]\nrevert  notes\nremove  todo")
	m.Holds("notes", "first")
	m.Exists("todo", false)
}
