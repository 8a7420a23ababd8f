package undo

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Inside the package a path has slashes and starts at the project's top, which
// is "". A folder so sorts before all that it holds.

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

func split(path string) (dir, name string) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], path[slash+1:]
}

func parent(path string) string {
	dir, _ := split(path)
	return dir
}

// shown is a path as callers and os.Root know it.
func shown(path string) string { return cmp.Or(path, ".") }

func within(path, dir string) bool {
	return dir == "" || strings.HasPrefix(path, dir) && (len(path) == len(dir) || path[len(dir)] == '/')
}

// ancestors yields the folders above a path, nearest first.
func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path != "" {
			if path = parent(path); !yield(path) {
				return
			}
		}
	}
}

// sees reports whether the point looked at path. It sees the folders above its paths too.
func (p Point) sees(path string) bool {
	return len(p.Paths) == 0 || slices.ContainsFunc(p.Paths, func(own string) bool { return within(path, own) || within(own, path) })
}

// maxLinks is how many links in a row are followed, as on Linux.
const maxLinks = 40

// resolve follows the links of an absolute path, whose end need not exist.
func resolve(path string) string {
	rest := ""
	for links := 0; ; {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		}
		dir, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
		if target, err := os.Readlink(path); err == nil && links < maxLinks {
			links++
			if path = target; !filepath.IsAbs(target) {
				path = dir + target
			}
		} else if dir == "" {
			return filepath.Join(path, rest)
		} else {
			path, rest = dir, filepath.Join(name, rest)
		}
	}
}

func (p *Project) absolute(path string) string {
	return filepath.Join(p.folder, filepath.FromSlash(path))
}

func (p *Project) relative(absolute string) (path string, inside bool) {
	path, err := filepath.Rel(p.folder, absolute)
	if err != nil || !filepath.IsLocal(path) {
		return "", false
	}
	if path == "." {
		return "", true
	}
	return filepath.ToSlash(path), true
}

// reach gives the paths that a change to name may touch: the name itself and, if
// it is a link, where it leads. It also reports whether any of that is outside.
func (p *Project) reach(name string) (paths []string, leaves bool) {
	if !filepath.IsAbs(name) {
		name = p.folder + string(filepath.Separator) + name
	}
	dir, base := filepath.Split(name)
	own, ownInside := p.relative(filepath.Join(resolve(dir), base))
	end, endInside := p.relative(resolve(name))
	if ownInside {
		paths = append(paths, own)
	}
	if endInside {
		paths = append(paths, end)
	}
	// A link to the project's top is only another name for the project.
	return slices.Compact(paths), !endInside || !ownInside && end != ""
}

// inGit reports whether path is a .git, of the project or of a repository within, or lies in one.
func inGit(path string) bool { return strings.Contains("/"+path+"/", "/.git/") }

// objectStore gives the folder of git objects that holds path, or "". Git never rewrites what is named there.
func objectStore(path string) string {
	at := strings.LastIndex(path, "/objects/")
	if at < 0 || !inGit(path[:at]) {
		return ""
	}
	store, rest := path[:at+len("/objects")], path[at+len("/objects/"):]
	first, _, _ := strings.Cut(rest, "/")
	isBranch := strings.Contains(store[strings.LastIndex(store, ".git/"):], "/refs/")
	if isBranch || len(first) != 2 && !strings.HasPrefix(rest, "pack/pack-") {
		return ""
	}
	return store
}

// isGitLock reports whether path is a lock of a running git. Brought back, it would stop every later one.
func isGitLock(path string) bool { return strings.HasSuffix(path, ".lock") && inGit(path) }
