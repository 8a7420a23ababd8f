package rules

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/settings"
	"byleave/backend/store"
)

// State is all that binds the gate at one moment. It never changes.
type State struct {
	judge.Snapshot
	*org.Governance
	// Settings are those of the user's byleave.toml, unless it has a SettingsProblem.
	Settings        settings.Settings
	SettingsProblem string
	// LogUser owns new log rows. While nobody is signed in, it is still the last user's agents that ask.
	LogUser string
	LogKey  []byte
	// Unkept lists the projects whose restore points are switched off.
	Unkept []string

	// stored holds the user's own rules.
	stored   []judge.Rule
	life     life
	replaced chan struct{}
	// fault is set if the store could not be read. Everything is refused until it can.
	fault error
	// unfit is set if a rule could not be compiled. Everything is refused until the rules change.
	unfit  error
	closed bool
}

// Life ends, with an [Ended], when the user signs out or switches organization, or the gate stops.
func (s *State) Life() context.Context { return s.life.ctx }

// Replaced is closed once there is a newer state.
func (s *State) Replaced() <-chan struct{} { return s.replaced }

// publish reads what a commit touched, and replaces the state. It needs mu.
func (b *Book) publish(touched store.Touched, cause string) {
	before := b.state.Load()
	if before.fault != nil {
		touched.Accounts = true
	}
	if !touched.Accounts && !touched.Rules && !touched.Forgot && touched.Chosen == nil {
		b.opts.Changed.Notify()
		return
	}
	s := *before
	s.fault, s.replaced = b.read(&s, touched), make(chan struct{})
	s.Obstacle = obstacle(&s)
	if s.fault != nil && before.fault != nil && s.Obstacle == before.Obstacle {
		// Those who wait for a new state ask for it at once, which would bring them back here.
		return
	}
	if (s.Who != before.Who || s.fault != nil && cause != "") && !s.closed {
		before.life.end(Ended(cmp.Or(cause, "another user signed in")))
		s.life, b.removed = newLife(), nil
	}
	b.state.Store(&s)
	close(before.replaced)
	b.opts.Changed.Notify()
	if touched.Accounts || touched.Rules {
		b.opts.RulesChanged.Notify()
	}
}

func (b *Book) read(s *State, touched store.Touched) (err error) {
	if touched.Accounts {
		who, salt := s.Who, s.ChoiceSalt
		if err := b.readAccounts(s); err != nil {
			return err
		}
		touched.Rules = true
		touched.Forgot = touched.Forgot || s.fault != nil || who != s.Who || !slices.Equal(salt, s.ChoiceSalt)
	}
	if touched.Rules {
		if s.stored, err = b.opts.Store.Rules(s.Who); err != nil {
			return err
		}
		if s.Unkept, err = b.opts.Store.Unkept(s.Who.User); err != nil {
			return err
		}
		s.Rules, s.unfit = nil, nil
	}
	if touched.Forgot {
		s.Memory = judge.NewMemory(s.Who, b.key(s.ChoiceSalt))
		if touched.Chosen, err = b.opts.Store.Choices(s.Who); err != nil {
			return err
		}
	}
	choices := make([]judge.Choice, len(touched.Chosen))
	for i := range choices {
		if choices[i], err = recall(&touched.Chosen[i]); err != nil {
			return err
		}
	}
	s.Memory = s.Memory.With(choices...)
	return nil
}

func (b *Book) readAccounts(s *State) error {
	accounts, err := b.opts.Store.State()
	if err != nil {
		return err
	}
	governance, err := org.Govern(accounts, b.machine.Current())
	if err != nil {
		return err
	}
	s.Governance, s.Limits, s.LogKey = governance, governance.JudgeLimits(), b.key(accounts.LogSalt)
	s.Who = judge.Identity{Device: b.opts.Device, User: accounts.User.ID, Organization: accounts.Organization.ID}
	s.Settings, s.SettingsProblem = b.readSettings()
	if s.LogUser = s.Who.User; s.LogUser == "" {
		s.LogUser, err = b.opts.Log.LastUser()
	}
	return err
}

func (b *Book) readSettings() (_ settings.Settings, problem string) {
	user, err := b.settings.Read(b.opts.DataDir, settings.User)
	if err != nil {
		return settings.Settings{}, err.Error()
	}
	return user, ""
}

func obstacle(s *State) string {
	var causes []string
	if fault := cmp.Or(s.fault, s.unfit); fault != nil {
		// Skipping a rule could drop a Deny.
		causes = append(causes, "cannot read the rules: "+fault.Error())
	} else if err := s.Hindrance(); err != nil {
		causes = append(causes, err.Error())
	}
	return strings.TrimSpace(strings.Join(append(causes, s.SettingsProblem), "\n"))
}

// key binds a stored salt to this machine, so that a copy of the database reveals nothing.
func (b *Book) key(salt []byte) []byte {
	sum := sha256.Sum256(slices.Concat(salt, []byte(b.opts.Device)))
	return sum[:]
}

func recall(c *store.Choice) (choice judge.Choice, err error) {
	if len(c.Digest) != len(choice.Digest) {
		return choice, fmt.Errorf("the remembered choice %s is damaged", c.ID)
	}
	choice = judge.Choice{ID: c.ID, Project: c.Project, Digest: judge.Digest(c.Digest)}
	switch c.Kind {
	case store.KindPattern:
		choice.Words, err = classify.Words(c.Label)
	case store.KindMode:
		choice.Mode, err = action.ParseMode(c.Label)
	}
	return choice, err
}

// compiled returns s with its rules ready to match. That follows links, so it is done with no lock.
func (b *Book) compiled(s *State) *State {
	next := *s
	if s.fault != nil {
		next.Rules = judge.NewRules(nil)
		return &next
	}
	links := b.links.follower()
	all, err := s.Compile(b.opts.Home, links)
	for _, rule := range s.stored {
		err = errors.Join(err, rule.Compile(b.opts.Home, links))
		all = append(all, rule)
	}
	if err != nil {
		all, next.unfit = nil, err
		next.Obstacle = obstacle(&next)
	}
	next.Rules, next.Workspaces = judge.NewRules(all), s.JudgeWorkspaces(b.opts.Home, links)
	return &next
}
