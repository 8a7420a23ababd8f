package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/rpc"
	"byleave/backend/rules"
	"byleave/backend/store"
)

// Connector is one MCP server as its owner set it up. Each client that uses it
// gets a Link with a server session of its own, so that roots, sampling,
// elicitation and logging cannot cross between clients.
type Connector struct {
	m        *Manager
	id, name string
	who      judge.Identity
	// life ends when the connector is removed, or its user signs out or switches.
	life context.Context
	stop context.CancelFunc
	// unsaved is set while a proposed connector is being tried.
	unsaved  bool
	provided bool
	grant    *grant

	// catalogMu orders changes to the catalog. It is held across their commits.
	catalogMu sync.Mutex

	// mu guards the fields below it.
	mu      sync.RWMutex
	row     store.Connector
	launch  *client.Launch
	catalog map[string]*record
	// reviewed is the organization's review of a provided connector.
	reviewed map[string]string
	// state, problem and lastServer say how its server last fared.
	state, problem string
	lastServer     transport
}

// The states of a connector's server.
const (
	stateIdle     = "idle"
	stateStarting = "starting"
	stateReady    = "ready"
	stateFailed   = "failed"
)

var errStopped = errors.New("the connector was stopped or removed")

func (m *Manager) newConnector(row store.Connector, state *rules.State) *Connector {
	c := &Connector{m: m, id: row.ID, name: row.Name, who: state.Who, provided: row.Provided, row: row, catalog: map[string]*record{}, state: stateIdle}
	c.grant = &grant{c: c}
	c.life, c.stop = context.WithCancel(state.Life())
	return c
}

// Name returns the connector's name.
func (c *Connector) Name() string { return c.name }

// failure names the connector in an error.
func (c *Connector) failure(cause error) error {
	return fmt.Errorf("connector %s: %w", c.name, cause)
}

func (c *Connector) setHealth(state, problem string, server transport) {
	c.mu.Lock()
	c.state, c.problem, c.lastServer = state, problem, server
	c.mu.Unlock()
	c.m.opts.Changed.Notify()
}

// Scope says where the connector's rules hold.
func (c *Connector) Scope() rules.ToolScope {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return rules.ToolScope{Connector: c.name, OrganizationID: c.row.OrganizationID}
}

// everyCapability makes a server list the tools that it keeps for capable clients too.
const everyCapability = `{"roots":{},"sampling":{},"elicitation":{"form":{},"url":{}}}`

// Probe starts the server, brings the catalog of its tools up to date, and stops it again.
func (c *Connector) Probe(ctx context.Context) error {
	link := c.Open(&Client{
		Version: rpc.Handshakes[0], Capabilities: json.RawMessage(everyCapability),
		Info:   rpc.Encode(map[string]string{"name": "byleave", "version": client.Version}),
		Notify: func(context.Context, string, json.RawMessage) {},
		Call: func(_ context.Context, method string, _ json.RawMessage) (json.RawMessage, error) {
			if method == "roots/list" {
				return json.RawMessage(`{"roots":[]}`), nil
			}
			return nil, errors.New("no agent is connected")
		},
		seesAll: true,
	})
	defer link.Close()
	if _, err := link.listing(ctx); err != nil {
		return c.failure(err)
	}
	return nil
}
