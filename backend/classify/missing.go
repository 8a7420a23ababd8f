package classify

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

// where judges statements that run only if a test ended as passed says. If that shows a file to be missing,
// as in "[ -f .env ] || cp .env.example .env", they cannot replace it.
func (j *job) where(sc *scope, test *syntax.Stmt, passed bool, judge func()) {
	outer := j.missing
	if name, there := testedFile(test); name != "" && there != passed && sc.sure() && !sc.remote {
		j.missing = j.locate(sc.origin, name)[0].Resolved
	}
	judge()
	j.missing = outer
}

// testedFile returns the file, named in plain letters, that a statement only tests for, and whether it passes if that is there.
func testedFile(stmt *syntax.Stmt) (name string, there bool) {
	var words []string
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		for _, arg := range cmd.Args {
			words = append(words, unexpanded(arg))
		}
		if len(words) < 3 || words[0] != "test" && (words[0] != "[" || words[len(words)-1] != "]") {
			return "", false
		}
		if words[0] == "[" {
			words = words[:len(words)-1]
		}
		words = words[1:]
	case *syntax.TestClause:
		for x := cmd.X; x != nil; {
			switch part := x.(type) {
			case *syntax.UnaryTest:
				words, x = append(words, part.Op.String()), part.X
			case *syntax.Word:
				words, x = append(words, unexpanded(part)), nil
			default:
				return "", false
			}
		}
	}
	there = !stmt.Negated
	if len(words) == 3 && words[0] == "!" {
		words, there = words[1:], !there
	}
	// A redirection that fails makes the test fail too.
	if len(words) != 2 || len(stmt.Redirs) > 0 || stmt.Background || words[0] != "-f" && words[0] != "-e" && words[0] != "-s" {
		return "", false
	}
	return words[1], there
}

// unexpanded is a word without its quotes, or "" if the shell would expand it.
func unexpanded(w *syntax.Word) string {
	var b wordBuilder
	plain := true
	b.addParts(w.Parts, false, func(syntax.WordPart, bool) { plain = false })
	if text := b.joined(); plain && (text == "[" || len(text) <= place.MaxPathBytes && !strings.ContainsAny(text, "*?[{~"+program.Unknown)) {
		return text
	}
	return ""
}
