package classify

import (
	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// setsUpShell judges `eval "$(pyenv init -)"` and its kin, and reports whether the statement is one.
func (j *job) setsUpShell(sc *scope, stmt *syntax.Stmt, call *syntax.CallExpr) bool {
	if len(call.Args) != 2 || len(call.Assigns)+len(stmt.Redirs) > 0 {
		return false
	}
	parts := call.Args[1].Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return false
	}
	var inner []*syntax.Stmt
	switch name := call.Args[0].Lit(); part := parts[0].(type) {
	case *syntax.CmdSubst:
		if name == "eval" {
			inner = part.Stmts
		}
	case *syntax.ProcSubst:
		if name == "source" || name == "." {
			inner = part.Stmts
		}
	}
	if len(inner) != 1 || !printsSetup(inner[0]) {
		return false
	}
	text := statementText(sc, stmt)
	private := len(j.private)
	j.substitute(sc, inner)
	if !j.traces { // the output goes to the shell, and is not shown
		j.forgetShown(private)
	}
	c := j.newCommand(sc, text)
	raise(&c.part, action.Write, "sets up the shell for a well-known tool")
	c.key.add('t', text)
	c.spell(call.Args[0].Lit(), []string{program.Unknown})
	c.run(nil, nil)
	sc.noteSetting(text)
	sc.volatile = true
	return true
}

func printsSetup(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || len(call.Assigns) > 0 {
		return false
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		var b wordBuilder
		b.addParts(arg.Parts, false, func(part syntax.WordPart, _ bool) {
			variable, plain := part.(*syntax.ParamExp)
			ok = ok && plain && plainName(variable) == "HOME"
		})
		words[i] = b.joined()
	}
	return ok && program.PrintsSetup(words)
}
