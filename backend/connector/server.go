package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/present"
	"byleave/backend/rpc"
)

// LatestHandshake is the last revision of MCP that starts with "initialize".
const LatestHandshake = "2025-11-25"

// startTimeout allows for npx or uvx fetching the server first.
const startTimeout = 90 * time.Second

// server is one session with an MCP server, from its start to its end.
type server struct {
	link *Link
	life context.Context
	// started is closed once peer and greeting are set.
	started  chan struct{}
	peer     *rpc.Peer
	greeting json.RawMessage
	// ended is closed once err, endedAt and steady are set.
	ended   chan struct{}
	err     error
	endedAt time.Time
	steady  bool

	tools atomic.Pointer[listing]
	// junk is the last line from the server that was not MCP.
	junk atomic.Pointer[rpc.Malformed]
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (s *server) hasStarted() bool { return closed(s.started) }
func (s *server) hasEnded() bool   { return closed(s.ended) }

func (l *Link) start(after time.Duration) *server {
	s := &server{link: l, started: make(chan struct{}), ended: make(chan struct{})}
	var end context.CancelFunc
	s.life, end = context.WithCancel(l.life)
	l.c.m.servers.Go(func() {
		select {
		case <-time.After(after):
		case <-s.life.Done():
		}
		began := time.Now()
		output, err := s.run(end)
		end()
		if l.life.Err() != nil {
			err = errStopped
		} else {
			l.c.setHealth(Health{State: stateFailed, Problem: present.Brief(err.Error(), 1000), Output: output})
		}
		s.err, s.endedAt = err, time.Now()
		s.steady = s.hasStarted() && s.endedAt.Sub(began) > steadyAfter
		close(s.ended)
	})
	return s
}

// run holds the session until it ends, and returns the server's last output and why it ended.
func (s *server) run(end context.CancelFunc) (output string, err error) {
	c := s.link.c
	if err := s.life.Err(); err != nil {
		return "", err
	}
	c.setHealth(Health{State: stateStarting})
	launch, err := c.wholeLaunch()
	if err != nil {
		return "", err
	}
	conn, err := startProcess(launch)
	if err != nil {
		return "", err
	}
	s.peer = rpc.NewPeer(conn)
	// Closing is what ends a read, and a write to a server that has stopped reading.
	context.AfterFunc(s.life, func() { _ = conn.Close() })
	go func() {
		_ = s.peer.Run(s.life, s) // the process's exit says more than the read error
		end()
	}()

	err = s.greet()
	if err == nil {
		close(s.started)
		c.setHealth(Health{State: stateReady})
	} else if s.life.Err() != nil || errors.Is(err, rpc.ErrGone) {
		err = nil
	} else {
		end()
	}
	<-s.life.Done()
	output, exit := conn.Ending()
	<-s.peer.Gone()
	s.peer.Wait()
	if err == nil {
		err = exit
	}
	if junk := s.junk.Load(); junk != nil && !s.hasStarted() {
		err = fmt.Errorf("%w; it printed something that is not MCP (%w)", err, junk)
	}
	return output, err
}

func (s *server) greet() (err error) {
	ctx, cancel := context.WithTimeout(s.life, startTimeout)
	defer cancel()
	client := s.link.client
	s.greeting, err = s.peer.Call(ctx, "initialize", rpc.Object{
		{Key: "protocolVersion", Value: rpc.Encode(client.Version)},
		{Key: "capabilities", Value: client.Capabilities},
		{Key: "clientInfo", Value: client.Info},
	}.JSON())
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the server did not answer within %s", startTimeout)
	} else if err != nil {
		return fmt.Errorf("the server refused to start a session: %w", err)
	}
	return s.peer.Notify(ctx, "notifications/initialized", nil)
}

// call sends a request once. If the server goes away meanwhile, the error says why.
func (s *server) call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	result, err := s.peer.Call(ctx, method, params)
	if errors.Is(err, rpc.ErrGone) {
		select {
		case <-s.ended:
			err = s.err
		case <-time.After(time.Second):
		}
		return nil, &interrupted{s.link.c.failure(err)}
	}
	return result, err
}

// interrupted is a call that was sent and never answered.
type interrupted struct{ cause error }

func (e *interrupted) Error() string {
	return e.cause.Error() + ". The call may or may not have taken effect, and Byleave did not send it again"
}

// Serve passes a server's request, such as for sampling, to the client.
func (s *server) Serve(ctx context.Context, call *jsonrpc.Request) (json.RawMessage, error) {
	if call.Method == "ping" {
		return json.RawMessage(`{}`), nil
	}
	return s.link.client.Call(ctx, call.Method, call.Params)
}

// Notified passes a server's notification to the client. New tools are first entered in the catalog.
func (s *server) Notified(ctx context.Context, method string, params json.RawMessage) {
	if method != "notifications/tools/list_changed" {
		s.link.client.Notify(ctx, method, params)
	} else if s.tools.Load() != nil {
		s.relist(s.tools.Load())
	}
}

// Rejected notes a line that is not MCP. Many servers print a banner, so it is not fatal.
func (s *server) Rejected(_ context.Context, m *rpc.Malformed) { s.junk.Store(m) }
