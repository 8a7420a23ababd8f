package place

import (
	"path/filepath"
	"strings"
)

const largestIgnoreFile = 64 << 10

// Ignored reports whether the top of a repository surely has git ignore one of
// its own entries. Any doubt, such as a line that might take it back, is a no.
func (f *Finder) Ignored(file string) bool {
	dir, name := filepath.Split(file)
	list := filepath.Join(dir, ".gitignore")
	// Search tools let these two overrule git's list.
	if !f.IsFile(list) || !f.Exists(dir+".git") || f.Exists(dir+".ignore") || f.Exists(dir+".rgignore") {
		return false
	}
	text, _ := f.ReadFile(list, largestIgnoreFile) // a list that cannot be read ignores nothing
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
