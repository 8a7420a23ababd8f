package socket

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"byleave/backend/action"
	"byleave/backend/agent"
	"byleave/backend/client"
	"byleave/backend/gate"
)

// hook answers an agent's hook, whose call a line opens.
func (x *exchange) hook(ctx context.Context, line []byte) (word, text string) {
	given, err := client.ReadHook(line, x.reader)
	if err != nil {
		return client.HookRefused, x.Gate.Ask(ctx, &gate.Request{Fault: fmt.Errorf("the hook's call cannot be read: %w", err)}).Message
	}
	from := agent.Agent(given.Agent)
	call, err := from.Read(given.Input, given.Folder, given.Project)
	if err != nil {
		return client.HookRefused, x.Gate.Ask(ctx, &gate.Request{Caller: action.Caller{Agent: from.Name(), Folder: given.Folder}, Fault: err}).Message
	}
	switch call.Event {
	case agent.Asks:
		call.Caller.Deadline = given.Deadline
		if outcome := x.askAll(ctx, call); outcome.Result != action.Allowed {
			return client.HookRefused, outcome.Message
		}
		x.receipts.leave(call.Receipt)
		return client.HookPasses, from.Allow(call)
	case agent.Prompts:
		if x.receipts.take(call.Receipt) {
			return client.HookPasses, from.Allow(call)
		}
	case agent.Ends:
		x.Gate.EndSession(&call.Caller)
	case agent.Passes:
	}
	return client.HookPasses, ""
}

// askAll returns the first outcome that does not allow, or else the last.
func (x *exchange) askAll(ctx context.Context, call *agent.Call) (outcome action.Outcome) {
	ctx, onWait, stop := x.whileWaiting(ctx, func() error { return client.TellHook(x.conn, client.HookWaits, "") })
	defer stop()
	for _, a := range call.Actions {
		if a.Kind == action.KindTool && x.Gateway.Expect(call.Caller, call.ServerAndTool, a.Arguments) {
			// The gateway will judge it.
			outcome = action.Outcome{Result: action.Allowed}
		} else if outcome = x.Gate.Ask(ctx, &gate.Request{Caller: call.Caller, Action: a, OnWait: onWait}).Outcome; outcome.Result != action.Allowed {
			break
		}
	}
	return outcome
}

// receipts remember which calls were allowed, from Codex's first hook to its second. Codex trusts
// each hook separately, so the second cannot assume that the first has run. A lost receipt only costs a prompt.
type receipts struct {
	mu     sync.Mutex
	latest []string
}

const mostReceipts = 256

func (r *receipts) leave(receipt string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if receipt != "" {
		r.latest = append(r.latest[max(0, len(r.latest)-mostReceipts+1):], receipt)
	}
}

// take reports whether a call was allowed. It does so once.
func (r *receipts) take(receipt string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.latest, receipt)
	if i >= 0 {
		r.latest = slices.Delete(r.latest, i, i+1)
	}
	return i >= 0
}
