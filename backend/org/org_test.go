package org_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/store"
)

const head = "organization = \"Acme\"\nversion = 1\n"

// The manual's example must be a policy.
func manualExample(t testing.TB) string {
	t.Helper()
	manual, err := os.ReadFile("../../docs/organizations.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "## The policy file\n\n```toml\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func TestAPolicyReadsTheSameHoweverItWasSaved(t *testing.T) {
	example := manualExample(t)
	want, err := org.Parse([]byte(example))
	if err != nil || len(want.Rules()) < 5 {
		t.Fatalf("got %+v, %v", want, err)
	}
	rewritten, _ := want.Text()
	for _, text := range []string{"\ufeff" + example, strings.ReplaceAll(example, "\n", "\r\n"), strings.ReplaceAll(example, "[deny]", "[Deny]"), string(rewritten)} {
		if got, err := org.Parse([]byte(text)); err != nil || !reflect.DeepEqual(got.Rules(), want.Rules()) {
			t.Errorf("got %+v, %v from:\n%s", got, err, text)
		}
	}
}

func TestAMistakeInAPolicyNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[deny]\ncommand = [\"rm\"]":                                                                      "line 4: unknown key deny.command",
		"[denny]\ncommands = [\"rm\"]":                                                                    "line 3: unknown key denny",
		"[deny]\ncommands = \"rm\"":                                                                       "line 4:",
		"[deny]\ncommands = [\"rm\"]\nCommands = []":                                                      "line 5: commands is set twice",
		"[deny]\ncommands = [\n\"a | b\"]":                                                                "line 5: the command pattern",
		"forbidden_modes = [\"yolo\"]":                                                                    "line 3: forbidden_modes",
		"address = \"http://example.com/p\"":                                                              "line 3: address",
		"[sign_in]\nissuer = \"https://example.com\"":                                                     "line 3: sign_in needs",
		"[[workspaces]]\nname = \"w\"\n[workspaces.allow]\ntools = []":                                    "line 5: a workspace can only tighten",
		"[[connectors]]\nname = \"a\"\ncommand = [\"x\", \"--token=abc\"]":                                "line 4: connector a: it seems to hold a secret",
		"[deny]\ntools = [\"jira/*\"]\n[[workspaces]]\nname = \"w\"\nask = { tools = [\"jira/create\"] }": "line 7: the workspace w cannot be looser",
	} {
		if _, err := org.Parse([]byte(head + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\ngot %v, want %s", text, err, want)
		}
	}
}

func TestEveryCellOfTheOrganizationByWorkspaceTable(t *testing.T) {
	// Each row gives what holds in the workspace when it sets nothing, Allow, Ask or Deny; "!" is a refusal to set it.
	for above, want := range map[judge.Effect]string{"": " ! ask deny", "allow": "allow allow ask deny", "ask": "ask ! ask deny", "deny": "deny ! ! deny"} {
		var got []string
		for _, below := range []judge.Effect{"", "allow", "ask", "deny"} {
			p := &org.Policy{Organization: "Acme", Version: 1, Workspaces: []org.Workspace{{Name: "w"}}}
			if err := p.Set(judge.Rule{Effect: above, Target: "tool", Pattern: "jira/create"}); err != nil {
				t.Fatal(err)
			}
			if p.Set(judge.Rule{Workspace: "w", Effect: below, Target: "tool", Pattern: "jira/create"}) != nil {
				got = append(got, "!")
			} else {
				got = append(got, string(p.Effects()("w", "jira", "create")))
			}
			if outside := p.Effects()("", "jira", "create"); outside != above {
				t.Errorf("the workspace changed the organization's %q to %q", above, outside)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("under %q: got %q, want %q", above, strings.Join(got, " "), want)
		}
	}
}

func TestAWorkspaceKnowsAProjectByFolderOrRemote(t *testing.T) {
	home := t.TempDir()
	project := filepath.Join(home, "code", "pay")
	for _, remote := range []string{"git@GitHub.com:acme/billing-api.git", "https://me@github.com/acme/billing-api/", "ssh://git@github.com:22/acme/billing-api"} {
		for entry, want := range map[string]bool{
			"github.com/acme/billing-*": true, "github.com/acme": true, "https://github.com/acme/billing-api.git": true, "~/code": true, project + "/": true,
			"github.com/acme/billing": false, "github.com/other/*": false, "~/code/p": false,
		} {
			v := org.Governance{Machine: &org.Machine{}, Policies: map[string]*org.Policy{"": {Workspaces: []org.Workspace{{Name: "w", Projects: []string{entry}}}}}}
			v.Organizations = []store.Organization{v.Organization}
			at := &judge.Place{Folder: project, Project: project, Remotes: []string{judge.RemoteName(remote)}}
			if got := v.JudgeWorkspaces(home, nil).Holding(at) != nil; got != want {
				t.Errorf("%s holds %s: %v", entry, remote, got)
			}
		}
	}
}

func FuzzAPolicyThatParsesKeepsItsRulesWhenRewritten(f *testing.F) {
	f.Add(manualExample(f))
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = org.ParseMachine([]byte(text))
		_, _ = org.ReadInvitation([]byte(text))
		p, err := org.Parse([]byte(text))
		if err != nil {
			return
		}
		rewritten, err := p.Text()
		again, againErr := org.Parse(rewritten)
		if err != nil || againErr != nil || !reflect.DeepEqual(p.Rules(), again.Rules()) {
			t.Errorf("%v, %v:\n%s", err, againErr, rewritten)
		}
	})
}
