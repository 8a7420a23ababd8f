// Package present turns actions into words, once, for the window, notifications,
// the terminal and the log. Text from agents and servers leaves it escaped.
package present

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out control, invisible and direction-changing characters, so that
// what a person reads is what is there. Newlines and tabs stay.
func Escape(text string) string { return escape(text, true) }

// EscapeLine is Escape for text that must stay on one line.
func EscapeLine(text string) string { return escape(text, false) }

func escape(text string, multiline bool) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' || multiline && (c == '\n' || c == '\t') {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if spelled := spell(r, text[i], size); spelled != "" {
			out.WriteString(text[copied:i])
			out.WriteString(spelled)
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

const brailleBlank = '\u2800'

// spell returns the escape for a character, or "" if it can be shown as it is.
func spell(r rune, first byte, size int) string {
	switch {
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf(`\x%02x`, first)
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case unicode.IsPrint(r) && r != brailleBlank && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
		return ""
	case r > 0xffff:
		return fmt.Sprintf(`\U%08x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// Clip shortens text to at most limit bytes, plus an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for back := 0; back < utf8.UTFMax-1 && limit > 0 && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return text[:limit] + "…"
}

// Brief is text made fit to keep or to show in passing: redacted, on one line and bounded.
func Brief(text string, limit int) string {
	return EscapeLine(RedactStart(text, limit))
}

// Count returns "1 card" or "2 cards".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

// number writes a count with its thousands set apart.
func number(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}
