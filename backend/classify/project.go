package classify

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Project returns the project that holds dir, and the top of the worktree that
// holds dir. The project is the link-resolved root of the repository's main
// worktree, or else dir itself. The home folder and the root are never
// projects: both results are then empty.
func Project(dir, home string) (project, checkout string) {
	if !filepath.IsAbs(dir) {
		return "", ""
	}
	dir = resolve(filepath.Clean(dir))
	if home != "" {
		home = resolve(filepath.Clean(home))
	}
	tooWide := func(p string) bool { return p == home || p == filepath.Dir(p) }
	if tooWide(dir) {
		return "", ""
	}
	for top := dir; !tooWide(top); top = filepath.Dir(top) {
		info, err := os.Lstat(filepath.Join(top, ".git"))
		if err != nil {
			continue
		}
		if info.Mode().IsRegular() {
			if main := mainWorktree(top); main != "" && !tooWide(main) {
				return main, top
			}
		}
		return top, top
	}
	return dir, dir
}

// mainWorktree follows the .git file of a linked worktree to its repository.
// Anyone can write such a file, so the repository must link back to it.
func mainWorktree(top string) string {
	dotGit := filepath.Join(top, ".git")
	record := pointer(dotGit, "gitdir: ")
	if record == "" || filepath.Base(filepath.Dir(record)) != "worktrees" {
		return ""
	}
	if pointer(filepath.Join(record, "gitdir"), "") != dotGit {
		return ""
	}
	repository := filepath.Dir(filepath.Dir(record))
	if filepath.Base(repository) == ".git" {
		return filepath.Dir(repository)
	}
	return repository // bare: it has no main worktree
}

// pointer reads a small file that holds prefix and a path, and resolves that path.
func pointer(file, prefix string) string {
	// Opening a named pipe would block.
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	content, err := io.ReadAll(io.LimitReader(f, maxPathBytes))
	target, ok := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	if err != nil || !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return resolve(filepath.Clean(target))
}
