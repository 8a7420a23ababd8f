package gateway

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/rpc"
)

// session is one agent's connection.
type session struct {
	gateway *Gateway
	peer    *rpc.Peer
	ask     connector.Ask
	// only names the one connector that is served under its own names, or is empty for all.
	only   string
	except []string
	// left ends, by leave, when the agent has gone.
	left  context.Context
	leave context.CancelFunc
	close func()

	// toolSignals counts the signals that tools may have changed, and recheck asks for one more look.
	toolSignals atomic.Int64
	recheck     chan struct{}

	// mu guards the fields below it.
	mu sync.Mutex
	// client is what is known of the agent. It is settled by the agent's first request.
	client     *connector.Client
	introduced bool
	links      map[string]*connector.Link
	// shown is the last list of tools that the agent was given or told of.
	shown     *toolList
	listeners []*listener
	// changedLists holds the notification of each list that has changed under a stateless agent.
	changedLists []string
	// resources says which connector listed each resource, and each template.
	resources map[string]string
}

var empty = json.RawMessage(`{}`)

// open starts a session. A caller with no Agent is named by what it says of itself.
func (g *Gateway) open(w rpc.Writer, caller action.Caller, selection Selection) *session {
	s := &session{gateway: g, ask: g.Gate.Ask, only: strings.ToLower(selection.Only), except: selection.Except, links: map[string]*connector.Link{}, resources: map[string]string{}}
	s.left, s.leave = context.WithCancel(context.Background())
	s.peer, s.recheck = rpc.NewPeer(w, s), make(chan struct{}, 1)
	caller.Session = uuid.NewString()
	s.client = &connector.Client{Caller: caller}
	unregister := g.register(s)

	changed, unwatch := g.ToolsChanged.Listen()
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watchTools(changed) })
	s.close = sync.OnceFunc(func() {
		s.leave()
		unregister()
		unwatch()
		watcher.Wait()
		for _, link := range s.openLinks() {
			link.Close()
		}
		g.Gate.EndSession(&s.agent().Caller)
	})
	return s
}

// Serve answers one of the agent's requests.
func (s *session) Serve(ctx context.Context, call *jsonrpc.Request) (json.RawMessage, error) {
	params := rpc.ObjectOf(call.Params)
	if params.IsStateless() {
		return s.serveStateless(ctx, call, params)
	}
	switch call.Method {
	case "initialize":
		return s.initialize(ctx, params)
	case "ping":
		return empty, nil
	case "logging/setLevel":
		return empty, s.setLogLevel(ctx, params.Get("level"))
	case "resources/subscribe", "resources/unsubscribe":
		return empty, s.subscribe(ctx, params.Text("uri"), call.Method == "resources/subscribe")
	}
	return s.route(ctx, call.Method, params)
}

// route answers the requests that every revision has. Nothing else reaches a
// server: what an unknown method would do there cannot be judged.
func (s *session) route(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	switch method {
	case "tools/list":
		return s.listTools(ctx)
	case "tools/call":
		// Nothing runs for an agent that has left.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.left, cancel)()
		return s.callTool(ctx, params)
	case "prompts/list", "resources/list", "resources/templates/list":
		return s.list(ctx, method)
	case "prompts/get", "resources/read", connector.MethodComplete:
		return s.read(ctx, method, params)
	case "tasks/get", "tasks/list", "tasks/result", "tasks/update", "tasks/cancel":
		if link, err := s.link(s.only); err == nil {
			return link.Forward(ctx, method, params)
		}
	}
	return nil, rpc.Errorf(jsonrpc.CodeMethodNotFound, "method not found: %s", method)
}

// Notified passes on the notifications that servers have a use for. Others are
// dropped: a server might act on a "tools/call" that has no id.
func (s *session) Notified(ctx context.Context, method string, params json.RawMessage) {
	if method == "notifications/roots/list_changed" || method == "notifications/progress" && s.only != "" {
		for _, link := range s.openLinks() {
			// One server that has stopped reading must not stop the agent being read.
			go link.Notify(context.WithoutCancel(ctx), method, params)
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
	s.peer.Reply(ctx, m.ID, nil, rpc.Errorf(code, "%s", message))
}

// refuse logs a call that cannot be judged, and returns what the agent is to be told.
func (s *session) refuse(ctx context.Context, tool string, cause error) string {
	call := action.Action{Kind: action.KindTool, Connector: s.only, Tool: action.Tool{Name: tool}}
	return s.gateway.Gate.Ask(ctx, &gate.Request{Caller: s.agent().Caller, Action: call, Fault: cause}).Message
}

func (s *session) agent() *connector.Client { return s.introduce(rpc.Handshakes[0], nil, nil) }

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
	client := s.agent()
	s.mu.Lock()
	defer s.mu.Unlock()
	link := s.links[c.Name()]
	if link == nil || link.Connector() != c {
		link = c.Open(client)
		s.links[c.Name()] = link
	}
	return link
}

func (s *session) openLinks() []*connector.Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.links))
}

// gather asks every connector that the session serves, side by side, and joins
// what they return. Among several, one that is slow or broken holds up nobody.
func gather[T any](ctx context.Context, s *session, from func(context.Context, *connector.Link) ([]T, error)) ([]T, error) {
	if s.only != "" {
		link, err := s.link(s.only)
		if err != nil {
			return nil, err
		}
		return from(ctx, link)
	}
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	connectors := slices.DeleteFunc(s.gateway.Connectors.All(), func(c *connector.Connector) bool { return slices.Contains(s.except, c.Name()) })
	each := make([][]T, len(connectors))
	var group sync.WaitGroup
	for i, c := range connectors {
		group.Go(func() { each[i], _ = from(ctx, s.linkTo(c)) }) // the Connectors screen shows the failure
	}
	group.Wait()
	return slices.Concat(each...), nil
}
