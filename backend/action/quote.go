package action

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

// CommandLine returns shell text that means exactly this argument list. The
// client does this itself because linking a shell parser would slow every hook.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		switch {
		case !utf8.ValidString(word):
			// JSON would replace the stray bytes, and the gate would judge another word.
			var escaped strings.Builder
			for _, b := range []byte(word) {
				fmt.Fprintf(&escaped, `\x%02x`, b)
			}
			words[i] = "$'" + escaped.String() + "'"
		case word == "" || strings.Trim(word, plainCharacters) != "" || i == 0 && strings.Contains(word, "="):
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		default:
			words[i] = word
		}
	}
	return strings.Join(words, " ")
}
