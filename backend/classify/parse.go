package classify

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxParserFrames is far more stack than MaxNesting levels take.
const maxParserFrames = 4000

// deepestTree bounds chains, such as a long sum, that are parsed in a loop but walked by recursion.
const deepestTree = 2 * MaxCommands

type parser struct {
	*syntax.Parser
	text  strings.Reader
	reads int
}

var parsers = sync.Pool{New: func() any { return &parser{Parser: syntax.NewParser(syntax.KeepComments(true))} }}

// Read feeds the parser, which recurses without limit, and stops it before its
// stack overflows. Counting brackets beforehand would trip on quoted text.
func (p *parser) Read(into []byte) (int, error) {
	var frame [1]uintptr
	if p.reads++; p.reads > 2 && runtime.Callers(maxParserFrames, frame[:]) > 0 {
		return 0, errNesting
	}
	return p.text.Read(into)
}

func parse(text string) (*syntax.File, error) {
	// The parser takes a carriage return for white space, and a shell does not.
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r", carriageReturn)
	}
	p := parsers.Get().(*parser)
	p.text.Reset(text)
	p.reads = 0
	file, err := p.Parse(p, "")
	if err != nil {
		return nil, err
	}
	parsers.Put(p)
	if len(text) > deepestTree || strings.Contains(text, "\\\n") && strings.Contains(text, "#") {
		err = checkTree(file)
	}
	return file, err
}

// checkTree rejects a tree that is too deep, and a comment that ends in a backslash: the
// parser joins the next line to the command before it, and a shell runs that line by itself.
func checkTree(file *syntax.File) (err error) {
	depth := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if comment, ok := node.(*syntax.Comment); ok && strings.HasSuffix(comment.Text, "\n") {
			err = errors.New("a comment ends in a backslash")
		} else if depth > deepestTree {
			err = errNesting
		}
		if err == nil {
			depth++
		}
		return err == nil
	})
	return err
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
