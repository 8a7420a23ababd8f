package rules

import (
	"slices"

	"byleave/backend/store"
)

// Undoes reports whether restore points are switched on for a project.
func (s *State) Undoes(project string) bool { return !slices.Contains(s.Unkept, project) }

// SetUndo switches restore points on or off for the project that holds a folder, worktrees included.
func (b *Book) SetUndo(folder string, on bool) error {
	project := b.Folder(folder)
	// One that is gone can still be switched on again.
	if b.Latest().Undoes(project) {
		var err error
		if project, err = b.ProjectAt(folder); err != nil {
			return err
		}
	}
	return b.change(func(s *State) (store.Change, error) {
		if s.Undoes(project) == on {
			return store.Change{}, nil
		}
		what := "Switched Undo off for "
		if on {
			what = "Switched Undo on for "
		}
		return store.Change{By: store.ByPerson, What: what + project, Write: func(tx *store.Tx) { tx.SetUndo(s.Who.User, project, on) }}, nil
	})
}
