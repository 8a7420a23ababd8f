package secret

import "strings"

// The classes of bytes.
const (
	lower uint8 = 1 << iota
	upper
	digit
	joiner // _ - .
	base64Sign
	blank
	newline
	quote

	letter       = lower | upper
	alphanumeric = letter | digit
	inName       = alphanumeric | joiner
	space        = blank | newline
)

var classes = func() (table [256]uint8) {
	for class, members := range map[uint8]string{
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
		joiner: "_-.", base64Sign: "+/", blank: " \t", newline: "\r\n", quote: "\"'`",
	} {
		for i := range len(members) {
			table[members[i]] = class
		}
	}
	return table
}()

// at returns a byte of text, or 0 outside it.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func is(text string, i int, class uint8) bool { return classes[at(text, i)]&class != 0 }

// skip returns the first place from i on that is not of a class.
func skip(text string, i int, class uint8) int {
	for i < len(text) && classes[text[i]]&class != 0 {
		i++
	}
	return i
}

// seek returns the first place from i on that is of a class, or the end.
func seek(text string, i int, class uint8) int {
	for i < len(text) && classes[text[i]]&class == 0 {
		i++
	}
	return i
}

// seekText returns the first place from i on that holds part, or the end.
func seekText(text string, i int, part string) int {
	if n := strings.Index(text[i:], part); n >= 0 {
		return i + n
	}
	return len(text)
}

// classesIn returns every class that occurs in text.
func classesIn(text string) (all uint8) {
	for i := range len(text) {
		all |= classes[text[i]]
	}
	return all
}

// closing returns where the quote that opens at i closes, or else the end.
func closing(text string, i int) int {
	mark := text[i : i+1]
	for {
		if i = seekText(text, i+1, mark); i == len(text) || mark != `"` {
			return i
		}
		escapes := 0
		for text[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}

// before returns up to n bytes that end at i, in lower case.
func before(text string, i, n int) string { return strings.ToLower(text[max(0, i-n):i]) }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasAny(text string, has func(text, part string) bool, parts []string) bool {
	for _, part := range parts {
		if has(text, part) {
			return true
		}
	}
	return false
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// sieve rules out most words faster than a map can, by their first three letters in either case.
type sieve [1 << 13]bool

func sieveSlot(word string) uint {
	return (uint(word[0]|0x20)*1021 + uint(at(word, 1)|0x20)*37 + uint(at(word, 2)|0x20)) % uint(len(sieve{}))
}

func (s *sieve) add(word string)          { s[sieveSlot(word)] = true }
func (s *sieve) mayHold(word string) bool { return s[sieveSlot(word)] }
