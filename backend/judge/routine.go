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

func (r *Routine) decide(p *action.Part, changed bool) Ruling {
	switch {
	case p.Class == action.Read:
		return run(LineMode, byRoutine, "It "+p.Why+", and routines may read.")
	case p.Kind == action.KindTool && changed:
		return refuse(LineRemembered, byRoutine, "The tool has changed since it was accepted.")
	case p.Kind == action.KindTool && slices.Contains(r.Tools, p.Connector+"/"+p.Tool),
		p.ProjectEdit && r.ProjectEdits,
		p.Words != nil && slices.ContainsFunc(r.Commands, func(pattern []string) bool { return MatchWords(pattern, p.Words) }):
		return run(LineRemembered, byRoutine, "It is on the routine's confirmed list.")
	}
	return refuse(LineRemembered, byRoutine, "It "+p.Why+", and is not on the routine's confirmed list.")
}
