package classify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

const (
	// maxBraceWords and maxBraces bound the expansion of one word such as {a,b}{1..9}.
	maxBraceWords    = 1024
	maxBraces        = 16
	maxExpandedBytes = 4 * MaxCommandBytes
	// anyNumber stands for a computed number, since one is as harmless as another.
	anyNumber = "0"
)

// expandWords does what the shell does to words, as far as that can be known
// without running anything. Commands inside them become parts.
func (j *job) expandWords(sc *scope, args []*syntax.Word) []word {
	words := make([]word, 0, len(args))
	for _, arg := range args {
		before := len(words)
		if text := arg.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`) {
			words = append(words, literal(text))
		} else {
			for _, alternative := range braces(arg) {
				words = j.expandWord(sc, alternative, words)
			}
		}
		if j.countWords(len(words) - before); j.err != nil {
			return nil
		}
	}
	return words
}

func (j *job) countWords(n int) {
	if j.words += n; j.words > MaxWords {
		j.fail(fmt.Errorf("%w: it has more than %d words", ErrLimit, MaxWords))
	}
}

// spend counts text that is expanded or read again, and reports whether that is still
// within the limit. Otherwise a short text could cost without bound: a value can double
// with each assignment, and each shell inside another reads its text once more.
func (j *job) spend(bytes int) bool {
	if j.expanded += bytes; j.expanded > maxExpandedBytes {
		j.fail(fmt.Errorf("%w: it expands to more than %d bytes", ErrLimit, maxExpandedBytes))
	}
	return j.err == nil
}

// braces returns the words that arg stands for. Past the bounds the last is nil, for all the rest.
func braces(arg *syntax.Word) []*syntax.Word {
	count, size := 0, int(arg.End().Offset()-arg.Pos().Offset())
	for _, part := range arg.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	if count > maxBraces || count > 0 && size > place.MaxPathBytes {
		return []*syntax.Word{arg, nil}
	}
	split := &syntax.Word{Parts: arg.Parts}
	if count == 0 || !syntax.SplitBraces(split) {
		return []*syntax.Word{arg}
	}
	var words []*syntax.Word
	for alternative, err := range expand.BracesSeq(nil, split) {
		if err != nil || len(words) == maxBraceWords {
			return append(words, arg, nil)
		}
		words = append(words, alternative)
	}
	return words
}

func (j *job) expandWord(sc *scope, arg *syntax.Word, words []word) []word {
	if arg == nil {
		return append(words, word{text: program.Unknown, shown: program.Unknown, dynamic: true, loose: true})
	}
	b := wordBuilder{done: words}
	j.build(sc, &b, arg, false)
	b.endWord()
	return b.done
}

// expandValue expands a word that is neither split nor globbed, such as a variable's value.
func (j *job) expandValue(sc *scope, arg *syntax.Word) word {
	if arg == nil {
		return word{}
	}
	var b wordBuilder
	j.build(sc, &b, arg, true)
	b.add("", true)
	b.endWord()
	b.done[0].pattern = ""
	return b.done[0]
}

func (j *job) build(sc *scope, b *wordBuilder, arg *syntax.Word, whole bool) {
	b.addParts(arg.Parts, false, func(part syntax.WordPart, quoted bool) { j.expansion(sc, b, part, quoted || whole) })
	b.pieces = slices.DeleteFunc(b.pieces, func(p piece) bool { return p.text == "" && !p.quoted })
	if len(b.pieces) == 0 || b.pieces[0].quoted || b.pieces[0].text[0] != '~' {
		return
	}
	user, _, _ := strings.Cut(b.joined()[1:], "/")
	home, known := j.valueOf(sc, "HOME")
	switch {
	case known && user == "":
		b.home = home
	case known && user == filepath.Base(home):
		b.pieces[0].text, b.home = "~"+strings.TrimPrefix(b.pieces[0].text[1:], user), home
	default:
		b.pieces[0].text, b.dynamic = "/"+program.Unknown+strings.TrimPrefix(b.pieces[0].text[1:], user), true
	}
}

// expandDocument expands the body of a here-document.
func (j *job) expandDocument(sc *scope, redirect *syntax.Redirect) word {
	if redirect.Hdoc == nil {
		return word{}
	}
	verbatim := redirect.Word.Lit() == "" || strings.Contains(redirect.Word.Lit(), `\`)
	var b wordBuilder
	for _, part := range redirect.Hdoc.Parts {
		switch lit, ok := part.(*syntax.Lit); {
		case ok && verbatim:
			b.add(lit.Value, true)
		case ok:
			b.addEscaped(lit.Value, true, "$`\\\n")
		default:
			j.expansion(sc, &b, part, true)
		}
	}
	return word{text: b.joined(), dynamic: b.dynamic, madeUp: b.madeUp}
}

func (j *job) expansion(sc *scope, b *wordBuilder, part syntax.WordPart, quoted bool) {
	if j.reading != nil && j.reading.readExpansion(sc, b, part, quoted) {
		return
	}
	value, known, computed := program.Unknown, false, true
	stated := false
	switch part := part.(type) {
	case *syntax.ParamExp:
		name := plainName(part)
		value, known = j.valueOf(sc, name)
		stated, computed = known && name == "HOME" && sc.variables == nil, sc.mayHaveComputed(name)
		b.madeUp = b.madeUp || !known && !j.isListed(sc, name)
		j.scan(sc, part)
	case *syntax.CmdSubst:
		out := j.substitute(sc, part.Stmts)
		b.madeUp = b.madeUp || !out.exact && !out.numeric && !out.listed
		switch {
		case out.exact:
			value, known, stated = strings.TrimRight(out.text, "\n"), true, true
		case out.numeric:
			value, computed = anyNumber, false
		}
	case *syntax.ProcSubst:
		j.scan(sc, part)
		value, computed = "/dev/fd/"+program.Unknown, false
	case *syntax.ArithmExp:
		j.scan(sc, part)
		value, computed = anyNumber, false
	default:
		j.scan(sc, part)
	}
	b.dynamic = b.dynamic || !stated
	if known && !j.spend(len(value)) {
		return
	}
	if known && !quoted {
		b.addSplit(value)
		return
	}
	b.loose = b.loose || !known && computed && (!quoted || !b.started)
	b.add(value, true)
}

// isListed reports whether a variable holds names that a listing put out.
func (j *job) isListed(sc *scope, name string) bool {
	handedOn := name == "_" || name != "" && strings.Trim(name, "0123456789@*") == ""
	return j.listed[name] || handedOn && sc.givenListed
}

// noteListed records whether a variable's new value is such names.
func (j *job) noteListed(name string, listed bool) {
	if j.listed == nil {
		j.listed = map[string]bool{}
	}
	// A branch that does not run leaves the earlier value, so one doubt stays.
	earlier, assigned := j.listed[name]
	j.listed[name] = listed && (earlier || !assigned)
}

// plainName returns the name of $name or ${name}, and "" for anything more elaborate.
func plainName(p *syntax.ParamExp) string {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return ""
	}
	return p.Param.Value
}

// substitute judges the commands of a substitution, and returns what is known of their output.
func (j *job) substitute(sc *scope, stmts []*syntax.Stmt) output {
	inner := *sc
	j.statements(&inner, stmts)
	if len(stmts) != 1 || sc.volatile {
		return output{}
	}
	last := stmts[0]
	if isPipe(last) {
		last = last.Cmd.(*syntax.BinaryCmd).Y
	}
	if !isSimple(last) {
		return output{}
	}
	return j.output
}

// globbed returns the words that a program would receive.
func (j *job) globbed(from origin, words []word) []string {
	texts := make([]string, 0, len(words))
	for _, w := range words {
		before := len(texts)
		if w.pattern != "" && len(w.pattern) <= place.MaxPathBytes && !strings.Contains(w.pattern, program.Unknown) {
			for _, dir := range from.dirs {
				texts = append(texts, j.finder.Glob(dir, w.pattern)...)
			}
		}
		if len(texts) == before {
			texts = append(texts, w.text)
		}
	}
	return texts
}
