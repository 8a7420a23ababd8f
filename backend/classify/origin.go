package classify

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

// maxDirs is how many possible working folders are followed at once.
const maxDirs = 8

// origin is where relative paths start.
type origin struct {
	// dirs has every folder that may be the working one, since a cd can fail or be skipped.
	dirs []string
	// lost is set when it may be yet another, or on another machine.
	lost bool
	// standIn is the one of dirs that stands in for a working folder which the action did not give.
	standIn string
}

// sure reports whether there is no doubt of the working folder.
func (o origin) sure() bool { return len(o.dirs) == 1 && o.settles(".") }

// settles reports whether name leads to a place that is known now.
func (o origin) settles(name string) bool {
	return !strings.Contains(name, program.Unknown) && (!o.lost && o.standIn == "" || isRooted(name))
}

func isRooted(name string) bool {
	return filepath.IsAbs(name) || action.ExpandHome(name, "") != name
}

// or returns an origin that covers both.
func (o origin) or(other origin) origin {
	o.lost, o.standIn = o.lost || other.lost, cmp.Or(o.standIn, other.standIn)
	for _, dir := range other.dirs {
		switch {
		case slices.Contains(o.dirs, dir):
		case len(o.dirs) == maxDirs:
			o.lost = true
		default:
			o.dirs = append(slices.Clip(o.dirs), dir)
		}
	}
	return o
}

// locate returns each place that name may lead to.
func (j *job) locate(from origin, name string) []action.Path {
	if strings.Contains(name, program.Unknown) {
		// What is known of the name can still show it to be private or guarded.
		segments := strings.Split(name, "/")
		for i, segment := range segments {
			if known := strings.ReplaceAll(segment, program.Unknown, ""); known != segment {
				segments[i] = cmp.Or(known, "…")
			}
		}
		name = strings.Join(segments, "/")
	}
	dirs := from.dirs
	if isRooted(name) {
		dirs = dirs[:1]
	}
	paths := make([]action.Path, len(dirs))
	for i, dir := range dirs {
		paths[i] = j.finder.Path(dir, name)
	}
	return paths
}

// enter returns the origin after a change of folder.
func (j *job) enter(from origin, name string) origin {
	if strings.Contains(name, program.Unknown) || len(name) > place.MaxPathBytes {
		return origin{dirs: from.dirs, lost: true, standIn: from.standIn}
	}
	to := origin{lost: !from.settles(name)}
	for _, path := range j.locate(from, name) {
		to.dirs = append(to.dirs, path.Given)
		// The shell takes ".." by the name, and programs take it by the disk.
		if j.finder.Resolve(path.Given) != path.Resolved {
			to = to.or(origin{dirs: []string{path.Resolved}})
		}
	}
	return to
}

// situate adds the folders of an origin to those where a part may run.
func (j *job) situate(part *action.Part, at origin) {
	part.Lost = part.Lost || at.lost
	for _, dir := range at.dirs {
		if dir != at.standIn {
			part.Folders = with(part.Folders, j.finder.Resolve(dir))
		}
	}
}

// with adds the items that list lacks.
func with[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

// folderVariables send git, and whatever calls it, to another repository.
var folderVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"}

// alsoActsIn adds the folder that name is, or that holds the manifest or git folder which it is.
func (c *command) alsoActsIn(name string) {
	if c.inner.remote {
		return
	}
	at := c.enter(c.inner.origin, name)
	at.dirs = slices.Clone(at.dirs)
	for i, dir := range at.dirs {
		if filepath.Base(dir) == ".git" || c.finder.IsFile(c.finder.Resolve(dir)) {
			at.dirs[i] = filepath.Dir(dir)
		}
	}
	c.situate(&c.part, at)
}
