package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

var errRedefined = errors.New("the tool was changed or removed while the call waited; list the tools and call it again")

// Failure is a tool result that tells the model why nothing came of its call.
func Failure(message string) json.RawMessage { return textResult(message, true) }

// Success is a tool result of plain text.
func Success(message string) json.RawMessage { return textResult(message, false) }

func textResult(message string, failed bool) json.RawMessage {
	return rpc.Encode(map[string]any{"content": []any{map[string]string{"type": "text", "text": message}}, "isError": failed})
}

// CallTool gates a tools/call and, if it may run, sends it. The arguments that were judged are the bytes that are sent.
func (l *Link) CallTool(ctx context.Context, ask Ask, caller action.Caller, params rpc.Object) (json.RawMessage, error) {
	result, err := l.gated(ctx, ask, "tools/call", params, func() (*gate.Request, func(*server, gate.Outcome) error, error) {
		return l.toolRequest(ctx, ask, caller, params)
	})
	if err == nil || errors.As(err, new(*jsonrpc.Error)) {
		return result, err
	}
	// As a result and not an error, the reason reaches the model.
	return Failure(err.Error()), nil
}

// toolRequest returns what the gate must judge, and a last check for when it has allowed.
func (l *Link) toolRequest(ctx context.Context, ask Ask, caller action.Caller, params rpc.Object) (*gate.Request, func(*server, gate.Outcome) error, error) {
	name := params.Text("name")
	request := l.request(caller, action.Tool{Name: name}, params.Get("arguments"))
	var tool *Tool
	if list, err := l.listing(ctx); err == nil {
		tool = list.byName[name]
	} else if !errors.Is(err, ErrSignIn) {
		return nil, nil, err
	} else if r := l.c.record(name); r != nil {
		// Until the person has signed in, the tool is judged as it was last seen.
		tool = r.latest
	}
	if tool == nil {
		request.Fault = fmt.Errorf("%s has no tool named %s", l.c.name, present.Brief(name, 200))
		return nil, nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "%s", ask(ctx, request).Message)
	}
	hints := l.c.record(name).hints
	request.Action.Tool = tool.Tool
	request.Action.Tool.Hints = hints
	request.Fault = params.Unambiguous("name", "arguments")
	request.Tool = func(who judge.Identity) (gate.ToolFacts, error) { return l.toolFacts(who, tool, hints) }

	return request, func(s *server, outcome gate.Outcome) error {
		if outcome.Answer.Remembers() && !l.c.record(name).accepted.means(tool) {
			// The card showed the difference. If this is not stored, the next one shows it again.
			_ = l.c.accept(tool)
		}
		// The server may have been restarted while the card waited.
		list, err := s.listing(ctx)
		if err == nil && !list.defines(tool) {
			return errRedefined
		}
		return err
	}, nil
}

func (list *listing) defines(tool *Tool) bool {
	current := list.byName[tool.Name]
	return current == tool || current.means(tool) && sameHints(current.Hints, tool.Hints)
}

func sameHints(a, b action.Hints) bool {
	same := func(a, b *bool) bool { return a == b || a != nil && b != nil && *a == *b }
	return same(a.ReadOnly, b.ReadOnly) && same(a.Destructive, b.Destructive)
}

// toolFacts tells the gate where a tool stands now, given the definition and hints that the call is judged by.
func (l *Link) toolFacts(who judge.Identity, tool *Tool, hints action.Hints) (gate.ToolFacts, error) {
	facts, err := l.c.facts(who)
	if err != nil {
		return facts, err
	}
	l.mu.Lock()
	list := l.server.tools.Load()
	l.mu.Unlock()
	r := l.c.record(tool.Name)
	if list != nil && closed(list.done) && list.err == nil && !list.defines(tool) || !sameHints(r.hints, hints) {
		return facts, errRedefined
	}
	state := r.state(tool)
	facts.Unreviewed, facts.Changed = state.Unreviewed, state.Changed
	if facts.Changed {
		facts.Change = r.difference(tool)
	}
	return facts, nil
}

// facts tells the gate where the connector as a whole stands.
func (c *Connector) facts(who judge.Identity) (gate.ToolFacts, error) {
	if who != c.who || c.life.Err() != nil {
		return gate.ToolFacts{}, errStopped
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return gate.ToolFacts{Managed: c.provided, ApproveReadOnly: c.row.ApproveReadOnly, NeedsSignIn: c.grant.needsSignIn()}, nil
}
