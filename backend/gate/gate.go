// Package gate judges requests, holds those that wait for a person, remembers
// the answers, and logs every decision before the caller hears it.
//
// It has two doors. A [Gate] can ask and tighten, and is all that the agents'
// side ever holds. A [Desk] can answer and loosen, and is for the person's side.
package gate

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/settings"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Options configure a gate.
type Options struct {
	Store *store.Store
	// Device identifies this machine.
	Device string
	// Home is the user's home folder, and DataDir Byleave's own.
	Home, DataDir string
	// Mode, if set, is the mode of new sessions whatever the settings say.
	Mode action.Mode
	// Unattended refuses what would ask, because nobody could answer.
	Unattended bool
	// Changed fires when anything that the person sees changes.
	Changed *watch.Signal
	// RulesChanged fires when the rules or the active organization change.
	RulesChanged *watch.Signal
}

// Gate is the agents' door.
type Gate struct {
	opts     Options
	settings settings.Cache
	machine  org.MachineFile

	// mu guards the fields below it. A decision holds it from reading the rules to
	// committing its log row, so no action is released after a change that forbids
	// it. It is never held while a person decides.
	mu       sync.RWMutex
	active   active
	sessions map[sessionKey]*session
	// prunedTo is how many sessions were left when dead ones were last removed.
	prunedTo int
	// waiting holds the requests that have cards, oldest first.
	waiting      []*request
	waitingBytes int
	closed       bool
}

// active is what the store says about whoever is signed in.
type active struct {
	who        judge.Identity
	governance *Governance
	rules      *judge.Rules
	memory     *judge.Memory
	logKey     []byte
	// logUser owns new log rows. While nobody is signed in, it is still the last user's agents that ask.
	logUser string
	// fault is set if the store could not be read. Everything is refused until it can.
	fault error
}

// Desk is the person's door.
type Desk struct {
	g *Gate
}

// New opens a gate on a store.
func New(opts Options) (*Gate, *Desk, error) {
	g := &Gate{opts: opts, sessions: map[sessionKey]*session{}}
	if g.loadLocked(); g.active.fault != nil {
		return nil, nil, g.active.fault
	}
	return g, &Desk{g}, nil
}

func (g *Gate) loadLocked() {
	state, err := g.opts.Store.State()
	if err != nil {
		g.active.fault = err
		return
	}
	g.active = active{
		who: judge.Identity{Device: g.opts.Device, User: state.User.ID, Organization: state.Organization.ID},
		// This stands only if the rules cannot be read, when everything is refused.
		governance: &Governance{State: state, Machine: g.machine.Current(), Policy: &org.Policy{}},
		memory:     judge.NewMemory(g.key(state.ChoiceSalt)),
		logKey:     g.key(state.LogSalt),
	}
	if g.active.logUser = state.User.ID; state.User.ID == "" {
		if g.active.logUser, g.active.fault = g.opts.Store.LastUser(); g.active.fault != nil {
			return
		}
	}
	choices, err := g.opts.Store.Choices(g.active.who)
	for i := 0; err == nil && i < len(choices); i++ {
		err = g.rememberLocked(&choices[i])
	}
	g.active.fault = err
	g.loadRulesLocked()
}

// key binds a stored salt to this machine, so that a copy of the database reveals nothing.
func (g *Gate) key(salt []byte) []byte {
	sum := sha256.Sum256(slices.Concat(salt, []byte(g.opts.Device)))
	return sum[:]
}

func (g *Gate) rememberLocked(c *store.Choice) error {
	scope := judge.Scope{Owner: g.active.who, Project: c.Project}
	if c.Kind == store.KindPattern {
		words, err := classify.Words(c.Label)
		if err == nil {
			g.active.memory.RememberPattern(c.ID, scope, words)
		}
		return err
	}
	if len(c.Digest) != len(judge.Digest{}) {
		return fmt.Errorf("the remembered choice %s is damaged", c.ID)
	}
	g.active.memory.Remember(c.ID, scope, judge.Digest(c.Digest))
	return nil
}

// Status says who is signed in and how many cards wait.
type Status struct {
	Who judge.Identity
	// User and Organization are names, empty while nobody is signed in.
	User, Organization string
	Waiting            int
}

// Status returns the gate's present state.
func (g *Gate) Status() Status {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return Status{g.active.who, g.active.governance.User.Name, g.active.governance.Organization.Name, len(g.waiting)}
}

// Become commits a change of who is signed in, or where. If that succeeds, it
// cancels every card, with the given cause, and ends every session.
func (d *Desk) Become(change func(*store.Tx), cause string) error {
	g := d.g
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.active.governance
	err := g.opts.Store.Update(func(tx *store.Tx) {
		change(tx)
		if before.User.ID != "" {
			tx.Log(before.Changed("", "Left "+before.Organization.Name+" because "+cause))
		}
	})
	if err != nil {
		return err
	}
	g.cancelLocked(g.waiting, cause)
	for _, s := range g.sessions {
		g.endLocked(s)
	}
	g.loadLocked()
	g.opts.Changed.Notify()
	if now := g.active.governance; now.User.ID != "" && g.active.fault == nil {
		return g.opts.Store.Log(now.Changed("", now.User.Name+" is signed in, in "+now.Organization.Name))
	}
	return g.active.fault
}

// Close cancels every card, and refuses from then on.
func (d *Desk) Close() {
	g := d.g
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	g.cancelLocked(g.waiting, "Byleave was shut down")
}
