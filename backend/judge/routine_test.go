package judge_test

import (
	"testing"

	"byleave/backend/action"
	"byleave/backend/judge"
)

func TestARoutineIsJudgedByItsListInEveryMode(t *testing.T) {
	tool := func(class action.Class, name string) action.Part {
		return action.Part{Kind: action.KindTool, Class: class, Connector: "jira", Tool: name, Key: name}
	}
	command := func(class action.Class, words ...string) action.Part {
		return action.Part{Kind: action.KindCommand, Class: class, Words: words, Key: "command"}
	}
	list := &judge.Routine{Tools: []string{"jira/create", "jira/delete"}, Commands: [][]string{{"npm", "test", "*"}, {"pio", "*"}}, ProjectEdits: true}
	guarded := command(action.Write, "npm", "test", "x")
	guarded.Guarded = "changes a hook"
	for name, c := range map[string]struct {
		parts []action.Part
		tool  judge.ToolState
		want  string
	}{
		"a read":                     {parts: []action.Part{tool(action.Read, "search")}, want: "run 9"},
		"a listed tool":              {parts: []action.Part{tool(action.Write, "create")}, want: "run 7"},
		"another tool":               {parts: []action.Part{tool(action.Write, "create_more")}, want: "refuse 7"},
		"a listed tool that changed": {parts: []action.Part{tool(action.Write, "create")}, tool: judge.ToolState{Changed: true}, want: "ask 4 deny once"},
		"a listed, unreviewed tool":  {parts: []action.Part{tool(action.Write, "create")}, tool: judge.ToolState{Unreviewed: true}, want: "refuse 2"},
		"a listed delete":            {parts: []action.Part{tool(action.Destructive, "delete")}, want: "ask 4 deny once"},
		"a listed command":           {parts: []action.Part{command(action.Write, "npm", "test", "-u")}, want: "run 7"},
		"a command with no words":    {parts: []action.Part{command(action.Write)}, want: "refuse 7"},
		"a chain with another":       {parts: []action.Part{command(action.Write, "npm", "test", "-u"), command(action.Write, "curl")}, want: "refuse 7"},
		"a listed, guarded command":  {parts: []action.Part{guarded}, want: "ask 4 deny once"},
		"a listed flash":             {parts: []action.Part{command(action.Device, "pio", "run")}, want: "ask 5 deny once"},
		"a private read":             {parts: []action.Part{{Class: action.Read, Private: true, Key: "key"}}, want: "ask 6 deny once"},
		"an edit in the project":     {parts: []action.Part{{Kind: action.KindEdit, Class: action.Write, ProjectEdit: true}}, want: "run 7"},
		"an edit elsewhere":          {parts: []action.Part{{Kind: action.KindEdit, Class: action.Write}}, want: "refuse 7"},
	} {
		for _, mode := range action.Modes {
			facts := inApp(mode, c.parts...)
			facts.Origin.Modes, facts.Tool, facts.Routine = []action.Mode{mode}, c.tool, list
			facts.Sandbox.Ready = true
			if got := summary(judge.Decide(facts, signedIn)); got != c.want {
				t.Errorf("%s, in %s: got %s, want %s", name, mode, got, c.want)
			}
		}
	}
}

func TestInContainedARoutinesCommandNeedsASandbox(t *testing.T) {
	for ready, want := range map[bool]string{true: "run 7", false: "refuse 7"} {
		facts := inApp(action.ModeContained, action.Part{Kind: action.KindCommand, Class: action.Write, Words: []string{"make"}})
		facts.Routine, facts.Sandbox = &judge.Routine{Commands: [][]string{{"make"}}}, judge.Sandbox{Ready: ready}
		if d := judge.Decide(facts, signedIn); summary(d) != want || d.Contained != ready {
			t.Errorf("got %s, contained: %v; want %s", summary(d), d.Contained, want)
		}
	}
}

func TestRememberedChoicesPlayNoPartInARoutine(t *testing.T) {
	memory := judge.NewMemory(me, []byte("key"))
	s := &judge.Snapshot{Who: me, Memory: memory.With(judge.Choice{ID: "choice", Digest: memory.Digest("same")})}
	for want, part := range map[action.Verdict]action.Part{
		action.Refuse: {Class: action.Write, Key: "same", ProjectEdit: true},
		action.Ask:    {Class: action.Read, Key: "same", Private: true},
	} {
		facts := inApp(action.ModeManual, part)
		if got := judge.Decide(facts, s).Verdict; got != action.Run {
			t.Fatalf("outside a routine: got %s", got)
		}
		facts.Routine = &judge.Routine{}
		if got := judge.Decide(facts, s).Verdict; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
