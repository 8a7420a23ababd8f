package connector

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/gate"
	"byleave/backend/rpc"
)

const (
	// progressEvery is well inside the minute after which some agents give up on a silent call.
	progressEvery = 10 * time.Second
	// mostAttempts bounds the returns to the gate for a request that the server turned away unread.
	mostAttempts = 3
)

// Ask puts a request to the gate. A built-in caller passes its own, to add its session and see the outcome.
type Ask func(context.Context, *gate.Request) gate.Outcome

// preparer returns what the gate must judge and, if there is one, a last check for when it has allowed.
type preparer func() (*gate.Request, func(*server, gate.Outcome) error, error)

func (l *Link) request(caller action.Caller, tool action.Tool, arguments json.RawMessage) *gate.Request {
	return &gate.Request{Caller: caller, Finishes: true, Action: action.Action{
		Kind: action.KindTool, Cwd: caller.Folder, Connector: l.c.name, Tool: tool, Arguments: arguments,
	}}
}

// gated is the one path by which a request that does anything reaches a server.
// It is sent again only if the server said that it had not acted: for a lost
// session, or for want of a sign-in, after which it is judged afresh.
func (l *Link) gated(ctx context.Context, ask Ask, method string, params rpc.Object, prepare preparer) (result json.RawMessage, err error) {
	approved := l.takeRound(method, params)
	for range mostAttempts {
		var request *gate.Request
		var check func(*server, gate.Outcome) error
		if request, check, err = prepare(); errors.Is(err, errSessionLost) {
			continue
		} else if err != nil {
			return nil, l.explain(err)
		}
		if approved.approval != nil {
			request.Caller, request.Continues = approved.caller, approved.approval
		}
		outcome := l.ask(ctx, ask, request, params)
		if outcome.Result != action.Allowed {
			return nil, refusal(outcome.Message)
		}
		approved.caller, approved.approval = request.Caller, outcome.Approval
		result, err = l.send(ctx, method, params, outcome, check)
		l.c.m.opts.Gate.NoteOutcome(outcome, outcomeOf(result, err))
		if errors.Is(err, ErrSignIn) {
			approved.approval = nil
		} else if !errors.Is(err, errSessionLost) {
			break
		}
	}
	if err == nil && params.IsStateless() && rpc.NeedsInput(result) {
		l.keepRound(method, params.With("requestState", rpc.ObjectOf(result).Get("requestState")), approved)
	}
	return result, l.explain(err)
}

func (l *Link) send(ctx context.Context, method string, params rpc.Object, outcome gate.Outcome, check func(*server, gate.Outcome) error) (json.RawMessage, error) {
	s, err := l.ready(ctx)
	if err == nil && check != nil {
		err = check(s, outcome)
	}
	if level := params.Meta().Get(mcp.MetaKeyLogLevel); err == nil && level != nil && !s.stateless {
		err = l.SetLogLevel(ctx, level)
	}
	if errors.As(err, new(*interrupted)) {
		// It was an earlier request that broke off, and not this one.
		return nil, errors.New(err.Error())
	} else if err != nil {
		return nil, err
	}
	result, err := s.exchange(ctx, method, params)
	if errors.As(err, new(*interrupted)) {
		return nil, unknownEffect{err}
	}
	return result, err
}

func outcomeOf(result json.RawMessage, err error) string {
	switch {
	case errors.As(err, new(unknownEffect)), errors.Is(err, context.Canceled):
		return audit.Interrupted
	// Looking for the word is much quicker than walking a large result.
	case err != nil || bytes.Contains(result, []byte(`"isError"`)) && rpc.Peek(result, "isError").Bool():
		return audit.Failed
	}
	return audit.Succeeded
}

// refusal is the gate's own message for the agent.
type refusal string

func (r refusal) Error() string { return string(r) }

// unknownEffect is a request that broke off after it was sent.
type unknownEffect struct{ error }

// explain words a failure for the agent. The server's own errors pass as they are.
func (l *Link) explain(err error) error {
	switch {
	case err == nil || errors.As(err, new(*jsonrpc.Error)):
		return err
	case errors.As(err, new(unknownEffect)):
		return fmt.Errorf("%w. The call may or may not have taken effect, and Byleave did not send it again", l.c.failure(err))
	}
	return fmt.Errorf("%w. The call was not carried out", l.c.failure(err))
}

// round is an allowed request whose server wants it again, with input.
type round struct {
	caller   action.Caller
	approval *gate.Approval
	count    int
}

type roundKey struct {
	method, name, uri, state string
	arguments                [sha256.Size]byte
}

func roundOf(method string, params rpc.Object) roundKey {
	return roundKey{method, params.Text("name"), params.Text("uri"), params.Text("requestState"), rpc.Fingerprint(params.Get("arguments"))}
}

func (l *Link) keepRound(method string, params rpc.Object, r round) {
	if r.count++; r.count < mostRounds {
		key := roundOf(method, params)
		l.rounds.Store(key, r)
		time.AfterFunc(roundPatience, func() { l.rounds.CompareAndDelete(key, r) })
	}
}

// takeRound returns the approval that a request continues, if it is the same request. Each is good once.
func (l *Link) takeRound(method string, params rpc.Object) round {
	if params.Get("requestState") != nil || params.Get("inputResponses") != nil {
		if r, ok := l.rounds.LoadAndDelete(roundOf(method, params)); ok {
			return r.(round)
		}
	}
	return round{}
}

// ask puts a request to the gate. While its card waits, the client hears progress if it asked to.
func (l *Link) ask(ctx context.Context, ask Ask, request *gate.Request, params rpc.Object) gate.Outcome {
	stop := func() {}
	request.OnWait = func() {
		token := params.Meta().Get("progressToken")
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
	outcome := ask(ctx, request)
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
