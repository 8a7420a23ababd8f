package judge

import "byleave/backend/action"

// Identity is whom a remembered choice belongs to.
type Identity struct {
	Device, User, Organization string
}

// Snapshot is the rules at one moment. It never changes, and its zero value refuses everything.
type Snapshot struct {
	// Who has no User while nobody is signed in.
	Who Identity
	// Obstacle, if set, is why everything is refused.
	Obstacle   string
	Rules      *Rules
	Memory     *Memory
	Limits     Limits
	Workspaces Workspaces
}

// Limits are an organization's bounds on its members' own choices.
type Limits struct {
	ForbiddenModes []action.Mode
	NoRemembering  bool
}
