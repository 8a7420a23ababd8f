package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/classify"
	"byleave/backend/settings"
	"byleave/backend/store"
)

// DefaultMode returns the mode that a new session would get under a state.
func (b *Book) DefaultMode(s *State) action.Mode {
	b.mu.RLock()
	defer b.mu.RUnlock()
	switch {
	case b.opts.Mode != "" && b.modeOwner == s.Who.User:
		return b.opts.Mode
	case s.Settings.Mode != s.FileMode && s.SettingsProblem == "":
		// The file has changed, and that could not be stored.
		return cmp.Or(s.Settings.Mode, action.ModeManual)
	}
	return cmp.Or(s.User.DefaultMode, action.ModeManual)
}

// PermittedMode reads a mode that the person has picked.
func (b *Book) PermittedMode(picked action.Mode) (action.Mode, error) {
	mode, err := action.ParseMode(string(picked))
	switch {
	case err != nil:
		return "", err
	case slices.Contains(b.Current().Limits.ForbiddenModes, mode):
		return "", fmt.Errorf("your organization does not permit the mode %s", mode.Label())
	case mode == action.ModeContained:
		if err := b.TestSandbox(); err != nil {
			return "", fmt.Errorf("the mode Contained cannot be used here: %w", err)
		}
	}
	return mode, nil
}

// SetProjectMode gives the project that holds a folder its own mode of new sessions. It is kept, and revoked, like a remembered choice.
func (b *Book) SetProjectMode(folder string, picked action.Mode) error {
	mode, err := b.PermittedMode(picked)
	if err != nil {
		return err
	}
	project, err := b.ProjectAt(folder)
	if err != nil {
		return err
	}
	return b.change(func(s *State) (store.Change, error) {
		if s.Limits.NoRemembering {
			return store.Change{}, errNoRemembering
		}
		choice := NewChoice(&action.Part{Kind: store.KindMode}, project, s.Memory.Digest(store.KindMode))
		choice.Label, choice.UsedAt = string(mode), 0
		return store.Change{By: store.ByPerson, What: "Set the mode of new sessions in " + project + " to " + mode.Label(), Write: func(tx *store.Tx) {
			tx.RemoveChoice(s.Who, s.ProjectMode(project).ID)
			tx.AddChoice(s.Who, &choice)
		}}, nil
	})
}

// OwnMode returns the mode of new sessions that a folder's project has, or "".
func (b *Book) OwnMode(folder string) action.Mode {
	if folder == "" {
		return ""
	}
	project, _ := classify.Project(b.Folder(folder), b.opts.Home)
	return b.Latest().ProjectMode(project).Mode
}

// ProjectModes returns the projects' own modes of new sessions.
func (b *Book) ProjectModes() ([]store.Choice, error) {
	return b.opts.Store.ChoicesOfKind(b.Latest().Who, store.KindMode)
}

// SetDefaultMode sets the mode of the user's new sessions, in their account and their settings file.
func (b *Book) SetDefaultMode(picked action.Mode) error {
	mode, err := b.PermittedMode(picked)
	if err != nil {
		return err
	}
	defer b.AfterDefaultMode()
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.state.Load()
	err = b.saveSetting(s, setDefaultMode(store.ByPerson, s, mode), func() error { return settings.SetMode(b.opts.DataDir, mode) }, func() error {
		return settings.SetMode(b.opts.DataDir, cmp.Or(s.Settings.Mode, s.User.DefaultMode, action.ModeManual))
	})
	if err == nil && b.modeOwner == s.Who.User {
		b.opts.Mode = ""
	}
	return err
}

// saveSetting needs mu. The settings file takes effect by itself, so it is put back if the change cannot be committed.
func (b *Book) saveSetting(s *State, change store.Change, save, putBack func() error) error {
	if s.Who.User == "" {
		return store.ErrSignedOut
	}
	err := save()
	if err == nil {
		if err = b.commit(s, change); err != nil {
			err = errors.Join(err, putBack())
		}
	}
	return err
}

// adoptFileMode gives an edit of the settings file to the account that is, or was last, signed in.
func adoptFileMode(s *State) store.Change {
	return setDefaultMode(settings.FileName, s, s.Settings.Mode)
}

func setDefaultMode(by string, s *State, mode action.Mode) store.Change {
	return store.Change{
		By: by, What: "Set the mode of new sessions to " + cmp.Or(mode, action.ModeManual).Label(),
		Write: func(tx *store.Tx) { tx.SetDefaultMode(s.LogUser, mode) },
	}
}

// SetRetention saves, in the user's settings file, how many days the log is kept, or 0 for ever.
func (b *Book) SetRetention(days int) error {
	b.Current()
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.state.Load()
	change := store.Change{By: store.ByPerson, What: fmt.Sprintf("Set log_retention_days to %d", days), Write: func(*store.Tx) {}}
	return b.saveSetting(s, change, func() error { return settings.SetRetention(b.opts.DataDir, days) }, func() error {
		return settings.SetRetention(b.opts.DataDir, s.Settings.RetentionDays)
	})
}

// SettingsError fails while the user's settings file has a mistake.
func (s *State) SettingsError() error {
	if s.SettingsProblem != "" {
		return errors.New(s.SettingsProblem)
	}
	return nil
}

// LogDuty returns what the settings and the active organization ask of the log.
func (b *Book) LogDuty() (audit.Duty, error) {
	s := b.Current()
	duty := audit.Duty{Who: s.Who, UserName: s.User.Name, RetentionDays: s.Settings.RetentionDays}
	if s.Policy.ExportFolder != "" {
		duty.ExportFolder = b.Folder(s.Policy.ExportFolder)
	}
	return duty, errors.Join(s.fault, s.SettingsError())
}

// Folder makes what a person typed into an absolute path, starting from their home.
func (b *Book) Folder(typed string) string { return action.FromHome(typed, b.opts.Home) }
