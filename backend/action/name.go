package action

import (
	"fmt"
	"strings"
)

// LongestConnectorName leaves room for a tool's name within what agents accept.
const LongestConnectorName = 24

// CheckConnectorName fails for a name that would not leave "__" free to part it from its tools'.
func CheckConnectorName(name string) error {
	valid := len(name) <= LongestConnectorName
	for word := range strings.SplitSeq(strings.ReplaceAll(name, "-", "_"), "_") {
		valid = valid && word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
	}
	if !valid {
		return fmt.Errorf("%.60q cannot name a connector: use up to %d letters and digits, with single - or _ between them", name, LongestConnectorName)
	}
	return nil
}

// InToolName spells a name with the characters that agents allow in a tool's.
func InToolName(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}
