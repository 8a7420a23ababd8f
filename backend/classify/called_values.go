package classify

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/classify/program"
)

// readExpansion adds the value of a parameter or a substitution in a script, and reports whether part is one.
func (r *reading) readExpansion(sc *scope, b *wordBuilder, part syntax.WordPart, quoted bool) bool {
	var values []string
	switch part := part.(type) {
	case *syntax.ParamExp:
		values = r.parameter(sc, part)
	case *syntax.CmdSubst:
		values = []string{r.printedBy(sc, part.Stmts)}
	case *syntax.ArithmExp:
		r.scan(sc, part)
		values = []string{program.Unknown}
	default:
		return false
	}
	// A lower-case name, such as configure's ac_pwd, is the script's own.
	r.expandedSecrets = slices.DeleteFunc(r.expandedSecrets, func(name string) bool { return name != strings.ToUpper(name) || name == someVariable })
	if b.done == nil { // a value or a document, which is one word
		values = []string{strings.Join(values, " ")}
	}
	if len(values) == 0 && !b.started { // "$@" can be no word at all
		b.pieces = b.pieces[:0]
	}
	for i, value := range values {
		if i > 0 {
			b.endWord()
		}
		b.dynamic = b.dynamic || strings.Contains(value, program.Unknown)
		switch {
		case !r.spend(len(value)):
		case quoted || value == program.Unknown:
			b.add(value, true)
		default:
			b.addSplit(value)
		}
	}
	return true
}

func (r *reading) parameter(sc *scope, p *syntax.ParamExp) []string {
	first, _ := p.Index.(*syntax.Word)
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil || p.Index != nil && (first == nil || first.Lit() != "0") {
		r.scan(sc, p)
		return []string{program.Unknown}
	}
	name := p.Param.Value
	if (name == "@" || name == "*") && p.Exp == nil && sc.source == r.at.source {
		if r.at.argsKnown {
			return r.at.args
		}
		return []string{unknownArguments}
	}
	r.noteSecret(sc, p)
	value, set := r.variable(sc, name)
	if p.Exp == nil {
		return []string{value}
	}
	other := r.expandValue(sc, p.Exp.Word).text
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		// What the person's environment may hold instead is not the script's plain meaning.
		if !set || value == "" && (p.Exp.Op == syntax.DefaultUnsetOrNull || p.Exp.Op == syntax.AssignUnsetOrNull) {
			if value = other; p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
				sc.remember(name, value)
			}
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		value = trimmed(value, p.Exp.Op, other)
	default:
		value = program.Unknown
	}
	return []string{value}
}

// maxPatternBytes bounds the text that a shell pattern is tried on.
const maxPatternBytes = 512

func trimmed(value string, op syntax.ParExpOperator, pattern string) string {
	if strings.Contains(value+pattern, program.Unknown) || len(value)+len(pattern) > maxPatternBytes {
		return program.Unknown
	}
	cut := &syntax.ParamExp{Param: &syntax.Lit{Value: "v"}, Exp: &syntax.Expansion{Op: op, Word: &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: pattern}}}}}
	text, err := expand.Literal(&expand.Config{Env: expand.ListEnviron("v=" + value)}, &syntax.Word{Parts: []syntax.WordPart{cut}})
	if err != nil {
		return program.Unknown
	}
	return text
}

// variable returns a value, and whether anything in sight has set it.
func (r *reading) variable(sc *scope, name string) (value string, set bool) {
	position, err := strconv.Atoi(name)
	switch {
	case err != nil && name != "#" && name != "BASH_SOURCE":
		_, assigned := sc.lookUp(name)
		value, known := r.valueOf(sc, name)
		return value, assigned || known || !syntax.ValidName(name)
	case sc.source != r.at.source: // another shell's
	case name == "BASH_SOURCE":
		return r.at.file, true
	case name == "0":
		return r.at.program, true
	case !r.at.argsKnown:
	case name == "#":
		return strconv.Itoa(len(r.at.args)), true
	case position < 1 || position > len(r.at.args):
		return "", false
	default:
		return r.at.args[position-1], true
	}
	return program.Unknown, true
}

// printedBy judges a substitution. It knows the output of the usual ways in which a script finds its own folder.
func (r *reading) printedBy(sc *scope, stmts []*syntax.Stmt) string {
	inner := *sc
	captured, line := r.at.captured, r.at.line
	r.latest, r.at.captured = nil, true
	r.statements(&inner, stmts)
	r.at.captured, r.at.line = captured, line
	c, argv := r.latest, r.latestArgv
	if c == nil || len(argv) == 0 || r.err != nil {
		return program.Unknown
	}
	last := stmts[len(stmts)-1]
	if chain, ok := last.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt && argv[0] == "pwd" {
		last = chain.Y
	} else if len(stmts) > 1 && argv[0] != "pwd" {
		return program.Unknown
	}
	operands := slices.DeleteFunc(slices.Clone(argv[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	one := len(operands) == 1 && !strings.Contains(operands[0], program.Unknown) && len(operands[0]) < maxPatternBytes
	switch {
	case !isSimple(last):
	case one && argv[0] == "dirname":
		return path.Dir(strings.TrimSuffix(operands[0], "/"))
	case one && argv[0] == "basename":
		return path.Base(operands[0])
	case one && argv[0] == "echo":
		return operands[0]
	case !c.inner.sure():
	case argv[0] == "pwd":
		return filepath.ToSlash(c.inner.dirs[0])
	case one && (argv[0] == "realpath" && len(argv) == 2 || argv[0] == "readlink" && len(argv) > 2):
		return filepath.ToSlash(r.finder.Path(c.inner.dirs[0], operands[0]).Resolved)
	case slices.Equal(argv, []string{"git", "rev-parse", "--show-toplevel"}):
		if _, top := r.finder.Repository(r.finder.Resolve(c.inner.dirs[0])); top != "" {
			return filepath.ToSlash(top)
		}
	}
	return program.Unknown
}

// settle works out a test that compares known text. Of files it knows only that one is there,
// since a script may make one that is not.
func (r *reading) settle(sc *scope, stmts ...*syntax.Stmt) (holds, known bool) {
	if len(stmts) != 1 || len(stmts[0].Redirs) > 0 {
		return false, false
	}
	var operands []*syntax.Word
	operator, negated := "", stmts[0].Negated
	switch cmd := stmts[0].Cmd.(type) {
	case *syntax.CallExpr:
		args := cmd.Args
		if len(args) > 1 && args[0].Lit() == "[" {
			args = args[:len(args)-1]
		} else if len(args) == 0 || args[0].Lit() != "test" {
			return false, false
		}
		if args = args[1:]; len(args) > 2 && args[0].Lit() == "!" {
			args, negated = args[1:], !negated
		}
		switch len(args) {
		case 2:
			operator, operands = args[0].Lit(), args[1:]
		case 3:
			operator, operands = args[1].Lit(), []*syntax.Word{args[0], args[2]}
		}
	case *syntax.TestClause:
		var left, right syntax.TestExpr
		whole := cmd.X
		if not, ok := whole.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot {
			whole, negated = not.X, !negated
		}
		switch test := whole.(type) {
		case *syntax.UnaryTest:
			operator, left = test.Op.String(), test.X
		case *syntax.BinaryTest:
			operator, left, right = test.Op.String(), test.X, test.Y
		}
		for _, side := range []syntax.TestExpr{left, right} {
			if word, ok := side.(*syntax.Word); ok {
				operands = append(operands, word)
			}
		}
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		if texts[i], known = r.plainValue(sc, operand); !known || strings.ContainsAny(texts[i], "*?[") {
			return false, false
		}
	}
	holds, known = compare(operator, texts)
	if len(texts) == 1 && (operator == "-f" || operator == "-e") && sc.sure() && len(texts[0]) < maxPatternBytes {
		holds = r.finder.IsFile(r.finder.Path(sc.dirs[0], texts[0]).Resolved)
		known = holds
	}
	return holds != negated, known
}

func compare(operator string, texts []string) (holds, known bool) {
	if len(texts) == 1 {
		return (texts[0] == "") == (operator == "-z"), operator == "-z" || operator == "-n"
	}
	if len(texts) != 2 {
		return false, false
	}
	if operator == "=" || operator == "==" || operator == "!=" {
		return (texts[0] == texts[1]) == (operator != "!="), true
	}
	a, notA := strconv.Atoi(texts[0])
	b, notB := strconv.Atoi(texts[1])
	holds, known = map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[operator]
	return holds, known && notA == nil && notB == nil
}

// plainValue expands a word that runs nothing.
func (r *reading) plainValue(sc *scope, arg *syntax.Word) (text string, known bool) {
	known = true
	syntax.Walk(arg, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ExtGlob:
			known = false
		}
		return known
	})
	if known {
		text = r.expandValue(sc, arg).text
	}
	return text, known && !strings.Contains(text, program.Unknown)
}

func (r *reading) matchesAny(sc *scope, subject string, patterns []*syntax.Word) (matches, known bool) {
	known = !strings.Contains(subject, program.Unknown) && len(subject) < maxPatternBytes
	for i := 0; known && i < len(patterns); i++ {
		var pattern string
		pattern, known = r.plainValue(sc, patterns[i])
		// A quoted star is literal, and a class is written differently for path.Match.
		known = known && !strings.ContainsAny(pattern, `[\`) && (patterns[i].Lit() != "" || !strings.ContainsAny(pattern, "*?"))
		if found, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x01"), strings.ReplaceAll(subject, "/", "\x01")); known && found {
			return true, true
		}
	}
	return false, known
}
