package judge_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/judge"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

var signedIn = &judge.Snapshot{Who: me}

// inApp is a session in the project /app, whose parts all act there.
func inApp(mode action.Mode, parts ...action.Part) *judge.Case {
	c := &judge.Case{Mode: mode, Origin: app}
	for _, part := range parts {
		c.Parts = append(c.Parts, judge.Part{Part: part, Project: "/app", Places: []judge.Place{app}})
	}
	return c
}

func TestZeroValuesRefuse(t *testing.T) {
	read := action.Part{Class: action.Read}
	unknown := inApp(action.ModeBypass, read)
	unknown.Origin.Modes = []action.Mode{"yolo"}
	for name, d := range map[string]judge.Decision{
		"zero decision": {},
		"zero case":     judge.Decide(&judge.Case{}, signedIn),
		"zero snapshot": judge.Decide(inApp(action.ModeBypass, read), &judge.Snapshot{}),
		"an obstacle":   judge.Decide(inApp(action.ModeBypass, read), &judge.Snapshot{Who: me, Obstacle: "the disk is full"}),
		"no class":      judge.Decide(inApp(action.ModeBypass, action.Part{}), signedIn),
		"no mode":       judge.Decide(inApp("", read), signedIn),
		"unknown mode":  judge.Decide(unknown, signedIn),
	} {
		if d.Verdict != action.Refuse {
			t.Errorf("%s: got %s", name, d.Verdict)
		}
	}
}

func TestAChainOffersOnlyWhatEveryAskingPartOffers(t *testing.T) {
	read := action.Part{Class: action.Read}
	write := action.Part{Class: action.Write, Key: "make"}
	vague := action.Part{Class: action.Write}
	flash := action.Part{Class: action.Device, Key: "flash"}
	for want, parts := range map[string][]action.Part{
		"run 9":                                  {read, read},
		"ask 9 deny once session project always": {read, write},
		"ask 9 deny once":                        {write, vague},
		"ask 5 deny once session":                {write, flash},
	} {
		if got := summary(judge.Decide(inApp(action.ModeManual, parts...), signedIn)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAForbiddenModeDoesNotApply(t *testing.T) {
	s := &judge.Snapshot{Who: me, Limits: judge.Limits{ForbiddenModes: []action.Mode{action.ModeBypass}}}
	if d := judge.Decide(inApp(action.ModeBypass, action.Part{Class: action.Write}), s); d.Verdict != action.Ask || !strings.Contains(d.Reason, "organization") {
		t.Errorf("got %s: %s", d.Verdict, d.Reason)
	}
}

func command(line string) action.Part {
	words := strings.Fields(strings.ReplaceAll(line, "$X", action.UnknownWord))
	part := action.Part{Kind: action.KindCommand, Class: action.Write, Spellings: [][]string{words}}
	if !strings.Contains(line, "$X") {
		part.Words = words
	}
	return part
}

func file(given, resolved string, tree bool) action.Part {
	return action.Part{Kind: action.KindEdit, Class: action.Write, Paths: []action.Path{{Given: given, Resolved: resolved, Tree: tree}}}
}

func fetch(host string) action.Part {
	return action.Part{Kind: action.KindFetch, Class: action.Write, Hosts: []string{host}}
}

func TestWhatAPatternReaches(t *testing.T) {
	for _, tc := range []struct {
		target  judge.Target
		pattern string
		part    action.Part
		// underDeny is the verdict in Don't ask mode; allowed is whether an Allow covers the part.
		underDeny string
		allowed   bool
	}{
		{"command", "git push", command("git push"), "refuse", true},
		{"command", "git push", command("git push origin"), "refuse", false},
		{"command", "git push *", command("git push"), "refuse", true},
		{"command", "git push *", command("git stash push"), "run", false},
		{"command", "git push -f", command("git push origin -uf"), "refuse", false},
		{"command", "git push -f", command("git push origin --follow-tags"), "run", false},
		{"command", "rm -rf", command("rm -f -r x"), "refuse", false},
		{"command", "kubectl * --context", command("kubectl apply --context=prod"), "refuse", false},
		{"command", "npm run test:*", command("npm run test:unit"), "refuse", true},
		{"command", "npm run test:*", command("npm run build"), "run", false},
		{"command", "terraform *", command("Terraform apply"), "refuse", false},
		{"command", "/usr/bin/make *", command("make all"), "refuse", false},
		{"command", "git push *", command("git $X origin"), "ask", false},
		{"command", "git push -f", command("git push $X"), "ask", false},
		{"command", "git push *", command("git log $X"), "run", false},
		{"command", "git push *", command("$X push"), "ask", false},
		{"path", "/app/secret", file("/app/secret/a/b", "/app/secret/a/b", false), "refuse", true},
		{"path", "/app/secret", file("/app/secrets", "/app/secrets", false), "run", false},
		{"path", "/app/secret/**", file("/app/link", "/app/secret/a", false), "refuse", true},
		{"path", "/app/secret/**", file("/app/secret/link", "/etc/passwd", false), "refuse", false},
		{"path", "/app/secret/**", file("/app/SECRET/a", "/app/SECRET/a", false), "refuse", false},
		{"path", "/app/secret/**", file("/app", "/app", true), "ask", false},
		{"path", "/app/secret/**", file("/app/src", "/app/src", true), "run", false},
		{"path", "/**/*.pem", file("/app/a.pem", "/app/a.pem", false), "refuse", true},
		{"path", "**/*.pem", file("/app/a.pem", "/app/a.pem", false), "refuse", true},
		{"path", "/", file("/app/a", "/app/a", false), "refuse", true},
		{"host", "example.com", fetch("example.com"), "refuse", true},
		{"host", "example.com", fetch("example.com.evil.test"), "run", false},
		{"host", "*.Example.com", fetch("api.example.com"), "refuse", true},
		{"host", "*.example.com", fetch("badexample.com"), "run", false},
		{"host", "*.example.com", fetch(strings.Repeat("a.", 200) + "example.com"), "refuse", true},
		{"host", strings.Repeat("a.", 200) + "com", fetch(strings.Repeat("a.", 200) + "com"), "refuse", true},
	} {
		terms := []string{tc.pattern}
		if tc.target == judge.TargetCommand {
			terms = strings.Fields(tc.pattern)
		}
		decide := func(effect judge.Effect, mode action.Mode) action.Verdict {
			rule := judge.Rule{Source: judge.SourceOrganization, Effect: effect, Target: tc.target, Pattern: tc.pattern, Terms: terms}
			return judge.Decide(inApp(mode, tc.part), &judge.Snapshot{Who: me, Rules: judge.NewRules([]judge.Rule{rule})}).Verdict
		}
		denied, allowed := decide(judge.Deny, action.ModeBypass).String(), decide(judge.Allow, action.ModeManual) == action.Run
		if denied != tc.underDeny || allowed != tc.allowed {
			t.Errorf("%s on %q %v %v: under a Deny %s, allowed %v; want %s, %v",
				tc.pattern, tc.part.Spellings, tc.part.Paths, tc.part.Hosts, denied, allowed, tc.underDeny, tc.allowed)
		}
	}
}

func TestAMemoryNeverChanges(t *testing.T) {
	w := world{class: "write", mode: "manual", keyed: true, inProject: true}
	digest := w.memory(me).Digest("the action")
	before := w.memory(me).With(judge.Choice{ID: "other"}, judge.Choice{ID: "another", Project: "/app", Words: []string{"ls"}})
	for _, choice := range []judge.Choice{{ID: "always", Digest: digest}, {ID: "pattern", Project: "/app", Words: []string{"make", "*"}}} {
		after := before.With(choice)
		if with, without := judge.Decide(w.hearing(nil, after)), judge.Decide(w.hearing(nil, before)); with.Choice != choice.ID || without.Verdict != action.Ask {
			t.Errorf("%s: %s with it, %s without", choice.ID, summary(with), summary(without))
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	for _, size := range []int{0, 10_000} {
		b.Run(fmt.Sprint(size, " rules"), func(b *testing.B) {
			var rules []judge.Rule
			var choices []judge.Choice
			memory := judge.NewMemory(me, []byte("key"))
			for i := range size {
				rules = append(rules, toolRule(judge.SourceOwner, judge.Ask, fmt.Sprint("jira/tool", i)))
			}
			for i := range size * 10 {
				choices = append(choices, judge.Choice{ID: "id", Digest: memory.Digest(fmt.Sprint(i))})
			}
			c, s := world{class: "write", mode: "manual", keyed: true}.hearing(judge.NewRules(rules), memory.With(choices...))
			for b.Loop() {
				judge.Decide(c, s)
			}
		})
	}
}

func TestADenyCoversAnOperationInAnySpelling(t *testing.T) {
	spellings := []string{"deletePage", "delete_page", "delete-page", "DELETE_PAGE"}
	for _, denied := range spellings {
		rules := judge.NewRules([]judge.Rule{toolRule(judge.SourceUser, judge.Deny, "*/"+denied)})
		for _, operation := range append(spellings, "deletePages") {
			part := action.Part{Kind: action.KindTool, Class: action.Write, Connector: "wiki", Tool: "execute", Operations: []string{operation}}
			d := judge.Decide(&judge.Case{Mode: action.ModeBypass, Parts: []judge.Part{{Part: part}}}, &judge.Snapshot{Who: me, Rules: rules})
			if (d.Verdict == action.Refuse) != (operation != "deletePages") {
				t.Errorf("Deny %s, for %s: %s", denied, operation, d.Verdict)
			}
		}
	}
}
