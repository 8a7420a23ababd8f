package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"byleave/backend/rpc"
)

// mostListed bounds a list, since a broken server can page for ever.
const mostListed = 10_000

// listing is one fetch of a server's tools. Its other fields are set once done is closed.
type listing struct {
	done   chan struct{}
	tools  []*Tool
	byName map[string]*Tool
	err    error
}

// listing returns the server's present tools, once they are in the catalog.
func (s *server) listing(ctx context.Context) (*listing, error) {
	list := s.tools.Load()
	if list == nil || closed(list.done) && list.err != nil {
		s.relist(list)
		list = s.tools.Load()
	}
	select {
	case <-list.done:
		return list, list.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// relist replaces a listing with a new fetch, unless another caller has. Calls wait for it from now on.
func (s *server) relist(old *listing) {
	list := &listing{done: make(chan struct{}), byName: map[string]*Tool{}}
	if !s.tools.CompareAndSwap(old, list) {
		return
	}
	go func() {
		if old != nil {
			<-old.done
		}
		list.err = s.fetchTools(list)
		close(list.done)
		if old != nil && !slices.EqualFunc(old.tools, list.tools, func(a, b *Tool) bool { return bytes.Equal(a.Raw, b.Raw) }) {
			s.link.c.m.opts.Gate.Reconsider()
			s.link.c.m.opts.ToolsChanged.Notify()
		}
	}()
}

func (s *server) fetchTools(list *listing) error {
	ctx, cancel := context.WithTimeout(s.life, startTimeout)
	defer cancel()
	definitions, err := s.listAll(ctx, "tools", "tools/list", "tools")
	if err != nil {
		return fmt.Errorf("its tools could not be listed: %w", err)
	}
	for _, raw := range definitions {
		// One unreadable definition leaves that tool out, and the rest usable.
		if tool, err := s.link.c.parse(raw); err == nil && list.byName[tool.Name] == nil {
			list.tools = append(list.tools, tool)
			list.byName[tool.Name] = tool
		}
	}
	return s.link.c.observe(list.tools, s.link.client.seesAll)
}

// listAll gathers the items under key from every page of a list, if the server has the capability.
func (s *server) listAll(ctx context.Context, capability, method, key string) ([]json.RawMessage, error) {
	if !s.offers(capability) {
		return nil, nil
	}
	var items []json.RawMessage
	var params rpc.Object
	for range mostListed {
		result, err := s.call(ctx, method, params)
		if err != nil {
			return nil, err
		}
		page := rpc.ObjectOf(result)
		if items = append(items, rpc.Items(page.Get(key))...); len(items) > mostListed {
			break
		}
		if page.Text("nextCursor") == "" {
			return items, nil
		}
		params = params.With("cursor", page.Get("nextCursor"))
	}
	return nil, errors.New("the list is longer than the limit of 10,000")
}
