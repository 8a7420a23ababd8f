// Package place knows about paths: where they lead, which are private, and
// which the gate guards. It looks at the file system and never changes it.
package place

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"byleave/backend/action"
)

const (
	// MaxPathBytes is the longest text that is taken for a path.
	MaxPathBytes = 4096
	// maxSteps counts each segment of a path that is followed on the disk.
	maxSteps = 100_000
	// maxLinks is where systems stop following links.
	maxLinks = 40

	separator = string(filepath.Separator)
)

// Finder answers questions about the paths of one action. It remembers what it
// has seen, so it must not outlive the action. Its looks are bounded: see [Finder.StoppedShort].
type Finder struct {
	Home, DataDir string
	// SessionProject has its hooks guarded even where they are kept outside it.
	SessionProject string
	// Blind makes it touch no file: nothing exists, and no link is followed.
	Blind bool
	// GlobsHidden makes a * match names that start with a dot.
	GlobsHidden bool

	resolved    map[string]string
	listings    map[string][]fs.DirEntry
	projects    map[string][2]string
	footing     []pattern
	hooks       map[string][]pattern
	hookFolders map[string][]string
	ignores     map[string][]ignoreRule
	indexes     map[string]index

	effort, steps, matches, guesses int
	stopped                         bool
}

// StoppedShort reports whether an answer since the last call was left incomplete by a limit.
func (f *Finder) StoppedShort() bool {
	stopped := f.stopped
	f.stopped = false
	return stopped
}

// Path makes name absolute from dir and follows its links.
func (f *Finder) Path(dir, name string) action.Path {
	name = action.ExpandHome(name, f.Home)
	if runtime.GOOS == "windows" {
		name = withDrive(name)
	}
	if !filepath.IsAbs(name) {
		if name != "" && os.IsPathSeparator(name[0]) {
			dir = filepath.VolumeName(dir)
		}
		name = dir + separator + name
	}
	return action.Path{Given: filepath.Clean(name), Resolved: f.Resolve(name)}
}

// withDrive reads /c/users as C:/users, as the Bash that agents use on Windows does.
func withDrive(name string) string {
	inner, rooted := strings.CutPrefix(name, "/")
	if drive, rest, _ := strings.Cut(inner, "/"); rooted && len(drive) == 1 && drive[0]|0x20 >= 'a' && drive[0]|0x20 <= 'z' {
		return strings.ToUpper(drive) + ":/" + rest
	}
	return name
}

// Resolve follows the links of an absolute path as the system would: ".." after
// a link leaves the link's target, and the path need not exist yet.
func (f *Finder) Resolve(path string) string {
	links := 0
	return f.follow(filepath.FromSlash(path), &links)
}

func (f *Finder) follow(path string, links *int) string {
	trimmed := strings.TrimRight(path, separator)
	if known, ok := f.resolved[trimmed]; ok {
		return known
	}
	dir, name := filepath.Split(trimmed)
	if dir == "" || name == "" {
		return filepath.Clean(path)
	}
	if f.Blind || f.steps > maxSteps {
		f.stopped = true
		return filepath.Clean(path)
	}
	parent := f.follow(dir, links)
	if entry := f.listed(parent, name); entry != nil && entry.Type()&fs.ModeSymlink == 0 {
		return strings.TrimSuffix(parent, separator) + separator + name
	}
	f.steps++
	result := filepath.Join(parent, name)
	if target, err := os.Readlink(result); err == nil && *links < maxLinks {
		*links++
		if !filepath.IsAbs(target) {
			target = parent + separator + target
		}
		result = f.follow(target, links)
	}
	if f.resolved == nil {
		f.resolved = map[string]string{}
	}
	f.resolved[trimmed] = result
	return result
}

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return ok && dir != "" && (rest == "" || rest[0] == filepath.Separator)
}

// Resolve follows the links in one path.
func Resolve(path string) string { return new(Finder).Resolve(path) }
