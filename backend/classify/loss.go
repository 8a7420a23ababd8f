package classify

import (
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

// The reasons for which a write loses something.
const (
	whyEmpties       = "empties a file"
	whyIrreplaceable = "replaces a file that Undo could not bring back"
	whyCleanup       = "deletes only build output, caches or what this session made"
)

// isCleanup reports whether what is at a settled path is proved to be nobody's
// work: this session made it, or it is build output or a cache that git ignores.
func (j *job) isCleanup(path action.Path) bool {
	// Work may have been moved there since the look, and a link's name says nothing of its target.
	if kind, _ := j.finder.Type(path.Given); j.moved || j.env.Blind || !kind.IsRegular() && !kind.IsDir() {
		return false
	}
	for at := path.Resolved; len(j.made) > 0 && at != filepath.Dir(at); at = filepath.Dir(at) {
		if j.made[at] {
			return true
		}
	}
	return j.finder.Exists(path.Resolved) && (j.env.Created != nil && j.env.Created(path.Resolved) || j.finder.IgnoredOutput(path.Resolved) && !j.finder.HoldsWork(path))
}

// weighRemoval makes a clean-up of a removal whose every target is one.
func (c *command) weighRemoval(effect *program.Effect) {
	if effect.Class != action.Destructive || !effect.Removes || c.loose || c.inner.remote {
		return
	}
	targets := c.removed(effect)
	if len(targets) == 0 || !c.allCleanup(targets) {
		return
	}
	effect.Class, effect.Why, c.part.Cleanup = action.Write, whyCleanup, true
	if effect.Printed != nil { // find deletes these, and not the folders that it starts from
		effect.Files = slices.DeleteFunc(effect.Files, func(file program.File) bool { return file.Role == program.Change })
		for _, target := range targets {
			effect.Files = append(effect.Files, program.File{Name: target.Given, Role: program.Change})
		}
	}
}

// removed returns all that a program may remove, or nil if that is not known.
func (c *command) removed(effect *program.Effect) (targets []action.Path) {
	if effect.Printed != nil {
		return c.found(effect)
	}
	for _, file := range effect.Files {
		switch {
		case file.Role != program.Change:
		case c.inner.found != nil && file.Name == program.FoundName && !c.dynamic:
			targets = append(targets, c.inner.found...)
		case !c.inner.settles(file.Name) || len(file.Name) > place.MaxPathBytes:
			return nil
		default:
			targets = append(targets, c.locate(c.inner.origin, file.Name)...)
		}
	}
	return targets
}

func (j *job) allCleanup(paths []action.Path) bool {
	return !slices.ContainsFunc(paths, func(p action.Path) bool { return !j.isCleanup(p) })
}

// found returns paths at or below which lies all that find would put out, or nil if they are not known.
func (c *command) found(find *program.Effect) (paths []action.Path) {
	globs := slices.DeleteFunc(slices.Clone(find.Filter.Globs), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	if find.Filter.Follows || c.loose || c.dynamic || c.inner.remote {
		return nil
	}
	for _, start := range find.Printed {
		if !c.inner.settles(start.Name) || len(start.Name) > place.MaxPathBytes {
			return nil
		}
		for _, dir := range c.locate(c.inner.origin, start.Name) {
			if len(globs) == 0 || c.isCleanup(dir) {
				paths = append(paths, dir)
				continue
			}
			named, whole := c.finder.Named(dir, globs)
			if !whole {
				return nil
			}
			paths = append(paths, named...)
		}
	}
	return paths
}

// noteMade remembers what a part creates, so that a later one may clean it up.
func (j *job) noteMade(path action.Path, role program.Role) {
	if role == program.Move || role == program.Link {
		j.moved = true
	}
	if path.New && (role == program.Write || role == program.Append) {
		if j.made == nil {
			j.made = map[string]bool{}
		}
		j.made[path.Resolved] = true
	}
}

// judgeLoss makes a part destructive if it empties one of paths, or replaces one that no restore point would hold.
func (j *job) judgeLoss(part *action.Part, paths []action.Path, empties bool) {
	for _, path := range paths {
		if part.Class == action.Destructive {
			return
		}
		if path.Access != action.Replaces && (!empties || path.Access != action.Writes) {
			continue
		}
		info := j.finder.Lstat(path.Resolved)
		switch {
		case info == nil || !info.Mode().IsRegular() || info.Size() == 0 || path.Resolved == j.missing:
		case !empties && info.Size() <= place.LargestRestorable && !j.finder.Private(path) && j.inSomeProject(path.Resolved):
			if !j.isCleanup(path) {
				part.Replaced = append(part.Replaced, path.Resolved)
			}
		case !empties && j.finder.Scratch(path.Resolved) && !j.inSomeProject(path.Resolved), j.isCleanup(path):
		case empties:
			raise(part, action.Destructive, whyEmpties)
		default:
			raise(part, action.Destructive, whyIrreplaceable)
		}
	}
}

func (j *job) inSomeProject(path string) bool {
	repository, _ := j.finder.Repository(filepath.Dir(path))
	return repository != "" || j.inProject(path) || place.Within(path, j.workingProject())
}

func (j *job) workingProject() string {
	project, _ := j.finder.Project(j.cwd)
	return project
}

// printsNothing reports whether a command's output is empty, or only a line break.
func (c *command) printsNothing(argv []string) bool {
	argv = argv[min(len(c.wrappers), len(argv)):]
	if len(argv) == 0 {
		return len(c.wrappers) == 0 && !c.compound
	}
	blank := func(allowed ...string) bool {
		return !slices.ContainsFunc(argv[1:], func(word string) bool { return !slices.Contains(allowed, word) })
	}
	switch c.innermost.Program {
	case ":", "true", "false":
		return true
	case "echo", "printf":
		return blank("", "-n", "-e", "-ne", "%s", `\n`)
	case "cat":
		return len(argv) > 1 && blank("/dev/null") || len(argv) == 1 && c.inner.input.empty
	case "head", "tail":
		return len(argv) > 1 && argv[len(argv)-1] == "/dev/null" || slices.Contains([]string{"-c0", "-n0", "-0"}, argv[min(1, len(argv)-1)]) ||
			len(argv) > 2 && (argv[1] == "-c" || argv[1] == "-n") && argv[2] == "0"
	}
	return false
}

// judgeWrites looks for what the command's redirections and its program would lose.
func (c *command) judgeWrites(argv []string) {
	if c.inner.remote && !c.innermost.Remote && len(c.wrappers) == 0 {
		return
	}
	redirected, own := c.part.Paths[:c.redirectedPaths], c.part.Paths[c.redirectedPaths:]
	for i, path := range redirected {
		if path.Access != action.Replaces || !c.spend(len(c.part.Paths)) {
			continue
		}
		// The shell cuts a file short before the program can read it.
		readToo := slices.ContainsFunc(c.part.Paths, func(p action.Path) bool { return p.Access == action.Reads && p.Resolved == path.Resolved })
		c.judgeLoss(&c.part, redirected[i:i+1], c.printsNothing(argv) || readToo && c.innermost.Printed == nil)
	}
	if c.truncatesUnknown && c.printsNothing(argv) {
		raise(&c.part, action.Destructive, whyEmpties)
	}
	if !c.inner.remote || c.innermost.Remote {
		c.noticeOutput(argv, own)
		copiesInput := slices.Contains([]string{"tee", "sponge"}, c.innermost.Program) && !slices.Contains(argv, "-a") && !slices.Contains(argv, "--append")
		c.judgeLoss(&c.part, own, c.empties || copiesInput && c.inner.input.empty)
	}
}

// outputOptions name the file that a program saves its result in, whatever the program.
var outputOptions = verb.NewSet("-o -out -keyout --out --output --outfile --out-file --output-file")

// noticeOutput marks a private file that a program with no line for it is told to save in.
func (c *command) noticeOutput(argv []string, paths []action.Path) {
	for i, text := range argv {
		option, name, attached := strings.Cut(text, "=")
		if !attached && i+1 < len(argv) {
			name = argv[i+1]
		}
		if !outputOptions.Has(option) && (option != "-f" || c.innermost.Program != "ssh-keygen" || !slices.Contains(argv, "-t")) || len(name) > place.MaxPathBytes {
			continue
		}
		c.spend(len(paths))
		target := c.locate(c.inner.origin, name)[0]
		for k := 0; k < len(paths) && c.err == nil; k++ {
			if paths[k].Access == action.Writes && paths[k].Given == target.Given && c.finder.IsFile(target.Resolved) && c.finder.Private(target) {
				paths[k].Access = action.Replaces
			}
		}
	}
}
