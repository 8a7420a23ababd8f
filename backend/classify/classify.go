// Package classify says what an action does, without running anything. Start at
// [Action], which cuts an action into the parts that the policy decides alone.
//
// This package follows shell structure and builds the parts. What programs do
// is in package program, tools in package tool, and paths in package place.
package classify

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
	"byleave/backend/classify/tool"
)

// The limits. An action past one of them is an error, which wraps ErrLimit.
const (
	MaxCommandBytes   = 2 << 20
	MaxArgumentsBytes = 16 << 20
	// MaxNesting counts subshells, substitutions, blocks, wrappers and shells inside each other.
	MaxNesting = 64
	// MaxCommands counts the simple commands of a text, or the files of an edit.
	MaxCommands = 10_000
	// MaxWords counts the words of a text, after expansion.
	MaxWords = 200_000
)

// ErrLimit marks an action that is too large or too deeply nested to judge.
var ErrLimit = errors.New("the action is past a limit")

var errFault = errors.New("the classifier failed")

var errNesting = fmt.Errorf("%w: it nests more than %d levels deep", ErrLimit, MaxNesting)

// Env is what classification needs to know about the machine and the session.
type Env struct {
	// Home is the user's home folder.
	Home string
	// DataDir is Byleave's folder, with its log, settings, socket and secrets.
	DataDir string
	// Project is the session's project, as [Project] returns it, or "".
	Project string
	// Blind keeps classification off the file system, as after it has stalled. Every part is then Unseen.
	Blind bool
	// Created, if set, reports whether the session itself made what is at a resolved path, with all that is below it.
	Created func(path string) bool
}

// job is the work of classifying one action.
type job struct {
	env    Env
	cwd    string
	finder place.Finder
	parts  []action.Part
	// private has a part for each private file that the action reads.
	private     []action.Part
	seenPrivate map[string]bool
	// copied is where links, or folders that may hold some, have been copied or moved to.
	copied map[string]bool
	// made is what parts so far have created, and moved is set once one has moved or linked anything.
	made  map[string]bool
	moved bool
	// err is the first failure. Once it is set, nothing else matters.
	err error
	shellWork
	secretWork
	scriptWork
}

// Action takes an action apart. It returns at least one part, or an error for
// an action that is malformed or past a limit.
func Action(a *action.Action, env Env) (parts []action.Part, err error) {
	// Agents choose the input, so a fault here or in a parser must refuse one action, not end the gate.
	defer func() {
		if fault := recover(); fault != nil {
			parts, err = nil, fmt.Errorf("%w: %v", errFault, fault)
		}
	}()
	if a == nil {
		return nil, errors.New("there is no action")
	}
	if a.Cwd != "" && !filepath.IsAbs(a.Cwd) {
		return nil, fmt.Errorf("the working folder %q is not an absolute path", a.Cwd)
	}
	j := &job{env: env, cwd: a.Cwd, finder: place.Finder{Home: env.Home, DataDir: env.DataDir, SessionProject: env.Project, Blind: env.Blind}}
	// With no working folder, names can still be judged, but not where they lead.
	from := origin{dirs: []string{cmp.Or(a.Cwd, env.Project, env.Home, string(filepath.Separator))}}
	if a.Cwd == "" {
		from.standIn = from.dirs[0]
	}
	switch a.Kind {
	case action.KindCommand:
		j.commandText(a.Command, a.Shell, from)
	case action.KindTool:
		j.toolCall(a, from)
	case action.KindRead, action.KindEdit:
		j.files(a, from)
	case action.KindFetch:
		j.fetch(a.URL, from)
	case action.KindConnect:
		j.connect(a)
	case action.KindUndo:
		j.undo(a.Undo)
	default:
		j.fail(fmt.Errorf("%q is not a kind of action", a.Kind))
	}
	if j.err != nil {
		return nil, j.err
	}
	return j.finish(from, a.LeavesSandbox), nil
}

// ToolClass is a tool's class before any arguments are seen.
func ToolClass(t action.Tool) action.Class { return tool.Read(t).Class }

// Dispatches reports whether a tool runs whichever operation an argument names.
// A call's Key then includes that operation.
func Dispatches(t action.Tool) bool { return tool.Dispatches(t) }

func (j *job) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

// noteUnseen marks the part for whose sake a look has just had to stop.
func (j *job) noteUnseen(part *action.Part) {
	if j.finder.StoppedShort() {
		part.Unseen = "reaches more files than could be checked in time"
	}
}

func (j *job) finish(from origin, leavesSandbox bool) []action.Part {
	j.noteUnseen(&j.parts[len(j.parts)-1])
	parts := slices.Concat(j.parts, j.private)
	for i := range parts {
		if parts[i].Folders == nil && !parts[i].Lost {
			j.situate(&parts[i], from)
		}
		if j.env.Blind {
			parts[i].Unseen = "could not be checked, since the file system does not answer"
		}
	}
	for i := range j.parts {
		part := &parts[i]
		if leavesSandbox {
			part.Guarded = cmp.Or(part.Guarded, "asks to leave the agent's sandbox")
		}
		if part.Cleanup = part.Cleanup && part.Class == action.Write; part.Class == action.Destructive || part.Cleanup {
			part.Key = ""
		}
		part.ProjectEdit = part.ProjectEdit && part.Class == action.Write && part.Guarded == "" && part.Unseen == ""
	}
	return parts
}

func raise(part *action.Part, class action.Class, why string) {
	if class.Rank() > part.Class.Rank() {
		part.Class, part.Why = class, why
	}
}

func (j *job) fetch(address string, from origin) {
	if name, ok := program.FileURL(strings.TrimSpace(address)); ok {
		j.files(&action.Action{Kind: action.KindRead, Files: []action.File{{Path: name, Op: action.OpRead}}}, from)
		return
	}
	host := program.Host(strings.TrimSpace(address))
	if host == "" {
		j.fail(errors.New("the address of the fetch names no host"))
		return
	}
	key := host
	if strings.HasPrefix(address, action.PortScheme) {
		key = address
	}
	j.parts = append(j.parts, action.Part{
		Kind: action.KindFetch, Class: action.Write, Text: address, Why: program.WhyNetwork,
		Key: "fetch\x00" + key, Hosts: []string{host},
	})
}

func (j *job) connect(a *action.Action) {
	if a.Connector == "" || a.Command == "" && a.URL == "" {
		j.fail(errors.New("a connector needs a name, and a command or a URL"))
		return
	}
	const why = "adds a connector, whose tools agents can then call"
	part := action.Part{Kind: action.KindConnect, Class: action.Write, Text: cmp.Or(a.Command, a.URL), Why: why, Guarded: why, Connector: a.Connector}
	if host := program.Host(a.URL); host != "" {
		part.Hosts = []string{host}
	}
	j.parts = append(j.parts, part)
}

func (j *job) undo(u *action.Undo) {
	if u == nil {
		j.fail(errors.New("an undo is proposed with byleave undo"))
		return
	}
	const why = "puts a project's files back as they were"
	part := action.Part{Kind: action.KindUndo, Class: action.Write, Text: "undo", Why: why, Guarded: why}
	for _, path := range u.Paths {
		part.Paths = append(part.Paths, action.Path{Given: path, Resolved: path, Access: action.Writes})
	}
	j.parts = append(j.parts, part)
}
