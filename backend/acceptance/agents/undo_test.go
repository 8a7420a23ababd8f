//go:build linux

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/setup/document"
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

// turnEnds has each command hook's file, and its event for the end of a turn.
var turnEnds = map[string]struct{ file, event string }{
	"claude": {".claude/settings.json", "Stop"},
	"codex":  {".codex/hooks.json", "Stop"},
	"gemini": {".gemini/settings.json", "AfterAgent"},
}

func (m machine) turnEnd(agent string) string {
	if agent == "opencode" {
		return encode(object{"input": object{"sessionID": "one"}, "idle": true})
	}
	return m.event(turnEnds[agent].event, "", nil)
}

func (m machine) dropHook(agent, event string) {
	file := m.inHome(turnEnds[agent].file)
	settings, err := document.Parse(file, m.read(file))
	rig.Must(m.T, err)
	settings.Delete(document.Path{"hooks", event})
	m.Write(file, settings.String())
}

func TestAnEditAfterTheTurnIsThePersonsOwn(t *testing.T) {
	for _, agent := range hooked {
		t.Run(agent, func(t *testing.T) {
			m := newMachine(t)
			m.Start()
			rig.Must(t, m.Rules.SetDefaultMode(action.ModeBypass))
			m.Write("diary", "first")
			m.feed(m.shellCall(agent, "touch made"), "hook", agent).Exits(0)
			m.Write("made", "")
			// The last command changes nothing, and a read follows it.
			m.feed(m.shellCall(agent, "touch made"), "hook", agent).Exits(0)
			m.feed(m.shellCall(agent, "ls"), "hook", agent).Exits(0)
			m.feed(m.turnEnd(agent), "hook", agent, "--turn-end").Exits(0)
			m.Write("diary", "typed by the person")
			rig.Contains(t, m.Byleave("undo", "--list").Exits(0).Stdout(), "touch made  (changed 1 file)", "touch made  (changed 0 files)")
			rig.Contains(t, m.Undo(), "revert  diary  [Changed by you or another program]\nremove  made")
		})
	}
}

func TestTheEndOfATurnNeverFails(t *testing.T) {
	m := newMachine(t)
	silent := func(hook *rig.Process) {
		t.Helper()
		if printed := hook.Exits(0).Stdout() + hook.Stderr(); printed != "" {
			t.Errorf("it printed %q", printed)
		}
	}
	for _, running := range []bool{false, true} {
		if running {
			m.Start()
		}
		for _, agent := range hooked {
			for _, input := range []string{m.turnEnd(agent), "", "{", m.shellCall(agent, "rm notes")} {
				silent(m.feed(input, "hook", agent, "--turn-end"))
			}
		}
	}
	if rows := m.Log(); len(rows) > 0 {
		t.Errorf("the log has %+v", rows)
	}
}

func TestDoctorAdvisesWiringTheEndOfATurn(t *testing.T) {
	for agent, end := range turnEnds {
		t.Run(agent, func(t *testing.T) {
			m := newMachine(t)
			m.installAt("programs")
			rig.Must(t, os.MkdirAll(filepath.Dir(m.inHome(end.file)), 0o700))
			m.setUp(agent)
			m.Start()
			m.dropHook(agent, end.event)
			rig.Contains(t, m.Byleave("doctor").Exits(0).Stdout(), "does not report the end of a turn", "byleave setup "+agent)
			m.setUp(agent)
			if report := m.Byleave("doctor").Exits(0).Stdout(); strings.Contains(report, "Advice") {
				t.Error(report)
			}

			t.Log("the hook passes even without its program")
			command := gjson.Get(m.read(m.inHome(end.file)), "hooks."+end.event+".0.hooks.0.command").String()
			rig.Contains(t, command, "--turn-end")
			rig.Must(t, exec.Command("sh", "-c", "/gone"+command).Run())
		})
	}
}
