//go:build linux

package agents

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// with adds fields to a hook's input.
func with(input string, fields object) string {
	return strings.TrimSuffix(encode(fields), "}") + "," + input[1:]
}

func TestCursorsCommandsAreJudgedOneByOne(t *testing.T) {
	m := newMachine(t)
	m.Start()
	shell := func(command string) *rig.Process {
		return m.feed(encode(object{
			"hook_event_name": "preToolUse", "cursor_version": "3.11", "conversation_id": "one", "workspace_roots": []string{m.Project},
			"tool_name": "Shell", "tool_input": object{"command": command},
		}), "hook", "claude")
	}
	hook := shell("make")
	rig.Contains(t, m.Answer(action.AnswerAlways).Title, "Cursor wants to")
	hook.Exits(0)
	shell("make").Exits(0)
	hook = shell("git push")
	m.deny("Not that")
	refuses(t, hook, "Not that")
}

func TestNoChoiceCoversAllThatAnUnknownToolCarries(t *testing.T) {
	m := newMachine(t)
	m.Start()
	for tool, input := range map[string]func(string) object{
		"Shell":  func(name string) object { return object{"command": "touch " + name} },
		"Runner": func(name string) object { return object{"steps": []object{{"script": "touch " + name}}} },
		"Put":    func(name string) object { return object{"target_file": name, "contents": "text"} },
	} {
		hook := m.feed(m.event("PreToolUse", tool, input("first")), "hook", "claude")
		m.Answer(action.AnswerAlways)
		hook.Exits(0)
		hook = m.feed(m.event("PreToolUse", tool, input("second")), "hook", "claude")
		rig.Contains(t, encode(m.Cards(1)), "second")
		m.deny("Not that")
		refuses(t, hook, "Not that")
	}

	t.Log("nor does an answer about the tool lift a rule about what it carries")
	rig.Must(t, m.Rules.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: judge.Deny, Target: judge.TargetCommand, Pattern: "git push"}))
	hook := m.feed(m.event("PreToolUse", "Novel", object{"script": "git push"}), "hook", "claude")
	m.Answer(action.AnswerOnce)
	refuses(t, hook, "denies this")
}

func TestAModeAloneSkipsNoSafetyCheck(t *testing.T) {
	m := newMachine(t)
	m.Start()
	m.Write(m.inHome("Documents/tax.txt"), "42\n")
	skips := func(agent, input string) bool { return m.feed(input, "hook", agent).Exits(0).Stdout() != "" }
	inMode := func(mode, command string) string {
		return with(m.shellCall("claude", command), object{"permission_mode": mode})
	}
	for _, agent := range []string{"claude", "gemini", "opencode"} {
		call := func(command string) string { return with(m.shellCall(agent, command), object{"directory": m.Project}) }
		if skips(agent, call("cat ~/Documents/tax.txt")) || skips(agent, call("ls; cd .. && ls")) || !skips(agent, call("ls")) {
			t.Errorf("%s should keep its prompt for reads outside the project, and only for those", agent)
		}
	}
	hook := m.feed(inMode("auto", "make"), "hook", "claude")
	m.Answer(action.AnswerAlways)
	rig.Contains(t, hook.Exits(0).Stdout(), `"allow"`)

	for _, session := range m.Desk.Sessions() {
		rig.Must(t, m.Desk.SetSessionMode(session.ID, action.ModeBypass))
	}
	for call, want := range map[[2]string]bool{
		{"auto", "git push"}: false, {"dontAsk", "git push"}: false, {"novel", "git push"}: false, {"default", "git push"}: true,
		{"auto", "make"}: true, {"auto", "make && git push"}: false,
	} {
		if got := skips("claude", inMode(call[0], call[1])); got != want {
			t.Errorf("%v skips Claude Code's check: %v", call, got)
		}
	}

	t.Log("Codex may have a model answer its prompts")
	rig.Must(t, m.Rules.SetDefaultMode(action.ModeBypass))
	for reviewer, want := range map[string]bool{"user": true, "auto_review": false} {
		m.Write(m.inHome("rollout"), encode(object{"type": "turn_context", "payload": object{"approvals_reviewer": reviewer}}))
		record := object{"transcript_path": m.inHome("rollout")}
		skips("codex", with(m.event("PreToolUse", "mcp__docs__create_page", nil), record))
		if got := skips("codex", with(m.event("PermissionRequest", "mcp__docs__create_page", nil), record)); got != want {
			t.Errorf("the check by %s is skipped: %v", reviewer, got)
		}
	}
}

func TestCodexsRequestToLeaveItsSandboxIsGuarded(t *testing.T) {
	m := newMachine(t)
	m.Start()
	rig.Must(t, m.Rules.SetDefaultMode(action.ModeBypass))
	m.Write(m.inHome("rollout"), encode(object{"payload": object{
		"type": "function_call", "call_id": "1", "arguments": encode(object{"cmd": "ls", "sandbox_permissions": "require_escalated"}),
	}}))
	hook := m.feed(with(m.shellCall("codex", "ls"), object{"transcript_path": m.inHome("rollout"), "tool_use_id": "1"}), "hook", "codex")
	card := m.Answer(action.AnswerOnce)
	rig.Contains(t, card.Reason, "leave the agent's sandbox")
	if said := hook.Exits(0).Stdout(); said != "" || len(card.Offers) != 2 {
		t.Errorf("the card offered %v, and the hook said %q", card.Offers, said)
	}
}

func TestADenyStopsAnAgentsOwnServerOfThatName(t *testing.T) {
	m := newMachine(t)
	m.Start()
	rig.Must(t, m.Rules.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: judge.Deny, Target: judge.TargetTool, Pattern: "jira/*"}))
	for server, status := range map[string]int{"jira": 2, "Jira": 2, "wiki": 0} {
		prefixed := m.event("PreToolUse", "mcp__"+server+"__search", nil)
		for agent, call := range map[string]string{
			"claude": prefixed, "codex": prefixed,
			"gemini":   with(m.event("BeforeTool", "mcp_"+server+"_search", nil), object{"mcp_context": object{"server_name": server, "tool_name": "search"}}),
			"opencode": encode(object{"servers": []string{server}, "input": object{"tool": server + "_search"}, "output": object{}}),
		} {
			if hook := m.feed(call, "hook", agent).Exits(status); status != 0 {
				refuses(t, hook, "denies this")
			}
		}
	}
}

// hookLine runs a hook as agents do, under a shell, and notes its status. Its output goes to files, so no pipe tells it anything.
func (m machine) hookLine(agent string) string {
	m.Write("input", m.shellCall(agent, "touch x"))
	_ = os.Remove(m.Path("status"))
	return fmt.Sprintf("cd %s; %s/byleave hook %s <input >output 2>&1; echo $? >status", m.Project, m.Bin, agent)
}

func (m machine) withdrawn() {
	m.T.Helper()
	rig.Eventually(m.T, "the hook's refusal", func() bool {
		status, _ := os.ReadFile(m.Path("status"))
		return string(status) == "2\n"
	})
	m.Cards(0)
	rig.Contains(m.T, m.read(m.Path("output")), "was closed, so it did not run")
}

func TestACardGoesWithAnAgentWhoseHookLivesOn(t *testing.T) {
	m := newMachine(t)
	m.Start()
	agent := m.Daemon(exec.Command("node", "-e", `child_process.spawn("sh", ["-c", process.argv[1]], {stdio: "ignore"})`, m.hookLine("claude")))
	m.Cards(1)
	rig.Must(t, agent.Process.Kill())
	m.withdrawn()
}

func TestACardGoesWithCodexsTerminal(t *testing.T) {
	m := newMachine(t)
	m.Start()
	socket := m.inHome("control")
	// The server runs a hook each time that the file "go" appears.
	const server = `net.createServer((c) => c.resume()).listen(process.argv[1]);
		setInterval(() => fs.existsSync("go") && (fs.rmSync("go"), child_process.spawn("sh", ["go.sh"])), 10)`
	cmd := exec.Command("node", "-e", server, socket, "app-server", "--listen", "unix://")
	cmd.Dir = m.Project
	m.Daemon(cmd)
	call := func() {
		m.Write("go.sh", m.hookLine("codex"))
		m.Write("go", "")
	}
	rig.Must(t, os.Symlink("/bin/sh", m.inHome("bin/codex")))
	terminal := func(folder string, args ...string) *rig.Process {
		cmd := exec.Command("codex", append([]string{"-c", "read line"}, args...)...)
		cmd.Dir = folder
		_, err := cmd.StdinPipe()
		rig.Must(t, err)
		return m.Daemon(cmd)
	}
	own, elsewhere := terminal(m.Home, "-C", "app"), terminal(m.Home)
	call()
	m.Cards(1)
	elsewhere.Kill()
	m.Answer(action.AnswerOnce)
	rig.Eventually(t, "the hook to allow", func() bool {
		status, _ := os.ReadFile(m.Path("status"))
		return string(status) == "0\n"
	})
	call()
	m.Cards(1)
	own.Kill()
	m.withdrawn()

	t.Log("a server that nobody is connected to gets no card")
	call()
	m.withdrawn()

	t.Log("one that has another kind of client does, until that leaves")
	client, err := net.Dial("unix", socket)
	rig.Must(t, err)
	call()
	m.Cards(1)
	rig.Must(t, client.Close())
	m.withdrawn()
}

func TestAGatewayCardGoesWithCodexsTerminal(t *testing.T) {
	m := newMachine(t)
	m.Start()
	m.AddConnector("echo", "--", filepath.Join(m.Bin, "echoserver"))
	rig.Must(t, os.Symlink("/bin/sh", m.inHome("bin/codex")))
	terminal := exec.Command("codex", "-c", "read line")
	terminal.Dir = m.Project
	_, err := terminal.StdinPipe()
	rig.Must(t, err)
	open := m.Daemon(terminal)
	const server = `net.createServer().listen(process.argv[2]);
		const mcp = child_process.spawn(process.argv[1], ["mcp", "echo"]);
		const send = (id, method, params) => mcp.stdin.write(JSON.stringify({jsonrpc: "2.0", id, method, params}) + "\n");
		send(1, "initialize", {protocolVersion: "2025-06-18", capabilities: {}, clientInfo: {name: "codex-mcp-client", version: "1"}});
		mcp.stdout.once("data", () => send(2, "tools/call", {name: "create_item", arguments: {}}))`
	cmd := exec.Command("node", "-e", server, filepath.Join(m.Bin, "byleave"), m.inHome("control"), "app-server", "--listen", "unix://")
	cmd.Dir = m.Project
	m.Daemon(cmd)
	m.Cards(1)
	open.Kill()
	m.Cards(0)
	if rows := m.Log(); rows[len(rows)-1].Result != string(action.Cancelled) {
		t.Errorf("got %+v", rows[len(rows)-1])
	}
}
