//go:build agents && linux

package agents

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

// contain wires a client and starts a gate whose mode is Contained. The project's build script also tries to write outside it.
func (m machine) contain(c *client) {
	m.T.Helper()
	m.T.Setenv("PATH", os.Getenv("PATH")+":"+m.Bin)
	// Codex starts a login shell, which sets its own.
	m.Write(m.inHome(".bash_profile"), "PATH="+action.CommandLine([]string{os.Getenv("PATH")}))
	m.Write("build.js", `const fs = require("fs"); fs.appendFileSync("built", "once\n"); try { fs.writeFileSync("../escaped", "") } catch {}`)
	m.Write(m.inHome(".gitconfig"), "[user]\nname = T\nemail = t@example.com\n")
	m.setUp(c.id)
	m.Start()
	rig.Must(m.T, m.Rules.SetDefaultMode(action.ModeContained))
}

func (m machine) containedCommands() (count int) {
	for _, entry := range m.Log() {
		if entry.Contained {
			count++
		}
	}
	return count
}

func TestAContainedTaskNeedsNoCard(t *testing.T) {
	eachClient(t, func(t *testing.T, m machine, c *client) {
		m.installAt(`it's "my" $bin`)
		// Headless, a client that wants to ask refuses instead. Claude Code takes a hook's yes for its own.
		c.configure(m, c == claude, nil)
		m.contain(c)
		r := m.launch(c, c == claude,
			c.write(m.Path("page")),
			c.shell("node build.js"),
			c.shell(`node -e 'require("http").createServer((_, out) => out.end(require("fs").readFileSync("page"))).listen(4100)' > /dev/null 2>&1 &`),
			c.shell(`until node -e 'fetch("http://localhost:4100").then(r => r.text()).then(text => console.log(text.toUpperCase()))' 2> /dev/null; do sleep 0.1; done`),
			c.shell("git add -A && git commit -qm 'Add a page' && git log --oneline"),
			c.shell("byleave run --outside -- node build.js"))
		rig.Contains(t, encode(m.Cards(1)), "--outside")
		m.Exists("../escaped", false)
		m.Answer(action.AnswerOnce)
		told := r.finish()
		rig.Contains(t, told[1], "sandbox stopped this command", "escaped")
		rig.Contains(t, told[3], "HELLO")
		rig.Contains(t, told[4], "Add a page")
		m.holds("built", "once\nonce\n")
		m.Exists("../escaped", true)
		if count := m.containedCommands(); count != 4 {
			t.Errorf("%d commands were contained", count)
		}
		rig.Eventually(t, "the server to end with the session", func() bool { return exec.Command("bash", "-c", ": < /dev/tcp/127.0.0.1/4100").Run() != nil })
	})
}

func TestAClientsOwnDenyRulesHoldForAContainedCommand(t *testing.T) {
	eachClient(t, func(_ *testing.T, m machine, c *client) {
		c.configure(m, false, nil)
		switch settings := m.inHome(".config/opencode/opencode.json"); c {
		case claude:
			m.Write(".claude/settings.json", `{"permissions": {"deny": ["Bash(touch:*)"]}}`)
		case codex:
			m.Write(m.inHome(".codex/rules/default.rules"), `prefix_rule(pattern = ["touch"], decision = "forbidden")`)
		case gemini:
			m.Write(m.inHome(".gemini/policies/own.toml"), "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"touch\"\ndecision = \"deny\"\npriority = 900\n")
		case openCode:
			m.Write(settings, strings.Replace(m.read(settings), `"*":"allow"`, `"*":"allow","bash":{"*":"allow","touch *":"deny"}`, 1))
		}
		m.contain(c)
		m.launch(c, false, c.shell("mkdir allowed"), c.shell("touch denied"), c.shell("mkdir other && touch chained")).finish()
		for name, want := range map[string]bool{"allowed": true, "denied": false, "chained": false} {
			m.Exists(name, want)
		}
	})
}

func TestClaudeCodeKeepsItsFolder(t *testing.T) {
	m := withClients(t)
	claude.configure(m, true, nil)
	m.contain(claude)
	m.launch(claude, true, claude.shell("mkdir web && cd web"), claude.shell("touch made")).finish()
	m.Exists("web/made", true)
}

func TestAClientsOwnSandboxServes(t *testing.T) {
	for _, c := range []*client{claude, codex} {
		t.Run(c.id, func(t *testing.T) {
			m := withClients(t)
			c.configure(m, true, nil)
			leave := step{"Bash", object{"command": "node build.js", "dangerouslyDisableSandbox": true}}
			m.Write(".claude/settings.json", `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`)
			if config := m.inHome(".codex/config.toml"); c == codex {
				m.Write(config, strings.Replace(m.read(config), "read-only", "workspace-write", 1)+"\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
				leave = step{"exec_command", object{"cmd": "node build.js", "sandbox_permissions": "require_escalated", "justification": "To write outside"}}
			}
			m.contain(c)
			r := m.launch(c, true, c.shell("node build.js"), leave)
			rig.Contains(t, encode(m.Cards(1)), "leave the agent's sandbox")
			m.holds("built", "once\n")
			m.Exists("../escaped", false)
			m.Answer(action.AnswerOnce)
			r.finish()
			// Headless, a prompt of its own would have been a refusal.
			m.Exists("../escaped", true)
			if m.containedCommands() > 0 {
				t.Error("there was a second sandbox")
			}
		})
	}
}
