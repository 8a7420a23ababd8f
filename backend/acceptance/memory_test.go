package acceptance

import (
	"os/exec"
	"testing"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

func TestEachAnswerCoversWhatItSays(t *testing.T) {
	// The places, from the nearest out, that an answer might reach.
	places := []string{"same session", "another session", "another project"}
	for answer, reach := range map[action.Answer]int{once: 0, session: 1, project: 2, always: 3} {
		t.Run(string(answer), func(t *testing.T) {
			m := rig.New(t).Start()
			m.Write(m.Home+"/other/file", "")
			allow(m, "npm test", answer)
			callers := []action.Caller{caller(m), {Agent: "Claude Code", Folder: m.Project}, {Agent: "Codex", Folder: m.Home + "/other"}}
			for i, who := range callers {
				t.Log(places[i])
				if p := request(m, who, command("npm  'test'")); i < reach {
					p.ends(action.Allowed)
				} else {
					p.asks(m)
				}
			}
			for _, different := range []string{"npm test -u", "CI=1 npm test", "npm test > out", "cat list | npm test"} {
				ask(m, different).asks(m)
			}
		})
	}
}

func TestASessionAnswerEndsWithItsSession(t *testing.T) {
	m := rig.New(t).Start()
	allow(m, "npm test", session)
	waiting := ask(m, "make")
	m.Cards(1)
	m.Gate.EndSession(new(caller(m)))
	waiting.ends(action.Cancelled, "session ended")
	ask(m, "npm test").asks(m)
}

func TestAChoiceSurvivesARestartUntilItIsRevoked(t *testing.T) {
	m := rig.New(t).Start()
	allow(m, "npm test", always)
	before, _ := m.Rules.Choices("NPM", 10)
	m.Start()
	ask(m, "npm test").ends(action.Allowed)
	after, _ := m.Rules.Choices("", 10)
	if len(after) != 1 || after[0].Label != "npm test" || after[0].UsedAt <= before[0].UsedAt {
		t.Fatalf("before: %+v; after: %+v", before, after)
	}
	rig.Must(t, m.Rules.Revoke(after[0].ID))
	ask(m, "npm test").asks(m)
	ask(m.Start(), "npm test").asks(m)
}

func TestSwitchingOrganizationStartsAfresh(t *testing.T) {
	m := rig.New(t).Start()
	allow(m, "npm test", always)
	allow(m, "make", session)
	waiting := ask(m, "make all")
	m.Cards(1)
	rig.Must(t, m.CreateOrganization("Acme"))
	waiting.ends(action.Cancelled, "switched organization")
	ask(m, "npm test").asks(m)

	rig.Must(t, m.Switch("personal"))
	ask(m, "npm test").ends(action.Allowed)
	ask(m, "make").asks(m)
}

func TestACopyOfTheDataFolderOnAnotherMachineRemembersNothing(t *testing.T) {
	m := rig.New(t)
	moveTo := func(machineID string) {
		m.Write(m.Home+"/etc/machine-id", machineID+"\n")
		t.Setenv("HOST_ETC", m.Home+"/etc")
		t.Setenv("HOST_SYS", m.Home+"/sys")
		m.Start()
	}
	moveTo("11111111111111111111111111111111")
	allow(m, "npm test", always)
	moveTo("22222222222222222222222222222222")
	ask(m, "npm test").asks(m)
	moveTo("11111111111111111111111111111111")
	ask(m, "npm test").ends(action.Allowed)
}

func TestSigningOutErasesEveryChoiceFromTheFiles(t *testing.T) {
	m := rig.New(t).Start()
	var traces [][]byte
	for _, organization := range []string{"Acme", "Other"} {
		rig.Must(t, m.CreateOrganization(organization))
		// Enough choices to split pages, which leaves old copies about.
		chain := "true"
		for i := range 300 {
			chain += "; make " + organization + string(rune('a'+i%26)) + string(rune('a'+i/26))
		}
		allow(m, chain, always)
		rig.Must(t, m.Rules.AllowPattern(m.Project, "distinctive-runner *"))
		ask(m, "distinctive-runner x").ends(action.Allowed)
		choices, err := m.Rules.Choices("", 1000)
		rig.Must(t, err)
		rig.Must(t, m.Rules.Revoke(choices[7].ID))
		for i := 0; i < len(choices); i += 7 {
			traces = append(traces, []byte(choices[i].ID), choices[i].Digest)
		}
	}
	traces = append(traces, []byte("distinctive-runner *"))
	if !m.Stored(traces[0]) || !m.Stored(traces[len(traces)-1]) {
		t.Fatal("the choices are not where this test looks")
	}
	rig.Must(t, m.Rules.Restrict(store.ByPerson, rule(judge.Deny, judge.TargetCommand, "terraform")))
	waiting := ask(m, "make")
	m.Cards(1)

	rig.Must(t, m.SignOut())
	for _, trace := range traces {
		if m.Stored(trace) {
			t.Fatalf("the files still hold %q", trace)
		}
	}
	waiting.ends(action.Cancelled, "signed out")
	ask(m.Start(), "ls").ends(action.Refused, "Nobody is signed in")

	rig.Must(t, m.SignIn("", ""))
	ask(m, "make Otheraa").asks(m)
	ask(m, "distinctive-runner x").asks(m)
	ask(m, "terraform plan").ends(action.Refused)
}

func TestAnotherUserSeesNothingOfTheFirst(t *testing.T) {
	m := rig.New(t).Start()
	rig.Must(t, m.CreateOrganization("Acme"))
	rig.Must(t, m.Rules.Restrict(store.ByPerson, rule(judge.Deny, judge.TargetCommand, "make")))
	m.AddConnector("files", "--", rig.Installed(t, "mcp-server-filesystem"), m.Project)
	rig.Must(t, m.SignOut())
	rig.Must(t, m.CreateAccount("guest", "correct horse"))

	identity, _ := m.Identity()
	if len(identity.Organizations) != 1 || len(m.Connectors.All()) != 0 || len(m.Log()) != 0 {
		t.Errorf("the new user sees %v, %d connectors and %v", identity.Organizations, len(m.Connectors.All()), m.Log())
	}
	ask(m, "make").asks(m)

	rig.Must(t, m.SignOut())
	if m.SignIn("guest", "wrong horse") == nil || m.SignIn("guest", "") == nil || m.Stored([]byte("correct horse")) {
		t.Error("a wrong passphrase signed in, or the right one is stored")
	}
	rig.Must(t, m.SignIn("Guest", "correct horse"))
}

func TestSecretsInACommandAreNeverStored(t *testing.T) {
	m := rig.New(t).Start()
	allow(m, "API_TOKEN=hunter2 ./deploy --password swordfish", always)
	ask(m, "API_TOKEN=hunter2 ./deploy --password swordfish").ends(action.Allowed)
	ask(m, "API_TOKEN=hunter3 ./deploy --password swordfish").asks(m)
	if m.Stored([]byte("hunter")) || m.Stored([]byte("swordfish")) || !m.Stored([]byte("./deploy --password [redacted]")) {
		t.Error("the data folder holds a secret, or lacks the redacted form")
	}
}

func TestAProjectChoiceHoldsInEveryWorktree(t *testing.T) {
	m := rig.New(t).Start()
	git := exec.Command("sh", "-c", "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start && git worktree add -q ../branch")
	git.Dir = m.Project
	rig.Must(t, git.Run())
	allow(m, "npm test", project)
	request(m, action.Caller{Agent: "Codex", Folder: m.Home + "/branch"}, command("npm test")).ends(action.Allowed)

	request(m, action.Caller{Agent: "At home", Folder: m.Home}, command("npm test"))
	if m.Cards(1)[0].Offered(project) {
		t.Error("the home folder was taken for a project")
	}
}

func TestAProjectsChoiceDoesNotFollowTheSessionOutOfIt(t *testing.T) {
	m := rig.New(t).Start()
	allow(m, "npm test", project)
	m.Write(m.Home+"/other/file", "")
	moved := caller(m)
	moved.Folder = m.Home + "/other"
	request(m, moved, command("npm test")).asks(m)
	moved.Session = "two"
	request(m, moved, command("cd ../app && npm test")).ends(action.Allowed)
}

func TestConnectorsAreThoseOfTheActiveOrganizationFromTheMomentOfASwitch(t *testing.T) {
	m := rig.New(t).Start()
	m.AddConnector("echo", "--", m.Bin+"/echoserver")
	// What would reload them has not run yet.
	m.Rules.AfterGovern = nil
	rig.Must(t, m.CreateOrganization("Acme"))
	if _, err := m.Connectors.Get("echo"); err == nil {
		t.Error("Acme has the connector of Personal")
	}
	rig.Must(t, m.Switch("Personal"))
	rig.Must(t, m.Connectors.Check(t.Context(), "echo"))
}
