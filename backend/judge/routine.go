package judge

import (
	"slices"

	"byleave/backend/action"
)

// Routine is the list of writes that a person confirmed for a routine. It takes
// the place of lines 7 to 9: remembered choices and modes play no part.
type Routine struct {
	// Tools are named exactly, as "connector/tool".
	Tools []string
	// Commands are patterns, as words, that match as Allow patterns do.
	Commands [][]string
	// ProjectEdits covers file edits inside the routine's project.
	ProjectEdits bool
}

const byRoutine = "routine"

// Within returns the writes that are on both lists.
func (r *Routine) Within(other *Routine) *Routine {
	return &Routine{
		Tools: slices.DeleteFunc(slices.Clone(r.Tools), func(tool string) bool { return !slices.Contains(other.Tools, tool) }),
		Commands: slices.DeleteFunc(slices.Clone(r.Commands), func(words []string) bool {
			return !slices.ContainsFunc(other.Commands, func(kept []string) bool { return slices.Equal(words, kept) })
		}),
		ProjectEdits: r.ProjectEdits && other.ProjectEdits,
	}
}

func (r *Routine) decide(p *Part) Ruling {
	switch {
	case p.Class == action.Read:
		return run(LineMode, byRoutine, "It "+p.Why+", and routines may read.")
	case p.Kind == action.KindTool && slices.Contains(r.Tools, p.Connector+"/"+p.Tool),
		p.ProjectEdit && r.ProjectEdits,
		slices.ContainsFunc(r.Commands, p.matches):
		return run(LineRemembered, byRoutine, "It is on the routine's confirmed list.")
	}
	return refuse(LineRemembered, byRoutine, "It "+p.Why+", and is not on the routine's confirmed list.")
}
