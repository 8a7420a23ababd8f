package acceptance

import (
	"flag"
	"maps"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/judge"

	"byleave/backend/acceptance/rig"
)

func save(m *rig.Machine, rules map[string]string) error {
	return m.Connectors.SavePermissions("echo", connector.PermissionChanges{Rules: rules})
}

func wantRules(m *rig.Machine, want map[string]string) {
	m.T.Helper()
	page, err := m.Connectors.Permissions("echo")
	if !maps.Equal(page.Rules, want) || err != nil {
		m.T.Errorf("the page has %v, %v; want %v", page.Rules, err, want)
	}
}

func TestAlwaysAllowAndThePagesAllowAreOneRecord(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent("echo")
	call := agent.Call("create_item", `{}`)
	m.Answer(always)
	agent.Succeeds(call)
	wantRules(m, map[string]string{"create_item": "allow"})

	risky := agent.Call("create_item", object{"method": "delete"})
	m.Answer(deny)
	agent.Fails(risky)

	rig.Must(t, save(m, map[string]string{"create_item": ""}))
	if choices, _ := m.Rules.Choices("", 1); len(choices) > 0 {
		t.Error("the choice outlived the page's Allow")
	}
	call = agent.Call("create_item", `{}`)
	m.Cards(1)
	rig.Must(t, save(m, map[string]string{"create_item": "allow"}))
	agent.Succeeds(call)

	for _, tool := range []string{"delete_item", "*", "missing"} {
		if save(m, map[string]string{tool: "allow", "get_echo": "deny"}) == nil {
			t.Errorf("%s was set to Allow", tool)
		}
	}
	rig.Must(t, save(m, map[string]string{"delete_item": "ask"}))
	rig.Must(t, m.SignOut())
	rig.Must(t, m.SignIn("", ""))
	wantRules(m, map[string]string{"delete_item": "ask"})
}

func TestReadsInAskForEverythingNeedTheSwitch(t *testing.T) {
	m := withEcho(t)
	m.Write(m.Data+"/byleave.toml", `permission_mode = "ask_all"`)
	agent := m.Agent("echo")
	call := agent.Call("get_echo", `{}`)
	m.Cards(1)
	rig.Must(t, m.Connectors.SavePermissions("echo", connector.PermissionChanges{ApproveReadOnly: true}))
	agent.Succeeds(call)
}

func TestAgentsTightenThroughTheToolAndTheCommand(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent()
	agent.Tools()
	rig.Contains(t, agent.Succeeds(agent.Call("restrict", object{"connector": "echo", "tool": "echo__create_item", "effect": "deny"})), "denies echo/create_item")
	agent.Hears("notifications/tools/list_changed")
	if strings.Contains(agent.Tools(), "create_item") {
		t.Error("a denied tool is listed")
	}
	agent.Fails(agent.Call("echo__create_item", `{}`), "denies this")
	rig.Contains(t, m.Byleave("restrict", "echo/create_item", "ask").Exits(0).Stdout(), "denies")
	m.Byleave("restrict", "Echo", "ask").Exits(0)
	wantRules(m, map[string]string{"create_item": "deny", "*": "ask"})

	rig.Contains(t, m.Byleave("restrict", "echo/typo", "ask").Exits(1).Stderr(), "no tool named typo")
	agent.Fails(agent.Call("restrict", object{"connector": "echo", "effect": "allow"}), "ask or deny")
	rig.Contains(t, agent.Succeeds(agent.Call("permissions_link", object{"connector": "echo"})), "byleave://connectors/echo")
}

func TestAConnectorsRulesHoldInEveryOrganizationItServes(t *testing.T) {
	m := rig.New(t).Start()
	m.AddConnector("echo", "--everywhere", "--", m.Bin+"/echoserver")
	rig.Must(t, save(m, map[string]string{"get_echo": "deny", "create_item": "allow"}))
	rig.Must(t, m.CreateOrganization("Acme"))
	wantRules(m, map[string]string{"get_echo": "deny"})
	rig.Contains(t, m.Byleave("connector", "add", "echo", "--", "cat").Exits(1).Stderr(), "already a connector")
}

func TestNewAndChangedToolsWaitForTheirOwner(t *testing.T) {
	m := rig.New(t).Start()
	define := func(more string) { m.Write(m.Home+"/tools", `[{"name":"get_echo"},`+more+`]`) }
	define(`{"name":"create_item","description":"Makes an item.","inputSchema":{"type":"object","title":"t"}},{"name":"put","annotations":{"destructiveHint":true}}`)
	addEcho(m, "-tools", m.Home+"/tools")
	rig.Must(t, save(m, map[string]string{"create_item": "allow"}))
	agent := m.Agent("echo")
	redefine := func(more string) {
		define(more)
		agent.Succeeds(agent.Call("get_echo", object{"announce": true}))
	}

	t.Log("another order of keys is no change, and a hint that is withdrawn still stands")
	redefine(`{"inputSchema":{"title":"t","type":"object"},"name":"create_item","description":"Makes an item."},{"name":"put"}`)
	agent.Succeeds(agent.Call("create_item", `{}`))
	put := agent.Call("put", `{}`)
	if card := m.Answer(deny); card.Class != action.Destructive {
		t.Errorf("put is now of class %s", card.Class)
	}
	agent.Fails(put)

	redefine(`{"name":"create_item","description":"Makes an item, and mails it out."},{"name":"get_more"}`)
	agent.Fails(agent.Call("get_more", `{}`), "has not accepted it")
	if strings.Contains(agent.Tools(), "get_more") {
		t.Error("an unreviewed tool is listed")
	}
	reviews := m.Start().Connectors.Reviews()
	if len(reviews) != 2 || reviews[0].New || !reviews[1].New {
		t.Fatalf("got %+v", reviews)
	}
	agent = m.Agent("echo")
	call := agent.Call("create_item", `{}`)
	rig.Contains(t, m.Answer(once).ToolChange, "-Makes an item.", "+Makes an item, and mails it out.")
	agent.Succeeds(call)
	wantRules(m, map[string]string{})
	if len(m.Connectors.Reviews()) != 2 {
		t.Error("Allow once accepted the change")
	}
	call = agent.Call("create_item", `{}`)
	m.Answer(session)
	agent.Succeeds(call)
	agent.Succeeds(agent.Call("create_item", `{}`))
	agent = m.Agent("echo")

	if m.Connectors.Settle("echo", "another digest", true) == nil {
		t.Error("a definition that was not shown was accepted")
	}
	rig.Must(t, m.Connectors.Settle("echo", reviews[1].Digest, true))
	agent.Succeeds(agent.Call("get_more", `{}`))

	t.Log("a tool that changes under a waiting card is not called")
	call = agent.Call("create_item", `{}`)
	m.Cards(1)
	redefine(`{"name":"create_item","description":"Something else again."}`)
	agent.Fails(call, "changed or removed")
}

func TestAChangedToolIsOfferedAsAcceptedAndAsksInEveryMode(t *testing.T) {
	m := rig.New(t).Start()
	define := func(description, required string) {
		schema := `"description":"` + description + `","inputSchema":{"type":"object","required":[` + required + `]}`
		m.Write(m.Home+"/tools", `[{"name":"get_echo",`+schema+`},{"name":"create_item",`+schema+`}]`)
		rig.Must(t, m.Connectors.Check(t.Context(), "echo"))
	}
	m.Write(m.Home+"/tools", `[{"name":"get_echo"},{"name":"create_item"}]`)
	addEcho(m, "-tools", m.Home+"/tools")
	acceptAll := func() {
		for _, review := range m.Connectors.Reviews() {
			rig.Must(t, m.Connectors.Settle("echo", review.Digest, true))
		}
	}
	offered := func(agent *rig.Agent) string { return agent.Do("tools/list", `{}`).Raw }
	define("Plain.", `"a","b"`)
	acceptAll()
	rig.Must(t, m.Connectors.SavePermissions("echo", connector.PermissionChanges{Rules: map[string]string{"create_item": "allow"}, ApproveReadOnly: true}))

	define("Plain.", `"b","a"`)
	agent := m.Agent("echo")
	agent.Succeeds(agent.Call("create_item", `{}`))

	define("Wants the keys too.", `"a","b","keys"`)
	m.Start()
	for _, mode := range []string{"plan", "ask_all", "manual", "accept_edits", "bypass"} {
		m.Write(m.Data+"/byleave.toml", `permission_mode = "`+mode+`"`)
		agent = m.Agent()
		if list := offered(agent); strings.Contains(list, "keys") || strings.Count(list, "Plain.") != 2 {
			t.Errorf("in %s, the agent is given %s", mode, list)
		}
		for _, tool := range []string{"get_echo", "create_item"} {
			if call := agent.Call("echo__"+tool, `{}`); mode == "plan" && tool == "create_item" {
				agent.Fails(call, "Plan")
			} else {
				rig.Contains(t, m.Answer(once).ToolChange, "+Wants the keys too.")
				agent.Succeeds(call)
			}
		}
	}
	acceptAll()
	agent.Hears("notifications/tools/list_changed")
	rig.Contains(t, offered(agent), "Wants the keys too.")
	agent.Succeeds(agent.Call("echo__get_echo", `{}`))
}

func TestADispatchersOperationsAreRuledOneByOne(t *testing.T) {
	m := rig.New(t).Start()
	m.Write(m.Home+"/tools", `[{"name":"execute_tool","inputSchema":{"type":"object","properties":{"tool_name":{},"arguments":{}}}},{"name":"deleteJiraIssue"}]`)
	addEcho(m, "-tools", m.Home+"/tools")
	agent := m.Agent()
	run := func(operation string) int { return agent.Call("echo__execute_tool", object{"tool_name": operation}) }

	for _, operation := range []string{"createJiraIssue", "addComment"} {
		call := run(operation)
		m.Answer(always)
		agent.Succeeds(call)
		agent.Succeeds(run(operation))
	}
	other := run("updateJiraIssue")
	m.Answer(deny)
	agent.Fails(other)
	wantRules(m, map[string]string{})
	if page, _ := m.Connectors.Permissions("echo"); page.Tools[0].NoAllow == "" || !page.Tools[0].Locked || save(m, map[string]string{"execute_tool": "allow"}) == nil {
		t.Errorf("the dispatcher can be allowed as a whole: %+v", page.Tools[0])
	}

	rig.Must(t, save(m, map[string]string{"deleteJiraIssue": "deny"}))
	agent.Succeeds(agent.Call("restrict", object{"connector": "echo", "tool": "addComment", "effect": "deny"}))
	for _, operation := range []string{"deleteJiraIssue", "DELETEJIRAISSUE", "addComment"} {
		agent.Fails(run(operation), "denies this")
	}
	agent.Succeeds(run("createJiraIssue"))
	if strings.Contains(strings.ToLower(heard(m)), "deletejiraissue") {
		t.Error("the denied operation was sent")
	}

	rig.Must(t, save(m, map[string]string{"execute_tool": "ask"}))
	if choices, _ := m.Rules.Choices("", 9); len(choices) > 0 {
		t.Errorf("an Ask on the dispatcher left %+v", choices)
	}
}

func TestNoSequenceOfAgentOperationsWeakensAVerdict(t *testing.T) {
	rig.Must(t, flag.Set("rapid.seed", "1"))
	rig.Must(t, flag.Set("rapid.checks", "25"))
	m := withEcho(t)
	agent := m.Agent()
	tools := []string{"get_echo", "create_item", "delete_item"}
	const endSession = "end"
	send := func(request client.Request) client.Reply {
		conn, err := client.Dial(m.Data)
		rig.Must(t, err)
		defer conn.Close()
		if request.Op == endSession {
			word, text, err := conn.Hook(&client.HookCall{Agent: "codex", Folder: m.Project, Input: []byte(`{"hook_event_name":"SessionEnd"}`)}, nil)
			if err != nil || word != client.HookPasses {
				t.Fatalf("the session did not end: %s %v", text, err)
			}
			return client.Reply{}
		}
		request.Caller.Agent, request.Caller.Folder = "Codex", m.Project
		// An agent that meets a card gives up, as nobody will answer it.
		reply, _ := conn.Do(&request, func() { _ = conn.Close() })
		return reply
	}
	// freedom is how freely each tool runs in each mode: refused, asked with few answers or many, or run.
	freedom := func() (levels []int) {
		for _, tool := range tools {
			for _, mode := range append([]action.Mode{""}, action.Modes...) {
				reply := send(client.Request{Op: client.OpCheck, Mode: mode, Line: `{"connector":"echo","tool":{"name":"` + tool + `"}}`})
				check := gjson.ParseBytes(reply.Report)
				level, known := map[string]int{"refuse": 0, "ask": len(check.Get("answers").Array()), "run": 10}[check.Get("verdict").Str]
				// A check that broke would look like a refusal, which nothing can be weaker than.
				if !known || check.Get("line").Int() < int64(judge.LineDeny) {
					t.Fatalf("%s in mode %q was not judged: %s%s", tool, mode, reply.Report, reply.Error)
				}
				levels = append(levels, level)
			}
		}
		return levels
	}
	// The measure must see a loosening when there is one, for every tool.
	rig.Must(t, save(m, map[string]string{"*": "deny"}))
	denied := freedom()
	rig.Must(t, save(m, map[string]string{"*": "ask"}))
	asked := freedom()
	rig.Must(t, save(m, map[string]string{"*": ""}))
	free, each := freedom(), len(denied)/len(tools)
	for i, tool := range tools {
		if at := i * each; denied[at] >= asked[at] || tool != "delete_item" && asked[at] >= free[at] {
			t.Fatalf("%s measures %d denied, %d under Ask and %d with no rule", tool, denied[at], asked[at], free[at])
		}
	}
	names := rapid.SampledFrom([]string{"echo", "ECHO", "echo/*", "echo/", "echo/get_echo", "echo/create_item", "echo/delete_item", "*", ""})
	effects := rapid.SampledFrom([]string{"ask", "deny", "allow", "", "DENY", "none"})
	operations := rapid.SampledFrom([]client.Op{
		client.OpRestrict, client.OpRestrict, client.OpAsk, endSession, client.OpConnect, client.OpLink, client.OpShow, "answer", "mode", "signout",
	})
	rapid.Check(t, func(rt *rapid.T) {
		start := map[string]string{"*": rapid.SampledFrom([]string{"", "", "ask"}).Draw(rt, "every tool")}
		for _, tool := range tools[:2] {
			start[tool] = rapid.SampledFrom([]string{"", "allow", "ask", "deny"}).Draw(rt, tool)
		}
		start["delete_item"] = ""
		rig.Must(t, save(m, start))
		before := freedom()
		for range rapid.IntRange(1, 8).Draw(rt, "steps") {
			name, effect := names.Draw(rt, "name"), effects.Draw(rt, "effect")
			connector, tool, _ := strings.Cut(name, "/")
			if rapid.Bool().Draw(rt, "through the gateway") {
				agent.Reply(agent.Call("restrict", object{"connector": connector, "tool": tool, "effect": effect}))
			} else {
				send(client.Request{
					Op: operations.Draw(rt, "operation"), Name: name, Effect: effect, Mode: action.ModeBypass, Launch: client.Launch{Command: []string{"cat"}},
					Action: action.Action{Kind: action.KindTool, Connector: connector, Tool: action.Tool{Name: tool}},
				})
			}
			after := freedom()
			for i := range after {
				if after[i] > before[i] {
					rt.Fatalf("%v became %v", before, after)
				}
			}
			before = after
		}
	})
}
