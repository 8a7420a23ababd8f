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

func TestZeroValuesRefuse(t *testing.T) {
	parts := []action.Part{{Class: action.Read}}
	for name, d := range map[string]judge.Decision{
		"zero decision": {},
		"zero facts":    judge.Decide(&judge.Facts{}),
		"no parts":      judge.Decide(&judge.Facts{Who: me, Mode: action.ModeBypass}),
		"no class":      judge.Decide(&judge.Facts{Who: me, Mode: action.ModeBypass, Parts: []action.Part{{}}}),
		"no mode":       judge.Decide(&judge.Facts{Who: me, Parts: parts}),
		"unknown mode":  judge.Decide(&judge.Facts{Who: me, Mode: action.ModeBypass, ProjectMode: "yolo", Parts: parts}),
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
		if got := summary(judge.Decide(&judge.Facts{Who: me, Project: "/app", Mode: action.ModeManual, Parts: parts})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAForbiddenModeDoesNotApply(t *testing.T) {
	f := &judge.Facts{Who: me, Mode: action.ModeBypass, Parts: []action.Part{{Class: action.Write}}}
	f.Limits.ForbiddenModes = []action.Mode{action.ModeBypass}
	if d := judge.Decide(f); d.Verdict != action.Ask || !strings.Contains(d.Reason, "organization") {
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
			return judge.Decide(&judge.Facts{Who: me, Mode: mode, Parts: []action.Part{tc.part}, Rules: judge.NewRules([]judge.Rule{rule})}).Verdict
		}
		denied, allowed := decide(judge.Deny, action.ModeBypass).String(), decide(judge.Allow, action.ModeManual) == action.Run
		if denied != tc.underDeny || allowed != tc.allowed {
			t.Errorf("%s on %q %v %v: under a Deny %s, allowed %v; want %s, %v",
				tc.pattern, tc.part.Spellings, tc.part.Paths, tc.part.Hosts, denied, allowed, tc.underDeny, tc.allowed)
		}
	}
}

func TestAForgottenChoiceAsksAgain(t *testing.T) {
	for _, choice := range []string{"always", "pattern"} {
		w := world{class: "write", mode: "manual", keyed: true, inProject: true, choice: choice}
		memory := w.memory(me)
		memory.Forget("choice", "pattern")
		if d := judge.Decide(w.facts(nil, memory)); d.Verdict != action.Ask {
			t.Errorf("%s: got %s", choice, d.Verdict)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	for _, size := range []int{0, 10_000} {
		b.Run(fmt.Sprint(size, " rules"), func(b *testing.B) {
			var rules []judge.Rule
			memory := judge.NewMemory([]byte("key"))
			for i := range size {
				rules = append(rules, toolRule(judge.SourceOwner, judge.Ask, fmt.Sprint("jira/tool", i)))
			}
			for i := range size * 10 {
				memory.Remember("id", judge.Scope{Owner: me}, memory.Digest(fmt.Sprint(i)))
			}
			facts := world{class: "write", mode: "manual", keyed: true}.facts(judge.NewRules(rules), memory)
			for b.Loop() {
				judge.Decide(facts)
			}
		})
	}
}
