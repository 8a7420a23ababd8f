package action

import (
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome puts the home folder in place of a leading ~, as a shell does. ~name is left alone.
func ExpandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return home + rest
	}
	return path
}

// FromHome makes a path that a person typed absolute, starting from their home.
func FromHome(typed, home string) string {
	if typed = ExpandHome(strings.TrimSpace(typed), home); filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(home, typed)
}

// Abbreviate puts ~ in place of the home folder at the start of a path.
func Abbreviate(path, home string) string {
	if rest, ok := strings.CutPrefix(path, home); ok && len(home) > 1 && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return path
}
