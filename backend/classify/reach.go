package classify

import (
	"cmp"
	"os"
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
}

// settles reports whether name leads to a place that is known now.
func (o origin) settles(name string) bool {
	return !strings.Contains(name, program.Unknown) && (!o.lost || isRooted(name))
}

func isRooted(name string) bool {
	return filepath.IsAbs(name) || name == "~" || strings.HasPrefix(name, "~/")
}

// or returns an origin that covers both.
func (o origin) or(other origin) origin {
	o.lost = o.lost || other.lost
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
		return origin{dirs: from.dirs, lost: true}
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

// reach works out what a part does to the files that it names.
type reach struct {
	// skipsIgnored is set for a search that leaves out what git ignores.
	skipsIgnored bool
	*job
	part  *action.Part
	from  origin
	globs []string
	// remote is set when the files may be on another machine.
	remote bool

	// writes is set once it changes a file, and strays once that may be outside the project.
	writes, strays bool
	// opensUnknown and changesUnknown are set when it does so to a file whose name is computed.
	opensUnknown, changesUnknown bool
}

func (r *reach) editsOnlyProject() bool { return r.writes && !r.strays }

// files takes in all the files of one program.
func (r *reach) files(files []program.File) {
	for _, file := range files {
		if !r.withinLimits() {
			return
		}
		r.file(file)
		if file.Role == program.Into {
			r.countWords(len(files))
			r.into(file.Name, files)
		}
	}
}

func (r *reach) file(file program.File) {
	name, role := file.Name, file.Role
	if name == program.LogFile {
		name = filepath.Join(r.env.DataDir, "byleave.db")
	}
	if (role == program.Write || role == program.Into) && program.IsSink(name) {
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
			r.part.Paths = append(r.part.Paths, path)
		}
	}
	if strings.Contains(name, program.Unknown) {
		r.opensUnknown = r.opensUnknown || opens(role)
		r.changesUnknown = r.changesUnknown || slices.Contains([]program.Role{program.Write, program.Update, program.Change, program.Move, program.Into}, role)
	}
}

// passesOver reports whether a word that may be anything shows no sign of being a path.
func (r *reach) passesOver(name string, path action.Path, role program.Role) bool {
	if role == program.Any && (strings.ContainsAny(name, "./") && !strings.Contains(name, " ") || place.Exists(path.Given)) {
		return false
	}
	return !r.finder.Private(path) && r.finder.GuardByName(path) == ""
}

func reachesBelow(role program.Role) bool {
	return slices.Contains([]program.Role{program.List, program.Search, program.Skim, program.Change, program.Fill, program.Copy, program.Move, program.Link}, role)
}

func opens(role program.Role) bool {
	return !slices.Contains([]program.Role{program.Name, program.List, program.Write, program.Change, program.Fill, program.Into}, role)
}

// read adds the private files that the role would open at path.
func (r *reach) read(path action.Path, role program.Role, settled bool) {
	switch {
	case !opens(role):
	case reachesBelow(role):
		for _, found := range r.finder.PrivateIn(path, place.Filter{Hidden: role != program.Skim, Only: r.globs}) {
			if !r.skipsIgnored || found == path || !place.Ignored(found.Given) {
				r.addPrivate(found, settled)
			}
		}
	case r.finder.Private(path) && (filepath.Base(path.Given) != ".env" || !place.IsDir(path.Resolved)):
		r.addPrivate(path, settled)
	}
}

func (j *job) addPrivate(path action.Path, settled bool) {
	var key string
	if settled {
		key = fileKey(action.KindRead, path.Resolved)
	}
	if j.seenPrivate == nil {
		j.seenPrivate = map[string]bool{}
	}
	if j.seenPrivate[key+path.Given] {
		return
	}
	j.seenPrivate[key+path.Given] = true
	j.private = append(j.private, action.Part{
		Kind: action.KindRead, Class: action.Read, Private: true, Text: path.Given,
		Why: "reads a file that may hold secrets", Key: key, Paths: []action.Path{path},
	})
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
	case program.Write, program.Update, program.Into:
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

// into follows the sources among files to where they land.
func (r *reach) into(destination string, files []program.File) {
	if program.IsSink(destination) || len(destination) > place.MaxPathBytes {
		return
	}
	for _, to := range r.locate(r.from, destination) {
		intoFolder := place.IsDir(to.Resolved) || strings.HasSuffix(destination, "/")
		named := false
		for _, source := range files {
			if !r.withinLimits() {
				return
			}
			if source.Role != program.Copy && source.Role != program.Move && source.Role != program.Link || len(source.Name) > place.MaxPathBytes {
				continue
			}
			if strings.Contains(source.Name, program.Unknown) {
				r.guard(r.finder.Guard(to, place.NewFiles))
			}
			named = true
			for _, from := range r.locate(r.from, source.Name) {
				r.land(from, to, intoFolder)
			}
		}
		if !named {
			r.guard(r.finder.Guard(to, place.NewFiles))
		}
	}
}

func (r *reach) land(source, to action.Path, intoFolder bool) {
	landing := to
	if intoFolder {
		landing = r.finder.Path(to.Resolved, "./"+filepath.Base(source.Given))
		r.part.Paths = append(r.part.Paths, landing)
	}
	role := program.Change
	if info, err := os.Stat(source.Resolved); err == nil && !info.IsDir() {
		role = program.Write
	}
	r.change(landing, role, true)
	// Depending on slashes and options, a folder's contents can land straight in the destination.
	for _, entry := range r.finder.Entries(source.Resolved) {
		r.change(r.finder.Path(to.Resolved, "./"+entry.Name()), program.Change, true)
	}
	if info, err := os.Lstat(source.Given); err == nil && !info.Mode().IsRegular() {
		if r.copied == nil {
			r.copied = map[string]bool{}
		}
		r.copied[landing.Resolved] = true
	}
}
