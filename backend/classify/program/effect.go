// Package program knows what programs do with their arguments. The knowledge
// is in tables/*.txt, whose format tables/README.md describes. It does no I/O.
package program

import (
	"byleave/backend/action"
	"byleave/backend/classify/place"
)

// Unknown stands for the stretch of a word that is settled only when it runs.
const Unknown = action.UnknownWord

// Call is one program with its arguments, after the shell's expansions.
type Call struct {
	Words []string
	// Loose is set when computed text may supply options that Words does not show.
	Loose bool
	// Exists, if set, reports whether a name is a file in the working folder.
	Exists func(name string) bool
}

// Role is what a program takes a word for.
type Role string

// The roles of files.
const (
	// Any may be a file, which the program may read or change.
	Any Role = "any"
	// Mention is a string in code; it counts only if it names a private or guarded file.
	Mention Role = "mention"
	// Name is looked at from outside: listed, measured or tested.
	Name Role = "name"
	// List is a folder whose names are looked at, to any depth.
	List Role = "list"
	Read Role = "read"
	// Search opens everything below a folder; Skim skips hidden files, as rg does.
	Search Role = "search"
	Skim   Role = "skim"
	// Write puts new content in a file; Append keeps what is there.
	Write  Role = "write"
	Append Role = "append"
	// Update reads a file and writes it back.
	Update Role = "update"
	// Change alters or removes everything below a path.
	Change Role = "change"
	// Fill adds files of unknown names to a folder.
	Fill Role = "fill"
	// Copy, Move and Link are sources, which end up at or in Into.
	Copy Role = "copy"
	Move Role = "move"
	Link Role = "link"
	Into Role = "into"
)

// The roles of text that is run.
const (
	Shell Role = "shell"
	Code  Role = "code"
	SQL   Role = "sql"
)

// File is a word that names a file.
type File struct {
	Name string
	Role Role
}

// Effect is what a call does, apart from the commands that it runs in turn.
type Effect struct {
	// Program is the base name of the program.
	Program string
	Class   action.Class
	// Why and Guarded complete "It …". So do Outward, if it acts beyond the project, and Reveals, if it prints secrets.
	Why, Guarded, Outward, Reveals string
	// LooksOutside is set for a read that asks a service or uses credentials.
	LooksOutside bool
	// OpensChanged is set if it opens the tracked files that differ from git's index, and OpensNew if also untracked ones.
	OpensChanged, OpensNew bool
	// Variables are those whose values it takes from the environment and may print.
	Variables []string
	// Shows is set when its work is to put out or save what it is given, whatever its options make of its class.
	// Traces is set when it prints the commands that it runs.
	Shows, Traces bool
	// RunsComputed is set when code or a statement that it is given has computed text in it.
	RunsComputed bool
	// ShowsGitSettings is set when it prints git's settings, where an address can hold a token.
	ShowsGitSettings bool
	// Edit is set when all that it changes is in Files.
	Edit bool
	// Numeric is set when all that it prints is a number or a hash.
	Numeric bool
	// Plain is the call without its global options, if it has any.
	Plain []string
	// Synonymous is the plain call with every other name of its options added, if they have any.
	Synonymous []string
	Flash      *action.Flash
	// Exact is set when its words can do more than Flash tells, as those of make or gdb can.
	Exact bool

	// Dir is the folder that it changes to first.
	Dir string
	// Folders are others that it acts in, each given by its name or by that of a file at its top.
	Folders []string
	Files   []File
	// Keeps is set when it leaves alone, or backs up, a file that is in its way.
	Keeps bool
	// Removes is set when all that makes it destructive is that it deletes the Files with the role Change.
	Removes bool
	// Empties is set when it leaves nothing in the files that it writes.
	Empties bool
	// Resets is a branch that it overwrites if there is one.
	Resets string
	// Filter limits its searches, and the names that it prints.
	Filter place.Filter
	// Lists is set when it prints only names of files that it has searched, or that are Printed or no secret.
	// Relays is set when it prints only lines of its input.
	Lists, Relays bool
	// Printed are files whose names it prints, for another command to open.
	Printed []File
	// OnlyFiles is set when none of those names is taken for a folder's.
	OnlyFiles bool
	Hosts     []string

	// Wrapped is the command that it stands for, with the variable Settings.
	Wrapped  []string
	Settings []string
	// Commands and Scripts are run beside its own work.
	Commands [][]string
	Scripts  []string
	// Roams is set when it runs those in folders that it finds.
	Roams bool
	// WindowsScripts are PowerShell or cmd text.
	WindowsScripts []string
	// Input is Shell, Code or SQL when it runs what arrives on standard input.
	Input Role
	// SendsInput is set when standard input is the body of an HTTP request.
	SendsInput bool
	// Bodies are files that it sends so.
	Bodies []string
	// Feeds is set when it adds computed arguments to what it runs.
	Feeds bool
	// Remote is set when what it runs is on another machine or in a container.
	Remote bool
}

// Raise lifts the effect to a class, if that is stricter.
func (e *Effect) Raise(class action.Class, why string) {
	if class.Rank() > e.Class.Rank() {
		e.Class, e.Why = class, why
	}
	if class != action.Read {
		e.Edit = false
	}
}

// Reasons that several places give.
const (
	WhyOpaque      = "runs text that cannot be inspected"
	WhyEnvironment = "prints the environment"
	WhyLooks       = "only looks"
	WhyEdits       = "changes files"
	WhyNetwork     = "uses the network"
	whyCredential  = "prints a stored credential"
	whyDeletes     = "deletes or discards something"
	whyDatabase    = "deletes data from a database"
	WhyRuns        = "runs a program that can change things"
)
