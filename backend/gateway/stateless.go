package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/rpc"
)

var (
	supportedVersions   = append([]string{rpc.Stateless}, rpc.Handshakes...)
	statelessResultKeys = []string{"resultType", "ttlMs", "cacheScope"}
)

// serveStateless answers a request in the revision that has no handshake.
func (s *session) serveStateless(ctx context.Context, call *jsonrpc.Request, params rpc.Object) (result json.RawMessage, err error) {
	meta := params.Meta()
	if version := meta.Text(mcp.MetaKeyProtocolVersion); version != rpc.Stateless {
		return nil, &jsonrpc.Error{
			Code: mcp.CodeUnsupportedProtocolVersion, Message: "unsupported protocol version",
			Data: rpc.Encode(mcp.UnsupportedProtocolVersionData{Supported: supportedVersions, Requested: version}),
		}
	}
	capabilities := meta.Get(mcp.MetaKeyClientCapabilities)
	if capabilities == nil || capabilities[0] != '{' {
		return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "_meta lacks %s", mcp.MetaKeyClientCapabilities)
	}
	s.introduce(rpc.Stateless, slices.Clone(capabilities), slices.Clone(meta.Get(mcp.MetaKeyClientInfo)))

	switch call.Method {
	case "server/discover":
		result, err = s.discover(ctx)
	case "subscriptions/listen":
		result, err = s.listen(ctx, call.ID, params)
	default:
		result, err = s.route(ctx, call.Method, params)
	}
	if err != nil {
		return nil, err
	}
	return completed(call.Method, rpc.ObjectOf(result)), nil
}

func (s *session) discover(ctx context.Context) (json.RawMessage, error) {
	greeting, err := s.greeting(ctx)
	meta := greeting.Meta().With(mcp.MetaKeyServerInfo, greeting.Get("serverInfo"))
	return greeting.Without("protocolVersion", "serverInfo").WithMeta(meta).With("supportedVersions", rpc.Encode(supportedVersions)).JSON(), err
}

// completed adds what a stateless result must have, where it came without.
func completed(method string, result rpc.Object) json.RawMessage {
	fill := func(key, value string) {
		if result.Get(key) == nil {
			result = append(result, rpc.Member{Key: key, Value: json.RawMessage(value)})
		}
	}
	fill("resultType", `"complete"`)
	if cacheable := strings.HasSuffix(method, "/list") || method == "resources/read" || method == "server/discover"; cacheable && result.Text("resultType") == "complete" {
		// What an agent may see depends on who is signed in, and can change at any time.
		fill("ttlMs", "0")
		fill("cacheScope", `"private"`)
	}
	if meta := result.Meta(); meta.Get(mcp.MetaKeyServerInfo) == nil {
		result = result.WithMeta(meta.With(mcp.MetaKeyServerInfo, gatewayInfo))
	}
	return result.JSON()
}

// subscriptionFlags maps each notification that a stateless agent must ask for to the way it asks.
var subscriptionFlags = map[string]string{
	"notifications/tools/list_changed":     "toolsListChanged",
	"notifications/prompts/list_changed":   "promptsListChanged",
	"notifications/resources/list_changed": "resourcesListChanged",
	"notifications/resources/updated":      "resourceSubscriptions",
}

// listener is an open subscriptions/listen.
type listener struct {
	ctx   context.Context
	id    json.RawMessage
	wants rpc.Object
	uris  []string
	// acknowledged is closed once news may follow.
	acknowledged chan struct{}
}

func (s *session) listen(ctx context.Context, id jsonrpc.ID, params rpc.Object) (json.RawMessage, error) {
	asked := rpc.ObjectOf(params.Get("notifications"))
	if params.Get("notifications") == nil {
		return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, `"notifications" is missing`)
	}
	l := &listener{ctx: ctx, id: rpc.Encode(id.Raw()), acknowledged: make(chan struct{})}
	for _, flag := range subscriptionFlags {
		if string(asked.Get(flag)) == "true" {
			l.wants = l.wants.With(flag, asked.Get(flag))
		}
	}
	for _, uri := range rpc.Peek(params.Get("notifications"), "resourceSubscriptions").Array() {
		if s.subscribe(ctx, uri.Str, true) == nil {
			l.uris = append(l.uris, uri.Str)
			l.wants = l.wants.With("resourceSubscriptions", rpc.Encode(l.uris))
		}
	}
	// A change can only be noticed against a list, and on a server that is running.
	if _, err := s.noteTools(ctx, false); err != nil {
		return nil, err
	}
	// An agent may cause a change the moment that it hears the acknowledgement.
	s.mu.Lock()
	s.listeners = append(s.listeners, l)
	changedLists := s.changedLists
	s.mu.Unlock()
	defer s.unlisten(l)
	s.tell(l, "notifications/subscriptions/acknowledged", rpc.Object{{Key: "notifications", Value: l.wants.JSON()}})
	close(l.acknowledged)
	// Nothing orders an agent's lists and its subscription, so it may hold a list from before a change.
	for _, method := range changedLists {
		if l.wants.Get(subscriptionFlags[method]) != nil {
			s.tell(l, method, nil)
		}
	}

	select {
	case <-ctx.Done():
	case <-s.left.Done():
	}
	return rpc.Object{}.WithMeta(rpc.Object{{Key: mcp.MetaKeySubscriptionID, Value: l.id}}).JSON(), nil
}

func (s *session) unlisten(l *listener) {
	s.mu.Lock()
	s.listeners = slices.DeleteFunc(slices.Clone(s.listeners), func(other *listener) bool { return other == l })
	others := s.listeners
	s.mu.Unlock()
	for _, uri := range l.uris {
		if !slices.ContainsFunc(others, func(other *listener) bool { return slices.Contains(other.uris, uri) }) {
			_ = s.subscribe(s.left, uri, false) // news that nobody wants is dropped anyway
		}
	}
}

func (s *session) tell(l *listener, method string, params rpc.Object) {
	_ = s.peer.Notify(l.ctx, method, params.WithMeta(params.Meta().With(mcp.MetaKeySubscriptionID, l.id)).JSON()) // an agent that is gone needs no news
}

// notify sends the agent a notification: to a stateless one, news of changes goes to the subscriptions that want it.
func (s *session) notify(ctx context.Context, method string, raw json.RawMessage) {
	s.mu.Lock()
	stateless, listeners := s.client.Version == rpc.Stateless, s.listeners
	flag, isNews := subscriptionFlags[method]
	if stateless && isNews && strings.HasSuffix(method, "/list_changed") && !slices.Contains(s.changedLists, method) {
		s.changedLists = append(s.changedLists, method)
	}
	s.mu.Unlock()
	if !stateless || !isNews {
		_ = s.peer.Notify(ctx, method, raw) // an agent that is gone needs no news
		return
	}
	params := rpc.ObjectOf(raw)
	for _, l := range listeners {
		uri := params.Text("uri")
		if l.wants.Get(flag) != nil && (uri == "" || slices.ContainsFunc(l.uris, func(watched string) bool { return strings.HasPrefix(uri, watched) })) {
			<-l.acknowledged
			s.tell(l, method, params)
		}
	}
}
