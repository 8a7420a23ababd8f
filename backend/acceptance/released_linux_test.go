package acceptance

import (
	"testing"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"

	"byleave/backend/acceptance/rig"
)

func TestADataFolderOfTheFirstReleaseOpensWhole(t *testing.T) {
	m := rig.New(t)
	// The library that identifies the machine reads it from these folders.
	t.Setenv("HOST_SYS", m.Home+"/sys")
	t.Setenv("HOST_ETC", m.Home+"/etc")
	m.Write(m.Home+"/etc/machine-id", gatetest.ReleasedMachine+"\n")
	rig.Must(t, gatetest.WriteReleased(m.Data, m.Project, m.Bin))
	m.Start()

	rig.Contains(t, m.Byleave("status", "--json").Exits(0).Stdout(), `"user":"me"`, `"organization":"Personal"`)
	m.Byleave("log", "verify").Exits(0)
	rows := m.Log()
	if len(rows) != 9 || rows[8].Summary != "rm -rf src" || rows[8].Result != "denied" || rows[8].Project != "/home/me/app" {
		t.Errorf("the log holds %+v", rows)
	}
	choices, err := m.Rules.Choices("", 100)
	if rules := m.Rules.Restrictions(); len(choices) != 8 || len(rules) != 2 || err != nil {
		t.Errorf("got the choices %+v and the rules %+v: %v", choices, rules, err)
	}

	edit := func(path string) action.Action {
		return action.Action{Kind: action.KindEdit, Files: []action.File{{Path: path, Op: action.OpWrite, New: "text"}}}
	}
	for want, actions := range map[[2]string][]action.Action{
		{"run", "choice"}: {
			command("pytest -x"), command("CI=1 cargo build --release"), command("git push origin main"), command("go test ./... 2>&1 | tail -5"),
			edit("/home/me/app/notes.txt"), {Kind: action.KindFetch, URL: "https://example.com/b"},
			{Kind: action.KindTool, Connector: "claude:jira", Tool: action.Tool{Name: "create_issue"}, Arguments: []byte(`{}`)},
		},
		{"run", "mode"}: {edit(m.Path("new.txt"))},
		{"ask", "mode"}: {command("git push origin other")},
	} {
		for _, a := range actions {
			a.Cwd = m.Project
			if got := m.Gate.Check(t.Context(), &gate.Request{Caller: caller(m), Action: a}, ""); [2]string{got.Verdict, got.Source} != want {
				t.Errorf("%+v: got %s by %s, want %s", a, got.Verdict, got.Source, want)
			}
		}
	}

	agent := m.Agent("echo")
	agent.Succeeds(agent.Call("create_item", `{}`))
	agent.Fails(agent.Call("delete_item", `{}`))
	asking := agent.Call("get_echo", `{}`)
	if card := m.Answer(once); card.ToolChange != "" {
		t.Errorf("the tool counts as changed: %s", card.ToolChange)
	}
	agent.Succeeds(asking)
	agent.Stop()

	m.Start()
	m.Byleave("log", "verify").Exits(0)
	if found, err := m.Activity.Latest(client.Filter{Text: "cargo"}, 10); len(found) != 1 || err != nil {
		t.Errorf("a search finds %+v: %v", found, err)
	}
	if mode := m.Rules.DefaultMode(m.Rules.Current()); mode != action.ModeAcceptEdits {
		t.Errorf("new sessions get %s", mode)
	}
}
