// Package secret finds secrets in commands, JSON and other text. Start at [Hide].
//
// Text is read in layers. One pass over its words finds named values, addresses and generated
// keys. JSON strings and shell words are decoded and read again, and what is found in them
// is mapped back to the bytes that spelled it.
package secret

import (
	"slices"
	"strings"
)

// Mark replaces each secret.
const Mark = "[redacted]"

// Hide replaces whatever may be a secret. Its cost is linear, and a JSON object stays valid.
func Hide(text string) string { return cover(text, find(text, false)) }

// HideStart hides the secrets in the first keep bytes of a text whose end was cut off, and drops the rest.
func HideStart(text string, keep int) string { return cover(text[:keep], find(text, true)) }

// HideCall hides the secrets of a tool's arguments and of its result. A result may hold them with nothing
// to know them by: as a repeat of the arguments, or as the one word that answers a call for a secret.
func HideCall(tool, arguments, result string) (safeArguments, safeResult string) {
	// Shorter values occur by chance, and each one costs a search.
	const shortest, most = 6, 64
	known, spans := find(arguments, false), find(result, false)
	start := skip(result, 0, space)
	if end := seek(result, start, space); end-start >= shortest && skip(result, end, space) == len(result) && !startsJSON(result, start) &&
		!isFileName(result[start:end]) && (mentionsSecret(tool) || mentionsSecret(arguments)) {
		spans = append(spans, span{start: start, end: end})
	}
	for _, s := range known[:min(len(known), most)] {
		spelled := arguments[s.start:s.end]
		for _, value := range slices.Compact([]string{spelled, unescapeJSON(spelled, nil)}) {
			for at := 0; len(value) >= shortest; {
				i := strings.Index(result[at:], value)
				if i < 0 {
					break
				}
				at += i + len(value)
				spans = append(spans, span{start: at - len(value), end: at})
			}
		}
	}
	return cover(arguments, known), cover(result, spans)
}

type span struct {
	start, end int
	// number is set for a JSON number, whose mark needs quotes.
	number bool
}

// finder gathers spans, each counted in the layer that is being read.
type finder struct {
	spans []span
	// budget is how many more bytes may be decoded. What it does not reach is hidden unread.
	budget, depth int
	// cut is set if the text goes on beyond what is seen.
	cut bool
	// earlier is the JSON just before the string that is being read.
	earlier string
}

func find(text string, cut bool) []span {
	f := finder{budget: 16*len(text) + 1024, cut: cut}
	f.read(text, "")
	return f.spans
}

func (f *finder) hide(start, end int) {
	if start < end {
		f.spans = append(f.spans, span{start: start, end: end})
	}
}

// hideValue hides part of a text unless that only stands for a secret.
func (f *finder) hideValue(text string, start, end int) {
	if start < end && !isPlaceholder(text[start:end]) {
		f.hide(start, end)
	}
}

// A decoder undoes one kind of quoting. Given origins, it appends where each byte of its result began.
type decoder func(spelled string, origins *[]int) string

// word is a decoded value, and how and where it was spelled.
type word struct {
	text, spelled string
	start         int
	decode        decoder
}

// place moves the spans from the nth on out of a word's text, into the text that holds the word.
func (f *finder) place(w *word, n int) {
	if n == len(f.spans) {
		return
	}
	var origins []int
	if w.text != w.spelled {
		origins = make([]int, 0, len(w.text)+1)
		w.decode(w.spelled, &origins)
	}
	for i, s := range f.spans[n:] {
		if origins != nil {
			s.start, s.end = origins[s.start], origins[s.end]
		}
		f.spans[n+i] = span{start: w.start + s.start, end: w.start + s.end}
	}
}

// hideIn hides part of a word.
func (f *finder) hideIn(w word, start, end int) {
	n := len(f.spans)
	f.hideValue(w.text, start, end)
	f.place(&w, n)
}

// readIn reads a word as a text of its own. The label is the name that it goes by.
func (f *finder) readIn(w word, label string) {
	const deepest = 8
	n := len(f.spans)
	if f.budget -= len(w.text); f.budget < 0 || f.depth == deepest {
		f.hide(0, len(w.text))
	} else {
		f.depth++
		f.read(w.text, label)
		f.depth--
	}
	f.place(&w, n)
}

// cover puts a mark over each span. Spans may overlap, and may pass the end of the text.
func cover(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	out.Grow(len(text) + len(Mark))
	copied := 0
	for _, s := range spans {
		if s.end = min(s.end, len(text)); s.start >= copied && s.end > s.start {
			out.WriteString(text[copied:s.start])
			if s.number {
				out.WriteString(`"` + Mark + `"`)
			} else {
				out.WriteString(Mark)
			}
			copied = s.end
		} else if s.start < copied {
			copied = max(copied, s.end)
		}
	}
	out.WriteString(text[copied:])
	return out.String()
}
