package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/connector"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// listPatience is how long a combined list waits for a slow server.
const listPatience = 3 * time.Second

// toolList is the tools that an agent can see.
type toolList struct {
	definitions json.RawMessage
	names       []string
}

// noteTools gathers what the agent can see, and keeps it as the list that the agent knows. If
// that replaces another list, the agent is told, unless it is about to be given this one.
func (s *session) noteTools(ctx context.Context, listing bool) (*toolList, error) {
	signals := s.toolSignals.Load()
	definitions, err := gather(ctx, s, func(ctx context.Context, link *connector.Link) (definitions []json.RawMessage, _ error) {
		c := link.Connector()
		tools, err := link.Tools(ctx, listing)
		if err != nil {
			// The tools as last seen stand in, and a call to one says what is wrong.
			tools = c.KnownTools()
		}
		names := connector.CombinedNames(c.Name(), tools)
		for _, tool := range c.Usable(tools, s.agent().Caller) {
			definitions = append(definitions, s.presented(tool, names[tool.Name]))
		}
		return definitions, nil
	})
	if s.only == "" {
		definitions = append(definitions, connector.OwnTools...)
	}
	list := &toolList{definitions: rpc.Array(definitions)}
	for _, definition := range definitions {
		list.names = append(list.names, rpc.Peek(definition, "name").Str)
	}
	s.mu.Lock()
	before := s.shown
	s.shown = list
	// Stateless agents share a session, and only one of them is given this list.
	given := listing && s.client.Version != rpc.Stateless
	s.mu.Unlock()
	if before != nil && !given && !bytes.Equal(before.definitions, list.definitions) && s.left.Err() == nil {
		s.notify(s.left, "notifications/tools/list_changed", nil)
	}
	if s.toolSignals.Load() != signals {
		// The watcher has dealt with a change that this list may be too old to hold.
		select {
		case s.recheck <- struct{}{}:
		default:
		}
	}
	return list, err
}

// presented returns a tool's definition as the agent gets it.
func (s *session) presented(tool *connector.Tool, combinedName string) json.RawMessage {
	typed := rpc.Peek(tool.InputSchema, "type").Exists()
	if typed && s.only != "" {
		return tool.Raw
	}
	definition := rpc.ObjectOf(tool.Raw)
	if !typed {
		// Some agents drop every tool of a server for one schema that has no type.
		definition = definition.With("inputSchema", rpc.ObjectOf(tool.InputSchema).With("type", rpc.Encode("object")).JSON())
	}
	if s.only == "" {
		definition = definition.With("name", rpc.Encode(combinedName))
	}
	return definition.JSON()
}

func (s *session) listTools(ctx context.Context) (json.RawMessage, error) {
	list, err := s.noteTools(ctx, true)
	return rpc.Object{{Key: "tools", Value: list.definitions}}.JSON(), err
}

// watchTools tells the agent whenever its tools are no longer those that it was given, until changed is closed.
func (s *session) watchTools(changed <-chan struct{}) {
	for {
		select {
		case _, open := <-changed:
			if !open {
				return
			}
			s.toolSignals.Add(1)
		case <-s.recheck:
		}
		s.mu.Lock()
		shown := s.shown
		s.mu.Unlock()
		if shown != nil {
			_, _ = s.noteTools(s.left, false) // a connector that is gone has no tools, which is news too
		}
	}
}

func (s *session) callTool(ctx context.Context, params rpc.Object) (json.RawMessage, error) {
	called := params.Text("name")
	caller := s.callerOf(called, params.Get("arguments"))
	name, own := s.only, called
	if s.only == "" {
		if result := connector.CallOwnTool(s.gateway.Connectors, caller, called, rpc.ObjectOf(params.Get("arguments"))); result != nil {
			return result, nil
		}
		var combined bool
		if name, own, combined = strings.Cut(called, connector.Separator); !combined {
			cause := fmt.Errorf("there is no tool named %s", present.Brief(called, 200))
			return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "%s", s.refuse(ctx, called, cause))
		}
	}
	link, err := s.link(name)
	if err != nil {
		return connector.Failure(s.refuse(ctx, called, err)), nil
	}
	if s.only == "" {
		params = params.With("name", rpc.Encode(link.Connector().OwnName(called, own)))
	}
	return link.CallTool(ctx, s.ask, caller, params)
}
