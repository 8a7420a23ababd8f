package place

import (
	"os"
	"path/filepath"
	"strings"
)

const largestIgnoreFile = 64 << 10

// Ignored reports whether the top of a repository surely has git ignore one of
// its own entries. Any doubt, such as a line that might take it back, is a no.
func Ignored(file string) bool {
	dir, name := filepath.Split(file)
	list := filepath.Join(dir, ".gitignore")
	// Search tools let these two overrule git's list.
	if info, err := os.Lstat(list); err != nil || !info.Mode().IsRegular() || info.Size() > largestIgnoreFile ||
		!Exists(dir+".git") || Exists(dir+".ignore") || Exists(dir+".rgignore") {
		return false
	}
	text, _ := os.ReadFile(list) // a list that cannot be read ignores nothing
	ignored := false
	for line := range strings.Lines(string(text)) {
		glob, takesBack := strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "/"), "**/")
		if plain := !strings.ContainsAny(glob, `[{\`); glob != "" && (plain && matchesName(glob, name) || !plain && takesBack) {
			ignored = !takesBack
		}
	}
	return ignored
}
