package connector

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/rpc"
)

// This file joins a client and a server when only one of them is stateless.

const (
	mostRounds = 10
	// roundPatience is how long a client has to come back with the input that a server asked for.
	roundPatience = time.Hour
	inputName     = "input"
)

var statelessKeys = []string{mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientCapabilities, mcp.MetaKeyClientInfo, mcp.MetaKeyLogLevel}

// translate fits a request's _meta to the server's revision.
func (s *server) translate(params rpc.Object) rpc.Object {
	switch stateless := params.IsStateless(); {
	case stateless == s.stateless:
		return params
	case stateless:
		return params.WithMeta(params.Meta().Without(statelessKeys...))
	}
	return s.introduced(params)
}

// introduced adds what a stateless request says about its sender.
func (s *server) introduced(params rpc.Object) rpc.Object {
	l := s.link
	meta := params.Meta().With(mcp.MetaKeyProtocolVersion, rpc.Encode(rpc.Stateless)).
		With(mcp.MetaKeyClientCapabilities, l.client.Capabilities).With(mcp.MetaKeyClientInfo, l.client.Info)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.logLevel != nil {
		meta = meta.With(mcp.MetaKeyLogLevel, l.logLevel)
	}
	return params.WithMeta(meta)
}

// exchange sends a request that may need input from the client, in whichever way each side asks and answers.
func (s *server) exchange(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	defer s.link.carry(ctx, params)()
	switch stateless := params.IsStateless(); {
	case stateless == s.stateless:
		return s.call(ctx, method, params)
	case stateless:
		return s.callSuspendably(ctx, method, params)
	}
	return s.callSupplyingInput(ctx, method, params)
}

// callSupplyingInput turns a stateless server's requests for input into requests to the client.
func (s *server) callSupplyingInput(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	for range mostRounds {
		result, err := s.call(ctx, method, params)
		if err != nil || !rpc.NeedsInput(result) {
			return result, err
		}
		asked := rpc.ObjectOf(result)
		var responses rpc.Object
		for _, input := range rpc.ObjectOf(asked.Get("inputRequests")) {
			request := rpc.ObjectOf(input.Value)
			response, err := s.link.client.Call(ctx, request.Text("method"), request.Get("params"))
			if err != nil {
				return nil, err
			}
			responses = responses.With(input.Key, response)
		}
		params = params.Without("requestState").With("inputResponses", responses.JSON())
		if state := asked.Get("requestState"); state != nil {
			params = params.With("requestState", state)
		}
	}
	return nil, errors.New("the server kept asking for more input")
}

// question is a server's request, on its way to a stateless client.
type question struct {
	request *jsonrpc.Request
	answer  chan json.RawMessage
}

// askThroughResult waits for one of the client's calls to carry a request to it, and for the answer.
func (s *server) askThroughResult(ctx context.Context, request *jsonrpc.Request) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, roundPatience)
	defer cancel()
	q := &question{request, make(chan json.RawMessage, 1)}
	for carriers := s.questions; ; carriers = nil {
		select {
		case carriers <- q:
		case answer := <-q.answer:
			if answer == nil {
				return nil, errors.New("the client gave no answer")
			}
			return answer, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// suspended is a call that stays open at the server while the client fetches input.
type suspended struct {
	send     func()
	cancel   context.CancelFunc
	question *question
	expiry   *time.Timer
	// done is closed once result and err are set.
	done   chan struct{}
	result json.RawMessage
	err    error
}

// callSuspendably sends a stateless client's call to a server that asks by request, once, however many rounds it takes.
func (s *server) callSuspendably(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	var call *suspended
	if held, resumed := s.link.suspended.LoadAndDelete(params.Text("requestState")); resumed {
		call = held.(*suspended)
		call.expiry.Stop()
		call.question.answer <- rpc.ObjectOf(params.Get("inputResponses")).Get(inputName)
	} else if params.Get("requestState") != nil {
		return nil, rpc.Errorf(jsonrpc.CodeInvalidParams, "the request that this continues has ended, and was not sent again")
	} else {
		call = s.prepare(method, params)
	}
	// A server often asks for roots as it starts, and needs them before its first call.
	select {
	case call.question = <-s.questions:
		return s.suspend(call), nil
	default:
		call.send()
	}
	select {
	case call.question = <-s.questions:
		return s.suspend(call), nil
	case <-call.done:
		return call.result, call.err
	case <-ctx.Done():
		call.cancel()
		return nil, ctx.Err()
	}
}

func (s *server) prepare(method string, params rpc.Object) *suspended {
	ctx, cancel := context.WithCancel(s.link.life)
	call := &suspended{cancel: cancel, done: make(chan struct{})}
	call.send = sync.OnceFunc(func() {
		go func() {
			defer cancel()
			call.result, call.err = s.call(ctx, method, params)
			close(call.done)
		}()
	})
	return call
}

func (s *server) suspend(call *suspended) json.RawMessage {
	state := rand.Text()
	call.expiry = time.AfterFunc(roundPatience, func() {
		s.link.suspended.Delete(state)
		call.cancel()
	})
	input := rpc.Object{{Key: "method", Value: rpc.Encode(call.question.request.Method)}, {Key: "params", Value: rpc.ObjectOf(call.question.request.Params).JSON()}}
	s.link.suspended.Store(state, call)
	return rpc.Object{
		{Key: "resultType", Value: rpc.Encode("input_required")},
		{Key: "inputRequests", Value: rpc.Object{{Key: inputName, Value: input.JSON()}}.JSON()},
		{Key: "requestState", Value: rpc.Encode(state)},
	}.JSON()
}
