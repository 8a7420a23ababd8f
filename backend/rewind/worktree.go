package rewind

import (
	"fmt"
	"slices"

	"byleave/backend/audit"
	"byleave/backend/present"
	"byleave/backend/undo"
)

// The branch, commits and index of a linked worktree or a submodule are in the points of the main repository.
// An undo in the checkout writes nothing there, so it must say when they are no longer as they were.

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
			return c.Git && slices.Contains(c.Sessions, row.Session) && namesBranches(c.Path)
		}) {
			return p.Folder, true
		}
	}
	return "", false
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
