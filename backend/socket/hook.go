package socket

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"byleave/backend/action"
	"byleave/backend/agent"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/judge"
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
		var replacement rewrite
		outcome := x.askAll(ctx, call, &replacement)
		if outcome.Result != action.Allowed {
			return client.HookRefused, outcome.Message
		}
		if outcome.Contained {
			return client.HookPasses, call.Rewrite(replacement.command(x.DataDir, x.tickets.issue(outcome), call.KeepsFolder()), outcome.Unvouched)
		}
		if outcome.Mode == action.ModeContained && outcome.Answer != "" {
			call.WaivePrompt()
		}
		if call.SkipsOwnCheck(outcome.Unvouched) {
			x.receipts.leave(call.Receipt)
		}
		return client.HookPasses, call.Allow(outcome.Unvouched)
	case agent.Prompts:
		if x.receipts.take(call.Receipt) {
			return client.HookPasses, call.Allow(action.Unvouched{})
		}
	case agent.Rests:
		x.Gate.EndTurn(&call.Caller)
	case agent.Ends:
		x.Gate.EndTurn(&call.Caller)
		x.Gate.EndSession(&call.Caller)
	case agent.Passes:
	}
	return client.HookPasses, ""
}

// agentGone is for an agent that lives on without its terminal, and would otherwise ask again.
var agentGone = action.Outcome{
	Result:  action.Cancelled,
	Message: "Byleave withdrew the request because the agent or its terminal was closed, so it did not run. Stop, and do not retry it until the user says so.",
}

// askAll returns the first outcome that does not allow, or else an allow with all that nobody vouched for.
func (x *exchange) askAll(ctx context.Context, call *agent.Call, replacement *rewrite) gate.Outcome {
	var watch agentWatch
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	ctx, onWait, stop := x.whileWaiting(ctx, func() error {
		watch.start(ctx, peerProcess(x.conn), call.TerminalFolder, withdraw)
		return client.TellHook(x.conn, client.HookWaits, "")
	})
	defer stop()
	all, answered := gate.Outcome{Result: action.Allowed}, false
	for i, a := range slices.Concat(call.Actions, call.Carried) {
		request := &gate.Request{Caller: call.Caller, Action: a, OnWait: onWait, Sandbox: func() judge.Sandbox { return x.sandbox(call, replacement) }}
		if a.Kind == action.KindTool && x.Gateway.Expect(call.Caller, call.ServerAndTool, a.Arguments) {
			// The gateway will judge it, once the agent's own check is over.
			all.Unvouched.Change = all.Unvouched.Change || !x.modeStopsChanges(ctx, call.Caller)
			continue
		}
		if i >= len(call.Actions) && answered && x.isOrdinary(ctx, request) {
			// The person saw it among the tool's arguments.
			continue
		}
		outcome := x.Gate.Ask(ctx, request)
		if watch.gone() && outcome.Result != action.Denied {
			x.Gate.NoteOutcome(outcome, audit.Interrupted)
			return gate.Outcome{Outcome: agentGone}
		} else if outcome.Result != action.Allowed {
			return outcome
		}
		if len(call.Actions)+len(call.Carried) == 1 {
			return outcome
		}
		answered = answered || i < len(call.Actions) && outcome.Answer != ""
		all.Unvouched.Change = all.Unvouched.Change || outcome.Unvouched.Change
		all.Unvouched.OutsideRead = all.Unvouched.OutsideRead || outcome.Unvouched.OutsideRead
	}
	return all
}

// modeStopsChanges reports whether a caller's mode is known to let no tool change anything by itself.
func (x *exchange) modeStopsChanges(ctx context.Context, caller action.Caller) bool {
	anyChange := action.Action{Kind: action.KindTool, Cwd: caller.Folder, Connector: ":", Tool: action.Tool{Name: "change"}}
	check := x.Gate.Check(ctx, &gate.Request{Caller: caller, Action: anyChange}, "")
	return judge.Line(check.Line) == judge.LineMode && check.Verdict == action.Ask.String()
}

// isOrdinary reports whether nothing stricter than the mode stands in a request's way.
func (x *exchange) isOrdinary(ctx context.Context, request *gate.Request) bool {
	return judge.Line(x.Gate.Check(ctx, request, "").Line) >= judge.LineRemembered
}

// receipts remember which calls were allowed, from an agent's first hook to its second. Codex trusts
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
