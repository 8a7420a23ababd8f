// Package connector runs the upstream MCP servers, and holds the one path by
// which a call to them is gated and sent.
package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Options configure a Manager.
type Options struct {
	Store *store.Store
	Gate  *gate.Gate
	Rules *rules.Book
	Vault *account.Vault
	// Changed fires when anything that the person sees changes.
	Changed *watch.Signal
	// ToolsChanged fires when the tools that agents can see may have changed.
	ToolsChanged *watch.Signal
}

// Directory is what the agents' side may do with connectors.
type Directory interface {
	All() []*Connector
	Get(name string) (*Connector, error)
	Restrict(agent, target, effect string) (string, error)
	PermissionsLink(name string) (string, error)
}

// Manager holds the connectors of whoever is signed in. It can loosen their rules, so only the person's side holds it.
type Manager struct {
	opts Options
	// servers counts the server sessions that have not yet ended.
	servers sync.WaitGroup
	// drafts holds the connectors that are being added, as keys.
	drafts sync.Map
	// signInMu admits one sign-in at a time, and cancelSignIn ends it.
	signInMu     sync.Mutex
	cancelSignIn atomic.Pointer[context.CancelFunc]

	// reloadMu orders changes of the fields below it, which also take mu. Look-ups take only mu.
	reloadMu   sync.Mutex
	mu         sync.RWMutex
	connectors map[string]*Connector
	closed     bool
	// loadedIn is the sign-in that connectors belongs to.
	loadedIn context.Context
}

// NewManager returns a manager with no connectors. Call Reload to load them.
func NewManager(opts Options) *Manager { return &Manager{opts: opts} }

// Reload matches the connectors to the store and the active organization, and stops those that are gone.
func (m *Manager) Reload() error {
	m.reloadMu.Lock()
	defer m.reloadMu.Unlock()
	if m.closed {
		return nil
	}
	v := m.opts.Rules.Current()
	rows, err := m.usableRows(v)
	next := map[string]*Connector{}
	for _, row := range rows {
		if old := m.connectors[row.Name]; old != nil && old.id == row.ID && old.who == v.Who && old.life.Err() == nil {
			next[row.Name] = old
			continue
		}
		c := m.newConnector(row, v)
		if loadErr := c.load(); loadErr != nil {
			err = errors.Join(err, fmt.Errorf("connector %s: %w", row.Name, loadErr))
			continue
		}
		next[row.Name] = c
	}
	for name, c := range next {
		if c.provided {
			c.mu.Lock()
			c.reviewed = v.Policy.Connector(name).Reviewed
			c.mu.Unlock()
		}
	}
	for name, old := range m.connectors {
		if next[name] != old {
			old.stop()
		}
	}
	m.mu.Lock()
	m.connectors, m.loadedIn = next, v.Life()
	m.mu.Unlock()
	m.opts.Gate.Reconsider()
	m.announce()
	return err
}

// change commits a change to a connector, and forgets what was allowed for some of its tools.
func (m *Manager) change(row *store.Connector, forget []string, by, what string, write func(*store.Tx)) error {
	if len(forget) > 0 {
		m.opts.Gate.ForgetTools(row.Name, forget)
	}
	return m.opts.Rules.ChangeConnector(row, forget, store.Change{By: by, What: what, Write: write})
}

func (m *Manager) announce() {
	m.opts.Changed.Notify()
	m.opts.ToolsChanged.Notify()
}

// Close stops every connector, and returns once their processes have ended.
func (m *Manager) Close() {
	m.reloadMu.Lock()
	m.mu.Lock()
	m.closed = true
	for _, c := range m.connectors {
		c.stop()
	}
	m.connectors = nil
	m.mu.Unlock()
	m.reloadMu.Unlock()
	m.drafts.Range(func(draft, _ any) bool {
		draft.(*Connector).stop()
		return true
	})
	m.servers.Wait()
}

// current returns the connectors by name. Just after a switch, it waits for those of the new organization.
func (m *Manager) current() map[string]*Connector {
	m.mu.RLock()
	behind := m.loadedIn != m.opts.Rules.Latest().Life()
	m.mu.RUnlock()
	if behind {
		_ = m.Reload() // the switch itself reloads too, and reports a failure
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.connectors
}

// All returns the connectors, by name.
func (m *Manager) All() []*Connector {
	return slices.SortedFunc(maps.Values(m.current()), func(a, b *Connector) int { return strings.Compare(a.name, b.name) })
}

// Get returns the connector with this name, in any letter case.
func (m *Manager) Get(name string) (*Connector, error) {
	if c := m.current()[strings.ToLower(name)]; c != nil {
		return c, nil
	}
	status := m.opts.Gate.Status()
	if status.User == "" {
		return nil, store.ErrSignedOut
	}
	return nil, fmt.Errorf("there is no connector named %s in %s", present.Brief(name, 100), status.Organization)
}

// Restrict puts an Ask or a Deny on "connector" or "connector/tool" for an agent, and says
// what now holds. It can only tighten. A dispatcher's operation counts as a tool.
func (m *Manager) Restrict(agent, target, effect string) (string, error) {
	name, toolName, oneTool := strings.Cut(target, "/")
	c, err := m.Get(name)
	if err != nil {
		return "", err
	}
	what := "every tool of " + c.name
	if oneTool && toolName != "*" {
		if !c.Knows(toolName) && (toolName == "" || !c.dispatches()) {
			return "", fmt.Errorf("%s has no tool named %s", c.name, present.Brief(toolName, 100))
		}
		what = c.name + "/" + present.EscapeLine(toolName)
	} else {
		toolName = "*"
	}
	rule := c.Scope().Rule(toolName, judge.Effect(strings.ToLower(effect)))
	if c.provided {
		rule.Source = judge.SourceUser
	}
	rule.AddedBy = present.Brief(agent, 60)
	if err := m.opts.Rules.Restrict(cmp.Or(rule.AddedBy, "an agent"), rule); err != nil {
		return "", err
	}
	if m.opts.Gate.Denied(action.Caller{})(c.name, toolName) {
		return "Byleave denies " + what + ". Only the user can lift that.", nil
	}
	return "Byleave asks every time before " + what + " runs. Only the user can lift that.", nil
}

// PermissionsLink returns a link that opens a connector's permissions page for the person.
func (m *Manager) PermissionsLink(name string) (string, error) {
	c, err := m.Get(name)
	if err != nil {
		return "", err
	}
	return client.LinkScheme + "connectors/" + c.name, nil
}

// AddToolFacts adds what is known of a connector to a request that is only being
// checked. A tool given with its definition is judged as if it had been reviewed.
func (m *Manager) AddToolFacts(request *gate.Request) {
	a := &request.Action
	c, err := m.Get(a.Connector)
	if a.Kind != action.KindTool || err != nil {
		return
	}
	a.Connector = c.name
	var state judge.ToolState
	defined := a.Tool.Description != "" || a.Tool.InputSchema != nil || a.Tool.Hints != action.Hints{}
	if r := c.record(a.Tool.Name); !defined && r == nil {
		state.Unreviewed = true
	} else if !defined {
		a.Tool = r.latest.Tool
		a.Tool.Hints = r.hints
		state = r.state(r.latest)
	}
	c.mu.RLock()
	state.ApproveReadOnly = c.row.ApproveReadOnly
	c.mu.RUnlock()
	request.Tool = func(judge.Identity) (gate.ToolFacts, error) { return gate.ToolFacts{ToolState: state}, nil }
}
