package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/rpc"
)

// MethodComplete looks up options for an argument.
const MethodComplete = "completion/complete"

// readHints say that a request is a read whatever its method is called.
var readHints = action.Hints{ReadOnly: new(true)}

// Read gates and sends a resource read, a prompt or an option look-up. Each is
// judged as a read-only tool named after its method, so the connector's rules apply.
func (l *Link) Read(ctx context.Context, caller action.Caller, method string, params rpc.Object) (json.RawMessage, error) {
	return l.gated(ctx, l.c.m.opts.Gate.Ask, method, params, func() (*gate.Request, func(*server, gate.Outcome) error, error) {
		if _, err := l.ready(ctx); err != nil && !errors.Is(err, ErrSignIn) {
			return nil, nil, err
		}
		request := l.request(caller, action.Tool{Name: method, Hints: readHints}, params.Without("_meta", "inputResponses", "requestState").JSON())
		if method == MethodComplete {
			request.Action.Tool.Name = "completion/lookup"
		}
		request.Fault = params.Unambiguous("uri", "name", "arguments")
		request.Tool = func(who judge.Identity) (gate.ToolFacts, error) {
			facts, err := l.c.facts(who)
			facts.Lookup = method == MethodComplete
			return facts, err
		}
		return request, nil, nil
	})
}

// List returns every item of a list, such as "prompts/list", whose pages keep them under key.
func (l *Link) List(ctx context.Context, method, key string) ([]json.RawMessage, error) {
	if l.c.m.opts.Gate.Denied(l.client.Caller)(l.c.name, method) {
		return nil, nil
	}
	s, err := l.ready(ctx)
	if err != nil {
		return nil, l.c.failure(err)
	}
	capability, _, _ := strings.Cut(method, "/")
	return s.listAll(ctx, capability, method, key)
}

// Forward sends a request about a task that an allowed call began.
func (l *Link) Forward(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	s, err := l.ready(ctx)
	if err != nil {
		return nil, l.c.failure(err)
	}
	defer l.carry(ctx, params)()
	return s.call(ctx, method, params)
}

// SetLogLevel sets how much of its log the server sends, now if it is running and after any restart.
func (l *Link) SetLogLevel(ctx context.Context, level json.RawMessage) error {
	l.mu.Lock()
	s, same := l.server, bytes.Equal(l.logLevel, level)
	l.logLevel = bytes.Clone(level)
	l.mu.Unlock()
	if same || s == nil || s.hasEnded() {
		return nil
	}
	s, err := l.ready(ctx)
	if err != nil {
		return l.c.failure(err)
	}
	return s.setLevel(ctx, level)
}

// Subscribe starts or stops the news that a resource has changed.
func (l *Link) Subscribe(ctx context.Context, uri string, on bool) error {
	if on && l.c.m.opts.Gate.Denied(l.client.Caller)(l.c.name, "resources/read") {
		return l.c.failure(errors.New("a rule denies reading its resources"))
	}
	s, err := l.ready(ctx)
	if err != nil {
		return l.c.failure(err)
	}
	if err := s.subscribe(ctx, uri, on); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.subscribed = slices.DeleteFunc(l.subscribed, func(other string) bool { return other == uri }); on {
		l.subscribed = append(l.subscribed, uri)
	}
	return nil
}
