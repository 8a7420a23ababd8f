package action

import (
	"os"
	"strings"
)

// ExpandHome puts the home folder in place of a leading ~, as a shell does. ~name is left alone.
func ExpandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return home + rest
	}
	return path
}
