package secret

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// longestParsed bounds the parser's recursion and memory. Longer text is split loosely.
const longestParsed = 16 << 10

// shell finds the secrets that only a command's words give away.
func (f *finder) shell(text string) {
	if len(text) <= longestParsed {
		if file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), ""); err == nil {
			// A copy keeps the finder of the far more common text with no command off the heap.
			p := &parsed{finder: *f, text: text, fed: map[*syntax.Stmt][]word{}}
			syntax.Walk(file, p.visit)
			*f = p.finder
			return
		}
	}
	f.looseShell(text)
}

type parsed struct {
	finder
	text string
	// fed holds the words of each simple command, and piped the pipes that are yet to be judged.
	fed   map[*syntax.Stmt][]word
	piped map[*syntax.Stmt]*syntax.Stmt
}

func (p *parsed) word(node syntax.Node, decode decoder) word {
	end := min(int(node.End().Offset()), len(p.text))
	return p.wordAt(p.text, min(int(node.Pos().Offset()), end), end, decode)
}

func (f *finder) wordAt(text string, start, end int, decode decoder) word {
	w := word{spelled: text[start:end], start: start, decode: decode}
	if f.budget -= end - start; f.budget < 0 {
		f.hide(start, end)
		return word{}
	}
	if w.text = w.spelled; decode != nil {
		w.text = decode(w.spelled, nil)
	}
	return w
}

func (p *parsed) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Comment:
		w := p.word(node, nil)
		if len(w.text) > 1 {
			p.readIn(word{text: w.text[1:], spelled: w.text[1:], start: w.start + 1}, "")
		}
	case *syntax.Assign:
		if node.Value != nil {
			p.readQuoted(p.word(node.Value, unquote))
		}
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe {
			from := node.X
			for pipe, ok := from.Cmd.(*syntax.BinaryCmd); ok; pipe, ok = from.Cmd.(*syntax.BinaryCmd) {
				from = pipe.Y
			}
			if p.piped == nil {
				p.piped = map[*syntax.Stmt]*syntax.Stmt{}
			}
			p.piped[node.Y] = from
		}
	case *syntax.Stmt:
		p.statement(node)
	}
	return true
}

func (p *parsed) statement(s *syntax.Stmt) {
	var words []word
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		for _, arg := range call.Args {
			words = append(words, p.word(arg, unquote))
		}
	}
	p.fed[s] = words
	takesSecret := p.simple(words, p.fed[p.piped[s]])
	for _, redirect := range s.Redirs {
		if redirect.Op == syntax.RdrOut && isSecretFile(p.word(redirect.Word, unquote).text) {
			takesSecret = true
			p.hidePrinted(words)
		}
	}
	for _, redirect := range s.Redirs {
		var input word
		if redirect.Hdoc != nil && len(redirect.Hdoc.Parts) > 0 {
			input = p.word(redirect.Hdoc, nil)
		} else if redirect.Op == syntax.WordHdoc {
			input = p.word(redirect.Word, unquote)
		}
		if takesSecret {
			p.hideIn(input, 0, len(input.text))
		} else {
			p.readIn(input, "")
		}
	}
}

// simple reads one command, given the one that is piped into it. It reports whether the command's input is a secret.
func (f *finder) simple(words, feeder []word) bool {
	for _, w := range words {
		f.readQuoted(w)
	}
	if !f.command("", words) {
		return false
	}
	f.hidePrinted(feeder)
	return true
}

// hidePrinted hides what a command prints, if it is echo or printf.
func (f *finder) hidePrinted(words []word) {
	for i, w := range words {
		if name := programName(w.text); name == "echo" || name == "printf" {
			for _, w := range words[i+1:] {
				if format := strings.Trim(w.text, `%s\n`); format != "" && (len(w.text) > 3 || w.text[0] != '-') {
					f.hideIn(w, 0, len(w.text))
				}
			}
			return
		}
	}
}

// readQuoted reads a word again if its quotes may have hidden something.
func (f *finder) readQuoted(w word) {
	if w.text != w.spelled && strings.ContainsAny(w.text, " \"'\n") {
		f.readIn(w, "")
	}
}

// looseShell splits text that is not valid shell: prose, other languages, or a command that was cut.
// A quote that never closes ends with its line, and the commas and brackets of lists are spaces.
func (f *finder) looseShell(text string) {
	var words, feeder []word
	for i := 0; i <= len(text); {
		switch c := at(text, i); {
		case c == '\\' && is(text, i+1, newline):
			i = skip(text, i+1, newline)
		case i == len(text) || classes[c] == newline || strings.IndexByte(";&|`", c) >= 0:
			f.simple(words, feeder)
			if feeder = nil; c == '|' {
				feeder = words
			}
			words = nil
			i++
		case classes[c] == blank || strings.IndexByte(",[]()", c) >= 0:
			i++
		default:
			end := looseWordEnd(text, i)
			words = append(words, f.wordAt(text, i, end, unquote))
			i = end
		}
	}
}

func looseWordEnd(text string, i int) int {
	for start := i; i < len(text); i++ {
		switch c := text[i]; {
		case classes[c]&space != 0, strings.IndexByte(";&|`", c) >= 0:
			return i
		case (c == '(' || c == '[') && is(text, i+1, quote|base64Sign) || c == '(' && at(text, i+1) == '[':
			return max(i, start+1)
		case c == '\\' && !is(text, i+1, newline):
			i++
		case classes[c] == quote:
			for i++; i < len(text) && text[i] != c && text[i] != '\n'; i++ {
				if c == '"' && text[i] == '\\' {
					i++
				}
			}
			if at(text, i) != c {
				return min(i, len(text))
			} else if strings.IndexByte(",])", at(text, i+1)) >= 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// unquote is the decoder of a shell word. Expansions stay as they are written.
func unquote(spelled string, origins *[]int) string {
	if origins == nil && !strings.ContainsAny(spelled, `"'\`) {
		return spelled
	}
	out := make([]byte, 0, len(spelled))
	open, end := byte(0), 0
	for i := 0; i < len(spelled); i++ {
		c, origin := spelled[i], i
		switch {
		case c == open && open != 0:
			open = 0
			continue
		case open == 0 && (c == '"' || c == '\''):
			open = c
			continue
		case open == 0 && c == '$' && at(spelled, i+1) == '\'':
			continue
		case c == '\\' && i+1 < len(spelled) && (open == 0 || open == '"' && strings.IndexByte("\"\\$`", spelled[i+1]) >= 0):
			i++
			c = spelled[i]
		}
		if out, end = append(out, c), i+1; origins != nil {
			*origins = append(*origins, origin)
		}
	}
	if origins != nil {
		*origins = append(*origins, end)
	}
	return string(out)
}
