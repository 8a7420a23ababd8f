package classify

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/classify/program"
	"byleave/backend/classify/recipe"
)

// A typed command is judged by the worst that it could do, and a script by what it plainly does. This
// file holds the differences in following the shell: a function counts where it is called, arguments
// choose among branches, and an unknown word spoils nothing around it.

// unknownArguments, as the only argument, stands for any number of them.
const unknownArguments = program.Unknown + "…"

// frame is the place in a script that is being judged.
type frame struct {
	script *shownScript
	// source is the shell's text, which starts on the script's firstLine. line is that of the current statement.
	source          string
	firstLine, line int
	// program is $0, and file is $BASH_SOURCE.
	program, file string
	args          []string
	argsKnown     bool
	functions     map[string]*function
	depth         int
	// doubtful is set in text that this call does not seem to reach. Its lines are marked, and raise nothing.
	doubtful bool
	// restarts is set in an exec, captured in a substitution, and piped in a pipeline.
	restarts, captured, piped bool
	// fetchedAt is the last line that used the network.
	fetchedAt int
	// sourced is the shell's state after the file that the current command read.
	sourced *state
}

type function struct {
	body *syntax.Stmt
	at   frame
	// calls counts how often it was followed, and open is set while it is.
	calls int
	open  bool
}

// maxFunctionCalls is how often one function is followed with arguments of its own.
const maxFunctionCalls = 64

var errScriptLong = errors.New(recipe.WhyLong)

func (f *frame) callee(script *shownScript, args []string) frame {
	return frame{
		script: script, firstLine: 1, program: program.Unknown, file: program.Unknown, args: args, argsKnown: !slices.Contains(args, unknownArguments),
		functions: map[string]*function{}, depth: f.depth + 1, doubtful: f.doubtful, captured: f.captured,
	}
}

// continuedComment ends in a backslash, which the parser would take to join two lines.
var continuedComment = regexp.MustCompile(`(?m)((?:^|[ \t])#[^\n'"]*|^[ \t]*#.*)\\$`)

// judgeText judges shell text in a frame of its own.
func (r *reading) judgeText(sc *scope, at frame, text string) {
	if r.err != nil {
		return
	}
	outer, work := r.at, r.shellWork
	r.at, r.shellWork = at, shellWork{}
	defer func() { r.at, r.shellWork = outer, work }()
	r.steps += len(text) / bytesPerStep
	text = strings.ReplaceAll(text, program.Unknown, computedText)
	file, err := parse(text)
	if err != nil {
		text = continuedComment.ReplaceAllString(text, "$1")
		file, err = parse(text)
	}
	// Where make left a gap, the text around it need not parse.
	if err != nil && !strings.Contains(text, computedText) {
		r.giveUp("is not all valid shell text")
	}
	// A shell runs what comes before the fault.
	for tries := 0; err != nil && tries < 4; tries++ {
		var fault syntax.ParseError
		if foreign, ok := errors.AsType[syntax.LangError](err); ok {
			fault.Pos = foreign.Pos
		} else if !errors.As(err, &fault) {
			return
		}
		text = text[:strings.LastIndexByte(text[:min(len(text), int(fault.Pos.Offset()))], '\n')+1]
		file, err = parse(text)
	}
	if err != nil {
		return
	}
	sc.source, r.at.source = text, text
	r.statements(sc, file.Stmts)
	if r.at.file == r.at.program {
		r.uncalled(sc, file)
	}
	if r.err != nil {
		r.at.doubtful = false
		r.giveUp(recipe.WhyLong)
	}
}

// computedText stands in shell text for what make or just would compute.
const computedText = "${_}"

// uncalled looks at the functions that nothing plainly calls, since a computed word still may.
func (r *reading) uncalled(sc *scope, file *syntax.File) {
	for _, stmt := range file.Stmts {
		if declared, ok := stmt.Cmd.(*syntax.FuncDecl); ok && declared.Name != nil {
			if f := r.at.functions[declared.Name.Value]; f != nil && f.calls == 0 {
				r.doubt(sc, func(sc *scope) { r.call(sc, f, []string{unknownArguments}) })
			}
		}
	}
}

func (r *reading) doubt(sc *scope, judge func(*scope)) {
	inner, at := *sc, r.at
	r.at.doubtful = true
	judge(&inner)
	r.at = at
}

// readStatement reports whether it has dealt with a statement of a script.
func (r *reading) readStatement(sc *scope, stmt *syntax.Stmt) bool {
	if isSimple(stmt) {
		r.steps += int(stmt.Cmd.End().Offset()-stmt.Cmd.Pos().Offset()) / bytesPerCommand
	}
	if r.steps++; r.steps > MaxScriptCommands {
		r.fail(errScriptLong)
		return true
	}
	if sc.source == r.at.source {
		r.at.line = r.at.firstLine + int(stmt.Pos().Line()) - 1
		if !r.at.piped && !r.at.captured { // what one command lists or uses says nothing of the next
			r.expandedSecrets = nil
			r.printed, r.printedOpened, r.printedSearched, r.printedChanged, r.words = nil, 0, 0, 0, 0
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		r.readSimple(sc, stmt, cmd)
		return true
	case *syntax.DeclClause:
		for _, assign := range cmd.Args {
			if assign.Name != nil {
				r.set(sc, assign)
			}
		}
		return true
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			at := r.at
			at.source = sc.source
			r.at.functions[cmd.Name.Value] = &function{body: cmd.Body, at: at}
		}
		return true
	case *syntax.BinaryCmd:
		if !isPipe(stmt) {
			return r.readChain(sc, cmd)
		}
		piped := r.at.piped
		r.at.piped = true
		r.pipeline(sc, cmd)
		r.at.piped = piped
		return true
	case *syntax.IfClause, *syntax.CaseClause, *syntax.WhileClause, *syntax.ForClause:
		if len(stmt.Redirs) > 0 {
			inner := *sc
			r.redirectCompound(&inner, stmt)
		}
		r.readBranches(sc, cmd)
		return true
	}
	return false
}

func (r *reading) set(sc *scope, assign *syntax.Assign) {
	var scratch state
	r.assignment(sc, &scratch, assign, false)
	value := scratch.variables.value
	sc.makeRoom()
	sc.remember(assign.Name.Value, value)
}

// makeRoom drops the older variables of a long script, so that later ones are still followed.
func (s *state) makeRoom() {
	s.volatile = false
	if s.variables == nil || s.variables.count < maxVariables*3/4 {
		return
	}
	latest := s.variables
	s.variables = nil
	seen := map[string]bool{}
	// A full list has missed assignments, so nothing in it is certain.
	for v := latest; latest.count < maxVariables && v != nil && v.name != "" && len(seen) < maxVariables/4; v = v.earlier {
		if !seen[v.name] {
			s.remember(v.name, v.value)
		}
		seen[v.name] = true
	}
}

// harmlessInScripts change no file and run nothing. Most of a long script is made of them.
var harmlessInScripts = []string{":", "true", "false", "test", "[", "break", "continue", "exit", "return", "shopt", "umask", "wait", "sleep"}

func (r *reading) readSimple(sc *scope, stmt *syntax.Stmt, call *syntax.CallExpr) {
	if len(call.Args) == 0 && len(stmt.Redirs) == 0 {
		for _, assign := range call.Assigns {
			r.set(sc, assign)
		}
		r.latest = nil
		return
	}
	name := ""
	if len(call.Args) > 0 {
		name = call.Args[0].Lit()
	}
	if len(stmt.Redirs) == 0 && slices.Contains(harmlessInScripts, name) {
		r.scan(sc, call)
		r.latest = nil
		return
	}
	if (name == "echo" || name == "printf") && !r.at.piped && !r.at.captured && !slices.ContainsFunc(stmt.Redirs, namesFile) && !slices.ContainsFunc(call.Args, r.mayPrintSecret(sc)) {
		r.scan(sc, call)
		r.latest = nil
		return
	}
	if (name == "rm" || name == "cat" || name == "mv") && r.repeats(sc, stmt, call) {
		r.latest = nil
		return
	}
	before := sc.state
	r.at.restarts, r.at.sourced = name == "exec", nil
	if r.setsUpShell(sc, stmt, call) {
		sc.makeRoom()
		return
	}
	r.simple(sc, stmt, call)
	c, argv := r.latest, r.latestArgv
	sc.makeRoom()
	if sc.tainted = false; sc.missed != nil && r.created[r.finder.Resolve(sc.dirs[0])] { // the script has made the folder of its cd
		sc.missed = nil
	}
	if c == nil || len(argv) == 0 || r.err != nil {
		return
	}
	r.traces = false
	switch argv[0] {
	case "cd", "pushd", "popd":
	case "source", ".":
		if after := r.at.sourced; after != nil {
			sc.origin, sc.variables = after.origin, after.variables
		}
	case "shift":
		count := 1
		if len(argv) > 1 {
			count, _ = strconv.Atoi(argv[1])
		}
		r.at.argsKnown = r.at.argsKnown && count > 0
		r.at.args = r.at.args[min(max(count, 0), len(r.at.args)):]
	case "set":
		sc.variables = before.variables
		r.at.argsKnown = r.at.argsKnown && (len(argv) == 1 || argv[1] != "--" && strings.IndexAny(argv[1], "-+") == 0)
	case "read", "mapfile", "readarray", "getopts", "unset":
		if sc.variables != nil && sc.variables.name == "" {
			sc.variables = sc.variables.earlier
		}
	default:
		sc.origin = before.origin
	}
	if f := r.at.functions[argv[0]]; f != nil {
		r.call(sc, f, argv[1:])
	}
}

// repeats reports whether a long script has had this very command before. A configure script has a few, thousands of times.
func (r *reading) repeats(sc *scope, stmt *syntax.Stmt, call *syntax.CallExpr) bool {
	if len(sc.source) <= maxShownBytes || r.at.piped || r.at.captured || r.at.doubtful || !sc.sure() {
		return false
	}
	id, plain := []string{sc.dirs[0], strconv.Itoa(len(r.moves.moves)), textOf(sc, call.Pos(), call.End())}, true
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			plain = false
		case *syntax.Redirect:
			id = append(id, textOf(sc, node.Pos(), node.Word.End()))
		case *syntax.ParamExp:
			if plain = plain && syntax.ValidName(plainName(node)); plain {
				value, _ := sc.lookUp(node.Param.Value)
				id = append(id, node.Param.Value, value)
			}
		}
		return plain
	})
	key := strings.Join(id, "\x01")
	seen := r.judged[key]
	r.judged[key] = plain
	return seen && plain
}

func namesFile(redirect *syntax.Redirect) bool {
	return redirect.Op != syntax.DplOut || len(redirect.Word.Lit()) != 1
}

// mayPrintSecret also holds for a word that could be an option, such as printf's -v.
func (r *reading) mayPrintSecret(sc *scope) func(*syntax.Word) bool {
	return func(arg *syntax.Word) bool {
		found := arg.Lit() == "-v"
		syntax.Walk(arg, func(node syntax.Node) bool {
			if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && p.Param.Value != strings.ToLower(p.Param.Value) {
				found = found || r.secretIn(sc, p.Param.Value) != ""
			}
			return !found
		})
		return found
	}
}

func (r *reading) call(sc *scope, f *function, args []string) {
	if f.open || f.calls > maxFunctionCalls || r.depth > MaxNesting/2 {
		return
	}
	if id := strings.Join(slices.Concat([]string{f.at.file, f.body.Pos().String()}, sc.dirs, args), "\x01"); len(f.at.source) > maxShownBytes && !r.at.doubtful {
		if r.judged[id] { // as for a command that repeats
			return
		}
		r.judged[id] = true
	}
	if f.calls++; f.calls > maxFunctionCalls {
		args = []string{unknownArguments}
	}
	outer, source := r.at, sc.source
	r.at, sc.source, f.open = f.at, f.at.source, true
	r.at.args, r.at.argsKnown, r.at.doubtful, r.at.depth = args, !slices.Contains(args, unknownArguments), outer.doubtful, outer.depth
	r.at.captured, r.at.piped = outer.captured, outer.piped
	r.statement(sc, f.body)
	r.at, sc.source, f.open = outer, source, false
}

// readChain follows "test && …" and "test || …" where the test can be settled.
func (r *reading) readChain(sc *scope, cmd *syntax.BinaryCmd) bool {
	first, rest := flatten(cmd)
	holds, known := r.settle(sc, first)
	if !known {
		return false
	}
	before := sc.state
	for _, link := range rest {
		if known && holds != (link.Op == syntax.AndStmt) {
			r.doubt(sc, func(sc *scope) { r.statement(sc, link.Y) })
			continue
		}
		sure := known
		holds, known = r.settle(sc, link.Y)
		if r.statement(sc, link.Y); sure {
			before = sc.state
		}
		known = known && sure
	}
	sc.merge(before)
	return true
}

// branch is one way through an if or a case. One that is not known may or may not be taken.
type branch struct {
	body         []*syntax.Stmt
	taken, known bool
}

func (r *reading) readBranches(sc *scope, cmd syntax.Command) {
	var branches []branch
	switch cmd := cmd.(type) {
	case *syntax.IfClause:
		for clause := cmd; clause != nil; clause = clause.Else {
			b := branch{body: clause.Then, taken: true, known: true}
			if len(clause.Cond) > 0 {
				if b.taken, b.known = r.settle(sc, clause.Cond...); !b.known {
					r.perhaps(sc, clause.Cond)
				}
			}
			branches = append(branches, b)
		}
	case *syntax.CaseClause:
		subject := r.expandValue(sc, cmd.Word).text
		fallsThrough := slices.ContainsFunc(cmd.Items, func(item *syntax.CaseItem) bool { return item.Op != syntax.Break })
		for _, item := range cmd.Items {
			taken, known := r.matchesAny(sc, subject, item.Patterns)
			branches = append(branches, branch{item.Stmts, taken, known && !fallsThrough})
		}
	case *syntax.WhileClause:
		r.readLoop(sc, cmd)
	case *syntax.ForClause:
		variables := sc.variables
		if list, ok := cmd.Loop.(*syntax.WordIter); ok && !list.InPos.IsValid() { // "for a" takes the arguments
			cmd = &syntax.ForClause{Loop: &syntax.WordIter{Name: list.Name, Items: allArguments}, Do: cmd.Do}
		}
		r.forLoop(sc, cmd)
		sc.variables = variables
		r.forgetAssigned(sc, cmd)
	}
	sure, over := true, false
	for _, b := range branches {
		switch {
		case over || b.known && !b.taken:
			r.doubt(sc, func(sc *scope) { r.statements(sc, b.body) })
		case b.known && sure:
			r.statements(sc, b.body)
		default:
			r.maybe(sc, b.body)
			sure = false
		}
		over = over || b.known && b.taken
	}
}

// maybe is perhaps, for statements that may also shift the arguments.
func (r *reading) maybe(sc *scope, stmts []*syntax.Stmt) {
	count := len(r.at.args)
	r.perhaps(sc, stmts)
	r.at.argsKnown = r.at.argsKnown && len(r.at.args) == count
}

// readLoop goes round while the test can be settled, as it can in a loop over the arguments.
func (r *reading) readLoop(sc *scope, loop *syntax.WhileClause) {
	for round := range maxRounds {
		holds, known := r.settle(sc, loop.Cond...)
		if known && holds == loop.Until {
			if round == 0 {
				r.doubt(sc, func(sc *scope) { r.statements(sc, loop.Do) })
			}
			return
		}
		count := len(r.at.args)
		if !known {
			break
		}
		if r.statements(sc, loop.Do); len(r.at.args) == count {
			break
		}
	}
	r.forgetAssigned(sc, loop)
	r.maybe(sc, slices.Concat(loop.Cond, loop.Do))
}

// allArguments is "$@".
var allArguments = []*syntax.Word{{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: []syntax.WordPart{&syntax.ParamExp{Param: &syntax.Lit{Value: "@"}}}}}}}

// forgetAssigned takes in that what a loop sets may have any value.
func (r *reading) forgetAssigned(sc *scope, loop syntax.Node) {
	syntax.Walk(loop, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if sc.makeRoom(); node.Name != nil {
				sc.remember(node.Name.Value, program.Unknown)
			}
		case *syntax.Lit:
			r.at.argsKnown = r.at.argsKnown && node.Value != "shift"
		}
		return true
	})
}
