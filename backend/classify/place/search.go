package place

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

const (
	// maxGlobs is how many globs a search may have before they count for nothing.
	maxGlobs = 64
	// maxPrivate is how many private files of one search are named.
	maxPrivate = 32
)

// Filter says which files below a folder a search opens. The zero value opens all but hidden ones.
type Filter struct {
	// Hidden is set when it opens files whose names start with a dot.
	Hidden bool
	// Globs select files, hidden or ignored ones too. One that starts with ! excludes, and the last match decides.
	Globs []string
	// PathGlobs is set when Globs also match folders, and paths from the working folder, as those of rg do.
	PathGlobs bool
	// Types, if any, are globs of which a name must match one. SkipDirs match the names of folders that it stays out of.
	Types, SkipDirs []string
	// Ignores is set when it leaves out what ignore files list, Tracked when it opens only what git tracks.
	Ignores, Tracked bool
	// Follows is set when it follows links to folders.
	Follows bool
	// Depth, if not 0, is how many levels it looks at.
	Depth int
}

// search is one walk below a folder.
type search struct {
	*Finder
	Filter
	from string
}

// selects returns what the globs say of an entry, if they say anything.
func (s *search) selects(entry string, isDir bool) (opens, decided bool) {
	name := filepath.Base(entry)
	for _, glob := range slices.Backward(s.Globs) {
		glob, excludes := strings.CutPrefix(glob, "!")
		switch {
		case isDir && !s.PathGlobs:
		case excludes && s.PathGlobs:
			inside, _ := strings.CutPrefix(entry, s.from+separator)
			if rule, ok := parseIgnoreRule(glob); ok && !strings.Contains(glob, "[:") && rule.matches(filepath.ToSlash(inside), isDir) {
				return false, true
			}
		case excludes:
			if !strings.ContainsAny(glob, "[{") && matchesName(glob, name) {
				return false, true
			}
		case strings.Contains(glob, action.UnknownWord), matchesName(strings.ToLower(glob), strings.ToLower(name)),
			strings.Contains(glob, "/") && matchesName("**/"+strings.ToLower(strings.TrimLeft(strings.TrimPrefix(glob, "./"), "/")), strings.TrimPrefix(fold(entry), "/")):
			return true, true
		}
	}
	// grep still opens what no glob matches, unless the first glob includes.
	includes := func(glob string) bool { return !strings.HasPrefix(glob, "!") }
	return false, !isDir && len(s.Globs) > 0 && (includes(s.Globs[0]) || s.PathGlobs && slices.ContainsFunc(s.Globs, includes))
}

// opens reports whether the search reads a file or enters a folder.
func (s *search) opens(p action.Path, isDir bool) bool {
	name := filepath.Base(p.Given)
	matches := func(glob string) bool { return matchesName(glob, name) }
	if isDir && (slices.ContainsFunc(s.SkipDirs, matches) || name == "objects" && filepath.Base(filepath.Dir(p.Given)) == ".git") {
		return false
	}
	if s.Tracked && s.Untracked(p.Resolved) {
		return false
	}
	if opens, decided := s.selects(p.Given, isDir); decided {
		return opens
	}
	if !isDir && len(s.Types) > 0 {
		if !slices.ContainsFunc(s.Types, matches) {
			return false
		}
	} else if !s.Hidden && name[0] == '.' {
		return false
	}
	return !s.Ignores || !s.listedAsIgnored(p.Resolved, isDir, searchIgnoreFiles)
}

// walk visits the entries of the folders that the search enters, the nearest first, until visit returns false.
func (s *search) walk(root action.Path, visit func(entry action.Path, kind fs.FileMode) bool) {
	entered := map[string]bool{root.Resolved: true}
	level := []action.Path{root}
	for depth := 1; len(level) > 0; depth++ {
		var next []action.Path
		for _, dir := range level {
			for _, entry := range s.entriesOf(dir.Resolved) {
				child := action.Path{Given: strings.TrimSuffix(dir.Given, separator) + separator + entry.Name()}
				if child.Resolved = child.Given; dir.Resolved != dir.Given {
					child.Resolved = filepath.Join(dir.Resolved, entry.Name())
				}
				if !visit(child, entry.Type()) {
					return
				}
				isDir := entry.IsDir() || s.Follows && entry.Type()&fs.ModeSymlink != 0 && s.IsDir(child.Resolved)
				if !isDir || depth == s.Depth || !s.opens(child, true) {
					continue
				}
				if child.Resolved = s.Resolve(child.Resolved); !entered[child.Resolved] {
					entered[child.Resolved], next = true, append(next, child)
				}
			}
		}
		level = next
	}
}

// PrivateIn returns the private files that a search of p, started in the folder from, would open.
func (f *Finder) PrivateIn(p action.Path, from string, filter Filter) (found []action.Path) {
	if len(filter.Globs)+len(filter.Types)+len(filter.SkipDirs) > maxGlobs {
		filter = Filter{Hidden: true, Follows: true}
	}
	if !f.IsDir(p.Resolved) {
		return f.privateUnlisted(p, filter)
	}
	s := search{f, filter, from}
	holdsData := f.DataDir != "" && (Within(f.Resolve(f.DataDir), p.Resolved) || Within(p.Resolved, f.Resolve(f.DataDir)))
	s.walk(p, func(entry action.Path, kind fs.FileMode) bool {
		// Most entries are settled by name, without another look at the disk.
		isLink := kind&fs.ModeSymlink != 0
		if kind.IsDir() || !isLink && !holdsData && suspect(entry.Resolved) == never && (entry.Given == entry.Resolved || suspect(entry.Given) == never) || !s.opens(entry, false) {
			return true
		}
		if entry.Resolved = f.Resolve(entry.Resolved); f.Private(entry) && (!isLink || !f.IsDir(entry.Resolved)) {
			found = append(found, entry)
		}
		f.stopped = f.stopped || len(found) > maxPrivate
		return len(found) <= maxPrivate
	})
	if len(found) == 0 && f.Private(p) {
		return []action.Path{p}
	}
	return found
}

// privateUnlisted is PrivateIn for a file, or for a folder that is out of sight.
func (f *Finder) privateUnlisted(p action.Path, filter Filter) []action.Path {
	if f.Private(p) {
		return []action.Path{p}
	}
	for _, glob := range filter.Globs {
		if !f.Exists(p.Resolved) && !strings.HasPrefix(glob, "!") && !strings.Contains(glob, action.UnknownWord) {
			if named := f.Path(p.Given, strings.TrimRight(path.Base(glob), "*")); PrivateByName(named) {
				return []action.Path{named}
			}
		}
	}
	return nil
}

// Named returns what has a name that matches one of the globs, at or below a folder. It leaves out what is below a match.
func (f *Finder) Named(dir action.Path, globs []string) (found []action.Path, whole bool) {
	s := search{Finder: f, Hidden: true, SkipDirs: globs}
	visit := func(entry action.Path, _ fs.FileMode) bool {
		name := strings.ToLower(filepath.Base(entry.Given))
		if slices.ContainsFunc(globs, func(glob string) bool { return matchesName(strings.ToLower(glob), name) }) {
			found = append(found, entry)
		}
		return true
	}
	visit(dir, fs.ModeDir)
	s.walk(dir, visit)
	return found, !f.stopped
}
