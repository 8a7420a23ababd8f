package rewind

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"byleave/backend/present"
	"byleave/backend/undo"
)

// Listing is changes, worded for a person.
type Listing struct {
	Files []File `json:"files"`
	// More counts the files past a list's limit, and Git those of git's objects, logs and index.
	More int `json:"more"`
	Git  int `json:"git"`
	// unsure is set if somebody else's changes may be among them, unmarked.
	unsure bool
}

// The kinds of change.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// File is the change at one path.
type File struct {
	// Path starts at the folder's top, and a folder's ends in a slash. Key names it in calls.
	Path   string `json:"path"`
	Key    string `json:"key"`
	Change string `json:"change"`
	// Guarded and LeftOut complete "It …".
	Guarded string `json:"guarded"`
	LeftOut string `json:"leftOut"`
	// Others says who else has changed it.
	Others string `json:"others"`
}

// keyOf survives JSON, which a name that is not UTF-8 would not.
func keyOf(name string) string { return url.PathEscape(name) }

func pathsOf(keys []string) (paths []string, err error) {
	paths = make([]string, len(keys))
	for i, key := range keys {
		if paths[i], err = url.PathUnescape(key); err != nil {
			return nil, fmt.Errorf("%q names no file", key)
		}
	}
	return paths, nil
}

// KeysOf names files, given as paths from the folder's top, for a preview.
func KeysOf(paths ...string) (keys []string) {
	for _, name := range paths {
		keys = append(keys, keyOf(name))
	}
	return keys
}

// namer finds sessions' agents, each once.
type namer struct {
	*visit
	names map[string]string
}

func (v *visit) newNamer() namer { return namer{v, map[string]string{byUndo: "an undo"}} }

func (n namer) name(session string) string {
	if n.names[session] == "" {
		n.names[session] = "another session"
		if found, _ := n.Log.Sessions(n.user(), session, 1); len(found) > 0 { // it is pointed out either way
			n.names[session] += " (" + found[0].Agent + ")"
		}
	}
	return n.names[session]
}

// others says who, besides one session, had a hand in a change.
func (n namer) others(a undo.Authors, own string) string {
	var who []string
	if a.Between {
		who = append(who, "you or another program")
	}
	for _, session := range a.Sessions {
		if session != own && !slices.Contains(who, n.name(session)) {
			who = append(who, n.name(session))
		}
	}
	switch {
	case who == nil:
		return ""
	case a.Unsure && slices.Contains(a.Sessions, own) && !a.Between:
		return "Perhaps changed by " + strings.Join(who, ", or by ")
	case a.Unsure && !a.Between:
		return "Changed by " + strings.Join(who, ", or by ") + ", or perhaps by you"
	}
	return "Changed by " + strings.Join(who, ", and by ")
}

// list leaves out the folders that only come or go with their files.
func (n namer) list(changes []undo.Change, own string, limit int) Listing {
	l, holdsOthers := Listing{Files: []File{}}, map[string]bool{}
	for _, c := range changes {
		if c.Path != "." {
			holdsOthers[path.Dir(c.Path)] = true
		}
	}
	for _, c := range changes {
		file := File{Path: present.EscapeLine(c.Path), Key: keyOf(c.Path), Change: Changed, Guarded: c.Guarded, LeftOut: string(max(c.From.Reason, c.To.Reason))}
		if c.From.Kind == undo.Absent {
			file.Change = Added
		} else if c.To.Kind == undo.Absent {
			file.Change = Removed
		}
		isFolder := file.Change != Changed && max(c.From.Kind, c.To.Kind) == undo.Folder
		if isFolder {
			file.Path += "/"
		}
		switch {
		case isFolder && holdsOthers[c.Path]:
		case c.Git && c.Guarded == "" && !namesBranches(c.Path):
			l.Git++
		case len(l.Files) == limit:
			l.More++
		default:
			file.Others = n.others(c.Authors, own)
			l.Files, l.unsure = append(l.Files, file), l.unsure || c.Unsure
		}
	}
	return l
}

func namesBranches(name string) bool {
	return !strings.Contains(name, "/logs/") && (strings.Contains(name, "/refs/") || path.Base(name) == "HEAD" || path.Base(name) == "packed-refs")
}

// Count says how much a listing holds.
func (l Listing) Count() string {
	files := len(l.Files) + l.More
	switch {
	case l.Git == 0:
		return present.Count(files, "file")
	case files == 0:
		return "git's own data"
	}
	return present.Count(files, "file") + " and git's own data"
}

// Lines words a listing as text, with a verb for each kind of change. Others' changes come first.
func (l Listing) Lines(verbs map[string]string) (lines []string) {
	for _, f := range slices.SortedStableFunc(slices.Values(l.Files), func(a, b File) int { return strings.Compare(b.Others, a.Others) }) {
		line := fmt.Sprintf("%-8s%s", verbs[f.Change], f.Path)
		if f.Guarded != "" {
			line += "  [Guarded: it " + f.Guarded + "]"
		}
		if f.LeftOut != "" {
			line += "  [Not kept: it " + f.LeftOut + "]"
		}
		if f.Others != "" {
			line += "  [" + f.Others + "]"
		}
		lines = append(lines, line)
	}
	if l.More > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", l.More))
	}
	if l.Git > 0 {
		lines = append(lines, present.Count(l.Git, "file")+" of git's objects, logs and index")
	}
	return lines
}

// The verbs for what a step did, and for what an undo would do.
var (
	Did     = map[string]string{Added: "added", Removed: "removed", Changed: "changed"}
	WouldDo = map[string]string{Added: "restore", Removed: "remove", Changed: "revert"}
)

// Skipped is a path that differs from the restore point and stays as it is. Reason completes "It …".
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func skipped(gaps []undo.Gap) []Skipped {
	all := make([]Skipped, len(gaps))
	for i, gap := range gaps {
		all[i] = Skipped{present.EscapeLine(gap.Path), string(gap.Reason)}
	}
	return all
}

func skippedLines(all []Skipped) (lines []string) {
	for _, s := range all {
		lines = append(lines, s.Path+": it "+s.Reason)
	}
	return lines
}
