package classify

import (
	"encoding/json"
	"slices"
	"testing"

	"byleave/backend/action"
)

// report is a model-labelled action, with the files around it. They are data, and never run.
type report struct {
	Kind, Command string
	Files         map[string]string
	Action        action.Action
	Mode          action.Mode
	Want          struct {
		Class   []action.Class
		Verdict string
	}
}

// asks is the decision with no rule and nothing remembered.
func asks(mode action.Mode, part action.Part) bool {
	if part.Private || part.Guarded != "" || part.Unseen != "" || part.Class.Rank() > action.Write.Rank() {
		return true
	}
	return part.Class == action.Write && mode != action.ModeBypass && (mode != action.ModeAcceptEdits || !part.ProjectEdit)
}

func TestReportedActionsGetTheirVerdict(t *testing.T) {
	for _, name := range []string{"reported.jsonl", "variants.jsonl"} {
		for _, line := range cases(t, name) {
			var r report
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				t.Fatal(err)
			}
			t.Run(name+"/"+r.Kind, func(t *testing.T) {
				m := newMachine(t)
				for file, content := range r.Files {
					m.write("app/"+file, content)
				}
				a := commandAction(r.Command)
				if r.Command == "" {
					a = action.Action{Kind: fileOps[r.Action.Files[0].Op].kind, Files: r.Action.Files}
				}
				parts := m.parts(a)
				asked := slices.ContainsFunc(parts, func(p action.Part) bool { return asks(r.Mode, p) })
				if class := action.ClassOf(parts); asked != (r.Want.Verdict == "ask") || !slices.Contains(r.Want.Class, class) {
					t.Errorf("%q: got %s and asked %t, want %v", describe(a), class, asked, r.Want)
				}
			})
		}
	}
}
