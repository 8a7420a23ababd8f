// Package place knows about paths: where they lead, which are private, and
// which the gate guards. It looks at the file system and never changes it.
package place

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/action"
)

const (
	// MaxPathBytes is the longest text that is taken for a path.
	MaxPathBytes = 4096
	// MaxFiles is how many folder entries, and how many paths, one action may have looked at.
	MaxFiles = 50_000
	// maxSteps counts each path once, and once more for each segment not seen before.
	maxSteps = 2 * MaxFiles
	// maxLinks is where systems stop following links.
	maxLinks = 40

	separator = string(filepath.Separator)
)

// Finder answers questions about the paths of one action. It remembers what it
// has seen, so it must not outlive the action.
type Finder struct {
	Home, DataDir string

	resolved       map[string]string
	entries, steps int
}

// Path makes name absolute from dir and follows its links.
func (f *Finder) Path(dir, name string) action.Path {
	f.steps++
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
	if f.steps++; f.steps > maxSteps {
		return filepath.Clean(path)
	}
	parent := f.follow(dir, links)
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

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Exhausted reports whether a limit was reached, so that some answers were incomplete.
func (f *Finder) Exhausted() bool { return f.entries > MaxFiles || f.steps > maxSteps }

// Entries lists a folder by name. It is empty for anything else.
func (f *Finder) Entries(dir string) []fs.DirEntry {
	// Opening a named pipe would block.
	if f.Exhausted() || !IsDir(dir) {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil // what we may not list, the user's agent may not either
	}
	defer func() { _ = folder.Close() }()
	var entries []fs.DirEntry
	for err == nil && !f.Exhausted() {
		var batch []fs.DirEntry
		if batch, err = folder.ReadDir(MaxFiles + 1 - f.entries); len(batch) == 0 {
			break
		}
		entries = append(entries, batch...)
		f.entries += len(batch)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// Glob expands a shell pattern from dir, giving names as the shell would.
func (f *Finder) Glob(dir, pattern string) []string {
	matches := []string{""}
	from := func(name string) string {
		if strings.HasPrefix(pattern, "/") || filepath.IsAbs(name) {
			return name
		}
		return dir + separator + name
	}
	for segment := range strings.SplitAfterSeq(pattern, "/") {
		wanted, folder := strings.CutSuffix(segment, "/")
		var next []string
		for _, prefix := range matches {
			if !strings.ContainsAny(wanted, `*?[\`) {
				next = append(next, prefix+segment)
				continue
			}
			for _, entry := range f.Entries(from(prefix)) {
				name := entry.Name()
				if name[0] == '.' && !strings.HasPrefix(strings.TrimPrefix(wanted, `\`), ".") || !matchesName(wanted, name) {
					continue
				}
				if folder {
					name += "/"
				}
				next = append(next, prefix+name)
			}
		}
		matches = next
	}
	return slices.DeleteFunc(matches, func(name string) bool { return !Exists(from(name)) })
}

// matchesName errs towards a match where the pattern is beyond the matcher.
func matchesName(pattern, name string) bool {
	if strings.Contains(pattern, "[:") || strings.Count(pattern, "{") > 4 {
		return true
	}
	return doublestar.MatchUnvalidated(pattern, name)
}

// Resolve follows the links in one path.
func Resolve(path string) string { return new(Finder).Resolve(path) }
