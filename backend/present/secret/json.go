package secret

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// startsJSON reports whether an object or a list of strings or objects opens at i.
func startsJSON(text string, i int) bool {
	next := at(text, skip(text, i+1, space))
	return next == '"' || text[i] == '[' && next == '{'
}

// container is an object or a list that is being read.
type container struct {
	list bool
	// key is the name of the value that is being read. A list takes its own.
	key     string
	secrecy secrecy
	// inherited is set inside a value whose name is a secret's, and allSecret in the data of a Kubernetes Secret.
	inherited, allSecret bool
	// named is set once a member says what the value beside it is for, and aboutSecret if that is a secret.
	named, aboutSecret bool
	value              span
	// program is a "command", which a list of arguments beside it belongs to.
	program string
	// firstWord is where a list's strings begin among those that are kept.
	firstWord int
}

// json reads JSON from i for as long as it is JSON, and returns where it stopped. A
// decoder would refuse the cut and the nearly valid documents that must be read too.
func (f *finder) json(text string, i int) int {
	defer func(outer string) { f.earlier = outer }(f.earlier)
	open, words := make([]container, 0, 4), make([]word, 0, 8)
	for i < len(text) {
		switch c := text[i]; {
		case c == '{' || c == '[':
			inner := container{list: c == '[', firstWord: len(words)}
			if len(open) > 0 {
				outer := &open[len(open)-1]
				inner.allSecret = outer.key == "stringData" || outer.key == "data" && outer.aboutSecret
				if inner.inherited = outer.secrecy == certain || outer.list && outer.inherited; inner.list {
					inner.key, inner.secrecy, inner.program = outer.key, outer.secrecy, outer.program
				}
			}
			open = append(open, inner)
			i++
		case c == '}' || c == ']':
			last := &open[len(open)-1]
			f.finish(text, last, words[last.firstWord:])
			words, open = words[:last.firstWord], open[:len(open)-1]
			if i++; len(open) == 0 {
				return i
			}
		case c == ',' || c == ':' || classes[c]&space != 0:
			i++
		case c == '"':
			end := closing(text, i)
			w := word{spelled: text[i+1 : end], start: i + 1, decode: unescapeJSON}
			if strings.Contains(w.spelled, "\n") {
				return f.abandon(text, i, open, words)
			}
			w.text, i = unescapeJSON(w.spelled, nil), min(end+1, len(text))
			f.earlier = text[max(0, w.start-reach):w.start]
			last := &open[len(open)-1]
			if at(text, skip(text, i, space)) == ':' {
				last.setKey(w.text)
				if len(w.text) >= shortestToken {
					f.readIn(w, "")
				}
			} else if f.member(last, w); last.list {
				words = append(words, w)
			}
		default:
			end := skip(text, i, inName|base64Sign)
			literal := text[i:end]
			if c == '-' || classes[c] == digit {
				if skip(strings.Trim(literal, "-+"), 0, digit) == 0 || classesIn(literal)&letter != 0 && strings.Trim(literal, "0123456789.+-eE") != "" {
					return f.abandon(text, i, open, words)
				}
				if open[len(open)-1].secrecy == certain && len(literal) >= 3 {
					f.spans = append(f.spans, span{i, end, true})
				}
			} else if literal != "true" && literal != "false" && literal != "null" {
				return f.abandon(text, i, open, words)
			}
			i = end
		}
	}
	if last := &open[len(open)-1]; f.cut && !last.named && last.value.end >= len(text) && !strings.Contains(text[last.value.start:], " ") {
		// What the value is for may have been cut off.
		last.aboutSecret = last.aboutSecret || strings.EqualFold(last.key, "value")
	}
	return f.abandon(text, i, open, words)
}

// abandon finishes what is open where the JSON ends early, and returns that place.
func (f *finder) abandon(text string, i int, open []container, words []word) int {
	if last := &open[len(open)-1]; last.secrecy == certain && i < len(text) {
		f.value(text, i, certain, pairing{spaced: true})
	}
	for n := len(open) - 1; n >= 0; n-- {
		f.finish(text, &open[n], words[open[n].firstWord:])
		words = words[:open[n].firstWord]
	}
	return i
}

func (c *container) setKey(key string) {
	if c.key, c.secrecy = key, secrecyOf(key); c.allSecret {
		c.secrecy = certain
	} else if c.inherited && c.secrecy == public && !aboutSecret[strings.ToLower(key)] {
		if c.secrecy = doubtful; isOneOf(valueNames, key) {
			c.secrecy = certain
		}
	}
}

// member reads a string that is a value.
func (f *finder) member(c *container, w word) {
	switch {
	case c.secrecy.covers(w.text):
		f.hideIn(w, 0, len(w.text))
		return
	case c.list:
	case c.key == "command" || c.key == "cmd" || c.key == "program":
		c.program = w.text
	case isOneOf(valueNames, c.key):
		c.value = span{start: w.start, end: w.start + len(w.spelled)}
	case isOneOf(namingNames, c.key):
		c.named, c.aboutSecret = true, c.aboutSecret || namesSecret(w.text)
	}
	if len(w.text) > 3 {
		f.readIn(w, c.key)
	}
}

// namesSecret judges a selector, a label or a variable's name.
func namesSecret(name string) bool {
	for _, widget := range []string{"field", "Field"} {
		name = strings.TrimSuffix(name, widget)
	}
	return len(name) <= 100 && !isFileName(name) && secrecyOf(name) == certain
}

func (f *finder) finish(text string, c *container, words []word) {
	if c.aboutSecret {
		f.hideValue(text, c.value.start, c.value.end)
	}
	if len(words) == 2 && namesSecret(words[0].text) && (looksChosen(words[1].text) || strings.EqualFold(words[0].text, "authorization")) {
		f.hideIn(words[1], 0, len(words[1].text))
	}
	if len(words) > 0 {
		f.command(c.program, words)
	}
}

// unescapeJSON is the decoder of a JSON string's inside. What is not an escape stays as it is.
func unescapeJSON(spelled string, origins *[]int) string {
	if origins == nil && strings.IndexByte(spelled, '\\') < 0 {
		return spelled
	}
	var out strings.Builder
	out.Grow(len(spelled))
	for i := 0; i < len(spelled); {
		plain := seekText(spelled, i, `\`)
		out.WriteString(spelled[i:plain])
		for ; origins != nil && i < plain; i++ {
			*origins = append(*origins, i)
		}
		if i = plain; i == len(spelled) {
			break
		}
		r, size := '\\', 1
		if n := strings.IndexByte(`nt"\/rbf`, at(spelled, i+1)); n >= 0 {
			r, size = rune("\n\t\"\\/\r\b\f"[n]), 2
		} else if at(spelled, i+1) == 'u' && i+6 <= len(spelled) {
			if code, err := strconv.ParseUint(spelled[i+2:i+6], 16, 16); err == nil {
				r, size = min(rune(code), utf8.RuneError), 6
			}
		}
		for n, _ := out.WriteRune(r); origins != nil && n > 0; n-- {
			*origins = append(*origins, i)
		}
		i += size
	}
	if origins != nil {
		*origins = append(*origins, len(spelled))
	}
	return out.String()
}
