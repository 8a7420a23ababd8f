package acceptance

import (
	"fmt"
	"testing"

	"byleave/backend/gate"

	"byleave/backend/acceptance/rig"
)

type object = map[string]any

func withFiles(t *testing.T) *rig.Machine {
	t.Helper()
	m := rig.New(t).Start()
	m.AddConnector("files", "--", rig.Installed(t, "mcp-server-filesystem"), m.Project)
	return m
}

func TestTheFilesystemServerThroughTheGate(t *testing.T) {
	m := withFiles(t)
	m.Write("notes", "hello")
	m.Write(".env", "KEY=1")
	agent := m.Agent("files")
	rig.Contains(t, agent.Tools(), " read_text_file ", " write_file ")
	rig.Contains(t, agent.Succeeds(agent.Call("read_text_file", object{"path": m.Path("notes")})), "hello")

	private := agent.Call("read_text_file", object{"path": m.Path(".env")})
	rig.Contains(t, m.Answer(deny).Reason, ".env", "private")
	agent.Fails(private, "denied")

	denied := agent.Call("create_directory", object{"path": m.Path("a")})
	rig.Contains(t, m.Answer(deny).Title, "Claude Code wants to create a directory in Files")
	agent.Fails(denied, "denied")
	m.Exists("a", false)

	allowed := agent.Call("create_directory", object{"path": m.Path("b")})
	m.Answer(always)
	agent.Succeeds(allowed)

	agent = m.Start().Agent()
	agent.Succeeds(agent.Call("files__create_directory", object{"path": m.Path("c")}))
	m.Exists("c", true)

	for range 2 {
		overwrite := agent.Call("files__write_file", object{"path": m.Path("notes"), "content": "x"})
		wantError(t, m.Reply(m.Cards(1)[0], always), gate.ErrNotOffered)
		m.Answer(once)
		agent.Succeeds(overwrite)
	}
}

func TestACallThatIsCancelledOrAbandonedNeverRuns(t *testing.T) {
	m := withFiles(t)
	agent := m.Agent("files")
	id := agent.Send("tools/call", fmt.Sprintf(`{"name":"create_directory","arguments":{"path":%q},"_meta":{"progressToken":"p"}}`, m.Path("a")))
	card := m.Cards(1)[0]
	rig.Contains(t, agent.Hears("notifications/progress").Raw, `"p"`, "Waiting")
	agent.Line(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
	m.Cards(0)
	wantError(t, m.Reply(card, once), gate.ErrEnded)

	agent.Call("create_directory", object{"path": m.Path("a")})
	m.Cards(1)
	agent.Leave()
	m.Cards(0)
	agent.Exits(0)
	m.Exists("a", false)
}

func TestACallThatCouldBeReadTwoWaysIsRefused(t *testing.T) {
	m := withFiles(t)
	agent := m.Agent("files")
	path := fmt.Sprintf("%q", m.Path("a"))
	agent.Fails(agent.Call("read_text_file", `{"path":"x","path":`+path+`}`), `"path" is repeated`)
	agent.Fails(agent.Send("tools/call", `{"name":"list_directory","Name":"create_directory","arguments":{"path":`+path+`}}`), "could be read as")
	agent.Fails(agent.Call("no_such_tool", `{}`), "no tool named no_such_tool")
	agent.Line(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"create_directory","arguments":{"path":` + path + `}}}`)
	agent.Line(`[{"jsonrpc":"2.0","id":99,"method":"tools/call","params":{"name":"create_directory","arguments":{"path":` + path + `}}}]`)
	agent.Succeeds(agent.Call("list_allowed_directories", `{}`))
	m.Exists("a", false)
	if rows := len(m.Log()); rows != 5 {
		t.Errorf("%d log rows, want the connector's, three refusals and a read", rows)
	}
}

func TestAnOpenConnectionFollowsSwitchesAndSignOut(t *testing.T) {
	m := withFiles(t)
	agent := m.Agent()
	rig.Contains(t, agent.Tools(), " files__list_directory ")
	list := func() int { return agent.Call("files__list_directory", object{"path": m.Project}) }

	rig.Must(t, m.CreateOrganization("Acme"))
	agent.Hears("notifications/tools/list_changed")
	agent.Fails(list(), "no connector named files in Acme")
	rig.Must(t, m.Switch("Personal"))
	agent.Succeeds(list())
	rig.Must(t, m.SignOut())
	agent.Fails(list(), "Nobody is signed in")
	rig.Must(t, m.SignIn("", ""))
	agent.Succeeds(list())
}

func TestAConnectorIsAddedOnlyIfItIsAllowedAndAnswers(t *testing.T) {
	m := rig.New(t).Start()
	denied := m.Byleave("connector", "add", "x", "--", "touch", "started")
	if card := m.Answer(deny); card.Offered(always) {
		t.Error("a connector could be allowed for good")
	}
	denied.Exits(77)
	m.Exists("started", false)

	for want, args := range map[string][]string{
		"the command no-such-server was not found": {"--", "no-such-server"},
		"exit status 3): no config":                {"--", "sh", "-c", "echo no config >&2; exit 3"},
		"not MCP":                                  {"--", "echo", "hello"},
		"need the OS keyring":                      {"--env", "TOKEN=hunter2", "--", "cat"},
	} {
		add := m.Byleave(append([]string{"connector", "add", "x"}, args...)...)
		m.Answer(once)
		rig.Contains(t, add.Exits(1).Stderr(), "connector x", want)
	}
	rig.Contains(t, m.Byleave("connector", "add", "a__b", "--", "cat").Exits(1).Stderr(), "cannot name a connector")
	rig.Contains(t, m.Byleave("mcp", "x").Exits(1).Stderr(), "no connector named x")
	if m.Stored([]byte("hunter2")) {
		t.Error("the secret was stored")
	}
}
