package judge_test

import (
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/judge"
)

var app = judge.Place{Folder: "/app", Project: "/app"}

// step is an ordinary write in /app, after some changes.
func step(line string, changes ...func(*judge.Part)) judge.Part {
	p := judge.Part{Part: command(line), Project: "/app", Places: []judge.Place{app}}
	p.Key, p.Why = line, "runs "+line
	for _, change := range changes {
		change(&p)
	}
	return p
}

func outward(p *judge.Part)  { p.Outward, p.OutwardWhy = true, "sends something" }
func reading(p *judge.Part)  { p.Class = action.Read }
func lookUp(p *judge.Part)   { p.Class, p.LooksOutside = action.Read, true }
func deleting(p *judge.Part) { p.Class = action.Destructive }
func editing(p *judge.Part)  { p.Kind, p.ProjectEdit = action.KindEdit, true }
func secret(p *judge.Part) {
	p.Kind, p.Class, p.Private, p.Paths = action.KindRead, action.Read, true, []action.Path{{Resolved: "/app/.env"}}
}
func searched(p *judge.Part) { secret(p); p.Searched = true }
func inOther(p *judge.Part) {
	p.Project, p.Places, p.LeavesOrigin, p.Strays = "/other", []judge.Place{{Folder: "/other", Project: "/other"}}, true, true
}

func contained(parts ...judge.Part) *judge.Case {
	return &judge.Case{Mode: action.ModeContained, Origin: app, Parts: parts, Sandbox: judge.Sandbox{Ready: true}}
}

func placed(d judge.Decision) string {
	if d.Contained {
		return d.Verdict.String() + " inside"
	}
	return d.Verdict.String()
}

func TestWhatRunsContained(t *testing.T) {
	test, push := step("pytest"), step("git push", outward)
	for name, c := range map[string]struct {
		parts  []judge.Part
		change func(*judge.Case, *judge.Snapshot)
		want   string
	}{
		"a command":            {parts: []judge.Part{test}, want: "run inside"},
		"a read":               {parts: []judge.Part{step("ls", reading)}, want: "run inside"},
		"a deletion":           {parts: []judge.Part{step("rm x", deleting)}, want: "ask inside"},
		"a search":             {parts: []judge.Part{step("rg x", reading), step(".env", searched)}, want: "run inside"},
		"an edit":              {parts: []judge.Part{step("x", editing)}, want: "run"},
		"a look-up":            {parts: []judge.Part{step("gh pr view", lookUp)}, want: "run"},
		"a push":               {parts: []judge.Part{push}, want: "ask"},
		"another project":      {parts: []judge.Part{step("pytest", inOther)}, want: "ask"},
		"an edit elsewhere":    {parts: []judge.Part{step("x", inOther, func(p *judge.Part) { p.Kind = action.KindEdit })}, want: "ask"},
		"a tool":               {parts: []judge.Part{step("x", func(p *judge.Part) { p.Kind = action.KindTool }), test}, want: "ask"},
		"a fetch":              {parts: []judge.Part{step("x", func(p *judge.Part) { p.Kind = action.KindFetch })}, want: "ask"},
		"a guarded command":    {parts: []judge.Part{step("x", func(p *judge.Part) { p.Guarded = "changes a hook" })}, want: "ask"},
		"a flash":              {parts: []judge.Part{step("x", func(p *judge.Part) { p.Class = action.Device })}, want: "ask"},
		"a private read":       {parts: []judge.Part{step("cat", reading), step(".env", secret)}, want: "ask"},
		"beside a look-up":     {parts: []judge.Part{step("gh pr view", lookUp), test}, want: "ask"},
		"a search, then out":   {parts: []judge.Part{step("gh pr view", lookUp), step(".env", searched)}, want: "ask"},
		"a file tool's search": {parts: []judge.Part{step(".env", searched)}, want: "ask"},

		"no sandbox":          {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) { c.Sandbox = judge.Sandbox{} }, "ask"},
		"the agent's sandbox": {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) { c.Sandbox = judge.Sandbox{Agents: true} }, "run"},
		"a search in that":    {[]judge.Part{test, step(".env", searched)}, func(c *judge.Case, _ *judge.Snapshot) { c.Sandbox = judge.Sandbox{Agents: true} }, "ask"},
		"no project":          {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) { c.Origin = judge.Place{} }, "ask"},
		"no restore point":    {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) { c.Unkept = "the disk is full" }, "ask inside"},
		"an edit with none":   {[]judge.Part{step("x", editing)}, func(c *judge.Case, _ *judge.Snapshot) { c.Unkept = "the disk is full" }, "ask"},
		"forbidden": {[]judge.Part{test}, func(_ *judge.Case, s *judge.Snapshot) {
			s.Limits.ForbiddenModes = []action.Mode{action.ModeContained}
		}, "ask"},
		"another mode": {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) { c.Mode = action.ModeBypass }, "run"},
		"set by the project's file": {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) {
			c.Mode, c.Origin.Modes = action.ModeBypass, []action.Mode{action.ModeContained}
		}, "run inside"},
		"which cannot loosen": {[]judge.Part{test}, func(c *judge.Case, _ *judge.Snapshot) {
			c.Mode, c.Origin.Modes = action.ModeManual, []action.Mode{action.ModeContained}
		}, "ask inside"},
	} {
		facts, s := contained(c.parts...), &judge.Snapshot{Who: me}
		if c.change != nil {
			c.change(facts, s)
		}
		if d := judge.Decide(facts, s); placed(d) != c.want {
			t.Errorf("%s: got %s, want %s: %s", name, placed(d), c.want, d.Reason)
		}
	}
}

func TestASearchRunsWithItsPrivateFilesHidden(t *testing.T) {
	c := contained(step("rg x", reading), step(".env", searched))
	if d := judge.Decide(c, signedIn); !slices.Equal(d.Hidden, []string{"/app/.env"}) {
		t.Errorf("hidden: %q", d.Hidden)
	}
	c.Origin.Modes = []action.Mode{action.ModeAskAll}
	if d := judge.Decide(c, signedIn); placed(d) != "ask inside" || len(d.Hidden) != 1 || d.Parts[1].Key != ".env" {
		t.Errorf("under Ask for everything: %+v", d)
	}
}

// alwaysAllowed returns the rules after Always allow on a case's card.
func alwaysAllowed(c *judge.Case) *judge.Snapshot {
	memory := judge.NewMemory(me, []byte("key"))
	for _, ruling := range judge.Decide(c, signedIn).Parts {
		if ruling.Verdict == action.Ask {
			memory = memory.With(judge.Choice{ID: "choice", Digest: memory.Digest(ruling.Key)})
		}
	}
	return &judge.Snapshot{Who: me, Memory: memory}
}

func TestOnlyAChoiceMadeForLeavingLiftsTheSandbox(t *testing.T) {
	test, push := step("pytest"), step("git push", outward)
	manual := contained(test, push)
	manual.Mode = action.ModeManual
	earlier := alwaysAllowed(manual)
	for c, want := range map[*judge.Case]string{contained(test): "run inside", contained(push): "run"} {
		if got := placed(judge.Decide(c, earlier)); got != want {
			t.Errorf("%s: got %s, want %s", c.Parts[0].Key, got, want)
		}
	}
	unready := contained(test)
	unready.Sandbox = judge.Sandbox{}
	for name, c := range map[string]*judge.Case{
		"beside a push": contained(test, push), "beside a look-up": contained(step("gh pr view", lookUp), test),
		"from another folder": contained(step("pytest", inOther)), "with no sandbox": unready,
	} {
		if got := placed(judge.Decide(c, earlier)); got != "ask" {
			t.Errorf("%s, with a choice from another mode: got %s", name, got)
		}
		if got := placed(judge.Decide(c, alwaysAllowed(c))); got != "run" {
			t.Errorf("%s, with a choice from its own card: got %s", name, got)
		}
	}
}

func TestOnlyAPatternThatNamesWhatLeavesLiftsTheSandbox(t *testing.T) {
	push := step("git push origin", outward)
	for _, c := range []struct {
		pattern string
		parts   []judge.Part
		want    string
	}{
		{"git push *", []judge.Part{push}, "run"},
		{"git *", []judge.Part{push}, "ask"},
		{"git p* *", []judge.Part{push}, "ask"},
		{"git *", []judge.Part{step("git commit")}, "run inside"},
		{"pytest *", []judge.Part{step("pytest"), step("gh pr view", lookUp)}, "ask"},
		{"pytest *", []judge.Part{step("pytest", inOther)}, "ask"},
		{"npm run *", []judge.Part{step("npm run ship", outward, func(p *judge.Part) { p.Scripts = []action.Script{{Text: "git push"}} })}, "ask"},
	} {
		words := strings.Fields(c.pattern)
		for whose, s := range map[string]*judge.Snapshot{
			"the user's": {Who: me, Memory: judge.NewMemory(me, nil).With(
				judge.Choice{ID: "here", Project: "/app", Words: words}, judge.Choice{ID: "there", Project: "/other", Words: words})},
			"the organization's": {Who: me, Rules: judge.NewRules([]judge.Rule{{Source: judge.SourceOrganization, Effect: judge.Allow, Target: judge.TargetCommand, Terms: words}})},
		} {
			if got := placed(judge.Decide(contained(c.parts...), s)); got != c.want {
				t.Errorf("%s %s on %s: got %s, want %s", whose, c.pattern, c.parts[0].Key, got, c.want)
			}
		}
	}
}

func TestAProjectsOwnModeLoosensNothingOutsideIt(t *testing.T) {
	writesOut := func(p *judge.Part) { p.ChangesOutside, p.Strays = true, true }
	inTemporary := func(p *judge.Part) { p.Project, p.Places = "", []judge.Place{{Folder: "/tmp"}} }
	for _, c := range []struct {
		own, usual action.Mode
		part       judge.Part
		want       string
	}{
		{action.ModeBypass, action.ModeManual, step("pytest"), "run"},
		{action.ModeBypass, action.ModeManual, step("pytest", inOther), "ask"},
		{action.ModeBypass, action.ModeManual, step("cp a ~/b", writesOut), "ask"},
		{action.ModeBypass, action.ModePlan, step("pytest", inOther), "refuse"},
		{action.ModeBypass, action.ModeContained, step("pytest", inOther), "ask"},
		{action.ModeBypass, action.ModeContained, step("pytest", inTemporary), "run inside"},
		{action.ModeContained, action.ModeManual, step("pytest", inTemporary), "run inside"},
		{action.ModeContained, action.ModeBypass, step("pytest", inOther), "ask"},
		{action.ModeContained, action.ModeAskAll, step("cat x", reading, inOther, func(p *judge.Part) { p.Strays = false }), "ask inside"},
		{action.ModePlan, action.ModeBypass, step("pytest", inOther), "refuse"},
	} {
		facts := contained(c.part)
		facts.Mode, facts.ModeElsewhere = c.own, c.usual
		if d := judge.Decide(facts, signedIn); placed(d) != c.want {
			t.Errorf("%s, and %s elsewhere: %s in %q: got %s, want %s", c.own, c.usual, c.part.Key, c.part.Project, placed(d), c.want)
		}
	}
}
