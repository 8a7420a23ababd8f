package classify

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// word is one word of a command, with quotes removed.
type word struct {
	// text has program.Unknown for each stretch that is not known.
	text string
	// shown is text with a leading ~ left as it was written.
	shown string
	// pattern is the glob, if the word is one.
	pattern string
	// dynamic is set when the written word does not state its value, even if we can tell it.
	dynamic bool
	// loose is set when computed text in it may turn into options.
	loose bool
	// madeUp is set when its computed text is not known to be a name that a listing put out.
	madeUp bool
}

func literal(text string) word { return word{text: text, shown: text} }

type piece struct {
	text   string
	quoted bool
}

// wordBuilder gathers the pieces of a word, which an unquoted variable can split into several.
type wordBuilder struct {
	pieces                 []piece
	done                   []word
	dynamic, loose, madeUp bool
	// started is set once the word has any text.
	started bool
	// home replaces a leading ~.
	home string
}

func (b *wordBuilder) add(text string, quoted bool) {
	b.pieces, b.started = append(b.pieces, piece{text, quoted}), b.started || text != ""
}

// addParts removes quotes and escapes, and hands every expansion to expansion.
func (b *wordBuilder) addParts(parts []syntax.WordPart, quoted bool, expansion func(part syntax.WordPart, quoted bool)) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.addEscaped(part.Value, quoted, "$`\"\\\n")
		case *syntax.SglQuoted:
			b.add(singleQuoted(part), true)
		case *syntax.DblQuoted:
			b.add("", true)
			b.addParts(part.Parts, true, expansion)
		default:
			expansion(part, quoted)
		}
	}
}

func singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	text, _, err := expand.Format(&expand.Config{}, part.Value, nil)
	if err != nil || strings.Contains(part.Value, `\c`) {
		return program.Unknown
	}
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// addEscaped adds text whose backslashes escape anything or, if it is quoted, only the special bytes.
func (b *wordBuilder) addEscaped(text string, quoted bool, special string) {
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			b.add(text, quoted)
			return
		}
		b.add(text[:i], quoted)
		switch {
		case text[i+1] == '\n':
		case quoted && strings.IndexByte(special, text[i+1]) < 0:
			b.add(text[i:i+2], true)
		default:
			b.add(text[i+1:i+2], true)
		}
		text = text[i+2:]
	}
}

// addSplit adds the value of an unquoted variable, ending a word at each run of white space.
func (b *wordBuilder) addSplit(value string) {
	for {
		i := strings.IndexAny(value, " \t\n")
		if i < 0 {
			b.add(value, false)
			return
		}
		b.add(value[:i], false)
		b.endWord()
		value = value[i+1:]
	}
}

func (b *wordBuilder) joined() string {
	if len(b.pieces) == 1 {
		return b.pieces[0].text
	}
	var text strings.Builder
	for _, p := range b.pieces {
		text.WriteString(p.text)
	}
	return text.String()
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func (b *wordBuilder) endWord() {
	w := word{text: b.joined(), dynamic: b.dynamic, loose: b.loose, madeUp: b.madeUp}
	w.shown = w.text
	glob, quoted := false, false
	for _, p := range b.pieces {
		quoted = quoted || p.quoted
		glob = glob || !p.quoted && (strings.ContainsAny(p.text, "*?") || strings.Contains(p.text, "[") && w.text != "[")
	}
	if b.home != "" {
		b.pieces[0].text = b.pieces[0].text[1:]
		w.text = action.ExpandHome(w.text, b.home)
	}
	if glob {
		var pattern strings.Builder
		pattern.WriteString(globEscaper.Replace(b.home))
		for _, p := range b.pieces {
			if p.quoted {
				p.text = globEscaper.Replace(p.text)
			}
			pattern.WriteString(p.text)
		}
		w.pattern = pattern.String()
	}
	if w.text != "" || quoted {
		b.done = append(b.done, w)
	}
	b.pieces, b.home, b.started = b.pieces[:0], "", false
}
