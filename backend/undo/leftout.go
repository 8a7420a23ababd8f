package undo

import (
	"io/fs"
	"strings"
)

// passesOver reports whether a path is another's work in hand, and no part of the project.
func (p *Project) passesOver(path string) bool {
	_, name := split(path)
	return p.staging != "" && strings.HasPrefix(name, p.staging) || isGitLock(path)
}

// leftOut says why what is at path is not copied, or returns "".
func (p *Project) leftOut(path string, st stamp) Reason {
	options, absolute, isDir := &p.keeper.options, p.absolute(path), st.Mode.IsDir()
	// A branch may be named like a key or like build output.
	byName := path != "" && !inGit(path)
	switch {
	case absolute == options.Dir:
		return OwnStore
	case byName && options.Private != nil && options.Private(absolute, isDir):
		return Private
	case byName && options.Generated != nil && options.Generated(absolute, isDir):
		return Generated
	case st.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
		return Special
	case st.Mode.IsRegular() && st.Size > options.MaxFileBytes && objectStore(path) == "":
		return TooLarge
	}
	return ""
}
