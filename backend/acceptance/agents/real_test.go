//go:build agents && linux

package agents

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

func (m machine) holds(name, want string) {
	m.T.Helper()
	if got := m.read(m.Path(name)); got != want {
		m.T.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestAWiredClientDoesWhatThePersonAllows(t *testing.T) {
	eachClient(t, func(t *testing.T, m machine, c *client) {
		// Agents and shells each get a chance to misread these paths.
		m.installAt(`it's "my" $bin`)
		m.Data = m.inHome(`it's "my" $data`)
		t.Setenv("BYLEAVE_HOME", m.Data)
		c.configure(m, false, nil)
		m.setUp(c.id)
		m.Start()
		m.Byleave("doctor").Exits(0)
		rig.Must(t, os.Unsetenv("BYLEAVE_HOME"))

		m.Write("notes", "alpha\n")
		r := m.launch(c, false, c.read(m.Path("notes")), c.shell("echo ran >> count"), c.shell("touch denied"),
			c.write(m.Path("written")), c.write(m.Path("unwritten")), c.edit(m.Path("notes"), "alpha", "beta"))
		rig.Contains(t, m.Answer(action.AnswerOnce).Title, c.name+" wants to")
		m.deny("Use the staging folder")
		m.Answer(action.AnswerOnce)
		m.deny("Not that file")
		rig.Contains(t, encode(m.Answer(action.AnswerOnce)), `-alpha\n+beta`)
		told := r.finish()

		rig.Contains(t, told[0], "alpha")
		m.holds("count", "ran\n")
		m.Exists("denied", false)
		rig.Contains(t, told[2], "denied this in Byleave", "Use the staging folder")
		m.holds("written", "hello\n")
		m.Exists("unwritten", false)
		rig.Contains(t, told[4], "Not that file")
		m.holds("notes", "beta\n")
		rig.Eventually(t, "the session to end with the client", func() bool { return len(m.Desk.Sessions()) == 0 })
	})
}

func TestAnEditAfterAClientsTurnIsThePersonsOwn(t *testing.T) {
	eachClient(t, func(t *testing.T, m machine, c *client) {
		c.configure(m, false, nil)
		m.setUp(c.id)
		if c.id != "opencode" {
			// The session's end would say as much, and comes much later when a person is there.
			m.dropHook(c.id, "SessionEnd")
		}
		m.Start()
		m.Write("diary", "first")
		r := m.launch(c, false, c.shell("echo ran >> count"))
		m.Answer(action.AnswerOnce)
		r.finish()
		m.Write("diary", "typed by the person")
		rig.Contains(t, m.Undo(), "revert  diary  [Changed by you or another program]\nremove  count}")
	})
}

func TestAlwaysAllowInOneClientHoldsInTheOthers(t *testing.T) {
	m := withClients(t)
	for _, c := range clients {
		c.configure(m, false, nil)
	}
	m.setUp()
	m.Start()
	for i, c := range clients {
		r := m.launch(c, false, c.shell("echo ran >> count"))
		if i == 0 {
			m.Answer(action.AnswerAlways)
		}
		r.finish()
	}
	m.holds("count", strings.Repeat("ran\n", len(clients)))
	for i, entry := range m.Log() {
		if entry.Agent != clients[i].name || entry.Result != "allowed" {
			t.Errorf("the log has %+v", entry)
		}
	}
}

// serveInTerminal runs a gate that can be killed, and whose cards wait.
func (m machine) serveInTerminal() *rig.Process {
	m.T.Helper()
	cmd := exec.Command("script", "-qec", "echo $$ > "+m.inHome("gate.pid")+"; exec "+m.Bin+"/byleave serve", "/dev/null")
	_, err := cmd.StdinPipe()
	rig.Must(m.T, err)
	gate := m.Daemon(cmd)
	m.AwaitGate()
	return gate
}

func TestNothingRunsWithoutTheGate(t *testing.T) {
	eachClient(t, func(t *testing.T, m machine, c *client) {
		m.installAt("programs")
		c.configure(m, false, nil)
		m.setUp(c.id)
		m.serveInTerminal()

		r := m.launch(c, false, c.shell("touch killed"), c.shell("touch stopped"), c.write(m.Path("written")))
		rig.Eventually(t, "a card", func() bool { return strings.Contains(m.Byleave("status").Exits(0).Stdout(), "1 card") })
		m.Output("sh", "-c", `kill -KILL "$(cat "$0")"`, m.inHome("gate.pid"))
		told := r.finish()
		rig.Contains(t, told[0], "Byleave refused this", "stopped before it answered")
		rig.Contains(t, told[1], "Byleave refused this", "not running")

		t.Log("nor without the hook's program")
		rig.Must(t, os.Remove(m.Bin+"/byleave"))
		m.launch(c, false, c.shell("touch moved")).finish()
		for _, name := range []string{"killed", "stopped", "written", "moved"} {
			m.Exists(name, false)
		}
	})
}

func TestACardGoesWithItsClient(t *testing.T) {
	eachClient(t, func(t *testing.T, m machine, c *client) {
		c.configure(m, false, nil)
		m.setUp(c.id)
		m.Start()
		r := m.launch(c, false, c.shell("touch left"))
		m.Cards(1)
		rig.Must(t, syscall.Kill(-r.Process.Process.Pid, syscall.SIGKILL))
		m.Cards(0)
		m.Exists("left", false)
	})
}

func (m machine) filesServer() []string {
	return []string{rig.Installed(m.T, "mcp-server-filesystem"), m.Project}
}

func (m machine) moveServers(c *client) {
	m.T.Helper()
	move := m.Byleave("setup", c.id, "--yes", "--move")
	rig.Contains(m.T, m.Answer(action.AnswerOnce).Title, "files")
	move.Exits(0)
}

func TestAnMCPCallGetsOneQuestion(t *testing.T) {
	eachClient(t, func(t *testing.T, m machine, c *client) {
		// Headless, a client that wants to ask refuses instead. OpenCode's refusal outruns its plugin.
		asks := c != openCode
		mkdir := func(server, tool, name string) step { return c.mcp(server, tool, object{"path": m.Path(name)}) }
		c.configure(m, asks, m.filesServer())
		m.setUp(c.id)
		m.Start()

		t.Log("its own server")
		// Gemini CLI keeps its prompt for that.
		r := m.launch(c, asks && c != gemini, mkdir("files", "create_directory", "own"), mkdir("files", "list_directory", "."))
		m.Answer(action.AnswerOnce)
		rig.Contains(t, r.finish()[1], "[DIR] own")

		t.Log("the same server behind the gateway")
		m.moveServers(c)
		r = m.launch(c, asks, mkdir("files", "create_directory", "moved"), mkdir("files", "create_directory", "denied"))
		m.Answer(action.AnswerOnce)
		m.deny("One is enough")
		rig.Contains(t, r.finish()[1], "One is enough")
		m.Exists("moved", true)
		m.Exists("denied", false)

		var decisions []string
		for _, entry := range m.Log() {
			if entry.Kind == "tool" && entry.Answer != "" {
				decisions = append(decisions, entry.Agent+" "+entry.Connector+" "+entry.Result)
			}
		}
		if got, want := strings.Join(decisions, ", "), fmt.Sprintf("%[1]s %[2]s:files allowed, %[1]s files allowed, %[1]s files denied", c.name, c.id); got != want {
			t.Errorf("the cards were %s, want %s", got, want)
		}
	})
}

func TestClaudeCodeSkipsItsPromptOnlyInsideTheProject(t *testing.T) {
	m := withClients(t)
	claude.configure(m, true, nil)
	m.setUp("claude")
	m.Start()
	rig.Must(t, os.Symlink(m.inHome("tmp"), m.Path("link")))
	r := m.launch(claude, true, claude.shell("touch touched"), claude.write(m.Path("inside")), claude.write(m.inHome("outside")), claude.write(m.Path("link/linked")))
	for range r.steps {
		m.Answer(action.AnswerOnce)
	}
	r.finish()
	for name, want := range map[string]bool{"touched": true, "inside": true, "../outside": false, "link/linked": false} {
		m.Exists(name, want)
	}
}

func TestCodexKeepsItsSandbox(t *testing.T) {
	m := withClients(t)
	codex.configure(m, true, nil)
	m.setUp("codex")
	m.Start()
	r := m.launch(codex, true, codex.write(m.Path("written")))
	m.Answer(action.AnswerOnce)
	r.finish()
	m.Exists("written", false)
}

func TestCodexsRecordShowsWhereACommandRunsAndThatItLeavesTheSandbox(t *testing.T) {
	m := withClients(t)
	codex.configure(m, true, nil)
	m.setUp("codex")
	m.Start()
	m.Write("deep/notes", "")
	r := m.launch(codex, true,
		step{"exec_command", object{"cmd": "ls", "sandbox_permissions": "require_escalated", "justification": "To look"}},
		step{"exec_command", object{"cmd": "touch made", "workdir": "deep"}})
	for _, want := range []string{"leave the agent's sandbox", "app/deep"} {
		rig.Contains(t, encode(m.Cards(1)), want)
		m.deny("")
	}
	r.finish()
}

func TestAPatchIsJudgedByEveryFile(t *testing.T) {
	m := withClients(t)
	codex.configure(m, false, nil)
	m.setUp("codex")
	m.Start()
	m.Write("old", "text\n")
	r := m.launch(codex, false, patch("*** Add File: new\n+text\n  *** Delete File: old\n"), step{"collaboration/list_agents", object{}})
	if card := m.Answer(action.AnswerOnce); card.Class != action.Destructive {
		t.Errorf("the patch is %s", card.Class)
	}
	rig.Contains(t, r.finish()[1], "running")
	m.Exists("old", false)
}

func TestTheDoctorAgreesWithCodexAboutTrust(t *testing.T) {
	m := withClients(t)
	rig.Must(t, os.Mkdir(m.inHome("elsewhere"), 0o700))
	rig.Must(t, os.Symlink(m.inHome("elsewhere"), m.inHome(".codex")))
	t.Setenv("CODEX_HOME", m.inHome(".codex"))
	codex.configure(m, false, nil)
	m.setUp("codex")
	m.Start()
	m.Byleave("doctor").Exits(0)

	hooks := m.inHome(".codex/hooks.json")
	m.Write(hooks, strings.Replace(m.read(hooks), `"PreToolUse": [`, `"PreToolUse": [{"hooks":[{"type":"command","command":"true"}]},`, 1))
	rig.Contains(t, m.Byleave("doctor").Exits(1).Stdout(), "Codex does not trust", "byleave setup codex")
	m.launch(codex, false, codex.shell("touch unchecked")).finish()
	m.Exists("unchecked", true)

	m.setUp("codex")
	m.Byleave("doctor").Exits(0)
	r := m.launch(codex, false, codex.shell("touch checked"))
	m.deny("")
	r.finish()
	m.Exists("checked", false)

	config := m.inHome(".codex/config.toml")
	m.Write(config, strings.Replace(m.read(config), `model_provider = "scripted"`, `model_provider = "unheard-of"`, 1))
	rig.Contains(t, m.Byleave("doctor").Exits(1).Stdout(), "Codex cannot load its settings", "unheard-of")
}

// The interactive OpenCode is a front for this server, which leaves its prompts open until they are answered.
func TestOpenCodeAsksOnceAndWithdrawsAnInterruptedCall(t *testing.T) {
	m := withClients(t)
	openCode.configure(m, true, nil)
	m.setUp("opencode")
	m.Start()
	outside := m.inHome("outside")
	cmd := m.command(openCode, newModel(t, []step{openCode.shell("touch allowed"), openCode.shell("touch interrupted"), openCode.write(outside)}), true)
	cmd.Args = []string{"opencode", "serve", "--hostname", "127.0.0.1", "--port", "0"}
	server := m.Daemon(cmd)
	var address string
	rig.Eventually(t, "the server", func() bool {
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+\n`).FindString(server.Stdout())
		return address != ""
	})
	api := openCodeAPI{t, strings.TrimSpace(address)}
	session := "/session/" + api.do(http.MethodPost, "/session", object{}).Get("id").Str
	say := func() {
		api.do(http.MethodPost, session+"/prompt_async", object{"parts": []object{{"type": "text", "text": prompt}}})
	}

	say()
	m.Answer(action.AnswerOnce)
	m.Cards(1)
	m.Exists("allowed", true)
	api.do(http.MethodPost, session+"/abort", nil)
	m.Cards(0)

	t.Log("its folder limit still has its own prompt")
	say()
	m.Answer(action.AnswerOnce)
	rig.Eventually(t, "OpenCode's prompt", func() bool {
		return api.do(http.MethodGet, "/permission", nil).Get("0.permission").Str == "external_directory"
	})
	api.do(http.MethodDelete, session, nil)
	rig.Eventually(t, "the session to end", func() bool { return len(m.Desk.Sessions()) == 0 })
	m.Exists("interrupted", false)
	m.Exists("../outside", false)
}

type openCodeAPI struct {
	t       *testing.T
	address string
}

func (a openCodeAPI) do(method, path string, body any) gjson.Result {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.address+path, strings.NewReader(strings.TrimPrefix(encode(body), "null")))
	rig.Must(a.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	rig.Must(a.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusBadRequest {
		a.t.Fatalf("%s: %s %s %v", path, response.Status, reply, err)
	}
	return gjson.ParseBytes(reply)
}
