// Package rules is the one way to change rules, choices, modes and accounts. A
// [Book] commits each change with its log row, and then publishes a new [State].
package rules

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/settings"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Options configure a Book.
type Options struct {
	Store *store.Store
	Log   *audit.Log
	// Device identifies this machine.
	Device string
	// Home is the user's home folder, and DataDir Byleave's own.
	Home, DataDir string
	// Mode, if set, is the mode of new sessions for the account that was last signed in.
	Mode action.Mode
	// Changed fires on every change, and RulesChanged when it touches the rules or the active organization.
	Changed, RulesChanged *watch.Signal
}

// Book holds the rules. It can loosen them, so only the person's side holds it.
type Book struct {
	opts     Options
	settings settings.Cache
	machine  org.MachineFile
	links    linkCache
	state    atomic.Pointer[State]

	// AfterGovern, if set before the book is shared, follows each change of accounts or policies.
	AfterGovern func() error
	// AfterDefaultMode, set likewise, follows each change of the mode of new sessions.
	AfterDefaultMode func()
	// TestSandbox, set likewise, fails unless a self-test has just shown that the sandbox holds.
	TestSandbox func() error

	// mu is held to commit and publish a change, and shared to commit a verdict, so
	// that nothing is released after a change that forbids it. Nobody touches the
	// user's files while holding it. It guards the fields below it.
	mu sync.RWMutex
	// modeOwner is the account that opts.Mode is for.
	modeOwner string
	removed   removals
	// toolChanges counts, by connector, the changes that ended what was allowed.
	toolChanges map[string]int
}

// ErrStale is returned for what was prepared under a State that has since been replaced.
var ErrStale = errors.New("the rules have changed")

// Open reads the rules.
func Open(opts Options) (*Book, error) {
	b := &Book{opts: opts, toolChanges: map[string]int{}, AfterDefaultMode: func() {}, TestSandbox: func() error { return errors.New("this system has no sandbox") }}
	b.state.Store(&State{Governance: &org.Governance{Policy: &org.Policy{}}, replaced: make(chan struct{}), life: newLife()})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.publish(store.Touched{Accounts: true}, "")
	s := b.state.Load()
	b.modeOwner = s.LogUser
	return b, s.fault
}

// Close ends the sign-in's context, and so every session and card.
func (b *Book) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := *b.state.Load()
	s.life.end(Ended("Byleave was shut down"))
	s.closed = true
	b.state.Store(&s)
}

// Latest returns the state without looking at any file. It serves to name things, and not to judge.
func (b *Book) Latest() *State { return b.state.Load() }

// Current returns the state as the machine file and the settings now leave it, ready to judge by.
func (b *Book) Current() *State {
	if b.outdated(b.state.Load()) && b.refresh() {
		b.AfterDefaultMode()
	}
	for {
		s := b.state.Load()
		if s.Rules != nil {
			return s
		}
		b.state.CompareAndSwap(s, b.compiled(s))
	}
}

func (b *Book) outdated(s *State) bool {
	user, problem := b.readSettings()
	return s.fault != nil || s.Machine != b.machine.Current() || user != s.Settings || problem != s.SettingsProblem ||
		problem == "" && user.Mode != s.FileMode
}

func (b *Book) refresh() (modeChanged bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.outdated(b.state.Load()) {
		return false
	}
	b.publish(store.Touched{Accounts: true}, "")
	if s := b.state.Load(); s.fault == nil && s.SettingsProblem == "" && s.Settings.Mode != s.FileMode {
		// If this fails, the file still differs, and the next request tries again.
		return b.commit(s, adoptFileMode(s)) == nil
	}
	return false
}

// While calls commit unless s has been replaced, and keeps it current until commit returns.
func (b *Book) While(s *State, commit func() error) error {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.state.Load().replaced != s.replaced {
		return ErrStale
	}
	return commit()
}

// Commit makes a change for whoever it was prepared for, unless they have since left.
func (b *Book) Commit(who judge.Identity, change store.Change) error {
	return b.change(func(s *State) (store.Change, error) {
		if s.Who != who {
			return store.Change{}, errors.New("the user has signed out or switched organization")
		}
		return change, nil
	})
}

// change commits what prepare returns, for a signed-in user. prepare runs with the book locked.
func (b *Book) change(prepare func(*State) (store.Change, error)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.state.Load()
	if s.Who.User == "" {
		return store.ErrSignedOut
	}
	change, err := prepare(s)
	if err != nil || change.Write == nil {
		return err
	}
	return b.commit(s, change)
}

// commit needs mu. It logs the change, any decisions that go with it, and who left or came.
func (b *Book) commit(s *State, change store.Change, decisions ...audit.Decision) error {
	if change.By == "" {
		return errors.New("a change must name who makes it")
	}
	var touched store.Touched
	err := b.opts.Store.Update(func(tx *store.Tx) {
		change.Write(tx)
		note := func(what, user, organization string) {
			decisions = append(decisions, audit.Decision{Entry: audit.Changed(change.By, what, user, organization)})
		}
		if change.What != "" {
			note(change.What, s.LogUser, s.Who.Organization)
		}
		if touched = tx.Touched; touched.Accounts {
			if user, o := tx.SignedIn(); user.ID != s.Who.User || o.ID != s.Who.Organization {
				tx.EndSessions()
				if s.Who.User != "" {
					note("Left "+s.Organization.Name+" because "+change.Cause, s.Who.User, s.Who.Organization)
				}
				if user.ID != "" {
					note(user.Name+" is signed in, in "+o.Name, user.ID, o.ID)
				}
			}
		}
		b.opts.Log.Write(tx, decisions...)
	})
	if err != nil {
		return err
	}
	b.publish(touched, change.Cause)
	return b.state.Load().fault
}

// Ended is why a sign-in's context ended. It completes "because …".
type Ended string

func (e Ended) Error() string { return string(e) }

// life spans one user's stay in one organization.
type life struct {
	ctx context.Context
	end context.CancelCauseFunc
}

func newLife() life {
	ctx, end := context.WithCancelCause(context.Background())
	return life{ctx, end}
}
