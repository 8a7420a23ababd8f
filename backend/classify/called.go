package classify

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
	"byleave/backend/classify/recipe"
)

// The limits on reading what an action calls. Past one of them a script is unread, which is no error.
const (
	MaxScriptBytes = 2 << 20
	// MaxScriptFiles, MaxScriptsBytes and MaxScriptCommands count all that one action reads.
	MaxScriptFiles    = 5000
	MaxScriptsBytes   = 16 << 20
	MaxScriptCommands = 50_000
	// MaxScriptDepth counts scripts that call scripts.
	MaxScriptDepth = 16
)

// How much text counts as one of MaxScriptCommands: of a file or an expansion, and of a command's words.
const bytesPerStep, bytesPerCommand = 2048, 128

// scriptWork is what a job knows of the scripts that it has read.
type scriptWork struct {
	// reader is a second job, which judges the text of scripts. Only there is reading set.
	reader  *job
	reading *reading
	// earlier is what the typed commands so far do to files.
	earlier earlierChanges
}

// layerCall is one program of a command, among its wrappers.
type layerCall struct {
	argv   []string
	from   origin
	effect *program.Effect
	// input is the file that it reads as its input.
	input string
}

// reading is the work of following one typed command into the text that it runs.
type reading struct {
	*job
	typed *command
	// basis states every file and text that was reached.
	basis keyBuilder
	shown []*shownScript
	named map[string][]*shownScript
	// calls is false for a call that is being followed, and true for one that has been.
	calls map[string]bool
	// judged has the commands that need not be judged again.
	judged map[string]bool
	at     frame
	// latest is the last command that was judged, and latestArgv its words.
	latest     *command
	latestArgv []string
	deletions
	// texts, bytes and steps count for the whole action.
	texts        map[string]fileText
	bytes, steps int
}

// readScripts takes in the project's text that a command would run.
func (c *command) readScripts(argv []string) {
	if r := c.reading; r != nil {
		r.follow(c)
		r.latest, r.latestArgv = c, argv
		return
	}
	defer c.earlier.note(c, argv)
	if c.inner.remote || !c.mayRunScripts() {
		return
	}
	r := c.newReading()
	r.follow(c)
	r.settleMissing()
	r.noteStop()
	if c.env.Blind || r.err != nil {
		r.basis.inexact = true
	}
	if r.basis.fields != nil || r.basis.inexact {
		c.key.addDigest('r', r.basis.digest())
		c.innermost.Exact = true
	}
	c.part.Scripts = r.scripts()
}

func (c *command) newReading() *reading {
	if c.reader == nil {
		// With moved set, it leaves clean-ups to weighDeletion.
		c.reader = &job{env: c.env, cwd: c.cwd, moved: true, finder: place.Finder{Home: c.env.Home, DataDir: c.env.DataDir, Blind: c.env.Blind, SessionProject: c.env.Project}}
		c.reader.reading = &reading{texts: map[string]fileText{}}
	}
	r := c.reader.reading
	*r = reading{job: c.reader, typed: c, named: map[string][]*shownScript{}, calls: map[string]bool{}, judged: map[string]bool{}, texts: r.texts, bytes: r.bytes, steps: r.steps}
	r.err, r.shellWork, r.secretWork = nil, shellWork{}, secretWork{}
	return r
}

func (c *command) mayRunScripts() bool {
	for i, layer := range c.layers {
		if name, _ := c.fileRunBy(i); name != "" || recipe.Runs(toolName(layer.argv[0]), layer.argv[1:]) || startedHooks(layer) != nil {
			return true
		}
	}
	return false
}

// toolName is a program's name without folder, version or extension.
func toolName(word string) string {
	name, _, _ := strings.Cut(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), "@")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// runner says how a file comes to run.
type runner uint8

const (
	// bySystem leaves it to the file's first line.
	bySystem runner = iota
	byShell
	bySourcing
	byOtherLanguage
)

// fileRunBy returns the file that a layer runs, if it does.
func (c *command) fileRunBy(i int) (name string, by runner) {
	layer := c.layers[i]
	name = layer.argv[0]
	if i > 0 && slices.Contains(c.layers[i-1].effect.Files, program.File{Name: name, Role: program.Read}) {
		outer := c.layers[i-1]
		if options := outer.argv[:max(0, len(outer.argv)-len(layer.argv))]; recipe.IsShell(toolName(outer.argv[0])) && !slices.Contains(options, "-n") {
			return name, byShell
		}
		return name, byOtherLanguage
	}
	switch tool := toolName(name); {
	case (name == "source" || name == ".") && len(layer.argv) > 1:
		return layer.argv[1], bySourcing
	case layer.effect.Input == program.Shell && layer.input != "":
		return layer.input, byShell
	case tool == "bun" || tool == "deno":
		if at := slices.IndexFunc(layer.argv, func(word string) bool { return slices.Contains(runtimeFiles, filepath.Ext(word)) }); at > 0 {
			if filepath.Ext(layer.argv[at]) == ".sh" {
				return layer.argv[at], byShell
			}
			return layer.argv[at], byOtherLanguage
		}
	case strings.Contains(name, "/") && !isInstalled(name):
		return name, bySystem
	}
	return "", bySystem
}

var runtimeFiles = []string{".js", ".mjs", ".cjs", ".ts", ".tsx", ".sh"}

// isInstalled reports whether a path is among the machine's own programs.
func isInstalled(path string) bool {
	return slices.ContainsFunc([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share", "/usr/local/bin", "/opt/homebrew", "/nix", "/snap", "/etc", "/dev"},
		func(dir string) bool { return place.Within(filepath.Clean(path), dir) })
}

// follow reads what each program of a command would run.
func (r *reading) follow(c *command) {
	for i, layer := range c.layers {
		name, by := c.fileRunBy(i)
		tool, hooks := toolName(layer.argv[0]), startedHooks(layer)
		if c.inner.remote || name == "" && !recipe.Runs(tool, layer.argv[1:]) && hooks == nil {
			continue
		}
		if layer.from.lost && !isRooted(name) {
			if c != r.typed {
				continue // the text that says where is in the key
			}
			if hooks == nil {
				r.unread(cmp.Or(name, tool), "runs in a folder that is settled only then")
			}
			r.basis.inexact = true
		}
		for _, dir := range layer.from.dirs {
			if name != "" && !strings.Contains(name, program.Unknown) && len(name) <= place.MaxPathBytes {
				args := layer.argv[max(0, slices.Index(layer.argv, name))+1:]
				r.followFile(c, fileCall{name: name, dir: dir, args: args, by: by})
			}
			if recipe.Runs(tool, layer.argv[1:]) {
				r.followPlan(c, append([]string{tool}, layer.argv[1:]...), dir)
			}
			if hooks != nil {
				r.followHooks(c, layer, dir, hooks)
			}
		}
	}
}

// once runs follow, unless the same call has been followed already or leads back to itself.
func (r *reading) once(name string, call []string, follow func()) {
	id := strings.Join(call, "\x01")
	finished, seen := r.calls[id]
	if r.at.doubtful && !seen {
		id += "\x02"
		finished, seen = r.calls[id]
	}
	switch {
	case finished || r.err != nil:
	case seen && r.at.restarts: // a script that starts itself again in another shell
	case seen:
		r.unread(name, recipe.WhyCyclic)
	case r.steps > MaxScriptCommands:
		r.unread(name, errTooMany.Error())
	case r.at.depth >= MaxScriptDepth:
		r.unread(name, "is called through too many other scripts to follow")
	default:
		r.calls[id] = false
		follow()
		r.calls[id] = true
	}
}

// fileCall is a file that is run, with its name as it was written.
type fileCall struct {
	name, dir string
	args      []string
	by        runner
	// quiet keeps it off the card unless a line is marked. hook has its text followed in any language.
	quiet, hook bool
}

func (r *reading) followFile(c *command, call fileCall) {
	path := r.finder.Path(call.dir, call.name)
	// The person's own set-up, such as ~/.bashrc, may hold secrets, and is the same from any folder.
	personal := call.by == bySourcing && !r.isProjects(path.Resolved, call.dir)
	// A replaced file gets its text from the script that is being read.
	if personal && isRooted(call.name) || r.replaced[path.Resolved] {
		return
	}
	r.basis.add('f', path.Resolved)
	if personal || call.by == byOtherLanguage {
		return
	}
	name := recipe.Shown(r.shownFrom(), path.Given)
	file := r.text(path)
	interpreter := recipe.Interpreter(file.text)
	foreign := call.by == bySystem && !recipe.IsShell(interpreter)
	if call.by == bySystem && interpreter == "" && c != r.typed && !slices.Contains([]string{"", ".sh", ".bash"}, filepath.Ext(name)) {
		foreign = true // the first word after a program that no variable in sight names
	}
	switch {
	case errors.Is(file.err, errCompiled):
		if c == r.typed {
			r.show(name, "").Unread = file.err.Error()
		}
		return
	case errors.Is(file.err, recipe.ErrWithheld) && call.by == bySourcing, foreign && !call.hook:
		return
	case errors.Is(file.err, fs.ErrNotExist):
		if c == r.typed && c.changedFiles && !call.hook {
			r.unread(name, "is not there yet, so it cannot be read")
		}
		return
	case file.err != nil:
		r.unread(name, file.err.Error())
		return
	}
	id := slices.Concat([]string{path.Resolved, call.dir, c.inner.settings}, call.args)
	if call.by == bySourcing { // each shell that reads it gets its variables and functions
		id = append(id, r.at.program)
	}
	r.once(name, id, func() {
		r.basis.add('t', file.digest)
		script := r.show(name, file.text)
		if script.quiet = script.quiet && (call.quiet || r.at.doubtful || call.by == bySourcing && c != r.typed && r.at.script.quiet); foreign {
			return
		}
		next := r.at.callee(script, call.args)
		next.program, next.file = call.name, call.name
		sc := c.scopeIn(call.dir)
		if call.by == bySourcing && c != r.typed {
			next.program, next.functions = r.at.program, r.at.functions
			if len(call.args) == 0 {
				next.args, next.argsKnown = r.at.args, r.at.argsKnown
			}
			defer func() { r.at.sourced = &sc.state }()
		}
		r.judgeText(sc, next, file.text)
	})
}

// isProjects reports whether a resolved path is in the session's project, in that of dir, or in a temporary folder.
func (r *reading) isProjects(path, dir string) bool {
	_, checkout := r.finder.Project(dir)
	return r.inProject(path) || place.Within(path, checkout) || r.finder.Scratch(path)
}

// scopeIn is the scope of a script that the command starts.
func (c *command) scopeIn(dir string) *scope {
	return &scope{dirs: []string{dir}, lost: strings.Contains(dir, program.Unknown), variables: c.inner.variables, wrapped: true}
}

func (r *reading) followPlan(c *command, words []string, dir string) {
	c.followed = true // if it has been before
	r.once(strings.Join(words, " "), append([]string{dir, c.inner.settings}, words...), func() {
		plan := recipe.For(recipe.Call{Words: words, Dir: dir, ShownFrom: r.shownFrom(), Variable: func(name string) (string, bool) {
			value, assigned := c.inner.lookUp(name)
			if !assigned && name == "HOME" {
				return c.valueOf(&c.inner, name)
			}
			return value, assigned
		}}, scriptDisk{r})
		for _, text := range plan.Basis {
			r.basis.add('t', text)
		}
		c.followed = len(plan.Recipes) > 0
		r.steps += plan.Work / bytesPerStep
		r.products = append(r.products, plan.Products)
		for _, each := range plan.Recipes {
			if each.Unread != "" {
				r.unread(each.Name, each.Unread)
				continue
			}
			script := r.show(each.Name, each.Text)
			script.quiet = script.quiet && r.at.doubtful
			for _, step := range each.Steps {
				next := r.at.callee(script, each.Args)
				next.firstLine = step.Line
				sc := c.scopeIn(each.Dir)
				for _, setting := range each.Settings {
					if variable, value, _ := strings.Cut(setting, "="); words[0] != "just" || strings.Contains(step.Shell, variable) {
						sc.remember(variable, value)
					}
				}
				r.judgeText(sc, next, step.Shell)
			}
		}
	})
}

// shownFrom is the folder from which the card names files.
func (r *reading) shownFrom() string { return cmp.Or(r.cwd, r.typed.inner.dirs[0]) }
