package rules

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/classify"
	"byleave/backend/classify/place"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

var errNoRemembering = errors.New("your organization does not permit remembered choices or Allow patterns")

// NewChoice returns the record of a choice that covers a part, in a project or with "" everywhere.
func NewChoice(part *action.Part, project string, digest judge.Digest) store.Choice {
	now := time.Now().UnixMilli()
	return store.Choice{
		ID: uuid.NewString(), Project: project, Kind: string(part.Kind), Digest: digest[:], Label: present.Label(part),
		Connector: part.Connector, Tool: part.Tool, CreatedAt: now, UsedAt: now,
	}
}

// Remember stores the choices that an answer makes, with that answer's log row, unless s has been replaced.
func (b *Book) Remember(s *State, choices []store.Choice, answer audit.Decision) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state.Load().replaced != s.replaced {
		return ErrStale
	}
	return b.commit(s, addChoices("", s, choices...), answer)
}

// addChoices never says in the log what a choice or a pattern is, as the log outlives sign-out.
func addChoices(what string, s *State, choices ...store.Choice) store.Change {
	return store.Change{By: store.ByPerson, What: what, Write: func(tx *store.Tx) {
		for i := range choices {
			tx.AddChoice(s.Who, &choices[i])
		}
	}}
}

// Choices returns up to limit remembered choices that mention the text, last used first.
func (b *Book) Choices(text string, limit int) ([]store.Choice, error) {
	return b.opts.Store.FindChoices(b.Latest().Who, strings.TrimSpace(text), limit)
}

// Revoke forgets a remembered choice or an Allow pattern. Restore takes that back.
func (b *Book) Revoke(id string) error {
	return b.change(func(s *State) (store.Change, error) {
		choice, err := b.opts.Store.Choice(s.Who, id)
		if errors.Is(err, store.ErrMissing) {
			return store.Change{}, nil
		} else if err != nil {
			return store.Change{}, err
		}
		toolVersion := b.toolChanges[choice.Connector]
		b.removed.add(id, func(s *State) (store.Change, error) {
			switch own := s.ProjectMode(choice.Project).Mode; {
			case choice.Kind == store.KindMode && own != "" && string(own) != choice.Label:
				return store.Change{}, errors.New("the project has been given another mode since")
			case s.Memory.Holds(choice.Project, judge.Digest(choice.Digest)):
				return store.Change{}, nil
			case s.Limits.NoRemembering:
				return store.Change{}, errNoRemembering
			case b.toolChanges[choice.Connector] != toolVersion:
				return store.Change{}, errors.New("the connector has changed since, so this cannot be brought back; allow it on its next card")
			}
			return addChoices("Restored a remembered choice", s, choice), nil
		})
		return store.Change{By: store.ByPerson, What: "Revoked a remembered choice", Write: func(tx *store.Tx) { tx.RemoveChoice(s.Who, id) }}, nil
	})
}

// Patterns returns the user's Allow patterns.
func (b *Book) Patterns() ([]store.Choice, error) {
	return b.opts.Store.ChoicesOfKind(b.Latest().Who, store.KindPattern)
}

// AllowPattern lets ordinary commands that match a pattern run in the project that holds folder.
func (b *Book) AllowPattern(folder, text string) error {
	rule := judge.Rule{Target: judge.TargetCommand, Pattern: text}
	err := rule.Compile(b.opts.Home, nil)
	switch {
	case err != nil:
		return err
	case strings.Trim(rule.Terms[0], "*") != "" && classify.PatternObstacle(rule.Pattern) != "":
		return errors.New("that pattern could never apply: " + classify.PatternObstacle(rule.Pattern))
	case strings.Trim(rule.Terms[0], "*") == "":
		return errors.New("an Allow pattern must name its program; to allow everything, use the mode Don't ask")
	case present.HoldsSecret(rule.Pattern):
		return errors.New("the pattern seems to hold a secret, and patterns are stored as written; put * in its place")
	}
	project, err := b.ProjectAt(folder)
	if err != nil {
		return err
	}
	b.Current()
	return b.change(func(s *State) (store.Change, error) {
		digest := s.Memory.Digest(store.KindPattern + "\x00" + strings.Join(rule.Terms, "\x00"))
		switch {
		case s.Limits.NoRemembering:
			return store.Change{}, errNoRemembering
		case s.Memory.Holds(project, digest):
			return store.Change{}, errors.New("this project already has that pattern")
		}
		choice := NewChoice(&action.Part{Kind: store.KindPattern}, project, digest)
		choice.Label, choice.UsedAt = rule.Pattern, 0
		return addChoices("Added an Allow pattern in "+project, s, choice), nil
	})
}

// ExistingFolder is Folder, for one that must be there.
func (b *Book) ExistingFolder(typed string) (string, error) {
	folder := b.Folder(typed)
	if !place.IsDir(folder) {
		return "", fmt.Errorf("there is no folder at %s", present.EscapeLine(folder))
	}
	return folder, nil
}

// ProjectAt returns the project that holds a folder that the person typed.
func (b *Book) ProjectAt(typed string) (string, error) {
	folder, err := b.ExistingFolder(typed)
	if err != nil {
		return "", err
	}
	project, _ := classify.Project(folder, b.opts.Home)
	if project == "" {
		return "", errors.New("choose a project's folder; the home folder and / are never projects")
	}
	return project, nil
}

// WorkPlace checks a workspace and a typed folder, either of which may be empty, and returns the folder's path.
func (b *Book) WorkPlace(typed, workspace string) (string, error) {
	if w := b.Governance().Policy.Workspace(workspace); workspace != "" && (w == nil || w.Name != workspace) {
		return "", fmt.Errorf("there is no workspace named %s", present.Brief(workspace, 100))
	}
	if strings.TrimSpace(typed) == "" {
		return "", nil
	}
	return b.ExistingFolder(typed)
}

// Suggestions proposes Allow patterns from what the person keeps allowing.
func (b *Book) Suggestions() ([]audit.Suggestion, error) {
	s := b.Current()
	if s.Limits.NoRemembering {
		return []audit.Suggestion{}, nil
	}
	return b.opts.Log.Suggestions(s.Who, s.Memory)
}
