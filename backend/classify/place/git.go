package place

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// largestGitFile bounds the index and the list of packed branches.
const largestGitFile = 16 << 20

// GitFolders returns where git keeps a worktree's own data, and what all worktrees share.
func (f *Finder) GitFolders(top string) (own, common string) {
	own = filepath.Join(top, ".git")
	own = cmp.Or(f.pointer(own, "gitdir: "), own)
	return own, cmp.Or(f.pointer(filepath.Join(own, "commondir"), ""), own)
}

// GitSettings returns the files of settings that git reads in a resolved folder.
func (f *Finder) GitSettings(dir string) []action.Path {
	files := []action.Path{f.Path(f.Home, ".gitconfig"), f.Path(f.Home, ".config/git/config")}
	if _, top := f.Repository(dir); top != "" {
		_, common := f.GitFolders(top)
		files = append(files, f.Path(common, "config"))
	}
	return files
}

// LacksBranch reports whether the repository of a resolved folder surely has no such branch.
func (f *Finder) LacksBranch(dir, branch string) bool {
	_, top := f.Repository(dir)
	if top == "" || !filepath.IsLocal(branch) || strings.ContainsAny(branch, "@"+action.UnknownWord) {
		return false
	}
	_, common := f.GitFolders(top)
	if f.Exists(filepath.Join(common, "reftable")) || f.Exists(filepath.Join(common, "refs", "heads", branch)) {
		return false
	}
	list := filepath.Join(common, "packed-refs")
	packed, whole := f.ReadFile(list, largestGitFile)
	return (whole || !f.Exists(list)) && !bytes.Contains(packed, []byte(" refs/heads/"+branch+"\n"))
}

// index holds the sorted paths that git tracks, if they could be read.
type index struct {
	paths []string
	// stamps holds, for each, the bytes in which git notes its times and size.
	stamps []string
	known  bool
}

// Untracked reports whether a resolved path is in a repository that surely tracks nothing at or below it.
func (f *Finder) Untracked(path string) bool {
	tracked, inside := f.indexAbove(path)
	_, found := slices.BinarySearch(tracked.paths, inside)
	i, _ := slices.BinarySearch(tracked.paths, inside+"/")
	return tracked.known && !found && (i == len(tracked.paths) || !strings.HasPrefix(tracked.paths[i], inside+"/"))
}

// InIndex reports whether a resolved path is a file in its repository's index.
func (f *Finder) InIndex(path string) bool {
	tracked, inside := f.indexAbove(path)
	_, found := slices.BinarySearch(tracked.paths, inside)
	return found
}

// indexAbove returns the index of the repository that holds a path, and the path as that spells it.
func (f *Finder) indexAbove(path string) (_ index, inside string) {
	_, top := f.Repository(filepath.Dir(path))
	if top == "" || len(path) <= len(top) {
		return index{}, ""
	}
	tracked, read := f.indexes[top]
	if !read {
		if tracked = f.readIndex(top); f.indexes == nil {
			f.indexes = map[string]index{}
		}
		f.indexes[top] = tracked
	}
	return tracked, filepath.ToSlash(path[len(top)+1:])
}

func (f *Finder) readIndex(top string) index {
	own, common := f.GitFolders(top)
	file := filepath.Join(own, "index")
	if !f.Exists(file) {
		return index{known: true}
	}
	settings, _ := f.ReadFile(filepath.Join(common, "config"), largestSettings)
	if bytes.Contains(settings, []byte("sha256")) || len(f.Glob(own, "sharedindex.*")) > 0 {
		return index{}
	}
	content, _ := f.ReadFile(file, largestGitFile)
	return parseIndex(content)
}

// parseIndex reads versions 2 and 3 of git's index, which are what it writes unless told otherwise.
func parseIndex(content []byte) index {
	const header, fixedFields, extendedFlag = 12, 62, 0x40
	if len(content) < header || string(content[:7]) != "DIRC\x00\x00\x00" || content[7] != 2 && content[7] != 3 {
		return index{}
	}
	var paths, stamps []string
	rest := string(content[header:])
	for range binary.BigEndian.Uint32(content[8:]) {
		start := fixedFields
		if len(rest) > start && rest[start-2]&extendedFlag != 0 {
			start += 2
		}
		name, _, _ := strings.Cut(rest[min(start, len(rest)):], "\x00")
		size := (start + len(name) + 8) &^ 7
		if name == "" || size > len(rest) {
			return index{}
		}
		paths, stamps, rest = append(paths, name), append(stamps, rest[:fixedFields]), rest[size:]
	}
	return index{paths, stamps, true}
}
