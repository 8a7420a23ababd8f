package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"byleave/backend/action"
	"byleave/backend/judge"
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
	chosen := remembers && !w.changed && (w.choice == "session" || w.choice == "always" || w.choice == "project" && w.inProject)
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
		{w.changed, "ask 4 " + wide},
		{chosen || patterned, "run 7"},
		{w.orgAllows && mode != "ask_all", "run 8"},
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

var me = judge.Identity{Device: "laptop", User: "user", Organization: "personal"}

func toolRule(source judge.Source, effect judge.Effect, pattern string) judge.Rule {
	return judge.Rule{Source: source, Effect: effect, Target: judge.TargetTool, Pattern: pattern, Terms: []string{pattern}}
}

func (w world) rules(source judge.Source) []judge.Rule {
	// Allows from anyone but the organization are always present, and must change nothing.
	rules := []judge.Rule{toolRule(judge.SourceWorkspace, judge.Allow, "*"), toolRule(judge.SourceMachine, judge.Allow, "*")}
	if w.deny {
		rules = append(rules, toolRule(source, judge.Deny, "jira/act"))
	}
	if w.ask {
		rules = append(rules, toolRule(source, judge.Ask, "jira/*"))
	}
	if w.orgAllows {
		rules = append(rules, toolRule(judge.SourceOrganization, judge.Allow, "jira/act"))
	}
	return rules
}

// memory holds the world's choice, unless that is for the session.
func (w world) memory(owner judge.Identity) *judge.Memory {
	memory := judge.NewMemory(owner, []byte("key"))
	switch w.choice {
	case "project":
		return memory.With(judge.Choice{ID: "choice", Project: "/app", Digest: memory.Digest("the action")})
	case "always":
		return memory.With(judge.Choice{ID: "choice", Digest: memory.Digest("the action")})
	case "pattern":
		return memory.With(judge.Choice{ID: "pattern", Project: "/app", Words: []string{"make", "*"}})
	}
	return memory
}

var forSession = map[judge.Digest]bool{world{}.memory(me).Digest("the action"): true}

func (w world) hearing(rules *judge.Rules, memory *judge.Memory) (*judge.Case, *judge.Snapshot) {
	part := judge.Part{
		Kind: action.KindTool, Class: action.Class(w.class), Connector: "jira", Tool: "act", Words: []string{"make", "all"},
		Private: w.private, ProjectEdit: w.projectEdit}
	c := &judge.Case{Mode: action.Mode(w.mode), Tool: judge.ToolState{Unreviewed: w.unreviewed, Changed: w.changed, ApproveReadOnly: w.approveReads}}
	s := &judge.Snapshot{Who: me, Rules: rules, Memory: memory, Limits: judge.Limits{NoRemembering: w.noRemembering}}
	if w.projectMode != "" {
		c.Origin.Modes = []action.Mode{action.Mode(w.projectMode)}
	}
	if w.choice == "session" {
		c.Allowed = forSession
	}
	if w.keyed {
		part.Key = "the action"
	}
	if w.guarded {
		part.Guarded = "changes the gate"
	}
	if w.inProject {
		c.Origin.Project, part.Project = "/app", "/app"
	}
	if w.signedOut {
		s.Who.User = ""
	}
	if w.fault {
		c.Fault = "disk full"
	}
	c.Parts = []judge.Part{part}
	return c, s
}

func summary(d judge.Decision) string {
	text := fmt.Sprint(d.Verdict, " ", d.Line)
	for _, answer := range d.Answers {
		text += " " + string(answer)
	}
	return text
}

var (
	classes = []string{"read", "write", "device", "destructive"}
	modes   = []string{"plan", "ask_all", "manual", "accept_edits", "contained", "bypass"}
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
			rules, memory := judge.NewRules(w.rules(judge.Sources[(n+c)%len(judge.Sources)])), w.memory(me)
			for _, w.class = range classes {
				for _, w.mode = range modes {
					for _, w.projectMode = range []string{"", modes[(n+c)%len(modes)]} {
						d := judge.Decide(w.hearing(rules, memory))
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

func ruleOf(effects ...judge.Effect) *rapid.Generator[judge.Rule] {
	return rapid.Custom(func(t *rapid.T) judge.Rule {
		return toolRule(
			rapid.SampledFrom(judge.Sources).Draw(t, "source"),
			rapid.SampledFrom(effects).Draw(t, "effect"),
			rapid.SampledFrom([]string{"jira/act", "jira/*", "*/act", "*", "jira/other", "slack/*"}).Draw(t, "pattern"))
	})
}

var anyRules = rapid.SliceOfN(ruleOf(judge.Allow, judge.Ask, judge.Deny), 0, 6)

func (w world) decide(rules []judge.Rule) judge.Decision {
	return judge.Decide(w.hearing(judge.NewRules(rules), w.memory(me)))
}

func TestADenyFromAnySourceWins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		deny := toolRule(rapid.SampledFrom(judge.Sources).Draw(t, "source"), judge.Deny, "jira/act")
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
		c, s := w.hearing(judge.NewRules(append(rules, ruleOf(judge.Ask, judge.Deny).Draw(t, "added"))), w.memory(me))
		s.Limits.ForbiddenModes = rapid.SliceOf(rapid.SampledFrom(action.Modes)).Draw(t, "forbidden")
		after := judge.Decide(c, s)
		if after.Verdict > before.Verdict || before.Verdict == action.Ask && len(after.Answers) > len(before.Answers) {
			t.Fatalf("%s became %s", summary(before), summary(after))
		}
	})
}

func TestDestructiveIsNeverRememberedOrRunUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		c, s := w.hearing(judge.NewRules(anyRules.Draw(t, "rules")), w.memory(me))
		destructive := c.Parts[0]
		destructive.Class = action.Destructive
		c.Parts = rapid.Permutation(append(c.Parts, destructive)).Draw(t, "chain")
		if d := judge.Decide(c, s); d.Verdict == action.Run || slices.ContainsFunc(d.Answers, action.Answer.Remembers) {
			t.Fatalf("got %s", summary(d))
		}
	})
}

func TestNoChoiceCrossesDeviceUserOrOrganization(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, other := drawWorld(t), me
		*rapid.SampledFrom([]*string{&other.Device, &other.User, &other.Organization}).Draw(t, "field") = "another"
		theirs, none := judge.Decide(w.hearing(nil, w.memory(other))), judge.Decide(w.hearing(nil, nil))
		if summary(theirs) != summary(none) {
			t.Fatalf("with another's choice: %s; with none: %s", summary(theirs), summary(none))
		}
	})
}
