package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/rpc"
)

// handshakeVersions are the revisions of MCP that start with "initialize".
var handshakeVersions = []string{connector.LatestHandshake, "2025-06-18", "2025-03-26", "2024-11-05"}

// agentNames maps the start of the name that an MCP client gives to the name that people know.
var agentNames = [][2]string{
	{"claude-code", "Claude Code"}, {"claude-ai", "Claude Desktop"}, {"codex", "Codex"}, {"gemini-cli", "Gemini CLI"},
	{"opencode", "OpenCode"}, {"cursor", "Cursor"}, {"visual studio code", "VS Code"},
}

var gatewayInfo = rpc.Encode(map[string]string{"name": "byleave", "title": "Byleave", "version": client.Version})

func agentName(info json.RawMessage) string {
	name := rpc.Peek(info, "name").Str
	for _, known := range agentNames {
		if strings.HasPrefix(strings.ToLower(name), known[0]) {
			return known[1]
		}
	}
	return strings.Clone(cmp.Or(rpc.Peek(info, "title").Str, name, "An MCP client"))
}

func (s *session) newClient(caller action.Caller, version string, capabilities, info json.RawMessage) *connector.Client {
	caller.Agent = agentName(info)
	if capabilities == nil {
		capabilities = json.RawMessage(`{}`)
	}
	if info == nil {
		info = gatewayInfo
	}
	return &connector.Client{
		Caller: caller, Version: version, Capabilities: capabilities, Info: info, Call: s.peer.Call,
		Notify: func(ctx context.Context, method string, params json.RawMessage) {
			_ = s.peer.Notify(ctx, method, params) // an agent that is gone needs no news
		},
	}
}

func (s *session) initialize(ctx context.Context, params rpc.Object) (json.RawMessage, error) {
	version := params.Text("protocolVersion")
	if !slices.Contains(handshakeVersions, version) {
		version = connector.LatestHandshake
	}
	s.mu.Lock()
	s.client = s.newClient(s.client.Caller, version, params.Get("capabilities"), params.Get("clientInfo"))
	s.mu.Unlock()

	greeting := rpc.Object{{Key: "protocolVersion", Value: rpc.Encode(version)}, {Key: "serverInfo", Value: gatewayInfo}}
	if s.only != "" {
		link, err := s.link(s.only)
		if err != nil {
			return nil, err
		}
		theirs, err := link.Greeting(ctx)
		if err != nil {
			return nil, err
		}
		greeting = rpc.ObjectOf(theirs)
	}
	return greeting.With("capabilities", json.RawMessage(`{"tools":{"listChanged":true}}`)).JSON(), nil
}
