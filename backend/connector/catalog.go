package connector

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// record is what the catalog holds on one tool. It is replaced, never changed.
type record struct {
	// latest is the definition last seen.
	latest *Tool
	// accepted is the definition that the owner accepted, or nil if they have not yet.
	accepted *Tool
	hints    action.Hints
	position int
	present  bool
}

func (r *record) row() *store.Tool {
	row := &store.Tool{Name: r.latest.Name, Definition: string(r.latest.Raw), Hints: string(rpc.Encode(r.hints)), Position: r.position, Present: r.present}
	if r.accepted != nil && !r.accepted.withheld() {
		row.Accepted = string(r.accepted.Raw)
	}
	return row
}

// state says how a definition of the tool relates to what the owner accepted.
func (r *record) state(tool *Tool) judge.ToolState {
	return judge.ToolState{Unreviewed: r.accepted == nil, Changed: r.accepted != nil && !r.accepted.means(tool)}
}

// offered returns what agents are given in place of a definition: itself, the accepted one if it has changed, or nil if there is none.
func (r *record) offered(tool *Tool) *Tool {
	if r == nil {
		return nil
	} else if r.accepted.means(tool) {
		return tool
	}
	return r.accepted
}

// difference shows how a definition departs from the accepted one.
func (r *record) difference(tool *Tool) string {
	return present.Compare(cmp.Or(r.accepted, &Tool{}).essence, tool.essence)
}

func (c *Connector) load() error {
	rows, err := c.m.opts.Store.Tools(c.id)
	if err != nil {
		return err
	}
	for _, row := range rows {
		r := &record{position: row.Position, present: row.Present}
		if r.latest, err = parseTool(json.RawMessage(row.Definition)); err != nil {
			return err
		}
		if r.accepted, err = parseAccepted(row.Accepted, r.latest); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(row.Hints), &r.hints); err != nil {
			return err
		}
		c.catalog[row.Name] = r
	}
	return nil
}

// records returns the tools that the server has, in its order.
func (c *Connector) records() []*record {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var all []*record
	for _, r := range c.catalog {
		if r.present {
			all = append(all, withReview(r, c.reviewed))
		}
	}
	slices.SortFunc(all, func(a, b *record) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.latest.Name, b.latest.Name))
	})
	return all
}

func (c *Connector) record(name string) *record {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return withReview(c.catalog[name], c.reviewed)
}

// parse is parseTool, but spares the work for a definition that the catalog has.
func (c *Connector) parse(raw json.RawMessage) (*Tool, error) {
	if r := c.record(rpc.Peek(raw, "name").Str); r != nil && bytes.Equal(r.latest.Raw, raw) {
		return r.latest, nil
	}
	return parseTool(raw)
}

// Knows reports whether the server has ever listed a tool.
func (c *Connector) Knows(name string) bool { return c.record(name) != nil }

// dispatches reports whether any of the tools runs operations that the server does not list.
func (c *Connector) dispatches() bool {
	return slices.ContainsFunc(c.KnownTools(), func(t *Tool) bool { return classify.Dispatches(t.Tool) })
}

// OfferedSchema returns a tool's input schema as agents are given it, or nil.
func (c *Connector) OfferedSchema(tool string) json.RawMessage {
	if r := c.record(tool); r != nil && r.accepted != nil {
		return r.offered(r.latest).InputSchema
	}
	return nil
}

// latestSchema returns a tool's input schema as it was last seen, or nil.
func (c *Connector) latestSchema(tool string) json.RawMessage {
	if r := c.record(tool); r != nil {
		return r.latest.InputSchema
	}
	return nil
}

// KnownTools returns the tools as they were last seen, without starting the server.
func (c *Connector) KnownTools() []*Tool {
	var tools []*Tool
	for _, r := range c.records() {
		tools = append(tools, r.latest)
	}
	return tools
}

// Usable returns what a caller may see of some tools: those reviewed and not denied, each as its owner accepted it.
func (c *Connector) Usable(tools []*Tool, caller action.Caller) []*Tool {
	denied := c.m.opts.Gate.Denied(caller)
	usable := make([]*Tool, 0, len(tools))
	for _, tool := range tools {
		if offered := c.record(tool.Name).offered(tool); offered != nil && !denied(c.name, tool.Name) {
			usable = append(usable, offered)
		}
	}
	return usable
}

// observe enters a server's list in the catalog. If the list is complete, tools missing from it are marked gone.
func (c *Connector) observe(tools []*Tool, complete bool) error {
	c.catalogMu.Lock()
	defer c.catalogMu.Unlock()
	c.mu.RLock()
	row := c.row
	c.mu.RUnlock()

	changes := map[string]*record{}
	var lapsed []string
	if complete {
		for _, old := range c.records() {
			gone := *old
			gone.present = false
			changes[old.latest.Name] = &gone
		}
	}
	for position, tool := range tools {
		delete(changes, tool.Name)
		next := &record{latest: tool, hints: tool.Hints, position: position, present: true}
		if old := c.record(tool.Name); old != nil {
			if old.present && bytes.Equal(old.latest.Raw, tool.Raw) {
				continue
			}
			next.accepted, next.hints = old.accepted, strictest(old.hints, tool.Hints)
			if !old.accepted.means(tool) {
				lapsed = append(lapsed, tool.Name)
			}
		} else if !row.Listed {
			next.accepted = tool
		}
		changes[tool.Name] = next
	}
	if len(changes) == 0 && row.Listed {
		return nil
	}
	row.Listed = true
	return c.commit(row, changes, lapsed, c.name, "Saw changes to "+present.Count(len(changes), "tool")+" of "+c.name)
}

// accept marks a definition as the one that the owner has seen.
func (c *Connector) accept(tool *Tool) error {
	if c.provided {
		return ErrManaged
	}
	c.catalogMu.Lock()
	defer c.catalogMu.Unlock()
	c.mu.RLock()
	row, next := c.row, *c.catalog[tool.Name]
	c.mu.RUnlock()
	next.accepted = tool
	return c.commit(row, map[string]*record{tool.Name: &next}, nil, store.ByPerson, "Accepted the tool "+c.name+"/"+tool.Name)
}

// commit stores changes, with the lapse of some tools' allows, and then lets them take effect. It needs catalogMu.
func (c *Connector) commit(row store.Connector, changes map[string]*record, lapsed []string, by, what string) error {
	if c.life.Err() != nil {
		return errStopped
	}
	if !c.unsaved {
		err := c.m.change(&row, lapsed, by, what, func(tx *store.Tx) {
			tx.UpdateConnector(&row)
			for _, r := range changes {
				tx.SaveTool(c.id, r.row())
			}
		})
		if err != nil {
			return err
		}
	}
	c.mu.Lock()
	c.row = row
	maps.Copy(c.catalog, changes)
	c.mu.Unlock()
	c.m.opts.Gate.Reconsider()
	c.m.announce()
	return nil
}

// save stores a new connector. It starts with no allows, even if its name was used before.
func (c *Connector) save() error {
	c.catalogMu.Lock()
	defer c.catalogMu.Unlock()
	return c.m.change(&c.row, slices.Collect(maps.Keys(c.catalog)), store.ByPerson, "Added the connector "+c.name, func(tx *store.Tx) {
		tx.AddConnector(&c.row)
		for _, r := range c.catalog {
			tx.SaveTool(c.id, r.row())
		}
	})
}
