// Package action is the vocabulary that every other package shares: what an
// agent asks for ([Action]), what that amounts to ([Part]), and the words for
// modes, verdicts and answers. It does no I/O.
package action

import "encoding/json"

// Kind says which fields of an Action are in use.
type Kind string

// The kinds of action.
const (
	KindTool    Kind = "tool"
	KindCommand Kind = "command"
	KindRead    Kind = "read"
	KindEdit    Kind = "edit"
	KindFetch   Kind = "fetch"
	// KindConnect proposes the connector named Connector, reached by Command or URL.
	KindConnect Kind = "connect"
	// KindUndo proposes to put the project in Cwd back, as Undo says.
	KindUndo Kind = "undo"
)

// Shell is the language of a command. The zero value is a POSIX shell or Bash.
type Shell string

// The shells whose text is not POSIX.
const (
	PowerShell Shell = "powershell"
	Cmd        Shell = "cmd"
)

// PortScheme starts the URL of a fetch that is a connection to one port.
const PortScheme = "tcp://"

// Action is one thing that an agent wants to do, exactly as it asked.
type Action struct {
	Kind Kind `json:"kind"`
	// Cwd is the absolute folder that relative paths start from.
	Cwd string `json:"cwd,omitempty"`

	Command string `json:"command,omitempty"`
	Shell   Shell  `json:"shell,omitempty"`

	Connector string          `json:"connector,omitempty"`
	Tool      Tool            `json:"tool,omitzero"`
	Arguments json.RawMessage `json:"arguments,omitempty"`

	// Files are those of a read or an edit. A patch has several.
	Files []File `json:"files,omitempty"`

	URL string `json:"url,omitempty"`

	// Undo is the gate's own account, so no caller can send one.
	Undo *Undo `json:"-"`

	// LeavesSandbox is set when the agent asks to run outside its own sandbox.
	LeavesSandbox bool `json:"leavesSandbox,omitempty"`
}

// Undo is what going back to before a log row would do.
type Undo struct {
	Seq int64
	// Before is that row's summary, and Count says how much would change.
	Before, Count string
	// Changes and Staying have a line for each file that would change, and that differs but stays.
	Changes, Staying []string
	Note             string
	// Paths are absolute, with no links to follow.
	Paths []string
}

// Tool is an MCP tool's definition. A hook knows only the name.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	Hints       Hints           `json:"annotations,omitzero"`
}

// Hints are a provider's claims about a tool. A nil hint is no evidence.
type Hints struct {
	Title       string `json:"title,omitempty"`
	ReadOnly    *bool  `json:"readOnlyHint,omitempty"`
	Destructive *bool  `json:"destructiveHint,omitempty"`
}

// FileOp is what an action does to one file.
type FileOp string

// The operations on files. The first three belong to reads, the rest to edits.
const (
	OpRead FileOp = "read"
	// OpList looks at names only.
	OpList FileOp = "list"
	// OpSearch looks at the contents of a file or of everything in a folder.
	OpSearch FileOp = "search"
	// OpWrite gives the file the content New.
	OpWrite FileOp = "write"
	// OpReplace replaces Old with New, or applies Patch.
	OpReplace FileOp = "replace"
	OpDelete  FileOp = "delete"
)

// Changes reports whether the operation belongs to an edit.
func (op FileOp) Changes() bool { return op == OpWrite || op == OpReplace || op == OpDelete }

// File is one file of a read or an edit.
type File struct {
	Path string `json:"path"`
	Op   FileOp `json:"op"`
	// Glob limits a search to the files that it matches.
	Glob string `json:"glob,omitempty"`
	// SkipsPrivate is set by Byleave's own search, which leaves out the private files that it comes upon.
	SkipsPrivate bool   `json:"-"`
	Old          string `json:"old,omitempty"`
	New          string `json:"new,omitempty"`
	// All replaces every occurrence of Old, not just the first.
	All bool `json:"all,omitempty"`
	// Patch holds the lines of a diff, where the agent sent one.
	Patch string `json:"patch,omitempty"`
}
