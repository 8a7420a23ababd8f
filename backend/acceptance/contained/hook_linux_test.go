package contained

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/rpc"
)

type object = map[string]any

func (m machine) event(name, tool string, input object) object {
	return object{"hook_event_name": name, "session_id": "one", "turn_id": "1", "cwd": m.Project, "tool_name": tool, "tool_input": input}
}

// shellCall is what an agent with no sandbox of its own sends before it runs a command.
func (m machine) shellCall(agent, command string) object {
	input := object{"command": command}
	switch agent {
	case "gemini":
		return m.event("BeforeTool", "run_shell_command", input)
	case "opencode":
		return object{"input": object{"tool": "bash", "sessionID": "one"}, "output": object{"args": input}, "rewrites": true}
	case "codex":
		return m.codexCall("danger-full-access", input)
	}
	return m.event("PreToolUse", "Bash", input)
}

func (m machine) codexCall(sandbox string, input object) object {
	call, record := m.event("PreToolUse", "Bash", input), m.Home+"/"+sandbox+".jsonl"
	m.Write(record, string(rpc.Encode(object{"type": "turn_context", "payload": object{"cwd": m.Project, "approvals_reviewer": "user", "sandbox_policy": object{"type": sandbox}}}))+"\n")
	call["transcript_path"] = record
	return call
}

func (m machine) hook(agent string, call object) *rig.Process {
	m.T.Helper()
	cmd := m.Command("hook", agent)
	cmd.Stdin = strings.NewReader(string(rpc.Encode(call)))
	return rig.Spawn(m.T, cmd)
}

// replacement returns the command that a hook gave in place of the agent's, or "".
func replacement(hook *rig.Process) string {
	return gjson.Get(hook.Exits(0).Stdout(), "[command,hookSpecificOutput.updatedInput.command,hookSpecificOutput.tool_input.command].0").Str
}

// shell runs a text as an agent does.
func (m machine) shell(text string) *rig.Process {
	m.T.Helper()
	cmd := exec.Command("bash", "-c", text)
	cmd.Dir, cmd.Env = m.Project, append(os.Environ(), "PATH="+m.Bin+":"+os.Getenv("PATH"))
	return rig.Spawn(m.T, cmd)
}

// do takes a command through Claude Code's hook and shell.
func (m machine) do(text string) *rig.Process {
	m.T.Helper()
	command := replacement(m.hook("claude", m.shellCall("claude", text)))
	if command == "" {
		m.T.Fatalf("%s was not contained", text)
	}
	return m.shell(command)
}

func TestARewrittenCommandRunsTheJudgedTextOnce(t *testing.T) {
	m := started(t)
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		command := replacement(m.hook(agent, m.shellCall(agent, "echo ran >> "+agent+"; "+m.opaque("echo > ../escaped"))))
		rig.Contains(t, m.shell(command).Exits(1).Stderr(), "outside the project")
		rig.Contains(t, m.shell(command).Exits(77).Stderr(), "has run already")
		rig.Contains(t, "["+m.Output("cat", m.Path(agent))+"]", "[ran\n]")
	}
	m.Exists("../escaped", false)

	command := replacement(m.hook("gemini", m.shellCall("gemini", "touch late")))
	m.Start()
	rig.Contains(t, m.shell(command).Exits(77).Stderr(), "lapsed")
	m.Exists("late", false)
}

func TestOddTextMeansWhatItDoesOutside(t *testing.T) {
	m := started(t)
	for _, text := range []string{
		"cat > a <<'END'\nfi\n$(touch b) '\nEND\ncat a # a comment", `printf '%s\n' "it's" $'a\'b' \; > a; cat a`, "mkdir -p d && (cd d; pwd) | wc -l &&\n  echo \\\n done",
		`for i in 1 2; do echo "$i" >> c$$; done; wc -l < c$$`, `f() { echo "$1" > a; }; f é; cat a; echo "$(echo x; echo y)"`, "echo > a; sleep 0 & wait; echo $?",
	} {
		if got, want := m.do(text).Exits(0).Stdout(), m.shell(text).Exits(0).Stdout(); got != want {
			t.Errorf("%s\nprinted %q, want %q", text, got, want)
		}
	}
	m.Exists("b", false)
}

func TestClaudeCodesShellFollowsCd(t *testing.T) {
	m := started(t)
	command := replacement(m.hook("claude", m.shellCall("claude", `mkdir "a b" && cd "a b"`)))
	rig.Contains(t, m.shell(command+" && pwd").Exits(0).Stdout(), m.Path("a b"))
}

func TestACallThatCannotBeRewrittenAsks(t *testing.T) {
	m := started(t)
	cursor, oldPlugin := m.shellCall("claude", "make"), m.shellCall("opencode", "make")
	cursor["cursor_version"] = "1"
	delete(oldPlugin, "rewrites")
	for _, c := range []struct {
		agent string
		call  object
	}{
		{"claude", cursor}, {"opencode", oldPlugin}, {"codex", m.event("PreToolUse", "Bash", object{"command": "make"})}, {"codex", m.codexCall("external-sandbox", object{"command": "make"})},
		{"claude", m.event("PreToolUse", "PowerShell", object{"command": "make"})}, {"claude", m.event("PreToolUse", "GetOutput", object{"command": "make"})},
	} {
		hook := m.hook(c.agent, c.call)
		m.Answer(action.AnswerDeny)
		hook.Exits(2)
	}
}

func TestAnAgentsOwnSandboxServes(t *testing.T) {
	m := started(t)
	m.Write("../.claude/settings.json", `{"sandbox": {"enabled": true, "failIfUnavailable": true, "excludedCommands": ["make *"]}}`)
	if replacement(m.hook("claude", m.shellCall("claude", "npm test")))+replacement(m.hook("codex", m.codexCall("workspace-write", object{"command": "npm test"}))) != "" {
		t.Error("there was a second sandbox")
	}
	hook := m.hook("claude", m.shellCall("claude", "make all"))
	rig.Contains(t, m.Answer(action.AnswerDeny).Reason, "outside its own sandbox")
	hook.Exits(2)

	t.Log("the card for leaving it stands for the agent's prompt")
	hook = m.hook("claude", m.event("PreToolUse", "Bash", object{"command": "npm test", "dangerouslyDisableSandbox": true}))
	m.Answer(action.AnswerOnce)
	hook.Exits(0)
	rig.Contains(t, m.hook("claude", m.event("PermissionRequest", "Bash", object{"command": "npm test"})).Exits(0).Stdout(), `"allow"`)
	call := m.codexCall("workspace-write", object{"command": "npm test", "sandbox_permissions": "require_escalated"})
	hook = m.hook("codex", call)
	m.Answer(action.AnswerOnce)
	hook.Exits(0)
	call["hook_event_name"] = "PermissionRequest"
	if first, second := m.hook("codex", call).Exits(0).Stdout(), m.hook("codex", call).Exits(0).Stdout(); !strings.Contains(first, `"allow"`) || second != "" {
		t.Errorf("its prompts were answered with %q and %q", first, second)
	}
}

func TestAnAgentLeavesTheSandboxOnOneCard(t *testing.T) {
	m := started(t)
	text := "byleave run --outside -- " + m.opaque("echo > ../escaped")
	hook := m.hook("claude", m.shellCall("claude", text))
	m.Answer(action.AnswerOnce)
	if command := replacement(hook); command != "" {
		t.Fatalf("it was rewritten as %s", command)
	}
	m.shell(text).Exits(0)
	m.Exists("../escaped", true)
	again := m.shell(text)
	m.Answer(action.AnswerDeny)
	again.Exits(77)
}
