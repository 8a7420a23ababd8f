package gateway

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/connector"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// lists says, for each list, where its items are and what names one.
var lists = map[string]struct{ key, id string }{
	"prompts/list":             {"prompts", "name"},
	"resources/list":           {"resources", "uri"},
	"resources/templates/list": {"resourceTemplates", "uriTemplate"},
}

// list joins the connectors' prompts or resources. Prompts are renamed as tools
// are. A resource keeps its address, which results also refer to it by, so
// where two connectors list the same one, the first by name has it.
func (s *session) list(ctx context.Context, method string) (json.RawMessage, error) {
	type owned struct {
		owner string
		raw   json.RawMessage
	}
	shape := lists[method]
	all, err := gather(ctx, s, func(ctx context.Context, link *connector.Link) (items []owned, _ error) {
		listed, err := link.List(ctx, method, shape.key)
		for _, raw := range listed {
			items = append(items, owned{link.Connector().Name(), raw})
		}
		return items, err
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	var items []json.RawMessage
	seen := map[string]bool{}
	for _, item := range all {
		members := rpc.ObjectOf(item.raw)
		switch id := members.Text(shape.id); {
		case s.only != "":
			items = append(items, item.raw)
		case method == "prompts/list":
			items = append(items, members.With("name", rpc.Encode(item.owner+connector.Separator+id)).JSON())
		case !seen[id]:
			seen[id], s.resources[id] = true, item.owner
			items = append(items, item.raw)
		}
	}
	return rpc.Object{{Key: shape.key, Value: rpc.Array(items)}}.JSON(), err
}

// read routes a prompt, a resource read or an option look-up to its connector.
func (s *session) read(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	subject := params
	if method == connector.MethodComplete {
		subject = rpc.ObjectOf(params.Get("ref"))
	}
	var link *connector.Link
	var err error
	switch owner, own, _ := strings.Cut(subject.Text("name"), connector.Separator); {
	case s.only != "" || subject.Get("uri") != nil:
		link, err = s.linkFor(ctx, subject.Text("uri"))
	case method == connector.MethodComplete:
		link, err = s.link(owner)
		params = params.With("ref", subject.With("name", rpc.Encode(own)).JSON())
	default:
		link, err = s.link(owner)
		params = params.With("name", rpc.Encode(own))
	}
	if err != nil {
		return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "%v", err)
	}
	return link.Read(ctx, s.agent().Caller, method, params)
}

// linkFor returns the link to the connector that has a resource. The address is shown to no other.
func (s *session) linkFor(ctx context.Context, uri string) (*connector.Link, error) {
	if s.only != "" {
		return s.link(s.only)
	}
	owner, listed := s.ownerOf(uri)
	if !listed {
		_, _ = s.list(ctx, "resources/list") // among several connectors, a list does not fail
		_, _ = s.list(ctx, "resources/templates/list")
		owner, _ = s.ownerOf(uri)
	}
	if owner == "" {
		return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "no connector has the resource %s", present.Brief(uri, 200))
	}
	return s.link(owner)
}

// ownerOf finds who listed a resource, or else the template that starts most like
// it, or else the only connector with its scheme. listed is set for the first two.
func (s *session) ownerOf(uri string) (owner string, listed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if owner, ok := s.resources[uri]; ok {
		return owner, true
	}
	scheme, _, _ := strings.Cut(uri, ":")
	longest, sameScheme := 0, map[string]bool{}
	for known, name := range s.resources {
		if start, _, isTemplate := strings.Cut(known, "{"); isTemplate && strings.HasPrefix(uri, start) && (len(start) > longest || len(start) == longest && name < owner) {
			owner, longest = name, len(start)
		}
		if strings.HasPrefix(known, scheme+":") {
			sameScheme[name] = true
		}
	}
	if owner == "" && len(sameScheme) == 1 {
		for name := range sameScheme {
			return name, false
		}
	}
	return owner, owner != ""
}

func (s *session) subscribe(ctx context.Context, uri string, on bool) error {
	link, err := s.linkFor(ctx, uri)
	if err != nil {
		return err
	}
	return link.Subscribe(ctx, uri, on)
}

func (s *session) setLogLevel(ctx context.Context, level json.RawMessage) error {
	if level == nil {
		return rpc.Errorf(jsonrpc.CodeInvalidParams, `"level" is missing`)
	}
	_, err := gather(ctx, s, func(ctx context.Context, link *connector.Link) ([]struct{}, error) {
		return nil, link.SetLogLevel(ctx, level)
	})
	return err
}
