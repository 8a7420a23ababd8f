package policy_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"byleave/backend/action"
	"byleave/backend/policy"
)

// world is one situation, in plain facts that know nothing of the engine's types.
type world struct {
	signedOut, fault                             bool
	class, mode, projectMode                     string
	guarded, private, projectEdit, keyed         bool
	inProject, unreviewed, approveReads, changed bool
	noRemembering, deny, ask, orgAllows          bool
	choice                                       string // "", "session", "project", "always" or "pattern"
}

// model restates the manual's table, and returns the verdict, the line and the answers.
func model(w world) string {
	if w.signedOut || w.fault {
		return "refuse 1"
	}
	result := modelUnder(w, w.mode)
	if w.projectMode != "" {
		strictness := func(s string) int { return slices.Index([]string{"run", "ask", "refuse"}, strings.Fields(s)[0]) }
		if other := modelUnder(w, w.projectMode); strictness(other) > strictness(result) {
			return other
		}
	}
	return result
}

func modelUnder(w world, mode string) string {
	remembers := w.keyed && !w.noRemembering
	chosen := remembers && (w.choice == "session" || w.choice == "always" || w.choice == "project" && w.inProject)
	patterned := !w.noRemembering && w.choice == "pattern" && w.inProject
	wide := "deny once"
	if remembers && w.inProject {
		wide += " session project always"
	} else if remembers {
		wide += " session always"
	}
	read := w.class == "read"
	for _, line := range []struct {
		applies bool
		result  string
	}{
		{w.deny || w.unreviewed, "refuse 2"},
		{mode == "plan" && !read, "refuse 3"},
		{w.class == "destructive" || w.guarded || w.ask, "ask 4 deny once"},
		{w.class == "device" && chosen && w.choice == "session", "run 5"},
		{w.class == "device" && remembers, "ask 5 deny once session"},
		{w.class == "device", "ask 5 deny once"},
		{w.private && chosen, "run 6"},
		{w.private, "ask 6 " + wide},
		{(chosen || patterned) && !w.changed, "run 7"},
		{w.orgAllows && mode != "ask_all" && !w.changed, "run 8"},
		{mode == "bypass", "run 9"},
		{mode == "ask_all" && read && w.approveReads, "run 9"},
		{mode != "ask_all" && read, "run 9"},
		{mode == "accept_edits" && w.projectEdit && w.inProject, "run 9"},
	} {
		if line.applies {
			return line.result
		}
	}
	return "ask 9 " + wide
}

var me = policy.Identity{Device: "laptop", User: "user", Organization: "personal"}

func toolRule(source policy.Source, effect policy.Effect, pattern string) policy.Rule {
	return policy.Rule{Source: source, Effect: effect, Target: policy.TargetTool, Pattern: pattern, Terms: []string{pattern}}
}

func (w world) rules(source policy.Source) []policy.Rule {
	// Allows from anyone but the organization are always present, and must change nothing.
	rules := []policy.Rule{toolRule(policy.SourceWorkspace, policy.Allow, "*"), toolRule(policy.SourceMachine, policy.Allow, "*")}
	if w.deny {
		rules = append(rules, toolRule(source, policy.Deny, "jira/act"))
	}
	if w.ask {
		rules = append(rules, toolRule(source, policy.Ask, "jira/*"))
	}
	if w.orgAllows {
		rules = append(rules, toolRule(policy.SourceOrganization, policy.Allow, "jira/act"))
	}
	return rules
}

func (w world) memory(owner policy.Identity) *policy.Memory {
	memory := policy.NewMemory([]byte("key"))
	scopes := map[string]policy.Scope{
		"session": {Owner: owner, Session: "s"}, "project": {Owner: owner, Project: "/app"}, "always": {Owner: owner},
	}
	if scope, ok := scopes[w.choice]; ok {
		memory.Remember("choice", scope, memory.Digest("the action"))
	} else if w.choice == "pattern" {
		memory.RememberPattern("pattern", scopes["project"], []string{"make", "*"})
	}
	return memory
}

func (w world) facts(rules *policy.Rules, memory *policy.Memory) *policy.Facts {
	part := action.Part{
		Kind: action.KindTool, Class: action.Class(w.class), Connector: "jira", Tool: "act", Words: []string{"make", "all"},
		Private: w.private, ProjectEdit: w.projectEdit,
	}
	f := &policy.Facts{
		Who: me, Session: "s", Mode: action.Mode(w.mode), ProjectMode: action.Mode(w.projectMode), Rules: rules, Memory: memory,
		Limits: policy.Limits{NoRemembering: w.noRemembering},
		Tool:   policy.Standing{Unreviewed: w.unreviewed, Changed: w.changed, ApproveReadOnly: w.approveReads},
	}
	if w.keyed {
		part.Key = "the action"
	}
	if w.guarded {
		part.Guarded = "changes the gate"
	}
	if w.inProject {
		f.Project = "/app"
	}
	if w.signedOut {
		f.Who.User = ""
	}
	if w.fault {
		f.Fault = errors.New("disk full")
	}
	f.Parts = []action.Part{part}
	return f
}

func summary(d policy.Decision) string {
	text := fmt.Sprint(d.Verdict, " ", d.Line)
	for _, answer := range d.Answers {
		text += " " + string(answer)
	}
	return text
}

var (
	classes = []string{"read", "write", "device", "destructive"}
	modes   = []string{"plan", "ask_all", "manual", "accept_edits", "bypass"}
	choices = []string{"", "session", "project", "always", "pattern"}
)

func (w *world) flags() []*bool {
	return []*bool{
		&w.guarded, &w.private, &w.projectEdit, &w.keyed, &w.inProject, &w.unreviewed, &w.approveReads,
		&w.changed, &w.noRemembering, &w.deny, &w.ask, &w.orgAllows, &w.signedOut, &w.fault,
	}
}

func TestEverySituationMatchesTheModel(t *testing.T) {
	var w world
	flags := w.flags()
	// Signed out and faulty worlds all refuse, so each is tried alone and not in every mix.
	mixes := []int{1 << (len(flags) - 1), 1 << (len(flags) - 2)}
	for bits := range 1 << (len(flags) - 2) {
		mixes = append(mixes, bits)
	}
	for n, bits := range mixes {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
		for c, choice := range choices {
			w.choice = choice
			rules, memory := policy.NewRules(w.rules(policy.Sources[(n+c)%len(policy.Sources)])), w.memory(me)
			for _, w.class = range classes {
				for _, w.mode = range modes {
					for _, w.projectMode = range append([]string{""}, modes...) {
						d := policy.Decide(w.facts(rules, memory))
						if got, want := summary(d), model(w); got != want || d.Reason == "" || d.Source == "" {
							t.Fatalf("%+v:\ngot  %s (%q from %q)\nwant %s", w, got, d.Reason, d.Source, want)
						}
					}
				}
			}
		}
	}
}

func drawWorld(t *rapid.T) world {
	w := world{
		class:       rapid.SampledFrom(classes).Draw(t, "class"),
		mode:        rapid.SampledFrom(modes).Draw(t, "mode"),
		projectMode: rapid.SampledFrom(append([]string{""}, modes...)).Draw(t, "project mode"),
		choice:      rapid.SampledFrom(choices).Draw(t, "choice"),
	}
	for _, flag := range []*bool{&w.private, &w.projectEdit, &w.keyed, &w.inProject, &w.approveReads, &w.orgAllows} {
		*flag = rapid.Bool().Draw(t, "flag")
	}
	return w
}

func ruleOf(effects ...policy.Effect) *rapid.Generator[policy.Rule] {
	return rapid.Custom(func(t *rapid.T) policy.Rule {
		return toolRule(
			rapid.SampledFrom(policy.Sources).Draw(t, "source"),
			rapid.SampledFrom(effects).Draw(t, "effect"),
			rapid.SampledFrom([]string{"jira/act", "jira/*", "*/act", "*", "jira/other", "slack/*"}).Draw(t, "pattern"))
	})
}

var anyRules = rapid.SliceOfN(ruleOf(policy.Allow, policy.Ask, policy.Deny), 0, 6)

func (w world) decide(rules []policy.Rule) policy.Decision {
	return policy.Decide(w.facts(policy.NewRules(rules), w.memory(me)))
}

func TestADenyFromAnySourceWins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		deny := toolRule(rapid.SampledFrom(policy.Sources).Draw(t, "source"), policy.Deny, "jira/act")
		if d := drawWorld(t).decide(append(anyRules.Draw(t, "rules"), deny)); d.Verdict != action.Refuse {
			t.Fatalf("got %s", summary(d))
		}
	})
}

func TestRuleOrderIsIrrelevant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, rules := drawWorld(t), anyRules.Draw(t, "rules")
		a, b := w.decide(rules), w.decide(rapid.Permutation(rules).Draw(t, "order"))
		if summary(a) != summary(b) || a.Reason != b.Reason {
			t.Fatalf("%+v differs from %+v", a, b)
		}
	})
}

func TestAddingARestrictionNeverLoosens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, rules := drawWorld(t), anyRules.Draw(t, "rules")
		before := w.decide(rules)
		facts := w.facts(policy.NewRules(append(rules, ruleOf(policy.Ask, policy.Deny).Draw(t, "added"))), w.memory(me))
		facts.Limits.ForbiddenModes = rapid.SliceOf(rapid.SampledFrom(action.Modes)).Draw(t, "forbidden")
		after := policy.Decide(facts)
		if after.Verdict > before.Verdict || before.Verdict == action.Ask && len(after.Answers) > len(before.Answers) {
			t.Fatalf("%s became %s", summary(before), summary(after))
		}
	})
}

func TestDestructiveIsNeverRememberedOrRunUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		facts := w.facts(policy.NewRules(anyRules.Draw(t, "rules")), w.memory(me))
		destructive := facts.Parts[0]
		destructive.Class = action.Destructive
		facts.Parts = rapid.Permutation(append(facts.Parts, destructive)).Draw(t, "chain")
		if d := policy.Decide(facts); d.Verdict == action.Run || slices.ContainsFunc(d.Answers, action.Answer.Remembers) {
			t.Fatalf("got %s", summary(d))
		}
	})
}

func TestNoChoiceCrossesDeviceUserOrOrganization(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, other := drawWorld(t), me
		*rapid.SampledFrom([]*string{&other.Device, &other.User, &other.Organization}).Draw(t, "field") = "another"
		theirs, none := policy.Decide(w.facts(nil, w.memory(other))), policy.Decide(w.facts(nil, nil))
		if summary(theirs) != summary(none) {
			t.Fatalf("with another's choice: %s; with none: %s", summary(theirs), summary(none))
		}
	})
}
