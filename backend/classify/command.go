package classify

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

// command is one simple command on its way to becoming a part.
type command struct {
	*job
	part action.Part
	// inner is the scope as the program sees it, under its settings and wrappers.
	inner scope
	key   keyBuilder
	// partial is set when the words do not tell the whole story.
	partial bool
	// writes and strays are those of reach; strays is also set by anything that is more than an edit.
	writes, strays bool
	// dynamic, loose, globs and madeUp are set when any word is so.
	dynamic, loose, globs bool
	madeUp                bool
	// These gather those of reach. opensMadeUp is set when it shows a file whose name nothing accounts for.
	opensUnknown, searchesUnknown, changesUnknown, unnamed, opensMadeUp bool
	// empties is set when its program leaves files empty, truncatesUnknown when a redirection replaces a computed name.
	empties, truncatesUnknown bool
	// compound is set for the redirections of a block, and runsCode when computed text is part of code that it runs.
	compound, runsCode bool
	// secrets are the secret variables in its words, and variables those that its program prints by name.
	secrets, variables []string
	// discardsOutput is set when its standard output goes nowhere.
	discardsOutput bool
	// reveals says what else of the kind it prints.
	reveals string
	// redirectedPaths counts the part's paths that come from redirections, and plainWords the words of harmless wrappers.
	redirectedPaths, plainWords int
	// redirected are the files that its redirections write.
	redirected []string
	// innermost is what the last program under the wrappers does.
	innermost   program.Effect
	programPath string
	// wrappers are the words before that program.
	wrappers []string
	// layers are its programs, from the outermost. followed is set once a task of theirs has been read.
	layers   []layerCall
	followed bool
	// beside is what the command runs in turn. It is judged once the command's own key is known.
	beside []func(context string)
}

// output is what a command prints, where its words show that.
type output struct {
	text string
	// exact is set when text is all of it, and numeric when it is some number.
	exact, numeric bool
	// listed is set when it is only names that a listing put out, and empty when it is nothing.
	listed, empty bool
}

func (j *job) newCommand(sc *scope, text string) *command {
	c := &command{job: j, inner: *sc, loose: sc.loose, strays: sc.wrapped, partial: sc.wrapped}
	c.part = action.Part{Kind: action.KindCommand, Class: action.Read, Text: text, Why: program.WhyLooks}
	c.key.addDigest('c', sc.context)
	return c
}

func (j *job) simple(sc *scope, stmt *syntax.Stmt, call *syntax.CallExpr) {
	secrets := len(j.expandedSecrets)
	words := j.expandWords(sc, call.Args)
	c := j.newCommand(sc, statementText(sc, stmt))
	settings := &c.inner.state
	if len(words) == 0 {
		settings, c.part.Why = &sc.state, whySets
	}
	for _, assign := range call.Assigns {
		if j.assignment(sc, settings, assign, len(words) > 0) && !onlySplitsInput(assign, words) {
			raise(&c.part, action.Write, whyRiskySetting)
		}
		if len(words) == 0 {
			value, _ := settings.lookUp(assign.Name.Value)
			c.key.add('=', assign.Name.Value)
			c.key.addWord(literal(value))
		}
	}
	for _, redirect := range stmt.Redirs {
		c.redirect(sc, redirect)
	}
	if j.err != nil {
		return
	}
	argv := j.globbed(sc.origin, words)
	c.secrets = j.takeSecrets(secrets)
	c.run(words, argv)
	j.output = c.prints(argv, len(stmt.Redirs))
	j.output.listed, j.output.empty = c.lists(), c.printsNothing(argv)
	j.finder.GlobsHidden = j.finder.GlobsHidden || showsHiddenNames(argv)
	c.changeShell(sc, argv)
}

// showsHiddenNames recognises the options of bash and zsh with which globs match names that start with a dot.
func showsHiddenNames(argv []string) bool {
	return len(argv) > 1 && (argv[0] == "shopt" || argv[0] == "setopt") && slices.ContainsFunc(argv[1:], func(word string) bool {
		word = strings.ToLower(strings.ReplaceAll(word, "_", ""))
		return word == "dotglob" || word == "globdots"
	})
}

// onlySplitsInput recognises the usual "IFS= read".
func onlySplitsInput(assign *syntax.Assign, words []word) bool {
	return assign.Name.Value == "IFS" && len(words) > 0 && words[0].text == "read"
}

// run judges the words, as written and as the program receives them, and adds the parts.
func (c *command) run(words []word, argv []string) {
	shown := make([]string, len(words))
	for i, w := range words {
		c.key.addWord(w)
		shown[i] = w.shown
		c.dynamic = c.dynamic || w.dynamic || strings.Contains(w.text, program.Unknown)
		c.loose, c.madeUp = c.loose || w.loose, c.madeUp || w.madeUp
		c.globs = c.globs || w.pattern != ""
		// An earlier command may make a file, such as "--output=x", that the glob then passes as an option.
		c.loose = c.loose || c.changedFiles && w.pattern != "" && strings.IndexByte("*?[-", w.pattern[0]) >= 0
	}
	if len(shown) > 0 && !slices.Equal(shown, argv) {
		c.spell(shown[0], shown[1:])
	}
	c.redirectedPaths = len(c.part.Paths)
	c.unwrap(argv)
	c.takeInput()
	c.judgeWrites(argv)
	// git takes most computed words for revisions, and a count shows nothing.
	c.opensMadeUp = c.unnamed && c.madeUp && c.innermost.Shows && !c.innermost.Edit && c.innermost.Program != "git" && c.innermost.Program != "wc"
	if c.inner.tainted && len(argv) > 0 && !builtins.Has(argv[0]) {
		raise(&c.part, action.Write, "runs with a variable that can change what it does")
		c.strays = true
	}
	if c.inner.loose {
		raise(&c.part, action.Write, "has computed text in it, which could run anything")
	}
	// A process number can come from anywhere in the text, as in "kill $(pgrep byleave)".
	if c.innermost.Program == "kill" && (c.dynamic || c.loose) && strings.Contains(strings.ToLower(c.inner.source), "byleave") {
		c.part.Guarded = "may stop the gate"
	}
	for _, name := range folderVariables {
		if folder, assigned := c.inner.lookUp(name); assigned {
			c.alsoActsIn(folder)
		}
	}
	c.situate(&c.part, c.inner.onThisMachine())
	c.part.Remote = c.inner.remote && (!c.innermost.Remote || len(c.wrappers) > 0)
	c.followPrinted()
	c.readScripts(argv)
	c.key.addDigest('s', c.inner.settings)
	digest := c.key.digest()
	c.part.Key = commandKey(digest)
	if flash := c.part.Flash; flash != nil {
		c.part.Key = c.finishFlash(flash, digest)
	}
	c.noteWords(shown)
	c.noteSecrets(digest)
	c.part.ProjectEdit = c.writes && !c.strays
	c.emit(&c.part, digest)
	for _, judge := range c.beside {
		judge(digest)
	}
}

// builtins start no program, so no exported variable changes them.
var builtins = verb.NewSet("echo printf cd pwd true false : test [ exit read")

// unwrap judges each program from the outermost wrapper inwards.
func (c *command) unwrap(argv []string) {
	for layers := 1; len(argv) > 0 && c.err == nil; layers++ {
		if c.depth+layers > MaxNesting {
			c.fail(errNesting)
		}
		wrapped := c.layer(argv)
		if wrapped != nil {
			c.wrappers = append(c.wrappers, argv[:max(1, len(argv)-len(wrapped))]...)
		}
		argv = wrapped
	}
}

// layer judges one program, and returns the command that it wraps.
func (c *command) layer(argv []string) []string {
	from := c.inner.origin
	effect := program.Judge(program.Call{Words: argv, Loose: c.loose, Exists: func(name string) bool {
		return slices.ContainsFunc(c.locate(from, name), func(p action.Path) bool { return c.finder.Exists(p.Given) })
	}})
	c.spell(argv[0], argv[1:])
	if effect.Plain != nil {
		c.spell(argv[0], effect.Plain[1:])
	}
	if effect.Synonymous != nil {
		c.spell(argv[0], effect.Synonymous[1:])
	}
	if effect.Dir != "" {
		c.touch(from, []program.File{{Name: effect.Dir, Role: program.Name}}, &program.Effect{})
		c.inner.origin = c.enter(from, effect.Dir)
	}
	c.weigh(&effect)
	if c.plainWords == len(c.wrappers) && isPlainWrapper(argv, &effect) {
		c.plainWords += len(argv) - len(effect.Wrapped)
	}
	// Among equals, the innermost program that says anything particular explains best.
	if raise(&c.part, effect.Class, effect.Why); effect.Class == c.part.Class && effect.Why != program.WhyRuns {
		c.part.Why = effect.Why
	}
	c.part.Guarded = cmp.Or(c.part.Guarded, effect.Guarded)
	c.part.Flash = cmp.Or(effect.Flash, c.part.Flash)
	c.part.Hosts = append(c.part.Hosts, effect.Hosts...)
	c.takeFacts(&effect)
	for _, name := range effect.Folders {
		c.alsoActsIn(name)
	}
	if c.touch(c.inner.origin, effect.Files, &effect) && (c.dynamic || c.globs) {
		c.strays = true
	}
	c.openChanges(&effect)
	if effect.Printed != nil {
		c.printed = append(c.printed, printedFiles{c.inner.origin, effect.Printed, effect.Filter, effect.OnlyFiles})
	}
	c.passOn(&effect)
	c.innermost, c.programPath = effect, argv[0]
	c.layers = append(c.layers, layerCall{argv, from, &effect, c.inner.input.file})
	return effect.Wrapped
}

// weigh settles a class that depends on what is on the disk.
func (c *command) weigh(effect *program.Effect) {
	c.weighRemoval(effect)
	for _, name := range effect.Bodies[:min(len(effect.Bodies), maxDirs)] {
		effect.Inspect(program.Request, c.body(name))
	}
	mayHave := func(dir string) bool { return !c.finder.LacksBranch(c.finder.Resolve(dir), effect.Resets) }
	if effect.Resets != "" && (!c.inner.settles(".") || c.inner.tainted || effect.Folders != nil || slices.ContainsFunc(c.inner.dirs, mayHave)) {
		effect.Raise(action.Destructive, "overwrites a branch")
	}
}

// largestBody is the largest file that is read as the body of a request.
const largestBody = 64 << 10

func (c *command) body(name string) string {
	if !c.inner.settles(name) || len(name) > place.MaxPathBytes {
		return ""
	}
	content, _ := c.finder.ReadFile(c.locate(c.inner.origin, name)[0].Resolved, largestBody)
	return string(content)
}

// takeFacts gathers what is judged once all of the command's programs are known.
func (c *command) takeFacts(effect *program.Effect) {
	c.empties, c.runsCode = c.empties || effect.Empties, c.runsCode || effect.RunsComputed
	c.reveals, c.variables = cmp.Or(c.reveals, effect.Reveals), append(c.variables, effect.Variables...)
	c.traces = c.traces || effect.Traces
	c.part.LooksOutside = c.part.LooksOutside || effect.LooksOutside
	if effect.Outward != "" {
		c.actOutward(effect.Outward)
	}
}

func (c *command) actOutward(why string) {
	c.part.Outward, c.part.OutwardWhy = true, cmp.Or(c.part.OutwardWhy, why)
}

// touch takes in the files of one program, and reports whether it changes any.
func (c *command) touch(from origin, files []program.File, by *program.Effect) bool {
	r := reach{job: c.job, part: &c.part, from: from, filter: by.Filter, keeps: by.Keeps, remote: c.inner.remote}
	r.files(files)
	c.writes, c.strays, c.opensUnknown = c.writes || r.writes, c.strays || r.strays, c.opensUnknown || r.opensUnknown
	c.changesUnknown, c.searchesUnknown, c.unnamed = c.changesUnknown || r.changesUnknown, c.searchesUnknown || r.searchesUnknown, c.unnamed || r.unnamed
	return r.writes
}

// passOn gives what the program runs the circumstances that the program sets up.
func (c *command) passOn(effect *program.Effect) {
	if effect.Class != action.Read && !effect.Edit {
		c.strays, c.inner.wrapped = true, true
	}
	if effect.Remote && !c.inner.remote {
		c.inner.local = c.inner.origin
		c.inner.remote, c.inner.lost = true, true
	}
	if effect.Feeds {
		c.loose, c.partial, c.strays, c.inner.wrapped = true, true, true, true
		// What it reads becomes arguments, and is stated only if it comes from somewhere.
		c.key.inexact = c.key.inexact || c.inner.input.source == fromNowhere
		c.madeUp, c.inner.givenListed = c.madeUp || !c.inner.input.listed, c.inner.input.listed
		c.inner.input = input{}
	}
	if effect.Commands != nil {
		c.inner.givenListed = true
		if slices.ContainsFunc(effect.Commands, func(argv []string) bool { return argv[0] == "rm" }) && effect.Program == "find" {
			c.inner.found = c.found(effect)
		}
	}
	for _, setting := range effect.Settings {
		name, value, _ := strings.Cut(setting, "=")
		c.inner.assign(name, literal(value), true)
	}
	lost := c.inner.lost
	c.inner.lost = lost || effect.Roams
	for _, argv := range effect.Commands {
		c.runBeside(func(sc *scope) { c.foundCommand(sc, argv) })
	}
	for _, text := range effect.Scripts {
		c.runScript(text)
	}
	c.inner.lost = lost
	for _, text := range effect.WindowsScripts {
		c.runBeside(func(sc *scope) { c.windowsScript(sc, text) })
	}
}

func (c *command) runBeside(judge func(sc *scope)) {
	sc := c.inner
	c.beside = append(c.beside, func(context string) {
		sc.context = context
		sc.wrapped = sc.wrapped || c.partial
		c.depth++
		judge(&sc)
		c.depth--
	})
}

func (c *command) runScript(text string) {
	c.runBeside(func(sc *scope) {
		sc.forgetValues() // a new shell has only what was exported
		c.script(sc, text)
	})
}

// foundCommand judges a command that a program such as find runs for each file.
func (j *job) foundCommand(sc *scope, argv []string) {
	if j.depth > MaxNesting {
		j.fail(errNesting)
		return
	}
	sc.wrapped = true
	c := j.newCommand(sc, strings.ReplaceAll(strings.Join(argv, " "), "./"+program.Unknown, "{}"))
	c.part.Text = strings.ReplaceAll(c.part.Text, program.Unknown, "…")
	c.key.add('t', c.part.Text) // the enclosing command states the words
	c.run(nil, argv)
}

// spell adds a spelling for restrictions to match.
func (c *command) spell(name string, args []string) {
	spelling := make([]string, 0, len(args)+1)
	spelling = append(append(spelling, name[strings.LastIndexAny(name, `/\`)+1:]), args...)
	for i, text := range spelling {
		if strings.Contains(text, program.Unknown) {
			spelling[i] = action.UnknownWord
		}
	}
	c.part.Spellings = append(c.part.Spellings, spelling)
}
