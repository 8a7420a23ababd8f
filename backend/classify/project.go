package classify

import (
	"path/filepath"
	"strings"

	"byleave/backend/classify/place"
)

// Project returns the project that holds dir, and the top of the worktree that
// holds dir. The project is the link-resolved root of the repository's main
// worktree, or else dir itself. The home folder and the root are never
// projects: both results are then empty.
func Project(dir, home string) (project, checkout string) {
	return (&place.Finder{Home: home}).Project(dir)
}

// inProject reports whether a resolved path is a working file of any of the project's worktrees.
func (j *job) inProject(path string) bool {
	if j.env.Project == "" || strings.Contains(strings.ToLower(filepath.ToSlash(path)), "/.git/") {
		return false
	}
	if place.Within(path, j.env.Project) {
		return true
	}
	project, _ := j.finder.Project(filepath.Dir(path))
	return project == j.env.Project
}
