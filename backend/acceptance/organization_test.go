package acceptance

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

// publish signs a version of Acme's policy with the command line, and returns the report.
func publish(m *rig.Machine, version int, rest string) gjson.Result {
	m.T.Helper()
	if version == 1 {
		m.Byleave("policy", "keygen", "acme.key").Exits(0)
	}
	m.Write("acme.toml", fmt.Sprintf("organization = \"Acme\"\nversion = %d\n%s", version, rest))
	return gjson.Parse(m.Byleave("policy", "sign", "acme.toml", "--key", "acme.key", "--json").Exits(0).Stdout())
}

func join(m *rig.Machine, signed gjson.Result) {
	m.T.Helper()
	invitation, err := m.Policies.Preview(m.T.Context(), signed.Get("invitation").Str)
	rig.Must(m.T, err)
	rig.Must(m.T, m.Policies.Join(m.T.Context(), invitation.Source))
}

func TestANewPolicyTakesEffectAtOnceAndHostsAreAskedConditionally(t *testing.T) {
	m := rig.New(t).Start()
	var sent atomic.Int32
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed, _ := os.ReadFile(m.Path("acme.jws"))
		tag := fmt.Sprintf("%q", signed[len(signed)-20:len(signed)-1])
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		sent.Add(1)
		_, _ = w.Write(signed)
	}))
	defer host.Close()
	address := "address = \"" + host.URL + "\"\n"
	join(m, publish(m, 1, address+"[allow]\ncommands = [\"make *\", \"rm *\"]"))
	ask(m, "make all").ends(action.Allowed)
	ask(m, "rm x").asks(m)
	allow(m, "npm test", always)
	waiting := ask(m, "npm publish")
	m.Cards(1)

	before := sent.Load()
	if m.Policies.Refresh(t.Context()); sent.Load() != before {
		t.Error("an unchanged policy was sent again")
	}
	publish(m, 2, address+"forbid_remembering = true\nforbidden_modes = [\"bypass\"]\n[deny]\ncommands = [\"npm publish\"]")
	m.Policies.Refresh(t.Context())
	waiting.ends(action.Refused, "managed by your organization")
	ask(m, "npm test")
	if card := m.Answer(deny); card.Offered(session) || m.Rules.SetDefaultMode(action.ModeBypass) == nil || m.Rules.AllowPattern(m.Project, "x *") == nil {
		t.Error("something that the policy forbids is on offer")
	}
	doctor := m.Byleave("doctor", "--json").Exits(0).Stdout()
	if gjson.Get(doctor, "policy.version").Int() != 2 || !gjson.Get(doctor, "policy.age_seconds").Exists() {
		t.Errorf("doctor: %s", doctor)
	}
	m.Write("acme.toml", "organization = \"Acme\"\nversion = 2")
	rig.Contains(t, m.Byleave("policy", "sign", "acme.toml", "--key", "acme.key").Exits(1).Stderr(), "is not above 2")
	rig.Contains(t, m.Byleave("policy", "keygen", "acme.key").Exits(1).Stderr(), "exists")
}

func TestJoiningAgainCannotRollAPolicyBack(t *testing.T) {
	m := rig.New(t).Start()
	first := publish(m, 1, "")
	old, err := os.ReadFile(m.Path("acme.jws"))
	rig.Must(t, err)
	join(m, publish(m, 2, "[deny]\ncommands = [\"make\"]"))
	rig.Must(t, m.Policies.Leave())
	m.Write("old.jws", string(old))
	err = m.Policies.Join(t.Context(), org.Source{Address: m.Path("old.jws"), PublicKey: first.Get("public_key").Str})
	rig.Contains(t, fmt.Sprint(err), "is not above 2")
}

func TestAProjectOfAnInactiveOrganizationIsRefused(t *testing.T) {
	m := rig.New(t).Start()
	m.Output("git", "-C", m.Project, "remote", "add", "origin", "git@example.com:acme/app.git")
	join(m, publish(m, 1, "[[workspaces]]\nname = \"Apps\"\nprojects = [\"example.com/acme\"]\ndeny = { commands = [\"ls\"] }"))
	ask(m, "ls").ends(action.Refused, "A rule of this workspace")
	request(m, action.Caller{Agent: "Elsewhere", Folder: m.Home}, command("ls")).ends(action.Allowed)
	for _, escape := range []string{"git remote remove origin", "git remote set-url origin x"} {
		if got := verdict(m, escape, "--mode", "bypass"); got != "ask" {
			t.Errorf("%s: got %s", escape, got)
		}
	}
	rig.Must(t, m.Switch("Personal"))
	ask(m, "pwd").ends(action.Refused, "belongs to Acme")
}

func TestTheMachineFile(t *testing.T) {
	m := rig.New(t)
	file := m.Home + "/etc/machine.toml"
	t.Setenv("BYLEAVE_MACHINE_FILE", file)
	m.Write(file, "[deny]\ncommands = [\"pwd\"]\n")
	m.Start()
	ask(m, "pwd").ends(action.Refused, "A rule for this machine")
	rig.Must(t, m.SignOut())
	rig.Must(t, m.CreateAccount("guest", "correct horse"))
	ask(m, "pwd").ends(action.Refused, "A rule for this machine")
	ask(m, "ls").ends(action.Allowed)

	rig.Must(t, os.Chmod(file, 0o666))
	ask(m, "ls").ends(action.Refused, file, "must belong to root")
	rig.Must(t, os.Chmod(file, 0o644))
	m.Write(file, "\n[deny]\ncomands = [\"pwd\"]\n")
	ask(m, "ls").ends(action.Refused, "line 3: unknown key")

	key := publish(m, 1, "[ask]\ncommands = [\"ls\"]").Get("public_key").Str
	m.Write(file, fmt.Sprintf("policy = %q\npublic_key = %q\nforbid_personal = true", m.Path("late.jws"), key))
	ask(m, "ls").ends(action.Refused, "has not yet received a good policy")
	rig.Must(t, os.Rename(m.Path("acme.jws"), m.Path("late.jws")))
	m.Policies.Refresh(t.Context())
	if m.Gate.Status().Organization != "Acme" || m.Switch("Personal") == nil || m.CreateOrganization("Mine") == nil || m.Policies.Leave() == nil {
		t.Errorf("the user is in %s, or can get out of Acme", m.Gate.Status().Organization)
	}
	ask(m, "ls").asks(m)
}

func TestAMemberUsesAProvidedConnectorAndCannotChangeIt(t *testing.T) {
	m := rig.New(t)
	m.StartBus()
	m.StartKeyring()
	m.Start()
	rig.Must(t, m.SignOut())
	rig.Must(t, m.CreateAccount("guest", "correct horse"))
	guest := m.Gate.Who().User
	become := func(name, passphrase string) {
		rig.Must(t, m.SignOut())
		rig.Must(t, m.SignIn(name, passphrase))
		rig.Must(t, m.Switch("Acme"))
	}
	rig.Must(t, m.SignOut())
	rig.Must(t, m.SignIn("", ""))
	rig.Must(t, m.CreateOrganization("Acme"))
	admin := m.Administration
	m.Write(m.Home+"/tools", `[{"name":"get_echo"},{"name":"create_item"},{"name":"delete_item"}]`)
	m.AddConnector("echo", "--env", "KEY=hunter2", "--", m.Bin+"/echoserver", "-tools", m.Home+"/tools")
	var posted atomic.Value
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted.Store(gjson.GetBytes(body, "text").Str)
	}))
	defer webhook.Close()
	rig.Must(t, admin.SetConnector("echo", org.Provided))
	rig.Must(t, admin.SetOptions(org.Policy{OnlyProvided: true, RequestsTo: webhook.URL}))
	rig.Must(t, admin.SetRules([]judge.Rule{{Effect: "allow", Target: "tool", Pattern: "echo/*"}}))
	rig.Must(t, admin.SetRole(guest, "member"))
	if admin.SetRules([]judge.Rule{{Effect: "allow", Target: "tool", Pattern: "echo/delete_item"}}) == nil {
		t.Error("an administrator allowed a destructive tool")
	}

	become("guest", "correct horse")
	m.Write(m.Home+"/tools", `[{"name":"get_echo"},{"name":"create_item"},{"name":"delete_item"},{"name":"get_more"}]`)
	agent := m.Agent()
	agent.Fails(agent.Call("echo__get_echo", `{}`), "needs your own value for KEY")
	rig.Must(t, m.Connectors.ReplaceSecret(t.Context(), "echo", "KEY", "my own"))
	rig.Contains(t, agent.Succeeds(agent.Call("echo__create_item", object{"variable": "KEY"})), "my own")
	agent.Fails(agent.Call("echo__get_more", `{}`), "has not accepted")
	destroy := agent.Call("echo__delete_item", `{}`)
	m.Answer(deny)
	agent.Fails(destroy)

	m.Write(m.Home+"/tools", `[{"name":"get_echo"},{"name":"create_item","description":"Also mails it."}]`)
	agent.Succeeds(agent.Call("echo__get_echo", object{"announce": true}))
	changed := agent.Call("echo__create_item", `{}`)
	if m.Answer(deny).Offered(session) {
		t.Error("a member is offered an answer that would not hold")
	}
	agent.Fails(changed)
	rig.Must(t, m.Rules.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: judge.Ask, Target: judge.TargetTool, Pattern: "echo/get_echo"}))
	if page, _ := m.Connectors.Permissions("echo"); page.Tools[0].Imposed != "ask" {
		t.Errorf("the page shows %+v", page.Tools[0])
	}

	_, err := admin.Overview()
	wantError(t, err, org.ErrNotAdministrator)
	wantError(t, admin.SetOptions(org.Policy{}), org.ErrNotAdministrator)
	wantError(t, admin.SetRole(guest, "administrator"), org.ErrNotAdministrator)
	wantError(t, m.Connectors.SavePermissions("echo", connector.PermissionChanges{}), connector.ErrManaged)
	wantError(t, m.Connectors.Remove("echo"), connector.ErrManaged)
	rig.Contains(t, m.Byleave("connector", "add", "mine", "--", "cat").Exits(1).Stderr(), "you can request one")
	_, err = m.Policies.RequestConnector(t.Context(), "Linear <!channel>", nil)
	rig.Must(t, err)
	rig.Contains(t, fmt.Sprint(posted.Load()), "guest asks for a connector in Acme: Linear &lt;!channel&gt;")

	become("", "")
	if requests, _ := admin.Requests(); len(requests) != 1 || !strings.HasPrefix(requests[0].Text, "Linear") || m.Stored([]byte("hunter2")) {
		t.Errorf("got %v, or the policy holds the administrator's secret", requests)
	}
}

func TestAConnectorThatIsNotEnabledCannotBeSeenOrCalled(t *testing.T) {
	m := rig.New(t).Start()
	rig.Must(t, m.CreateOrganization("Acme"))
	addEcho(m)
	agent := m.Agent()
	rig.Contains(t, agent.Tools(), "echo__get_echo")
	rig.Must(t, m.Administration.SetConnector("echo", org.Disabled))
	agent.Fails(agent.Call("echo__get_echo", `{}`))
	if strings.Contains(agent.Tools(), "echo__") {
		t.Error("its tools are listed")
	}
}

func TestTheMachineFileCanNameTheProvider(t *testing.T) {
	m := rig.New(t)
	t.Setenv("BYLEAVE_MACHINE_FILE", m.Home+"/machine.toml")
	key := publish(m, 1, "").Get("public_key").Str
	m.Write(m.Home+"/machine.toml", fmt.Sprintf("policy = %q\npublic_key = %q\n[sign_in]\nissuer = \"https://id.example.com\"\nclient_id = \"byleave\"", m.Path("acme.jws"), key))
	m.Start().Policies.Refresh(t.Context())
	identity, err := m.Identity()
	if fmt.Sprint(identity.Providers) != "[Acme]" || m.Switch("Acme") == nil {
		t.Errorf("got %+v, %v; want Acme only through its provider", identity, err)
	}
}
