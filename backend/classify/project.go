package classify

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"byleave/backend/classify/place"
)

// Project returns the project that holds dir, and the top of the worktree that
// holds dir. The project is the link-resolved root of the repository's main
// worktree, or else dir itself. The home folder and the root are never
// projects: both results are then empty.
func Project(dir, home string) (project, checkout string) {
	if !filepath.IsAbs(dir) {
		return "", ""
	}
	dir = place.Resolve(dir)
	if home != "" {
		home = place.Resolve(home)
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
	content, err := io.ReadAll(io.LimitReader(f, place.MaxPathBytes))
	target, ok := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	if err != nil || !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return place.Resolve(target)
}

// inProject reports whether a resolved path is a working file of any of the project's worktrees.
func (j *job) inProject(path string) bool {
	if j.env.Project == "" || strings.Contains(strings.ToLower(filepath.ToSlash(path)), "/.git/") {
		return false
	}
	if place.Within(path, j.env.Project) {
		return true
	}
	project, _ := Project(filepath.Dir(path), j.env.Home)
	return project == j.env.Project
}
