package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/present"
	"byleave/backend/rpc"
)

// startTimeout allows for npx or uvx fetching the server first.
const startTimeout = 90 * time.Second

// transport is the way to a server: a process or an address.
type transport interface {
	rpc.Conn
	// greeted is told the revision that a handshake settled on.
	greeted(version string)
	// Output returns the end of the server's error stream.
	Output() string
	// Ending waits for the server to end, and says how it did.
	Ending() error
}

// server is one session with an MCP server, from its start to its end.
type server struct {
	link *Link
	life context.Context
	// started is closed once the four fields below it are set.
	started  chan struct{}
	conn     transport
	peer     *rpc.Peer
	greeting json.RawMessage
	// stateless is set if the server is spoken to without a handshake.
	stateless bool
	// ended is closed once the three fields below it are set.
	ended   chan struct{}
	err     error
	endedAt time.Time
	steady  bool

	tools atomic.Pointer[listing]
	// junk is the last line from the server that was not MCP.
	junk atomic.Pointer[rpc.Malformed]
	// questions carries the server's requests to a client that can only be asked through a result.
	questions chan *question
	// acknowledged hears that a stateless server has begun a subscription.
	acknowledged chan struct{}
	// listens holds what ends each resource's subscription on a stateless server.
	listens sync.Map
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
	s := &server{
		link: l, started: make(chan struct{}), ended: make(chan struct{}),
		questions: make(chan *question), acknowledged: make(chan struct{}, 1),
	}
	var end context.CancelFunc
	s.life, end = context.WithCancel(l.life)
	l.c.m.servers.Go(func() {
		select {
		case <-time.After(after):
		case <-s.life.Done():
		}
		began := time.Now()
		err := s.run(end)
		end()
		if l.life.Err() != nil {
			err = errStopped
		}
		s.err, s.endedAt = err, time.Now()
		s.steady = s.hasStarted() && s.endedAt.Sub(began) > steadyAfter || errors.Is(err, errSessionLost) || errors.Is(err, ErrSignIn)
		switch {
		case !errors.Is(err, errStopped) && !errors.Is(err, errSessionLost):
			l.c.setHealth(stateFailed, present.Brief(err.Error(), 1000), s.conn)
		case !s.hasStarted():
			l.c.setHealth(stateIdle, "", nil)
		}
		close(s.ended)
	})
	return s
}

func (s *server) connect() (transport, error) {
	c := s.link.c
	launch, err := c.wholeLaunch()
	if err == nil {
		err = missingSecret(launch)
	}
	if err != nil {
		return nil, err
	}
	if launch.URL == "" {
		return startProcess(launch)
	}
	return newRemote(launch, c.grant, c.latestSchema), nil
}

// run holds the session until it ends, and returns why it did.
func (s *server) run(end context.CancelFunc) error {
	if err := s.life.Err(); err != nil {
		return err
	}
	c := s.link.c
	c.setHealth(stateStarting, "", nil)
	conn, err := s.connect()
	if err != nil {
		return err
	}
	c.setHealth(stateStarting, "", conn)
	s.conn, s.peer = conn, rpc.NewPeer(conn, s)
	// Closing is what ends a read, and a write to a server that has stopped reading.
	context.AfterFunc(s.life, func() { _ = conn.Close() })
	go func() {
		_ = s.peer.Run(s.life, conn) // Ending says more than the read error
		end()
	}()

	if err = s.greet(); err == nil {
		close(s.started)
		c.setHealth(stateReady, "", conn)
		<-s.life.Done()
	}
	ourDoing := err != nil && s.life.Err() == nil && !errors.Is(err, rpc.ErrGone)
	end()
	if ending := conn.Ending(); !ourDoing {
		err = ending
	}
	<-s.peer.Gone()
	s.peer.Wait()
	if junk := s.junk.Load(); junk != nil && !s.hasStarted() {
		err = fmt.Errorf("%w; it printed something that is not MCP (%w)", err, junk)
	}
	return err
}

// call sends a request once, in the server's revision. If the server goes away meanwhile, the error says why.
func (s *server) call(ctx context.Context, method string, params rpc.Object) (json.RawMessage, error) {
	result, err := s.peer.Call(ctx, method, s.translate(params).JSON())
	if errors.Is(err, rpc.ErrGone) {
		select {
		case <-s.ended:
			err = s.err
		case <-time.After(time.Second):
		}
		// Formatted, not wrapped: whatever ended the session, this call may have been acted on.
		return nil, &interrupted{errors.New(err.Error())}
	}
	return result, err
}

// interrupted is a request that may have reached the server, and was never answered.
type interrupted struct{ error }

// Serve passes a server's request, such as for sampling, to the client.
func (s *server) Serve(ctx context.Context, call *jsonrpc.Request) (json.RawMessage, error) {
	switch {
	case call.Method == "ping":
		return json.RawMessage(`{}`), nil
	case s.link.client.Version == rpc.Stateless:
		return s.askThroughResult(ctx, call)
	}
	carrier, cancel := context.WithCancel(s.link.carrier(nil).ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return s.link.client.Call(carrier, call.Method, call.Params)
}

// Notified passes a server's notification to the client. After news of its tools, calls and lists wait for the catalog to have them.
func (s *server) Notified(_ context.Context, method string, params json.RawMessage) {
	switch method {
	case "notifications/tools/list_changed":
		// If another fetch has just begun, it will see the change too.
		if list := s.tools.Load(); list != nil {
			s.relist(list)
			s.link.pass(method, params)
		}
	case "notifications/subscriptions/acknowledged":
		select {
		case s.acknowledged <- struct{}{}:
		default:
		}
	default:
		s.link.pass(method, params)
	}
}

// Rejected notes a line that is not MCP. Many servers print a banner, so it is not fatal.
func (s *server) Rejected(_ context.Context, m *rpc.Malformed) { s.junk.Store(m) }
