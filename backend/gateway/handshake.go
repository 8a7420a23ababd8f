package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/rpc"
)

// agentNames maps the start of the name that an MCP client gives to the name that people know.
var agentNames = [][2]string{
	{"claude-code", "Claude Code"}, {"claude-ai", "Claude Desktop"}, {"codex", "Codex"}, {"gemini-cli", "Gemini CLI"},
	{"opencode", "OpenCode"}, {"cursor", "Cursor"}, {"visual studio code", "VS Code"},
}

var gatewayInfo = rpc.Encode(map[string]string{"name": "byleave", "title": "Byleave", "version": client.Version})

// everyCapability is what the gateway offers where it cannot know which connectors will be behind it.
const everyCapability = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}`

func agentName(info json.RawMessage) string {
	name := rpc.Peek(info, "name").Str
	for _, known := range agentNames {
		if strings.HasPrefix(strings.ToLower(name), known[0]) {
			return known[1]
		}
	}
	return cmp.Or(rpc.Peek(info, "title").Str, name, "An MCP client")
}

// introduce settles who the agent is, unless that is settled, and returns it.
func (s *session) introduce(version string, capabilities, info json.RawMessage) *connector.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.introduced {
		caller := s.client.Caller
		caller.Agent = cmp.Or(caller.Agent, agentName(info))
		if info == nil {
			info = gatewayInfo
		}
		s.introduced, s.client = true, &connector.Client{
			Caller: caller, Version: version, Capabilities: rpc.ObjectOf(capabilities).JSON(), Info: info, Call: s.peer.Call, Notify: s.notify,
		}
	}
	return s.client
}

func (s *session) initialize(ctx context.Context, params rpc.Object) (json.RawMessage, error) {
	version := params.Text("protocolVersion")
	if !slices.Contains(rpc.Handshakes, version) {
		version = rpc.Handshakes[0]
	}
	// An agent may probe without a handshake first, and then settle on one.
	s.mu.Lock()
	probed := s.links
	s.introduced, s.links = false, map[string]*connector.Link{}
	s.mu.Unlock()
	for _, link := range probed {
		link.Close()
	}
	s.introduce(version, params.Get("capabilities"), params.Get("clientInfo"))

	greeting, err := s.greeting(ctx)
	if theirs := greeting.Text("protocolVersion"); slices.Contains(rpc.Handshakes, theirs) {
		version = theirs
	}
	return greeting.Without(statelessResultKeys...).Without("supportedVersions").With("protocolVersion", rpc.Encode(version)).JSON(), err
}

// greeting describes the gateway: as the one connector describes itself, or else as Byleave.
func (s *session) greeting(ctx context.Context) (rpc.Object, error) {
	greeting := rpc.Object{{Key: "serverInfo", Value: gatewayInfo}, {Key: "capabilities", Value: json.RawMessage(everyCapability)}}
	if s.only == "" {
		return greeting, nil
	}
	link, err := s.link(s.only)
	if err != nil {
		return nil, err
	}
	theirs, err := link.Greeting(ctx)
	if errors.Is(err, connector.ErrSignIn) {
		// The agent connects anyway, and its first call gets a card that says Connect first.
		return greeting, nil
	} else if err != nil {
		return nil, err
	}
	for _, member := range rpc.ObjectOf(theirs) {
		greeting = greeting.With(member.Key, member.Value)
	}
	// Rules change the list of tools even where the server never does.
	capabilities := rpc.ObjectOf(greeting.Get("capabilities"))
	tools := rpc.ObjectOf(capabilities.Get("tools")).With("listChanged", json.RawMessage("true"))
	return greeting.With("capabilities", capabilities.With("tools", tools.JSON()).JSON()), nil
}
