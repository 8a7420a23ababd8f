package classify

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
	"byleave/backend/classify/recipe"
	"byleave/backend/classify/verb"
)

const whyUnknownTarget = "deletes something whose name is settled only when it runs"

var (
	// scriptOutput names what builds leave behind, beyond what counts as a clean-up when it is typed.
	// That the project's own script deletes it, and git ignores it, is the rest of the proof.
	scriptOutput = strings.Fields(`lib libs es esm cjs umd types typings bin gen generated tmp temp .tmp .temp cache public site docs pkg release debug
		dist* *dist *build* *-out *output .deps .libs *.cache *cache *coverage* *.dsym *.stamp stamp-* *.tmp *.log *.map *.d.ts *.js *.mjs *.cjs *.css
		*.a *.la *.lo *.d *.so *.so.* *.dylib *.dll *.exe *.obj *.elf *.hex *.wasm *.gcda *.gcno *.gcov *.pc *.jar *.whl *.tgz *.vsix *.tar.gz *~`)
	// configureOutput is made by configure, whether or not git ignores it.
	configureOutput = strings.Fields(`conftest conftest[0-9]* conftest.[^p]* confdefs.h confcache config.log config.status config.cache configure.log a.out`)
)

var folderName = regexp.MustCompile(`^\pL[^.]*$`)

func namedAs(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if !strings.Contains(pattern, "[") {
			return verb.Match(pattern, name)
		}
		matches, _ := filepath.Match(pattern, name)
		return matches
	})
}

// deletions is what is needed to tell a script's clean-ups from its losses. All paths are resolved.
type deletions struct {
	// created is what the scripts create, and replaced what they write anew.
	created, replaced map[string]bool
	products          []map[string]bool
	moves             earlierChanges
	// missing are the deletions of folders that are not there. They count unless a script makes the folder.
	missing []loss
}

type loss struct {
	at   frame
	why  string
	path action.Path
}

// target is something that a command deletes or empties.
type target struct {
	name string
	// globs pick the files below it.
	globs []string
}

// targets lists what a destructive command does away with, if that is files.
func (r *reading) targets(c *command) (targets []target, ofFiles bool) {
	effect := &c.innermost
	if effect.Class != action.Destructive {
		for _, path := range c.part.Paths {
			if path.Access >= action.Replaces && c.part.Why != program.WhyOpaque {
				targets = append(targets, target{name: path.Given})
			}
		}
		if c.truncatesUnknown && c.part.Why == whyEmpties || targets != nil && (c.changesUnknown || !c.inner.sure()) {
			return []target{{name: program.Unknown}}, true
		}
		return targets, targets != nil
	}
	for _, file := range effect.Files {
		if file.Role == program.Change || file.Role == program.Write || file.Role == program.Into {
			targets = append(targets, target{file.Name, effect.Filter.Globs})
		}
	}
	if strings.HasPrefix(effect.Why, "runs code") {
		return deletedByCode(strings.Join(r.latestArgv, " "))
	}
	// What find hands on is below where it starts.
	if n := len(r.printed); n > 0 && c.changesUnknown && c.partial && len(r.printed[n-1].files) > 0 && r.printed[n-1].files[0].Role == program.Search {
		targets = nil
		for _, start := range r.printed[n-1].files {
			targets = append(targets, target{start.Name, r.printed[n-1].filter.Globs})
		}
	}
	if targets == nil && slices.Contains([]string{"rm", "rmdir", "rimraf"}, effect.Program) {
		return nil, true
	}
	return targets, targets != nil
}

// fileDeletion is a call in inline code that deletes a file, with the name if that is spelled out.
var fileDeletion = regexp.MustCompile(`\b(?:rm|rmdir|unlink|rmtree|rimraf|remove|emptyDir)(?:Sync)?\(\s*(?:['"]([^'"]+)['"]\s*[,)])?`)

func deletedByCode(code string) (targets []target, ofFiles bool) {
	for _, call := range fileDeletion.FindAllStringSubmatch(code, -1) {
		targets = append(targets, target{name: cmp.Or(call[1], program.Unknown)})
	}
	var rest program.Effect
	rest.Inspect(program.Code, fileDeletion.ReplaceAllString(code, "f("))
	return targets, targets != nil && rest.Class != action.Destructive
}

func (r *reading) namesOutput(path string) bool {
	return place.IsBuildOutput(path) || namedAs(scriptOutput, strings.ToLower(filepath.Base(path))) || namedAs(configureOutput, filepath.Base(path))
}

// weighDeletion reports whether a command plainly deletes somebody's work.
func (r *reading) weighDeletion(c *command, targets []target) (plain bool) {
	recursive := c.innermost.Program != "rm" && c.innermost.Program != "unlink" || slices.ContainsFunc(r.latestArgv, func(word string) bool {
		return word == "--recursive" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, "rR")
	})
	for _, t := range targets {
		switch {
		case c.innermost.Program == "rmdir", c.innermost.Program == "find" && slices.Contains(r.latestArgv, "-empty"): // nothing is in them
		case strings.Contains(t.name, program.Unknown) || strings.Contains(t.name, computedText) || len(t.name) > place.MaxPathBytes,
			!c.inner.remote && !c.inner.sure() && !isRooted(t.name):
			r.at.script.mark(r.at.line, whyUnknownTarget, false)
		case c.inner.remote:
			if why := "deletes " + t.name + " on another machine"; !r.namesOutput(t.name) && r.point(why) {
				r.raise(r.at.script, action.Destructive, why)
			}
		default:
			plain = r.weighTarget(c, t, recursive) || plain
		}
	}
	return plain
}

func (r *reading) weighTarget(c *command, t target, recursive bool) (plain bool) {
	dir, names := c.inner.dirs[0], []string{t.name}
	if strings.ContainsAny(t.name, "*?[{") { // the shell found no match, or rimraf expands it
		names = r.finder.Glob(dir, t.name)
		if before, after, deep := strings.Cut(t.name, "**/"); deep && !r.namesOutput(after) {
			names = append(names, r.finder.Glob(dir, before+after)...)
		}
	}
	if globs := slices.DeleteFunc(slices.Clone(t.globs), func(glob string) bool { return strings.HasPrefix(glob, "!") }); len(globs) > 0 {
		names = r.namesBelow(dir, names, globs)
	}
	for _, name := range names {
		path := r.finder.Path(dir, name)
		if kind, _ := r.finder.Type(path.Given); kind&fs.ModeSymlink != 0 && !strings.HasSuffix(name, "/") && c.innermost.Class == action.Destructive {
			continue // only the link goes
		}
		why := "deletes " + recipe.Shown(r.shownFrom(), path.Given)
		if c.innermost.Class != action.Destructive || c.innermost.Program == "git" {
			why = c.part.Why
		} else if c.innermost.Program == "find" && t.globs == nil {
			why = "deletes files in " + strings.TrimPrefix(why, "deletes ")
		}
		path.Access, path.Tree = action.Deletes, r.finder.IsDir(path.Resolved)
		switch {
		case r.movedInto(path.Resolved):
		case r.spare(path, dir):
			continue
		case !r.finder.Exists(path.Resolved) && (r.isProjects(path.Resolved, dir) || !recursive && !place.Within(path.Resolved, r.env.Home)):
			if recursive && !r.finder.Ignored(path.Resolved) && !r.belowOutput(path.Resolved, dir) && folderName.MatchString(filepath.Base(name)) {
				r.missing = append(r.missing, loss{r.at, why, path})
			}
			continue
		}
		r.lose(loss{r.at, why, path})
		plain = true
	}
	return plain
}

// namesBelow returns what find would pick below some folders. What is always build output needs no look.
func (r *reading) namesBelow(dir string, starts, globs []string) (names []string) {
	if globs = slices.DeleteFunc(globs, place.IsBuildOutput); len(globs) == 0 {
		return nil
	}
	for _, start := range starts {
		found, whole := r.finder.Named(r.finder.Path(dir, start), globs)
		if !whole {
			return starts
		}
		for _, path := range found {
			if !place.IsBuildOutput(path.Given) {
				names = append(names, path.Given)
			}
		}
	}
	return names
}

func (r *reading) lose(l loss) {
	outer := r.at
	if r.at = l.at; r.point(l.why) {
		r.raise(l.at.script, action.Destructive, l.why)
		r.typed.part.Paths = append(r.typed.part.Paths, l.path)
	}
	r.at = outer
}

func (r *reading) settleMissing() {
	for _, l := range r.missing {
		if !r.created[l.path.Resolved] {
			r.lose(l)
		}
	}
}

// belowOutput reports whether a path, or a folder between it and the project's top, is named as output.
func (r *reading) belowOutput(path, dir string) bool {
	_, top := r.finder.Project(dir)
	for ; path != top && place.Within(path, top); path = filepath.Dir(path) {
		if r.namesOutput(path) {
			return true
		}
	}
	return false
}

// spare reports whether what is at a path is nobody's work.
func (r *reading) spare(p action.Path, dir string) bool {
	path := p.Resolved
	project, top := r.finder.Project(dir)
	switch {
	case r.created[path], r.env.Created != nil && r.env.Created(path), program.IsSink(p.Given):
		return true
	case place.Within(top, path) || place.Within(project, path) || place.Within(r.env.Project, path):
		return false
	case !place.Within(path, top) && !r.inProject(path):
		repository, _ := r.finder.Repository(path)
		return repository == "" && r.finder.Scratch(path) || r.finder.IgnoredOutput(path)
	case !r.finder.Exists(path) || r.finder.Private(p):
		return false
	case r.finder.IgnoredOutput(path), r.belowOutput(path, dir) && r.finder.Ignored(path):
		return !r.finder.HoldsWork(p)
	case r.finder.IsDir(path):
		return false
	}
	info := r.finder.Lstat(path)
	return namedAs(configureOutput, filepath.Base(path)) || slices.ContainsFunc(r.products, func(products map[string]bool) bool { return products[p.Given] }) ||
		info != nil && info.Mode()&0o111 != 0 && filepath.Ext(path) == "" && r.finder.Ignored(path)
}

// movedInto reports whether an earlier command puts somebody's work at or below a path.
func (r *reading) movedInto(path string) bool {
	for _, m := range slices.Concat(r.typed.earlier.moves, r.moves.moves) {
		if slices.ContainsFunc(m.to, func(to action.Path) bool {
			return place.Within(to.Resolved, path) || filepath.Dir(path) == to.Resolved && !r.finder.Exists(path)
		}) &&
			slices.ContainsFunc(m.from, func(from action.Path) bool {
				return r.finder.Exists(from.Resolved) && !r.spare(from, filepath.Dir(from.Resolved))
			}) {
			return true
		}
	}
	return false
}

// noteChanges records what a command of a script makes, for those after it.
func (r *reading) noteChanges(c *command) {
	if r.at.doubtful || c.inner.remote || !c.inner.sure() {
		return
	}
	if r.created == nil {
		r.created, r.replaced = map[string]bool{}, map[string]bool{}
	}
	if len(r.moves.moves) < maxRounds {
		r.moves.noteMove(c)
	}
	for _, path := range c.part.Paths {
		if path.New && c.part.Class != action.Destructive {
			r.created[path.Resolved] = true
		}
		if path.Access == action.Replaces && c.redirected != nil {
			r.replaced[path.Resolved] = true
		}
		// Patterns, modes and the sandbox go by where a part changes files.
		if c.writes && !c.changesUnknown && path.Access != action.Reads && !r.isProjects(path.Resolved, c.inner.dirs[0]) && len(r.typed.part.Paths) < maxVariables {
			r.typed.part.Paths = with(r.typed.part.Paths, path)
		}
	}
}
