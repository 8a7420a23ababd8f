package classify

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

func parse(text string) (*syntax.File, error) {
	// The parser takes a carriage return for white space, and a shell does not.
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r", carriageReturn)
	}
	p := parsers.Get().(*syntax.Parser)
	file, err := p.Parse(strings.NewReader(text), "")
	if failure, ok := errors.AsType[syntax.ParseError](err); ok && strings.HasPrefix(failure.Text, "nesting is deeper") {
		return nil, errNesting
	} else if err != nil {
		return nil, err
	}
	parsers.Put(p)
	if strings.Contains(text, "\\\n") && strings.Contains(text, "#") {
		err = checkComments(file)
	}
	return file, err
}

// checkComments rejects a comment that ends in a backslash. The parser joins the
// next line to the command before it, and a shell runs that line by itself.
func checkComments(file *syntax.File) error {
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok && strings.HasSuffix(comment.Text, "\n") {
			return errors.New("a comment ends in a backslash")
		}
	}
	return nil
}

// carriageReturn stands in for one while parsing. It is one ordinary byte, so offsets hold.
const carriageReturn = "\x1d"

// Words parses a user's command pattern, such as `git commit -m "a b" *`, into
// literal words. Nothing is expanded.
func Words(pattern string) ([]string, error) {
	file, err := parse(pattern)
	if err != nil {
		return nil, fmt.Errorf("the pattern is not a valid command: %w", err)
	}
	if len(file.Stmts) == 0 {
		return nil, errors.New("the pattern is empty")
	}
	stmt := file.Stmts[0]
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	switch {
	case isPipe(stmt):
		return nil, errors.New("a pattern cannot hold a pipe; write one for each command")
	case len(stmt.Redirs) > 0:
		return nil, errors.New("a pattern cannot hold a redirection")
	case len(file.Stmts) > 1 || !simple || stmt.Background || stmt.Negated:
		return nil, errors.New("a pattern is one simple command, not a chain; write one for each command")
	case len(call.Assigns) > 0:
		return nil, errors.New("a pattern cannot set a variable")
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		var b wordBuilder
		b.addParts(arg.Parts, false, func(syntax.WordPart, bool) {
			err = errors.New("a pattern cannot hold a variable or a substitution")
		})
		words[i] = b.joined()
	}
	if err != nil {
		return nil, err
	}
	return words, nil
}
