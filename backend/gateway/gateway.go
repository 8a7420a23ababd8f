// Package gateway is the MCP server that agents connect to. It routes their
// requests to connectors, and can do no more than ask the gate.
package gateway

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/rpc"
	"byleave/backend/watch"
)

// drainTimeout is how long requests other than tool calls may go on after the agent closes its end.
const drainTimeout = 10 * time.Second

// Connectors is what the agents' side may do with connectors.
type Connectors interface {
	All() []*connector.Connector
	Get(name string) (*connector.Connector, error)
	Restrict(agent, target, effect string) (string, error)
	PermissionsLink(name string) (string, error)
}

// Gateway serves MCP to agents.
type Gateway struct {
	Gate         *gate.Gate
	Connectors   Connectors
	ToolsChanged *watch.Signal

	// mu guards the fields below it.
	mu       sync.Mutex
	sessions map[*session]struct{}
	expected []expectation
}

// session is one agent's connection.
type session struct {
	gateway *Gateway
	peer    *rpc.Peer
	// only names the one connector that is served under its own names, or is empty for all.
	only string
	// left ends when the agent closes its end.
	left context.Context

	// mu guards the fields below it.
	mu     sync.Mutex
	client *connector.Client
	links  map[string]*connector.Link
	// shown is the last list of tools that the agent was given or told of.
	shown *toolList
}

// Serve speaks MCP on a connection until it or ctx ends. With only set, it serves
// that connector under its own names; otherwise all, as connector__tool.
func (g *Gateway) Serve(ctx context.Context, conn mcp.Connection, caller action.Caller, only string) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	left, leave := context.WithCancel(ctx)
	defer leave()
	caller.Session = uuid.NewString()
	s := &session{gateway: g, peer: rpc.NewPeer(conn), only: only, left: left, links: map[string]*connector.Link{}}
	s.client = s.newClient(caller, connector.LatestHandshake, nil, nil)

	defer g.register(s)()

	changed, unwatch := g.ToolsChanged.Listen()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for range changed {
			s.announceTools(left)
		}
	})
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	_ = s.peer.Run(ctx, s) // however it ended, the agent is gone
	leave()
	defer time.AfterFunc(drainTimeout, stop).Stop()
	s.peer.Wait()
	stop()
	unwatch()
	watcher.Wait()
	for _, link := range s.links {
		link.Close()
	}
	g.Gate.EndSession(&s.client.Caller)
}

// Serve answers one of the agent's requests.
func (s *session) Serve(ctx context.Context, call *jsonrpc.Request) (json.RawMessage, error) {
	params := rpc.ObjectOf(call.Params)
	switch call.Method {
	case "initialize":
		return s.initialize(ctx, params)
	case "ping":
		return json.RawMessage(`{}`), nil
	case "tools/list":
		return s.listTools(ctx)
	case "tools/call":
		// Nothing runs for an agent that has left.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.left, cancel)()
		return s.callTool(ctx, params)
	}
	return nil, rpc.Errorf(jsonrpc.CodeMethodNotFound, "method not found: %s", call.Method)
}

// Notified passes on the notifications that servers have a use for. Others are
// dropped: a server might act on a "tools/call" that has no id.
func (s *session) Notified(ctx context.Context, method string, params json.RawMessage) {
	if method == "notifications/roots/list_changed" || method == "notifications/progress" {
		for _, link := range s.openLinks() {
			link.Notify(ctx, method, params)
		}
	}
}

// Rejected answers a message that cannot be taken, and logs it if it was a tool call.
func (s *session) Rejected(ctx context.Context, m *rpc.Malformed) {
	if m.Method == "" && m.ID.IsValid() {
		return
	}
	code, message := int64(jsonrpc.CodeParseError), "Byleave could not read the message: "+m.Error()
	if m.ID.IsValid() {
		code = jsonrpc.CodeInvalidRequest
	}
	if m.Method == "tools/call" {
		message = s.refuse(ctx, "", m.Cause)
	}
	s.peer.Fail(ctx, m.ID, rpc.Errorf(code, "%s", message))
}

// refuse logs a call that cannot be judged, and returns what the agent is to be told.
func (s *session) refuse(ctx context.Context, tool string, cause error) string {
	call := action.Action{Kind: action.KindTool, Connector: s.only, Tool: action.Tool{Name: tool}}
	return s.gateway.Gate.Ask(ctx, &gate.Request{Caller: s.agent().Caller, Action: call, Fault: cause}).Message
}

func (s *session) agent() *connector.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client
}

// link returns the session's link to a connector as it now is: after a switch
// of organization, the same name may mean another.
func (s *session) link(name string) (*connector.Link, error) {
	c, err := s.gateway.Connectors.Get(name)
	if err != nil {
		return nil, err
	}
	return s.linkTo(c), nil
}

func (s *session) linkTo(c *connector.Connector) *connector.Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	link := s.links[c.Name()]
	if link == nil || link.Connector() != c {
		link = c.Open(s.client)
		s.links[c.Name()] = link
	}
	return link
}

// allLinks returns a link to each connector that the session serves.
func (s *session) allLinks() ([]*connector.Link, error) {
	if s.only != "" {
		link, err := s.link(s.only)
		return []*connector.Link{link}, err
	}
	var links []*connector.Link
	for _, c := range s.gateway.Connectors.All() {
		links = append(links, s.linkTo(c))
	}
	return links, nil
}

func (s *session) openLinks() []*connector.Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.links))
}
