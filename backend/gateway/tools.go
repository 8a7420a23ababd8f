package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/connector"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// listPatience is how long a combined list waits for a slow server before using its tools as last seen.
const listPatience = 2 * time.Second

// toolList is the tools that an agent can see.
type toolList struct {
	definitions json.RawMessage
	names       []string
}

// tools gathers what the agent can see. A server that is slow or broken is
// stood in for by its catalog, so it holds up nobody.
func (s *session) tools(ctx context.Context, patience time.Duration) (*toolList, error) {
	links, err := s.allLinks()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	each := make([][]json.RawMessage, len(links))
	var group sync.WaitGroup
	for i, link := range links {
		group.Go(func() {
			c := link.Connector()
			tools, err := link.Tools(ctx)
			if err != nil {
				tools = c.KnownTools()
			}
			names := combinedNames(c.Name(), tools)
			for _, tool := range c.Usable(tools) {
				definition := tool.Raw
				if s.only == "" {
					definition = rpc.ObjectOf(definition).With("name", rpc.Encode(names[tool.Name])).JSON()
				}
				each[i] = append(each[i], definition)
			}
		})
	}
	group.Wait()
	var all []json.RawMessage
	for _, definitions := range each {
		all = append(all, definitions...)
	}
	list := &toolList{definitions: rpc.Array(all)}
	for _, definition := range all {
		list.names = append(list.names, rpc.Peek(definition, "name").Str)
	}
	return list, nil
}

func (s *session) listTools(ctx context.Context) (json.RawMessage, error) {
	list, err := s.tools(ctx, listPatience)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.shown = list
	s.mu.Unlock()
	return rpc.Object{{Key: "tools", Value: list.definitions}}.JSON(), nil
}

// announceTools tells the agent if its tools are no longer those that it was given.
func (s *session) announceTools(ctx context.Context) {
	s.mu.Lock()
	shown := s.shown
	s.mu.Unlock()
	if shown == nil {
		return
	}
	list, err := s.tools(ctx, listPatience)
	if err != nil {
		list = &toolList{}
	}
	if !bytes.Equal(list.definitions, shown.definitions) {
		s.mu.Lock()
		s.shown = list
		s.mu.Unlock()
		s.agent().Notify(ctx, "notifications/tools/list_changed", nil)
	}
}

func (s *session) callTool(ctx context.Context, params rpc.Object) (json.RawMessage, error) {
	called := params.Text("name")
	name, own := s.only, called
	if s.only == "" {
		var combined bool
		if name, own, combined = strings.Cut(called, separator); !combined {
			cause := fmt.Errorf("there is no tool named %s", present.Brief(called, 200))
			return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "%s", s.refuse(ctx, called, cause))
		}
	}
	link, err := s.link(name)
	if err != nil {
		return connector.Failure(s.refuse(ctx, called, err)), nil
	}
	caller := s.callerOf(called, params.Get("arguments"))
	if s.only == "" {
		params = params.With("name", rpc.Encode(ownName(link.Connector(), called, own)))
	}
	return link.CallTool(ctx, caller, params)
}
