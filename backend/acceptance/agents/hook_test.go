//go:build linux

package agents

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

var hooked = []string{"claude", "codex", "gemini", "opencode"}

func (m machine) event(name, tool string, input object) string {
	return encode(object{"hook_event_name": name, "session_id": "one", "turn_id": "1", "cwd": m.Project, "tool_name": tool, "tool_input": input})
}

// shellCall is what an agent sends before it runs a command.
func (m machine) shellCall(agent, command string) string {
	input := object{"command": command}
	switch agent {
	case "gemini":
		return m.event("BeforeTool", "run_shell_command", input)
	case "opencode":
		return encode(object{"input": object{"tool": "bash", "sessionID": "one"}, "output": object{"args": input}})
	}
	return m.event("PreToolUse", "Bash", input)
}

// refuses checks that a hook refuses in every way at once: by its status, on standard error and in JSON.
func refuses(t *testing.T, hook *rig.Process, reason string) {
	t.Helper()
	answer := gjson.Parse(hook.Exits(2).Stdout())
	rig.Contains(t, hook.Stderr(), reason)
	rig.Contains(t, answer.Get(`[reason,decision,hookSpecificOutput.@values]`).Raw, reason, `"deny"`)
}

func TestAHookRefusesWhateverGoesWrong(t *testing.T) {
	m := newMachine(t)
	for _, agent := range hooked {
		refuses(t, m.feed(m.shellCall(agent, "ls"), "hook", agent), "not running")
	}
	m.Start()
	for _, agent := range hooked {
		call := m.shellCall(agent, "ls")
		m.feed(call, "hook", agent).Exits(0)
		for _, input := range []string{"", "{}", "[]", "null", call[:len(call)-1], call + call, m.shellCall(agent, "")} {
			refuses(t, m.feed(input, "hook", agent), "could not read")
		}
		refuses(t, m.feed(call, "hook", agent, "--timout", "5"), "timout")
		// Whether the gate or the hook sees the deadline first, it is a refusal.
		refuses(t, m.feed(m.shellCall(agent, "touch x"), "hook", agent, "--timeout", "1"), "no answer")
	}
	refuses(t, m.feed(m.shellCall("claude", strings.Repeat("x", 33<<20)), "hook", "claude"), "32 MiB")
	refuses(t, m.feed("{}", "hook", "cursor"), "was not started as")
}

func TestAHookDoesNotOutwaitItsAgentForAGateThatHangs(t *testing.T) {
	m := newMachine(t)
	gate := m.Serve()
	m.Output("kill", "-STOP", fmt.Sprint(gate.Process.Pid))
	defer gate.Kill()
	refuses(t, m.feed(m.shellCall("gemini", "ls"), "hook", "gemini", "--timeout", "1"), "would have stopped waiting")
}

func TestBookkeepingNeedsNoGate(t *testing.T) {
	m := newMachine(t)
	if said := m.feed(m.event("PreToolUse", "ExitPlanMode", nil), "hook", "claude").Exits(0).Stdout(); said != "" {
		t.Errorf("the hook answered for the person: %s", said)
	}
}

func TestACancelledCallWithdrawsItsCard(t *testing.T) {
	m := newMachine(t)
	m.Start()
	hook := m.feed(m.shellCall("claude", "touch x"), "hook", "claude")
	m.Cards(1)
	rig.Must(t, hook.Process.Signal(syscall.SIGTERM))
	m.Cards(0)

	t.Log("so does an agent that stops listening")
	listener, output, err := os.Pipe()
	rig.Must(t, err)
	cmd := m.Command("hook", "gemini")
	cmd.Stdin, cmd.Stdout = strings.NewReader(m.shellCall("gemini", "touch x")), output
	hook = rig.Spawn(t, cmd)
	rig.Must(t, output.Close())
	m.Cards(1)
	rig.Must(t, listener.Close())
	m.Cards(0)
	hook.Exits(2)
}

func TestASessionAnswerEndsWithTheAgentsSession(t *testing.T) {
	m := newMachine(t)
	m.Start()
	call := m.shellCall("claude", "make")
	hook := m.feed(call, "hook", "claude")
	m.Answer(action.AnswerSession)
	hook.Exits(0)
	m.feed(call, "hook", "claude").Exits(0)
	other := m.feed(strings.Replace(call, `"one"`, `"two"`, 1), "hook", "claude")
	m.deny("Not you")
	refuses(t, other, "Not you")
	m.feed(m.event("SessionEnd", "", nil), "hook", "claude").Exits(0)
	hook = m.feed(call, "hook", "claude")
	m.deny("Not again")
	refuses(t, hook, "Not again")
}

func TestEveryHostOfAFetchIsJudged(t *testing.T) {
	m := newMachine(t)
	m.Start()
	hook := m.feed(m.event("BeforeTool", "web_fetch", object{"prompt": "Read https://a.test and https://b.test"}), "hook", "gemini")
	rig.Contains(t, m.Answer(action.AnswerOnce).Title, "a.test")
	m.deny("Not that one")
	refuses(t, hook, "Not that one")
}

func TestCodexsPromptIsSkippedOnlyForAnMCPCallThatWasAllowed(t *testing.T) {
	m := newMachine(t)
	m.Start()
	skipped := func(tool string, input object) bool {
		return m.feed(m.event("PermissionRequest", tool, input), "hook", "codex").Exits(0).Stdout() != ""
	}
	const search = "mcp__docs__search"
	query, command := object{"query": "a"}, object{"command": "ls"}
	if skipped(search, query) {
		t.Error("skipped before the gate was asked")
	}
	m.feed(m.event("PreToolUse", search, query), "hook", "codex").Exits(0)
	m.feed(m.event("PreToolUse", "Bash", command), "hook", "codex").Exits(0)
	if got := fmt.Sprint(skipped(search, object{"query": "b"}), skipped("Bash", command), skipped(search, query), skipped(search, query)); got != "false false true false" {
		t.Errorf("skipped: %s", got)
	}
}

func TestAnAgentsOwnServersAreRememberedByAgentAndServer(t *testing.T) {
	m := newMachine(t)
	m.Start()
	call := m.event("PreToolUse", "mcp__docs__create_page", object{})
	first := m.feed(call, "hook", "claude")
	m.Answer(action.AnswerAlways)
	first.Exits(0)
	m.feed(call, "hook", "claude").Exits(0)
	for agent, other := range map[string]string{"codex": call, "claude": m.event("PreToolUse", "mcp__wiki__create_page", object{})} {
		hook := m.feed(other, "hook", agent)
		m.deny("not that one")
		refuses(t, hook, "not that one")
	}
}
