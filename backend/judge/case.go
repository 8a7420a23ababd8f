package judge

import (
	"slices"

	"byleave/backend/action"
)

// Case is one request, with all that was found out about it. It is plain data.
type Case struct {
	// Fault, if set, is what went wrong while the facts were gathered.
	Fault string
	Parts []Part

	// Mode is the session's, and Origin the place where it began.
	Mode   action.Mode
	Origin Place
	// ModeElsewhere, if Mode is the default of the origin's project, joins it for what acts outside that.
	ModeElsewhere action.Mode
	// Workspace, if set, binds the session as well as those that hold its places.
	Workspace string
	// Allowed holds what the person has allowed for this session.
	Allowed map[Digest]bool
	// Routine, if set, takes the place of the modes and of remembered choices.
	Routine *Routine

	Tool ToolState

	Sandbox Sandbox
	// Unkept, if set, is why there can be no restore point.
	Unkept string
}

// Sandbox is what would hold a command. Its zero value is nothing.
type Sandbox struct {
	// Ready is set if Byleave's own would, and Agents if the agent's own is known to.
	Ready, Agents bool
	// Obstacle says why neither would.
	Obstacle string
}

// Part is a piece of an action, with where it acts.
type Part struct {
	action.Part
	// Places are the folders that it runs in and those of the paths that it names.
	Places []Place
	// Project is the one project where it acts. It is empty if there is none, or more than one.
	Project string
	// ChangesOutside is set if it changes a file outside Project, and LeavesOrigin
	// if it reaches anything outside the project where the session began.
	ChangesOutside, LeavesOrigin bool
	// Strays is set if it runs or changes files beyond that project, the temporary folders and tool caches.
	Strays bool
}

// Widens reports whether an Allow pattern could cover the part.
func (p *Part) Widens() bool {
	return p.Class == action.Write && p.Guarded == "" && len(p.Forms()) > 0 && p.Project != "" && !p.ChangesOutside
}

// Forms lists the words that an Allow pattern can match: those given, and their aliases.
func (p *Part) Forms() [][]string {
	if p.Words == nil {
		return p.Aliases
	}
	return append([][]string{p.Words}, p.Aliases...)
}

func (p *Part) matches(pattern []string) bool {
	return slices.ContainsFunc(p.Forms(), func(words []string) bool { return MatchWords(pattern, words) })
}

// Place is a folder, with what it belongs to.
type Place struct {
	// Folder is resolved. Project is empty where there is none.
	Folder, Project string
	// Remotes are the project's git remotes, as host/path.
	Remotes []string
	// Modes are those that a byleave.toml sets there.
	Modes []action.Mode
	// OnlyRead is set where nothing runs or changes, and Tree where all that is below is reached too.
	OnlyRead, Tree bool
}

// ToolState is what a connector's owner has settled about the tool being called.
type ToolState struct {
	Unreviewed bool
	// Changed is set while the tool differs from what the owner accepted.
	Changed bool
	// Managed is set if only the organization can accept a change, so that no answer could outlast the call.
	Managed         bool
	ApproveReadOnly bool
	// Lookup marks a look-up of options, which could reveal what any of the connector's restrictions withholds.
	Lookup bool
}
