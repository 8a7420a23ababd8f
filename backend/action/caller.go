package action

import "time"

// Caller is who asks, in the caller's own words. None of it is proof of anything.
type Caller struct {
	// Agent is the name that cards show, such as "Claude Code".
	Agent string `json:"agent"`
	// Session tells one agent's conversations apart.
	Session string `json:"session,omitempty"`
	// Name is the session's title. Without one, it is looked for in Transcript, the agent's own file of the session.
	Name       string `json:"name,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	// Call tells a session's calls apart, so that a card can be shown beside its own.
	Call string `json:"call,omitempty"`
	// Process, if set, is the process whose life the session shares.
	Process int `json:"process,omitempty"`
	// Folder fixes the project when a session starts.
	Folder string `json:"folder,omitempty"`
	// Workspace, if set, adds a workspace's restrictions to those of the project's own.
	Workspace string `json:"workspace,omitempty"`
	// Purpose is the agent's own account of why it asks.
	Purpose string `json:"purpose,omitempty"`
	// Deadline, if set, is when the caller will stop waiting.
	Deadline time.Time `json:"deadline,omitzero"`
}
