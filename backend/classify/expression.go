package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// scan finds the commands and the hazards inside any expression.
func (j *job) scan(sc *scope, root syntax.Node) {
	// arithmetic has an entry for each open node: whether the shell evaluates its text.
	arithmetic := make([]bool, 1, 8)
	syntax.Walk(root, func(node syntax.Node) bool {
		if node == nil {
			arithmetic = arithmetic[:len(arithmetic)-1]
			return true
		}
		if len(arithmetic) > deepestExpression {
			j.fail(errNesting)
		}
		evaluated := arithmetic[len(arithmetic)-1]
		if j.err != nil || !j.scanNode(sc, root, node, evaluated) {
			return false
		}
		arithmetic = append(arithmetic, evaluated || isArithmetic(node))
		return true
	})
}

// scanNode reports whether the node's children are still to be scanned.
func (j *job) scanNode(sc *scope, root, node syntax.Node, evaluated bool) bool {
	// Bash runs the substitutions in an array index, wherever the text came from.
	const whyEvaluates = "does arithmetic on text that could run commands"
	switch node := node.(type) {
	case *syntax.CmdSubst:
		if out := j.substitute(sc, node.Stmts); evaluated && !out.numeric {
			j.remark(sc, root, action.Write, whyEvaluates)
		}
		return false
	case *syntax.ProcSubst:
		inner := *sc
		if node.Op == syntax.CmdOut {
			inner.input, inner.context = input{source: fromPipe}, inexact
		}
		j.statements(&inner, node.Stmts)
		return false
	case *syntax.ExtGlob: // the parser does not look inside, and zsh can run code from one
		if strings.ContainsAny(node.Pattern.Value, "$`") {
			j.remark(sc, root, action.Destructive, program.WhyOpaque)
		} else {
			j.remark(sc, root, action.Write, "has a pattern that is not known to be harmless")
		}
	case *syntax.ParamExp:
		if evaluated && node.Param != nil && strings.Trim(node.Param.Value, "0123456789@*") == "" { // an argument of the script
			j.remark(sc, root, action.Write, whyEvaluates)
		}
		j.scanParameter(sc, root, node)
	case *syntax.Lit:
		if evaluated && (strings.Contains(node.Value, "[") || changesWhatRuns(node.Value) || !sc.isNumber(node.Value)) {
			j.remark(sc, root, action.Write, whyEvaluates)
		}
	case *syntax.SglQuoted:
		if evaluated {
			j.remark(sc, root, action.Write, whyEvaluates)
		}
	}
	return true
}

func (j *job) scanParameter(sc *scope, root syntax.Node, p *syntax.ParamExp) {
	j.noteSecret(sc, p)
	if p.Exp == nil || p.Param == nil {
		return
	}
	if p.Exp.Word != nil && p.Exp.Word.Lit() != "" { // ${name:-.env} may come out as that file
		j.printed = append(j.printed, printedFiles{from: sc.origin, files: []program.File{{Name: p.Exp.Word.Lit(), Role: program.Read}}})
	}
	switch p.Exp.Op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if p.Exp.Word != nil && len(p.Exp.Word.Parts) > 0 && strings.Contains(textOf(sc, p.Exp.Word.Pos(), p.Exp.Word.End()), "$") {
			j.noteCopy(p.Param.Value, someVariable)
		}
		sc.assign(p.Param.Value, word{text: program.Unknown, dynamic: true}, false)
	case syntax.OtherParamOps:
		if p.Exp.Word != nil && p.Exp.Word.Lit() == "P" { // expands the value as a prompt
			j.remark(sc, root, action.Destructive, program.WhyOpaque)
		}
	default: // the rest only cut or replace text
	}
}

func isArithmetic(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		return true
	case *syntax.Assign:
		return node.Index != nil
	case *syntax.ArrayElem:
		return node.Index != nil
	case *syntax.ParamExp:
		all, _ := node.Index.(*syntax.Word)
		return node.Excl || node.Slice != nil || node.Index != nil && (all == nil || all.Lit() != "@" && all.Lit() != "*")
	case *syntax.UnaryTest:
		return node.Op == syntax.TsVarSet
	case *syntax.BinaryTest:
		return slices.Contains([]syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}, node.Op)
	}
	return false
}

// deepestExpression bounds the tree of one expression, which is walked by recursion.
const deepestExpression = 4000
