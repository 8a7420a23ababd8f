package rewind

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"byleave/backend/audit"
	"byleave/backend/present"
	"byleave/backend/undo"
)

// A linked worktree's branch, commits and index are in the points of its main repository. An undo in
// the worktree writes nothing there, so it must say when they are no longer as they were.

// movedGit returns the main repository of a row's worktree, and whether the row's session has changed its git data since.
func (v *visit) movedGit(row *audit.Entry) (main string, moved bool) {
	for _, p := range row.Points.List() {
		if !p.Shared || p.ID == 0 {
			continue
		}
		project, err := v.project(p.Folder)
		if err != nil {
			continue
		}
		// Without that point there is nothing to send the person to.
		changes, _ := project.Changes(v.ctx, undo.ID(p.ID), undo.Now)
		if slices.ContainsFunc(changes, func(c undo.Change) bool {
			return c.Git && c.Matters() && slices.Contains(c.Authors.Sessions, row.Session) && isRef(c.Path)
		}) {
			return p.Folder, true
		}
	}
	return "", false
}

// isRef reports whether a path in git's data says where a branch, a tag or a checkout stands.
func isRef(name string) bool {
	base := path.Base(name)
	return !strings.Contains(name, "/logs/") && (base == "HEAD" || base == "packed-refs" || base == "tables.list" || strings.Contains(name, "/refs/"))
}

// sharedGit lists the git data that an undo of a whole worktree leaves as it is.
func (v *visit) sharedGit(p *point, o Order) []Skipped {
	if p.Shared || len(o.Keys) > 0 {
		return nil
	}
	if main, moved := v.movedGit(p.row); moved {
		return []Skipped{{"git's data", keptWith(main, o.Seq)}}
	}
	return nil
}

func keptWith(main string, seq int64) string {
	return fmt.Sprintf("is kept with the main repository; to put branches and commits back, undo row %d in %s", seq, present.EscapeLine(main))
}
