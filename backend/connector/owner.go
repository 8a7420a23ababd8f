package connector

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// ToolInfo is one of a connector's tools, for its permissions page.
type ToolInfo struct {
	Name, Description string
	Class             action.Class
	// Accepted is false while the tool is new or changed.
	Accepted bool
	// Dispatches is set if it runs whichever operation an argument names.
	Dispatches bool
}

// Permissions returns a connector's tools, and whether "approve read-only tools" is on.
func (c *Connector) Permissions() (tools []ToolInfo, approveReadOnly bool) {
	for _, r := range c.records() {
		tools = append(tools, ToolInfo{
			Name: r.latest.Name, Description: cmp.Or(r.latest.Description, r.hints.Title), Class: r.class(),
			Accepted: r.accepted.means(r.latest), Dispatches: classify.Dispatches(r.latest.Tool),
		})
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return tools, c.row.ApproveReadOnly
}

func (c *Connector) update(what string, change func(*store.Connector)) error {
	c.catalogMu.Lock()
	defer c.catalogMu.Unlock()
	c.mu.RLock()
	row := c.row
	c.mu.RUnlock()
	change(&row)
	return c.commit(row, nil, nil, store.ByPerson, what)
}

// ReplaceSecret gives one of a connector's variables or headers a new value, and restarts its servers.
func (m *Manager) ReplaceSecret(ctx context.Context, name, key, value string) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	old, err := c.wholeLaunch()
	if err == nil && !slices.Contains(c.summary().Secrets, key) {
		err = errors.New("it has no such value for you to replace")
	}
	if err != nil {
		return c.failure(err)
	}
	launch := *old
	launch.Env, launch.Headers = maps.Clone(old.Env), maps.Clone(old.Headers)
	for _, values := range []map[string]string{launch.Env, launch.Headers} {
		if _, ok := values[key]; ok {
			values[key] = strings.TrimSpace(value)
		}
	}
	shown, hasSecrets := shownLaunch(&launch)
	if c.provided {
		// Its row stays as the policy has it, and all that the member supplies is secret.
		c.mu.RLock()
		shown, hasSecrets = c.row.Launch, true
		c.mu.RUnlock()
	}
	if err = checkLaunch(&launch); err == nil && hasSecrets {
		err = m.opts.Vault.Put(c.id, rpc.Encode(launch))
	}
	if err == nil {
		err = c.update("Replaced a secret of the connector "+c.name, func(row *store.Connector) { row.Launch, row.HasSecrets = shown, hasSecrets })
	}
	if err != nil {
		return c.failure(err)
	}
	c.stop()
	if err := m.Reload(); err != nil {
		return err
	}
	return m.Check(ctx, name)
}

// Check starts a connector's server to see how it fares, and brings its tools up to date.
func (m *Manager) Check(ctx context.Context, name string) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	if err := c.Probe(ctx); !errors.Is(err, ErrSignIn) {
		return err
	}
	return nil
}
