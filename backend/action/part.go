package action

import "slices"

// Class is how much an action can change.
type Class string

// The classes, in rising order.
const (
	Read        Class = "read"
	Write       Class = "write"
	Device      Class = "device"
	Destructive Class = "destructive"
)

var classOrder = []Class{Read, Write, Device, Destructive}

// Rank orders classes from 0 for Read. It is -1 for anything that is not a class.
func (c Class) Rank() int { return slices.Index(classOrder, c) }

// Stricter returns the higher of two classes.
func Stricter(a, b Class) Class {
	if b.Rank() > a.Rank() {
		return b
	}
	return a
}

// UnknownWord stands for a word of a command whose value is settled only when it runs.
const UnknownWord = "\x00"

// Part is a piece of an action that is decided alone: one command of a chain,
// one file of a patch, or one private file that any of them would read.
type Part struct {
	Kind  Kind
	Class Class
	// Text is the part as the person should see it. It may hold secrets.
	Text string
	// Why completes "It …", as in "deletes files".
	Why string

	// Key states "the same action" exactly, for remembered choices. It may hold
	// secrets, and is empty when the part cannot be remembered.
	Key string
	// Words is what an Allow pattern must match. It is nil when the words do
	// not tell the whole story, as with a variable setting or a redirection.
	Words []string
	// Aliases are other words for the same, such as those left without a harmless wrapper or variable.
	// An Allow pattern may match any of them, also where Words is nil.
	Aliases [][]string
	// Spellings are what restrictions match: the command at each layer of its
	// wrappers, under its program's base name, with and without global options.
	Spellings [][]string

	// Connector and Tool name the tool of a KindTool part.
	Connector, Tool string
	// Operations are those that a dispatching tool is told to carry out, by their own names.
	Operations []string

	// Folders holds each resolved folder that the part may run in, after any cd or -C.
	// Lost is set when it may run in yet another, which is settled only then.
	Folders []string
	Lost    bool
	// Remote is set when it runs on another machine or in a container, so that its paths may not be ours.
	Remote bool
	Paths  []Path
	// Unseen completes "It …" when not all that the part reaches could be looked at in time.
	Unseen string
	// Hosts are the lower-case names of the hosts that the part contacts.
	Hosts []string

	// Private marks the read of one secret: the file Paths[0] or, with no Paths, what Text names, such as a variable.
	Private bool
	// Searched is set for a private file that a search of its folder would come upon.
	Searched bool
	// Guarded completes "It …" when the part touches the gate's own footing.
	Guarded string
	// ProjectEdit is set when the part only writes literal paths inside the project.
	ProjectEdit bool
	// Cleanup is set when all that the part deletes is proved to be nobody's work.
	Cleanup bool
	// Replaced holds the resolved files whose replacement is no loss only because Undo could bring them back.
	Replaced []string
	// Outward is set on a command that is no read and is known to act beyond the project, other than
	// through Paths: it pushes, publishes, deploys, sends, or uses credentials, sudo or a container engine.
	// OutwardWhy completes "It …".
	Outward    bool
	OutwardWhy string
	// LooksOutside is set on a read that asks a service or uses credentials, which a sandbox would keep from it.
	LooksOutside bool
	Flash        *Flash
	// Scripts holds the project's text that the part would run, in the order in which it is reached.
	Scripts []Script
	// ScriptFiles are the resolved files that were read for them, and for no earlier part.
	ScriptFiles []string
}

// Path is a file or folder that a part names.
type Path struct {
	// Given is absolute and clean; Resolved is the same with links followed.
	Given, Resolved string
	// Tree is set when the part reaches everything below the path.
	Tree   bool
	Access Access
	// New is set when the part writes a path where there is nothing yet.
	New bool
	// Moved is set when the part takes what is there elsewhere, and Guessed when it only may write there.
	Moved, Guessed bool
}

// Access is the most that a part may do at a path.
type Access uint8

// The kinds of access, in rising order.
const (
	Reads Access = iota
	Writes
	// Replaces puts other content in place of all of an existing file's.
	Replaces
	Deletes
)

// Flash holds what a device card shows. Fields that the command leaves out are empty.
type Flash struct {
	// Operation is "flash", "erase" or "debug".
	Operation string `json:"operation"`
	Target    string `json:"target"`
	Device    string `json:"device"`
	Firmware  string `json:"firmware"`
	Erase     bool   `json:"erase"`
}

// ToolKey is the Key of a call to one tool of one connector.
func ToolKey(connector, tool string) string {
	return "tool\x00" + connector + "\x00" + tool
}

// ClassOf returns the highest class among parts.
func ClassOf(parts []Part) Class {
	var class Class
	for i := range parts {
		class = Stricter(class, parts[i].Class)
	}
	return class
}
