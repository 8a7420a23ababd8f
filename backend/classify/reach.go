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

// reach works out what a part does to the files that it names.
type reach struct {
	*job
	part   *action.Part
	from   origin
	filter place.Filter
	// remote is set when the files may be on another machine.
	remote bool
	// keeps is set when it leaves alone, or backs up, a file that is in its way.
	keeps bool

	// writes is set once it changes a file, and strays once that may be outside the project.
	writes, strays bool
	// opensUnknown and changesUnknown are set when it does so to a file whose name is computed.
	opensUnknown, changesUnknown bool
	// searchesUnknown is set when it also descends there, and unnamed when that file may be any private one.
	searchesUnknown, unnamed bool
}

func (r *reach) editsOnlyProject() bool { return r.writes && !r.strays }

// files takes in all the files of one program.
func (r *reach) files(files []program.File) {
	destinations := 0
	for _, file := range files {
		if r.err != nil {
			return
		}
		r.file(file)
		if file.Role == program.Into {
			if destinations++; destinations > 1 { // each source is followed to each
				r.countWords(len(files))
			}
			r.into(file.Name, files)
		}
	}
}

func (r *reach) file(file program.File) {
	name, role := file.Name, file.Role
	if name == program.LogFile {
		name = filepath.Join(r.env.DataDir, "byleave.db")
	}
	if (role == program.Write || role == program.Append || role == program.Into) && program.IsSink(name) {
		return
	}
	vague := role == program.Any || role == program.Mention
	if len(name) > place.MaxPathBytes {
		if !vague {
			r.guard("names a path that is too long to check")
		}
		return
	}
	if vague && strings.Contains(name, "\n") {
		return
	}
	settled := r.from.settles(name) && !r.remote
	for _, path := range r.locate(r.from, name) {
		if vague && r.passesOver(name, path, role) {
			continue
		}
		r.read(path, role, settled)
		r.change(path, role, settled)
		if name != program.Unknown {
			path.Tree = reachesBelow(role) || strings.Contains(name, program.Unknown)
			r.addPath(path, role, settled)
		}
	}
	if strings.Contains(name, program.Unknown) {
		r.opensUnknown = r.opensUnknown || opens(role)
		r.searchesUnknown = r.searchesUnknown || role == program.Search || role == program.Skim || role == program.Copy
		r.unnamed = r.unnamed || opens(role) && !vague && !strings.HasPrefix(name, "/dev/fd/") && mayHideSecret(name, role)
		r.moved = r.moved || role == program.Move || role == program.Link
		r.changesUnknown = r.changesUnknown || slices.Contains([]program.Role{program.Write, program.Append, program.Update, program.Change, program.Move, program.Into}, role)
	}
}

// passesOver reports whether a word that may be anything shows no sign of being a path.
func (r *reach) passesOver(name string, path action.Path, role program.Role) bool {
	if role == program.Any && (strings.ContainsAny(name, "./") && !strings.Contains(name, " ") || r.finder.Exists(path.Given)) {
		return false
	}
	return !r.finder.Private(path) && r.finder.GuardByName(path) == ""
}

func reachesBelow(role program.Role) bool {
	return slices.Contains([]program.Role{program.List, program.Search, program.Skim, program.Change, program.Fill, program.Copy, program.Move, program.Link}, role)
}

func opens(role program.Role) bool {
	return !slices.Contains([]program.Role{program.Name, program.List, program.Write, program.Append, program.Change, program.Fill, program.Into}, role)
}

// read adds the private files that the role would open at path.
func (r *reach) read(path action.Path, role program.Role, settled bool) {
	switch {
	case !opens(role):
	case (!settled || r.env.Blind) && place.PrivateByName(path):
		r.addPrivate(path, settled, false)
	case reachesBelow(role):
		filter := r.filter
		if filter.Hidden = filter.Hidden || role != program.Skim; role == program.Move || role == program.Link {
			filter.Depth = 1 // what lies deeper keeps its name, and stays private
		}
		for _, found := range r.finder.PrivateIn(path, r.from.dirs[0], filter) {
			r.addPrivate(found, settled, settled && found.Given != path.Given && (role == program.Search || role == program.Skim))
		}
	case r.finder.Private(path):
		r.addPrivate(path, settled, false)
	}
}

func (r *reach) addPrivate(path action.Path, settled, searched bool) {
	j := r.job
	var key string
	if settled {
		key = fileKey(action.KindRead, path.Resolved)
	}
	if !j.firstSight(key + path.Given) {
		if i := slices.IndexFunc(j.private, func(p action.Part) bool { return p.Searched && p.Text == path.Given }); i >= 0 && !searched {
			j.private[i].Searched = false
		}
		return
	}
	j.private = append(j.private, action.Part{
		Kind: action.KindRead, Class: action.Read, Private: true, Searched: searched, Text: path.Given,
		Why: "reads a file that may hold secrets", Key: key, Paths: []action.Path{path},
	})
	if !r.remote {
		j.situate(&j.private[len(j.private)-1], r.from)
	}
}

// change notes what the role would alter at path.
func (r *reach) change(path action.Path, role program.Role, settled bool) {
	switch role {
	case program.Any, program.Mention:
		if r.part.Class != action.Read {
			r.guard(r.finder.GuardByName(path))
		}
		return
	case program.Link: // a link is a second way to change its source
		r.guard(r.finder.Guard(path, place.NewFiles))
		return
	case program.Write, program.Append, program.Update, program.Into:
		r.guard(r.finder.Guard(path, place.Itself))
	case program.Fill:
		r.guard(r.finder.Guard(path, place.NewFiles))
	case program.Change, program.Move:
		r.guard(r.finder.Guard(path, place.Everything))
	default:
		return
	}
	r.writes = true
	r.strays = r.strays || !settled || !r.inProject(path.Resolved) || r.belowCopy(path.Resolved)
	if isDisk(path.Resolved) {
		raise(r.part, action.Destructive, "overwrites a disk")
	}
}

// belowCopy reports whether path may lead through a link that an earlier command put there.
func (r *reach) belowCopy(path string) bool {
	for ; len(r.copied) > 0 && path != filepath.Dir(path); path = filepath.Dir(path) {
		if r.copied[path] {
			return true
		}
	}
	return false
}

func isDisk(path string) bool {
	name, ok := strings.CutPrefix(filepath.ToSlash(path), "/dev/")
	return ok && slices.ContainsFunc([]string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "dm-", "md", "loop"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (r *reach) guard(reason string) { r.part.Guarded = cmp.Or(r.part.Guarded, reason) }
