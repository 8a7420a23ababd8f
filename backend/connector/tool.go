package connector

import (
	"encoding/json"
	"fmt"
	"sync"

	"byleave/backend/action"
	"byleave/backend/rpc"
)

// Tool is one definition from a server. It never changes.
type Tool struct {
	// Raw is the definition exactly as the server sent it.
	Raw json.RawMessage
	action.Tool
	// essence is the text that the owner accepts: what tells a model how to use
	// the tool. Hints are left out, since the strictest of them stands regardless.
	essence string
	// digest covers the name and the essence, and literalDigest the name and the literal essence.
	digest        string
	literalDigest func() string
}

func parseTool(raw json.RawMessage) (*Tool, error) {
	// An agent could otherwise be shown another description than the owner was.
	if err := rpc.Strict(raw); err != nil {
		return nil, err
	}
	members := rpc.ObjectOf(raw)
	if err := members.Unambiguous("name", "description", "inputSchema", "annotations"); err != nil {
		return nil, err
	}
	hints := rpc.ObjectOf(members.Get("annotations"))
	t := &Tool{Raw: raw,
		Name: members.Text("name"), Description: members.Text("description"), InputSchema: members.Get("inputSchema"),
		Hints: action.Hints{Title: hints.Text("title"), ReadOnly: flag(hints.Get("readOnlyHint")), Destructive: flag(hints.Get("destructiveHint"))}}
	if t.Name == "" {
		return nil, fmt.Errorf("a tool has no name")
	}
	t.essence = essenceOf(members, canonical)
	t.digest = digestOf(t.Name, t.essence)
	t.literalDigest = sync.OnceValue(func() string { return digestOf(t.Name, t.literalEssence()) })
	return t, nil
}

// flag reads a hint. Anything but true or false is no hint.
func flag(raw json.RawMessage) *bool {
	if text := string(raw); text == "true" || text == "false" {
		return new(text == "true")
	}
	return nil
}

// strictest merges hints so that neither loses a warning, and a claim to be read-only holds only if both make it.
func strictest(a, b action.Hints) action.Hints {
	is := func(hint *bool, value bool) bool { return hint != nil && *hint == value }
	merged := action.Hints{Title: b.Title, Destructive: b.Destructive}
	if is(a.Destructive, true) {
		merged.Destructive = a.Destructive
	}
	if is(a.ReadOnly, false) || is(b.ReadOnly, false) {
		merged.ReadOnly = new(false)
	} else if is(a.ReadOnly, true) && is(b.ReadOnly, true) {
		merged.ReadOnly = new(true)
	}
	return merged
}
