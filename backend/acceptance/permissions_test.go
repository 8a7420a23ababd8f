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
				check := gjson.ParseBytes(send(client.Request{Op: client.OpCheck, Mode: mode, Line: `{"connector":"echo","tool":{"name":"` + tool + `"}}`}).Report)
				levels = append(levels, map[string]int{"refuse": 0, "ask": len(check.Get("answers").Array()), "run": 10}[check.Get("verdict").Str])
			}
		}
		return levels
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
