package desktop

import (
	"context"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// Settings is the screen of approvals and permissions.
type Settings struct{ app *App }

// DefaultMode returns the mode of new sessions.
func (s *Settings) DefaultMode() (string, error) {
	state := s.app.service.Rules.Current()
	return string(s.app.service.Rules.DefaultMode(state)), state.SettingsError()
}

// SetDefaultMode sets the mode of new sessions.
func (s *Settings) SetDefaultMode(mode string) error {
	return s.app.service.Rules.SetDefaultMode(action.Mode(mode))
}

// ProjectModes lists the projects that have a mode of their own.
func (s *Settings) ProjectModes() ([]store.Choice, error) { return s.app.service.Rules.ProjectModes() }

// SetProjectMode gives the project that holds a folder its own mode of new sessions.
func (s *Settings) SetProjectMode(folder, mode string) error {
	return s.app.service.Rules.SetProjectMode(folder, action.Mode(mode))
}

// SandboxObstacle says why Contained cannot be used on this machine, or returns "".
func (s *Settings) SandboxObstacle() string {
	if err := s.app.service.Rules.TestSandbox(); err != nil {
		return err.Error()
	}
	return ""
}

// Rules lists the Ask and Deny rules.
func (s *Settings) Rules() []judge.Rule { return s.app.service.Rules.Restrictions() }

// AddRule adds one of the user's own rules, which holds in all their organizations.
func (s *Settings) AddRule(effect, target, pattern string) error {
	return s.app.service.Rules.Restrict(store.ByPerson, judge.Rule{
		Source: judge.SourceUser, Effect: judge.Effect(effect), Target: judge.Target(target), Pattern: pattern,
	})
}

// RemoveRule lifts a rule.
func (s *Settings) RemoveRule(id string) error { return s.app.service.Rules.RemoveRule(id) }

// RestoreRule brings back a rule that was just lifted.
func (s *Settings) RestoreRule(id string) error { return s.app.service.Rules.Restore(id) }

// Patterns lists the Allow patterns.
func (s *Settings) Patterns() ([]store.Choice, error) { return s.app.service.Rules.Patterns() }

// Suggestions proposes Allow patterns.
func (s *Settings) Suggestions() ([]audit.Suggestion, error) {
	return s.app.service.Rules.Suggestions()
}

// AddPattern adds an Allow pattern for the project that holds a folder.
func (s *Settings) AddPattern(folder, pattern string) error {
	return s.app.service.Rules.AllowPattern(folder, pattern)
}

// Try says what the gate would do with a command in a new session. Nothing runs.
func (s *Settings) Try(command, folder string) client.Check {
	folder = s.app.service.Rules.Folder(folder)
	return s.app.service.Gate.Check(context.Background(), &gate.Request{
		Caller: action.Caller{Folder: folder},
		Action: action.Action{Kind: action.KindCommand, Command: command, Cwd: folder},
	}, "")
}
