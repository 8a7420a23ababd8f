package place

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	// MaxEntries is how many folder entries one action may have looked at.
	MaxEntries = 300_000
	// openingCost is what opening a folder or a file counts for, in entries.
	openingCost = 15
	// MaxMatches is how many names the globs of one action may stand for.
	MaxMatches = 80_000
)

// Exists reports whether anything is at path.
func Exists(path string) bool { return new(Finder).Exists(path) }

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool { return new(Finder).IsDir(path) }

// Lstat describes what is at path, without following a last link. It is nil if nothing is.
func (f *Finder) Lstat(path string) fs.FileInfo {
	if f.Blind {
		return nil
	}
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return info
}

// Type is the type of what is at path, without following a last link.
func (f *Finder) Type(path string) (kind fs.FileMode, exists bool) {
	dir, name := filepath.Split(path)
	if entry := f.listed(strings.TrimSuffix(dir, separator), name); entry != nil {
		return entry.Type(), true
	}
	if info := f.Lstat(path); info != nil {
		return info.Mode().Type(), true
	}
	return 0, false
}

// Exists reports whether anything is at path.
func (f *Finder) Exists(path string) bool {
	_, exists := f.Type(path)
	return exists
}

// IsDir reports whether path leads to a folder.
func (f *Finder) IsDir(path string) bool {
	kind, exists := f.Type(path)
	if exists && kind&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	return kind.IsDir()
}

// IsFile reports whether a resolved path is an ordinary file.
func (f *Finder) IsFile(path string) bool {
	kind, exists := f.Type(path)
	return exists && kind.IsRegular()
}

// ReadFile returns the content of an ordinary file of at most limit bytes.
func (f *Finder) ReadFile(path string, limit int64) (content []byte, ok bool) {
	path = f.Resolve(path)
	// Opening a named pipe would block.
	if info := f.Lstat(path); info == nil || !info.Mode().IsRegular() || info.Size() > limit || !f.spend(openingCost) {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	content, err = io.ReadAll(io.LimitReader(file, limit+1))
	f.effort += len(content) >> 8
	return content, err == nil && int64(len(content)) <= limit
}

// spend reports whether a look may go ahead.
func (f *Finder) spend(effort int) bool {
	if f.effort += effort; f.effort > MaxEntries {
		f.stopped = true
		return false
	}
	return true
}

// readDir lists at most limit entries of a known folder, in any order.
func (f *Finder) readDir(dir string, limit int) (entries []fs.DirEntry, whole bool) {
	if f.Blind || !f.spend(openingCost) {
		return nil, false
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, true // what we may not list, the user's agent may not either
	}
	defer func() { _ = folder.Close() }()
	for len(entries) <= limit {
		batch, err := folder.ReadDir(min(limit+1, 4096))
		if entries = append(entries, batch...); !f.spend(len(batch)) {
			break
		}
		if err != nil {
			return entries, true
		}
	}
	return entries, false
}

// Entries lists a folder by name. It is empty for anything else.
func (f *Finder) Entries(dir string) []fs.DirEntry { return f.entriesOf(f.Resolve(dir)) }

func (f *Finder) entriesOf(dir string) []fs.DirEntry {
	if entries, known := f.listings[dir]; known {
		if !f.spend(len(entries) / 4) {
			return nil
		}
		return entries
	}
	if !f.IsDir(dir) {
		return nil
	}
	entries, whole := f.readDir(dir, MaxEntries)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if whole {
		if f.listings == nil {
			f.listings = map[string][]fs.DirEntry{}
		}
		f.listings[dir] = entries
	}
	return entries
}

// listed finds a name in a listing that was made already, which spares a look at the disk.
func (f *Finder) listed(dir, name string) fs.DirEntry {
	entries := f.listings[dir]
	if i, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }); found {
		return entries[i]
	}
	return nil
}

// Glob expands a shell pattern from dir, giving names as the shell would. A ** stands for any
// depth, as it does in zsh and with bash's globstar, since which shell will run it is not known.
func (f *Finder) Glob(dir, pattern string) []string {
	matches := []string{""}
	from := func(name string) string {
		if strings.HasPrefix(pattern, "/") || filepath.IsAbs(name) {
			return name
		}
		return dir + separator + name
	}
	// seen is set while each match ends in a name that a listing has shown.
	seen := false
	for segment := range strings.SplitAfterSeq(pattern, "/") {
		wanted, folder := strings.CutSuffix(segment, "/")
		if seen = strings.ContainsAny(wanted, `*?[\`); !seen {
			for i := range matches {
				matches[i] += segment
			}
			continue
		}
		var next []string
		descends := wanted == "**"
		if descends && folder {
			next, seen = slices.Clone(matches), false
		}
		for i := 0; i < len(matches) && (!descends || f.spend(1)); i++ {
			prefix := matches[i]
			for _, entry := range f.Entries(from(prefix)) {
				name := entry.Name()
				if name[0] == '.' && !f.GlobsHidden && !strings.HasPrefix(strings.TrimPrefix(wanted, `\`), ".") || folder && entry.Type().IsRegular() || !matchesName(wanted, name) {
					continue
				}
				if descends && entry.IsDir() {
					matches = append(matches, prefix+name+"/")
				}
				if folder {
					name += "/"
				}
				next = append(next, prefix+name)
			}
		}
		matches = next
	}
	if room := MaxMatches - f.matches; len(matches) > room {
		matches, f.stopped = matches[:room], true
	}
	f.matches += len(matches)
	return slices.DeleteFunc(matches, func(name string) bool { return name == "" || !seen && !f.Exists(from(name)) })
}

// matchesName errs towards a match where the pattern is beyond the matcher.
func matchesName(pattern, name string) bool {
	if strings.Contains(pattern, "[:") || strings.Count(pattern, "{") > 4 {
		return true
	}
	return doublestar.MatchUnvalidated(pattern, name)
}
