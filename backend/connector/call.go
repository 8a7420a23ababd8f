package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/policy"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// progressEvery is well inside the minute after which some agents give up on a silent call.
const progressEvery = 10 * time.Second

var errRedefined = errors.New("the tool was changed or removed while the call waited; list the tools and call it again")

// Failure is a tool result that tells the model why nothing came of its call.
func Failure(message string) json.RawMessage { return textResult(message, true) }

// Success is a tool result of plain text.
func Success(message string) json.RawMessage { return textResult(message, false) }

func textResult(message string, failed bool) json.RawMessage {
	return rpc.Encode(map[string]any{"content": []any{map[string]string{"type": "text", "text": message}}, "isError": failed})
}

// CallTool gates a tools/call and, if it may run, sends it. The arguments that
// were judged are the bytes that are sent.
func (l *Link) CallTool(ctx context.Context, caller action.Caller, params rpc.Object) (json.RawMessage, error) {
	name := params.Text("name")
	request := &gate.Request{Caller: caller, Action: action.Action{
		Kind: action.KindTool, Cwd: caller.Folder, Connector: l.c.name, Tool: action.Tool{Name: name}, Arguments: params.Get("arguments"),
	}}
	_, list, err := l.listing(ctx)
	if err != nil {
		return Failure("The call was not sent: " + err.Error()), nil
	}
	tool := list.byName[name]
	if tool == nil {
		request.Fault = fmt.Errorf("%s has no tool named %s", l.c.name, present.Brief(name, 200))
		return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "%s", l.ask(ctx, request, params).Message)
	}
	request.Action.Tool = tool.Tool
	request.Action.Tool.Hints = l.c.record(name).hints
	request.Fault = params.Unambiguous("name", "arguments")
	request.Tool = func(who policy.Identity) (gate.ToolFacts, error) {
		return l.facts(who, tool, request.Action.Tool.Hints)
	}

	outcome := l.ask(ctx, request, params)
	if outcome.Result != action.Allowed {
		return Failure(outcome.Message), nil
	}
	if outcome.Answer != "" && l.c.record(name).accepted != tool.essence {
		// The card showed the difference. If this is not stored, the next one shows it again.
		_ = l.c.accept(tool)
	}
	// The server may have been restarted while the card waited.
	s, list, err := l.listing(ctx)
	if err == nil && !list.defines(tool) {
		err = errRedefined
	}
	if err != nil {
		return Failure("The call was not sent: " + err.Error()), nil
	}
	result, err := s.call(ctx, "tools/call", params.JSON())
	if errors.As(err, new(*interrupted)) {
		return Failure(err.Error() + "."), nil
	}
	return result, err
}

func (list *listing) defines(tool *Tool) bool {
	current := list.byName[tool.Name]
	return current == tool || current != nil && current.essence == tool.essence && sameHints(current.Hints, tool.Hints)
}

func sameHints(a, b action.Hints) bool {
	same := func(a, b *bool) bool { return a == b || a != nil && b != nil && *a == *b }
	return same(a.ReadOnly, b.ReadOnly) && same(a.Destructive, b.Destructive)
}

// facts tells the gate where a tool stands now, given the definition and hints that the call is judged by.
func (l *Link) facts(who policy.Identity, tool *Tool, hints action.Hints) (gate.ToolFacts, error) {
	c := l.c
	if who != c.who || l.life.Err() != nil {
		return gate.ToolFacts{}, errStopped
	}
	l.mu.Lock()
	list := l.server.tools.Load()
	l.mu.Unlock()
	c.mu.RLock()
	defer c.mu.RUnlock()
	r := c.catalog[tool.Name]
	if list != nil && closed(list.done) && list.err == nil && !list.defines(tool) || !sameHints(r.hints, hints) {
		return gate.ToolFacts{}, errRedefined
	}
	facts := gate.ToolFacts{Standing: r.standing(tool)}
	facts.ApproveReadOnly = c.row.ApproveReadOnly
	if facts.Changed {
		facts.Change = present.Compare(r.accepted, tool.essence)
	}
	return facts, nil
}

// ask puts a request to the gate. While its card waits, the client hears progress if it asked to.
func (l *Link) ask(ctx context.Context, request *gate.Request, params rpc.Object) gate.Outcome {
	stop := func() {}
	request.OnWait = func() {
		token := rpc.ObjectOf(params.Get("_meta")).Get("progressToken")
		if token == nil {
			return
		}
		waiting, cancel := context.WithCancel(ctx)
		done := make(chan struct{})
		stop = func() { cancel(); <-done }
		go func() {
			defer close(done)
			l.reportWaiting(waiting, token)
		}()
	}
	outcome := l.c.m.opts.Gate.Ask(ctx, request)
	stop()
	return outcome
}

func (l *Link) reportWaiting(ctx context.Context, token json.RawMessage) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for tick := 0.0; ; tick++ {
		// Progress must rise, and stay below whatever the server will report.
		l.client.Notify(ctx, "notifications/progress", rpc.Encode(map[string]any{
			"progressToken": token, "progress": tick / 1e6, "message": "Waiting for the user's answer in Byleave",
		}))
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
