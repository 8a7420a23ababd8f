package acceptance

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"byleave/backend/action"

	"byleave/backend/acceptance/rig"
)

// withEcho starts a gate with the connector "echo", whose server notes what it hears.
func withEcho(t *testing.T, args ...string) *rig.Machine {
	t.Helper()
	m := rig.New(t).Start()
	addEcho(m, args...)
	return m
}

func addEcho(m *rig.Machine, args ...string) {
	m.T.Helper()
	m.AddConnector("echo", append([]string{"--", m.Bin + "/echoserver", "-heard", m.Home + "/heard"}, args...)...)
}

func heard(m *rig.Machine) string {
	m.T.Helper()
	data, err := os.ReadFile(m.Home + "/heard")
	rig.Must(m.T, err)
	return string(data)
}

func TestNothingIsLostEitherWay(t *testing.T) {
	m := withEcho(t)
	const result = `{"content":[{"type":"hologram","z":1.10}],"structuredContent":{"n":9007199254740993},"future":[1e400],"_meta":{"n":18446744073709551617}}`
	const rest = `"arguments":{"n":  9007199254740993, "s":"\u00e9<>","result":` + result + `},"future":{"b":1,"a":2},"_meta":{"n":9007199254740995}`
	for name, agent := range map[string]*rig.Agent{"get_echo": m.Agent("echo"), "echo__get_echo": m.Agent()} {
		if got := agent.Do("tools/call", `{"name":"`+name+`",`+rest+`}`).Get("result").Raw; got != result {
			t.Errorf("the agent got %s", got)
		}
	}
	if sent := strings.Count(heard(m), `"params":{"name":"get_echo",`+rest+`}`); sent != 2 {
		t.Errorf("the server heard:\n%s", heard(m))
	}
}

func TestALargeResultAndManyCallsAtOnce(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent("echo")
	if got := len(agent.Succeeds(agent.Call("get_echo", object{"bytes": 10_000_000}))); got != 10_000_000 {
		t.Errorf("got %d bytes", got)
	}
	calls := map[int]string{}
	for i := range 200 {
		arguments := fmt.Sprintf(`{"sleepMS":200,"i":%d}`, i)
		calls[agent.Call("get_echo", arguments)] = arguments
	}
	for id, want := range calls {
		if got := agent.Succeeds(id); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	rig.Contains(t, m.Byleave("log", "verify").Exits(0).Stdout(), "203 rows")
}

func TestCancellationReachesTheServerUnderItsOwnID(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent("echo")
	agent.Line(`{"jsonrpc":"2.0","id":"slow","method":"tools/call","params":{"name":"get_echo","arguments":{"sleepMS":600000}}}`)
	rig.Eventually(t, "the call", func() bool { return strings.Contains(heard(m), `"id":3,"method":"tools/call"`) })
	agent.Line(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"slow"}}`)
	rig.Eventually(t, "its cancellation", func() bool { return strings.Contains(heard(m), `"params":{"requestId":3}`) })
}

func TestAServerThatDiesIsRestartedAndAWriteIsNotSentTwice(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent("echo")
	write := agent.Call("create_item", object{"exit": true})
	m.Answer(once)
	agent.Fails(write, "connector echo", "exiting as asked", "may or may not have taken effect")
	agent.Succeeds(agent.Call("get_echo", `{}`))
	if sent := strings.Count(heard(m), "create_item"); sent != 1 {
		t.Errorf("the write was sent %d times", sent)
	}
	for range 20 {
		if reply := agent.Reply(agent.Call("get_echo", object{"exit": true})); strings.Contains(reply.Raw, "can be tried again in") {
			rig.Contains(t, m.Connectors.Summaries()[0].Output, "exiting as asked")
			return
		}
	}
	t.Error("a server that keeps dying was never given a rest")
}

func TestABrokenConnectorHoldsUpNoOther(t *testing.T) {
	m := withEcho(t)
	m.AddConnector("stuck", "--", "sh", "-c", `test -e stuck && exec sleep 600; echo a banner; exec "$0"`, m.Bin+"/echoserver")
	m.Write("stuck", "")
	agent := m.Agent()
	agent.Call("stuck__get_echo", `{}`)
	agent.Succeeds(agent.Call("echo__get_echo", `{}`))
	rig.Contains(t, agent.Tools(), " echo__get_echo ", " stuck__get_echo ", " restrict ")
	if tools := m.Agent("--except=stuck").Tools(); strings.Contains(tools, "stuck") {
		t.Errorf("got %s", tools)
	}
}

func TestServersEndWithTheGateOrTheirAgent(t *testing.T) {
	m := rig.New(t).Start()
	// This one would go on after its input closes.
	m.AddConnector("echo", "--", "sh", "-c", `PARENT=$$ "$0"; exec sleep 600`, m.Bin+"/echoserver")
	rig.Must(t, m.Close())
	gate := m.Serve()
	for _, end := range []func(*rig.Agent){(*rig.Agent).Leave, func(*rig.Agent) { gate.Kill() }} {
		agent := m.Agent("echo")
		pid, err := strconv.Atoi(agent.Succeeds(agent.Call("get_echo", object{"variable": "PARENT"})))
		rig.Must(t, err)
		end(agent)
		rig.Eventually(t, "the server to end", func() bool {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func TestAConnectorGetsOnlyItsOwnSecrets(t *testing.T) {
	m := rig.New(t)
	m.StartBus()
	m.StartKeyring()
	t.Setenv("GATE_TOKEN", "of the gate")
	m.Start()
	large := strings.Repeat("hunter2", 2000)
	m.AddConnector("one", "--env", "ONE="+large, "--", m.Bin+"/echoserver")
	m.AddConnector("two", "--", m.Bin+"/echoserver")
	agent := m.Start().Agent()
	for call, want := range map[[2]string]string{{"one", "ONE"}: large, {"two", "ONE"}: "", {"one", "GATE_TOKEN"}: "", {"two", "HOME"}: m.Home} {
		if got := agent.Succeeds(agent.Call(call[0]+"__get_echo", object{"variable": call[1]})); got != want {
			t.Errorf("%v is %.20q", call, got)
		}
	}
	rig.Must(t, m.Connectors.ReplaceSecret(t.Context(), "one", "ONE", "hunter3"))
	rig.Contains(t, agent.Succeeds(agent.Call("one__get_echo", object{"variable": "ONE"})), "hunter3")
	if m.Stored([]byte("hunter")) {
		t.Error("the data folder holds a secret")
	}
	rig.Must(t, m.Connectors.Remove("one"))
	if left, _ := os.ReadDir(m.Data + "/secrets"); len(left) > 0 {
		t.Error("removing the connector left its secret")
	}
}

func TestAProgramOnTheLoginShellsPathIsFound(t *testing.T) {
	m := rig.New(t)
	m.Write(m.Home+"/.bash_profile", "echo Welcome\nPATH="+m.Bin+":$PATH\n")
	t.Setenv("SHELL", "/bin/bash")
	m.Start().AddConnector("echo", "--", m.Bin+"/echoserver")
	rig.Must(t, m.Close())
	execSQL(m, `UPDATE connectors SET launch = '{"command":["echoserver"]}'`)
	m.Serve()
	rig.Contains(t, m.Agent("echo").Tools(), " get_echo ")
}

func TestCombinedNamesFitEveryAgentAndNeverCollide(t *testing.T) {
	m := rig.New(t).Start()
	own := []string{"get-a", "get_a", "get.a", "get/a", "get_" + strings.Repeat("long", 30) + "1", "get_" + strings.Repeat("long", 30) + "2", "get_é"}
	m.Write(m.Home+"/tools", `[{"name":"`+strings.Join(own, `"},{"name":"`)+`"}]`)
	addEcho(m, "-tools", m.Home+"/tools")
	agent := m.Agent()
	tools, seen := agent.Do("tools/list", `{}`).Get("result.tools").Array(), map[string]bool{}
	for i, want := range own {
		name := tools[i].Get("name").Str
		folded := strings.ReplaceAll(name, "-", "_")
		if len("mcp__byleave__"+name) > 63 || strings.Trim(folded, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" || seen[folded] {
			t.Errorf("%s is offered as %s", want, name)
		}
		seen[folded] = true
		if tools[i].Get("inputSchema.type").Str != "object" {
			t.Errorf("%s has a schema with no type", name)
		}
		agent.Succeeds(agent.Call(name, `{}`))
		rig.Contains(t, heard(m), `"name":"`+want+`"`)
	}
}

func TestThreeRealServersThroughOneConnection(t *testing.T) {
	m := withFiles(t)
	m.AddConnector("memory", "--env", "MEMORY_FILE_PATH="+m.Path("memory.json"), "--", rig.Installed(t, "mcp-server-memory"))
	m.AddConnector("everything", "--", rig.Installed(t, "mcp-server-everything"))
	m.Write(m.Data+"/byleave.toml", `permission_mode = "bypass"`)
	agent, bystander := m.Connect().Initialize(`{"sampling":{},"elicitation":{}}`), m.Connect().Initialize(`{"sampling":{}}`)
	bystander.Succeeds(bystander.Call("everything__echo", object{"message": "here"}))

	agent.Succeeds(agent.Call("memory__create_entities", object{"entities": []object{{"name": "gate", "entityType": "thing", "observations": []string{}}}}))
	rig.Contains(t, agent.Succeeds(agent.Call("files__read_text_file", object{"path": m.Path("memory.json")})), `"gate"`)

	sample := agent.Call("everything__trigger-sampling-request", object{"prompt": "hello"})
	agent.Line(`{"jsonrpc":"2.0","id":` + agent.Hears("sampling/createMessage").Get("id").Raw +
		`,"result":{"role":"assistant","model":"scripted","content":{"type":"text","text":"sampled text"}}}`)
	rig.Contains(t, agent.Succeeds(sample), "sampled text")
	agent.Succeeds(agent.Send("tools/call", `{"name":"everything__trigger-long-running-operation","arguments":{"duration":0.1,"steps":1},"_meta":{"progressToken":7}}`))
	rig.Contains(t, agent.Hears("notifications/progress").Raw, `"progressToken":7`)
	if stray := bystander.Untaken(); strings.Contains(stray, "sampling") || strings.Contains(stray, "progress") {
		t.Errorf("another agent heard %s", stray)
	}

	rig.Contains(t, agent.Do("prompts/list", `{}`).Raw, `"everything__args-prompt"`)
	rig.Contains(t, agent.Do("prompts/get", `{"name":"everything__args-prompt","arguments":{"city":"Oslo"}}`).Raw, "Oslo")
	rig.Contains(t, agent.Do("resources/read", `{"uri":"demo://resource/dynamic/text/3"}`).Raw, `"contents"`)
	listed := agent.Do("resources/list", `{}`).Get(`result.resources.#(uri%"demo:*").uri`).Raw
	rig.Contains(t, agent.Do("resources/read", `{"uri":`+listed+`}`).Raw, `"contents"`)
	agent.Fails(agent.Send("resources/read", `{"uri":"nowhere://x"}`), "no connector has the resource")

	const lookUp = `{"ref":{"type":"ref/prompt","name":"everything__completable-prompt"},"argument":{"name":"department","value":"Eng"}}`
	rig.Contains(t, agent.Do("completion/complete", lookUp).Raw, "Engineering")
	m.Byleave("restrict", "everything/echo", "deny").Exits(0)
	asked := agent.Send("completion/complete", lookUp)
	if card := m.Answer(deny); card.Class != action.Read {
		t.Errorf("a look-up is of class %s", card.Class)
	}
	agent.Fails(asked, "denied")
}

func TestEachAgentsRootsAreItsOwn(t *testing.T) {
	m := withFiles(t)
	agents := map[string]*rig.Agent{}
	for _, root := range []string{m.Path("a"), m.Path("b")} {
		m.Write(root+"/file", "")
		agent := m.Connect("files").Initialize(`{"roots":{}}`)
		agent.Line(`{"jsonrpc":"2.0","id":` + agent.Hears("roots/list").Get("id").Raw + `,"result":{"roots":[{"uri":"file://` + root + `"}]}}`)
		agents[root] = agent
	}
	for root, agent := range agents {
		rig.Eventually(t, root, func() bool {
			return strings.HasSuffix(agent.Succeeds(agent.Call("list_allowed_directories", `{}`)), ":\n"+root)
		})
	}
}

func TestAHookAndTheGatewayShareOneCard(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent()
	agent.Tools()
	hook := func(folder string) *rig.Process {
		cmd := m.Command("hook", "claude")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"mcp__byleave__echo__create_item",`+
			`"tool_input":{"b":1,"a":2},"tool_use_id":"1","mcp_server":{"name":"byleave"}}`, folder))
		return rig.Spawn(t, cmd)
	}
	hook(m.Project).Exits(0)
	call := agent.Call("echo__create_item", `{"a":2,"b":1}`)
	m.Answer(once)
	agent.Succeeds(call)

	// In another project, a server of that name could be anyone's.
	m.Write(m.Home+"/other/file", "")
	impostor := hook(m.Home + "/other")
	m.Answer(deny)
	impostor.Exits(2)
}

func TestResourcesAndPromptsAreReads(t *testing.T) {
	m := rig.New(t).Start()
	m.AddConnector("all", "--", m.Bin+"/everything-server")
	agent := m.Agent("all")
	agent.Succeeds(agent.Send("resources/read", `{"uri":"test://static-text"}`))
	agent.Succeeds(agent.Send("prompts/get", `{"name":"test_simple_prompt"}`))
	for _, row := range m.Log()[1:] {
		if row.Class != "read" || row.DecidedBy != "mode" {
			t.Errorf("got %+v", row)
		}
	}
	private := agent.Send("resources/read", `{"uri":"file://`+m.Path(".env")+`"}`)
	rig.Contains(t, m.Answer(deny).Reason, "private")
	agent.Fails(private, "denied")
}

func TestAServerEndsWithItsClientAndAtSignOut(t *testing.T) {
	m := withEcho(t)
	for _, end := range []func(*rig.Agent){
		func(agent *rig.Agent) { agent.Kill() },
		func(agent *rig.Agent) { agent.Leave(); agent.Exits(0) },
		func(*rig.Agent) { rig.Must(t, m.SignOut()) },
	} {
		agent := m.Agent("echo")
		pid, err := strconv.Atoi(agent.Succeeds(agent.Call("get_echo", object{"variable": "pid"})))
		rig.Must(t, err)
		end(agent)
		rig.Eventually(t, "the server to end", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

func TestStreamsThatCannotBeLentAreRelayed(t *testing.T) {
	m := withEcho(t)
	m.Write("requests", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n")
	requests, err := os.Open(m.Path("requests"))
	rig.Must(t, err)
	defer requests.Close()
	cmd := m.Command("mcp", "echo")
	cmd.Stdin = requests
	rig.Contains(t, rig.Spawn(t, cmd).Exits(0).Stdout(), "get_echo")
}
