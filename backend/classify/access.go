package classify

import (
	"path/filepath"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

// addPath lists a path with the most that the role may do there.
func (r *reach) addPath(path action.Path, role program.Role, settled bool) {
	destroys := r.part.Class == action.Destructive || r.part.Cleanup
	switch role {
	case program.Any, program.Mention:
		// A word such as /api/users is no place where a file could be made.
		if r.part.Class != action.Read && (!settled || r.finder.Exists(filepath.Dir(path.Resolved))) {
			path.Access, path.Guessed = action.Writes, true
		}
	case program.Append, program.Update, program.Fill, program.Into:
		path.Access = action.Writes
	case program.Change, program.Move:
		if path.Access = action.Writes; destroys {
			path.Access = action.Deletes
		}
	case program.Write:
		path.Access = action.Writes
		if !r.keeps && r.finder.IsFile(path.Resolved) {
			path.Access = action.Replaces
		} else if destroys && r.finder.IsDir(path.Resolved) { // as in "git restore src"
			path.Access, path.Tree = action.Replaces, true
		}
	default:
	}
	path.New = path.Access == action.Writes && role != program.Move && settled && !r.env.Blind && !r.finder.Exists(path.Resolved)
	path.Moved = role == program.Move
	r.noteMade(path, role)
	r.part.Paths = append(r.part.Paths, path)
}

// into follows the sources among files to where they land.
func (r *reach) into(destination string, files []program.File) {
	if program.IsSink(destination) || len(destination) > place.MaxPathBytes {
		return
	}
	settled := r.from.settles(destination) && !r.remote
	for _, to := range r.locate(r.from, destination) {
		intoFolder := r.finder.IsDir(to.Resolved) || strings.HasSuffix(destination, "/")
		named := false
		for _, source := range files {
			if source.Role != program.Copy && source.Role != program.Move && source.Role != program.Link || len(source.Name) > place.MaxPathBytes {
				continue
			}
			if strings.Contains(source.Name, program.Unknown) {
				r.guard(r.finder.Guard(to, place.NewFiles))
			}
			named = true
			for _, from := range r.locate(r.from, source.Name) {
				r.land(from, to, intoFolder, settled)
			}
		}
		if !named {
			r.guard(r.finder.Guard(to, place.NewFiles))
		}
		if !intoFolder && !r.keeps && r.finder.IsFile(to.Resolved) {
			for i := range r.part.Paths {
				if path := &r.part.Paths[i]; path.Given == to.Given && path.Access == action.Writes {
					path.Access = action.Replaces
				}
			}
		}
	}
}

func (r *reach) land(source, to action.Path, intoFolder, settled bool) {
	kind, exists := r.finder.Type(source.Resolved)
	landing := to
	if intoFolder {
		landing = r.finder.Path(to.Resolved, "./"+filepath.Base(source.Given))
		landing.Tree = kind.IsDir()
		if landing.Tree {
			r.addPath(landing, program.Fill, settled)
		} else {
			r.addPath(landing, program.Write, settled)
		}
	}
	if exists && !kind.IsDir() {
		r.change(landing, program.Write, true)
	} else {
		r.change(landing, program.Change, true)
		// Depending on slashes and options, a folder's contents can land straight in the destination.
		for _, name := range r.finder.Notable(source.Resolved) {
			r.change(r.finder.Path(to.Resolved, "./"+name), program.Change, true)
		}
	}
	if kind, exists := r.finder.Type(source.Given); exists && !kind.IsRegular() {
		if r.copied == nil {
			r.copied = map[string]bool{}
		}
		r.copied[landing.Resolved] = true
	}
}
