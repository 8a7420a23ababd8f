package desktop

import (
	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// Settings is the screen of approvals and permissions.
type Settings struct{ app *App }

// DefaultMode returns the mode of new sessions.
func (s *Settings) DefaultMode() (string, error) {
	mode, err := s.app.service.Desk.DefaultMode()
	return string(mode), err
}

// SetDefaultMode sets the mode of new sessions.
func (s *Settings) SetDefaultMode(mode string) error {
	return s.app.service.Desk.SetDefaultMode(action.Mode(mode))
}

// Sessions lists the live sessions.
func (s *Settings) Sessions() []gate.Session { return s.app.service.Desk.Sessions() }

// SetSessionMode changes one session's mode.
func (s *Settings) SetSessionMode(id, mode string) error {
	return s.app.service.Desk.SetSessionMode(id, action.Mode(mode))
}

// Rules lists the Ask and Deny rules.
func (s *Settings) Rules() ([]store.Rule, error) { return s.app.service.Desk.Rules() }

// AddRule adds one of the user's own rules, which holds in all their organizations.
func (s *Settings) AddRule(effect, target, pattern string) error {
	return s.app.service.Gate.Restrict(store.Rule{
		Source: judge.SourceUser, Effect: judge.Effect(effect), Target: judge.Target(target), Pattern: pattern,
	})
}

// RemoveRule lifts a rule.
func (s *Settings) RemoveRule(id string) error { return s.app.service.Desk.RemoveRule(id) }

// Patterns lists the Allow patterns.
func (s *Settings) Patterns() ([]store.Choice, error) { return s.app.service.Desk.Patterns() }

// Suggestions proposes Allow patterns.
func (s *Settings) Suggestions() ([]gate.Suggestion, error) { return s.app.service.Desk.Suggestions() }

// AddPattern adds an Allow pattern for the project that holds a folder.
func (s *Settings) AddPattern(folder, pattern string) error {
	return s.app.service.Desk.AllowPattern(folder, pattern)
}

// Try says what the gate would do with a command in a new session. Nothing runs.
func (s *Settings) Try(command, folder string) client.Check {
	folder = s.app.service.Desk.Folder(folder)
	return s.app.service.Gate.Check(&gate.Request{
		Caller: action.Caller{Folder: folder},
		Action: action.Action{Kind: action.KindCommand, Command: command, Cwd: folder},
	}, "")
}
