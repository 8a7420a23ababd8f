package classify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// maxRounds is how often a loop's body is judged, once for each of its items.
const maxRounds = 200

// shellWork is the part of a job that only shell text needs.
type shellWork struct {
	depth, commands, words, expanded int
	// digests states each command so far, for the pipes that they feed.
	digests []string
	// output is that of the latest simple command.
	output  output
	printed []printedFiles
	// printedOpened and printedChanged count those already followed to a read, a search and a change.
	printedOpened, printedSearched, printedChanged int
	// listed says of each variable whether it holds names that a listing put out.
	listed map[string]bool
	// missing is a file that the statement being judged runs only in the absence of.
	missing string
	// changedFiles is set once a command so far is more than a read.
	changedFiles bool
	// rounds is the product of the open loops' item counts; inLoop finds their parts by text.
	rounds int
	inLoop map[string]int
}

// commandText judges a whole command, in any shell.
func (j *job) commandText(text string, shell action.Shell, from origin) {
	switch {
	case len(text) > MaxCommandBytes:
		j.fail(fmt.Errorf("%w: the command is longer than %d bytes", ErrLimit, MaxCommandBytes))
	case strings.TrimSpace(text) == "":
		j.fail(errors.New("the command is empty"))
	case strings.Contains(text, "\x00"):
		j.fail(errors.New("the command holds a zero byte"))
	case shell == action.PowerShell || shell == action.Cmd:
		j.windowsScript(&scope{origin: from}, text)
	case shell != "":
		j.fail(fmt.Errorf("%q is not a known shell", shell))
	default:
		sc := &scope{origin: from}
		before := len(j.parts)
		j.script(sc, text)
		if len(j.parts) == before {
			j.emitText(sc, text, action.Read, "runs nothing")
		}
	}
}

// script judges POSIX shell text, in which program.Unknown may stand for computed text.
func (j *job) script(sc *scope, text string) {
	if strings.Contains(text, program.Unknown) {
		text, sc.loose, sc.context = strings.ReplaceAll(text, program.Unknown, "${_}"), true, inexact
	}
	if strings.Contains(text, carriageReturn) {
		sc.context = inexact // its key could be that of a text with a real one
	}
	if !j.spend(len(text)) {
		return
	}
	file, err := parse(text)
	switch {
	case errors.Is(err, ErrLimit):
		j.fail(err)
	case err != nil:
		sc.context = inexact
		j.emitText(sc, text, action.Destructive, "is not valid shell text, so it cannot be inspected")
	default:
		sc.source = text
		j.statements(sc, file.Stmts)
	}
}

func (j *job) statements(sc *scope, stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		j.statement(sc, stmt)
		sc.settle()
	}
}

// perhaps judges statements that may or may not run.
func (j *job) perhaps(sc *scope, stmts []*syntax.Stmt) {
	before := sc.state
	j.statements(sc, stmts)
	sc.merge(before)
}

func (j *job) statement(sc *scope, stmt *syntax.Stmt) {
	j.depth++
	secrets := len(j.expandedSecrets)
	defer func() {
		j.depth--
		j.takeSecrets(secrets) // those of a test or an assignment show nothing
	}()
	if j.depth > MaxNesting {
		j.fail(errNesting)
	}
	if j.err != nil || stmt == nil {
		return
	}
	if stmt.Background {
		inner := *sc
		sc = &inner
	}
	if j.reading != nil && j.reading.readStatement(sc, stmt) {
		return
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
		j.simple(sc, stmt, &syntax.CallExpr{})
	case *syntax.CallExpr:
		if !j.setsUpShell(sc, stmt, cmd) {
			j.simple(sc, stmt, cmd)
		}
	default:
		outer := *sc
		if len(stmt.Redirs) > 0 {
			j.redirectCompound(sc, stmt)
		}
		j.compound(sc, stmt)
		sc.input, sc.context = outer.input, outer.context
	}
	if stmt.Negated {
		sc.settle()
	}
}

func (j *job) compound(sc *scope, stmt *syntax.Stmt) {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if isPipe(stmt) {
			j.pipeline(sc, cmd)
		} else {
			j.chain(sc, cmd)
		}
	case *syntax.Block:
		j.statements(sc, cmd.Stmts)
	case *syntax.Subshell:
		inner := *sc
		j.statements(&inner, cmd.Stmts)
	case *syntax.IfClause:
		for clause := cmd; clause != nil; clause = clause.Else {
			j.perhaps(sc, clause.Cond)
			if len(clause.Cond) == 1 {
				j.where(sc, clause.Cond[0], true, func() { j.perhaps(sc, clause.Then) })
			} else {
				j.perhaps(sc, clause.Then)
			}
		}
	case *syntax.CaseClause:
		j.scan(sc, cmd.Word)
		for _, item := range cmd.Items {
			for _, pattern := range item.Patterns {
				j.scan(sc, pattern)
			}
			j.perhaps(sc, item.Stmts)
		}
	case *syntax.WhileClause:
		j.repeat(sc, slices.Concat(cmd.Cond, cmd.Do))
	case *syntax.ForClause:
		j.forLoop(sc, cmd)
	case *syntax.FuncDecl:
		j.function(sc, cmd)
	case *syntax.DeclClause:
		j.declare(sc, cmd)
	case *syntax.TimeClause:
		j.statement(sc, cmd.Stmt)
	case *syntax.CoprocClause:
		inner := *sc
		inner.input, inner.context = input{source: fromPipe}, inexact
		if cmd.Name != nil { // the parser can take the program for a name
			j.remark(sc, cmd, action.Destructive, program.WhyOpaque)
		}
		j.statement(&inner, cmd.Stmt)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		j.scan(sc, cmd)
		j.remark(sc, cmd, action.Read, "only tests or calculates")
	default:
		j.remark(sc, cmd, action.Destructive, program.WhyOpaque)
	}
}

func isSimple(stmt *syntax.Stmt) bool {
	_, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok
}

func isPipe(stmt *syntax.Stmt) bool {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return ok && isPipeOperator(cmd.Op)
}

func isPipeOperator(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// flatten lists a chain or a pipeline from its left. Its length must not count as nesting.
func flatten(cmd *syntax.BinaryCmd) (first *syntax.Stmt, rest []*syntax.BinaryCmd) {
	for {
		rest = append(rest, cmd)
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipeOperator(left.Op) != isPipeOperator(cmd.Op) || len(cmd.X.Redirs) > 0 {
			slices.Reverse(rest)
			return cmd.X, rest
		}
		cmd = left
	}
}

func (j *job) chain(sc *scope, cmd *syntax.BinaryCmd) {
	first, rest := flatten(cmd)
	j.statement(sc, first)
	// stopped covers every point at which the chain may have stopped so far.
	stopped := sc.state
	for i, link := range rest {
		if link.Op == syntax.OrStmt {
			sc.merge(stopped)
		}
		judge := func() { j.statement(sc, link.Y) }
		switch passed := link.Op == syntax.AndStmt; {
		case i == 0:
			j.where(sc, first, passed, judge)
		case rest[i-1].Op == link.Op: // or else the link before may have been skipped
			j.where(sc, rest[i-1].Y, passed, judge)
		default:
			judge()
		}
		if link.Op == syntax.OrStmt {
			sc.merge(stopped)
		}
		stopped.origin = stopped.or(sc.origin).or(origin{dirs: sc.missed})
	}
	sc.merge(stopped)
}

func (j *job) pipeline(sc *scope, cmd *syntax.BinaryCmd) {
	previous, rest := flatten(cmd)
	stage := *sc
	start := len(j.digests)
	j.statement(&stage, previous)
	for _, link := range rest {
		// Each stage's digests include the stage before, so one step back states it all.
		var k keyBuilder
		k.addDigest('c', sc.context)
		k.add('|', link.Op.String())
		for _, digest := range j.digests[start:] {
			k.addDigest('p', digest)
		}
		stage, start = *sc, len(j.digests)
		stage.input = input{source: fromPipe}
		if isSimple(previous) {
			stage.input.text, stage.input.listed, stage.input.empty = j.output.text, j.output.listed, j.output.empty
		} else {
			k.add('t', textOf(sc, previous.Pos(), previous.End())) // a loop's items are in no command
		}
		stage.context = k.digest()
		j.statement(&stage, link.Y)
		previous = link.Y
	}
	// zsh runs the last stage in the shell itself.
	stage.merge(sc.state)
	sc.state = stage.state
}

// repeat judges a body that runs any number of times, with values left by its earlier rounds.
func (j *job) repeat(sc *scope, body []*syntax.Stmt) {
	start, dirs := len(j.parts), sc.dirs
	sc.forgetValues()
	j.perhaps(sc, body)
	if !sc.settles(".") || !slices.Equal(dirs, sc.dirs) {
		sc.lost = sc.lost || !slices.Equal(dirs, sc.dirs)
		for i := start; i < len(j.parts); i++ {
			j.parts[i].ProjectEdit = false
			j.situate(&j.parts[i], sc.onThisMachine())
		}
	}
}

func (j *job) forLoop(sc *scope, loop *syntax.ForClause) {
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		j.scan(sc, loop.Loop)
		j.repeat(sc, loop.Do)
		return
	}
	secrets := len(j.expandedSecrets)
	words := j.expandWords(sc, iter.Items)
	j.copySecrets(iter.Name.Value, secrets)
	j.noteListed(iter.Name.Value, (len(words) > 0 || sc.givenListed) && !slices.ContainsFunc(words, func(w word) bool { return w.madeUp }))
	items := j.globbed(sc.origin, words)
	outerRounds := j.rounds
	rounds := max(1, outerRounds) * len(items)
	if rounds == 0 || rounds > maxRounds || loop.Select || j.commands > MaxCommands/10 {
		names := make([]program.File, len(items))
		for i, item := range items {
			names[i] = program.File{Name: item, Role: program.Read}
		}
		j.printed = append(j.printed, printedFiles{from: sc.origin, files: names})
		sc.assign(iter.Name.Value, word{text: program.Unknown, dynamic: true}, false)
		j.repeat(sc, loop.Do)
		return
	}
	if j.rounds = rounds; outerRounds == 0 {
		j.inLoop = map[string]int{}
		defer func() { j.inLoop = nil }()
	}
	before := sc.state
	for _, item := range items {
		variables := sc.variables
		sc.assign(iter.Name.Value, literal(item), false)
		bound := sc.variables
		j.perhaps(sc, loop.Do)
		if sc.variables == bound {
			sc.variables = variables // so that a long loop does not use up maxVariables
		}
	}
	sc.remember(iter.Name.Value, program.Unknown)
	sc.merge(before)
	j.rounds = outerRounds
}

// function judges a body where it is defined, since any later word may call it.
func (j *job) function(sc *scope, cmd *syntax.FuncDecl) {
	j.remark(sc, cmd, action.Write, "defines a function, which can stand in for any program")
	sc.loseTrack()
	inner := *sc
	inner.input, inner.wrapped = input{source: fromPipe}, true
	j.statement(&inner, cmd.Body)
	sc.noteSetting(textOf(sc, cmd.Pos(), cmd.End()))
}
