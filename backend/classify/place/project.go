package place

import (
	"path/filepath"
	"strings"
)

// Project returns the project that holds dir, and the top of the worktree that
// holds dir. The project is the link-resolved root of the repository's main
// worktree, or else dir itself. The home folder and the root are never
// projects: both results are then empty.
func (f *Finder) Project(dir string) (project, checkout string) {
	if !filepath.IsAbs(dir) {
		return "", ""
	}
	dir = f.Resolve(dir)
	if f.tooWide(dir) {
		return "", ""
	}
	if project, checkout = f.Repository(dir); project != "" {
		return project, checkout
	}
	return dir, dir
}

// Repository is Project for a resolved folder, but empty outside a repository.
func (f *Finder) Repository(dir string) (project, checkout string) {
	if known, ok := f.projects[dir]; ok || f.tooWide(dir) {
		return known[0], known[1]
	}
	project, checkout = dir, dir
	if kind, exists := f.Type(filepath.Join(dir, ".git")); !exists {
		project, checkout = f.Repository(filepath.Dir(dir))
	} else if kind.IsRegular() {
		if main := f.mainWorktree(dir); main != "" && !f.tooWide(main) {
			project = main
		}
	}
	if f.projects == nil {
		f.projects = map[string][2]string{}
	}
	f.projects[dir] = [2]string{project, checkout}
	return project, checkout
}

func (f *Finder) tooWide(dir string) bool {
	return dir == filepath.Dir(dir) || f.Home != "" && dir == f.Resolve(f.Home)
}

// mainWorktree follows the .git file of a linked worktree to its repository.
// Anyone can write such a file, so the repository must link back to it.
func (f *Finder) mainWorktree(top string) string {
	dotGit := filepath.Join(top, ".git")
	record := f.pointer(dotGit, "gitdir: ")
	if record == "" || filepath.Base(filepath.Dir(record)) != "worktrees" {
		return ""
	}
	if f.pointer(filepath.Join(record, "gitdir"), "") != dotGit {
		return ""
	}
	repository := filepath.Dir(filepath.Dir(record))
	if filepath.Base(repository) == ".git" {
		return filepath.Dir(repository)
	}
	return repository // bare: it has no main worktree
}

// GitHolder returns the other checkout whose .git folder holds the git data of a linked worktree or a submodule, if there is one.
func (f *Finder) GitHolder(checkout string) string {
	data := f.pointer(filepath.Join(checkout, ".git"), "gitdir: ")
	for data != filepath.Dir(data) && filepath.Base(data) != ".git" {
		data = filepath.Dir(data)
	}
	holder := filepath.Dir(data)
	if filepath.Base(data) != ".git" || !f.IsDir(data) {
		return ""
	}
	// Anyone can write a .git file, so it counts only if it leads to the repository of a checkout at or above this one.
	for project, top := f.Repository(checkout); top != ""; project, top = f.Repository(filepath.Dir(top)) {
		if project == holder {
			return holder
		}
	}
	return ""
}

// pointer reads a small file that holds prefix and a path, and resolves that path.
func (f *Finder) pointer(file, prefix string) string {
	if !f.IsFile(file) {
		return ""
	}
	content, _ := f.ReadFile(file, MaxPathBytes)
	target, ok := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return f.Resolve(target)
}
