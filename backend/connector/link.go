package connector

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"byleave/backend/action"
)

// Client is the agent's end of a Link.
type Client struct {
	Caller action.Caller
	// Version, Capabilities and Info are what the agent said of itself, and what the server is told.
	Version            string
	Capabilities, Info json.RawMessage
	// Call and Notify carry the server's own requests and notifications to the agent.
	Call   func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
	Notify func(ctx context.Context, method string, params json.RawMessage)
	// seesAll is set for a client to which the server lists every tool it has.
	seesAll bool
}

// A server that fails is restarted when it is next needed, each time after a longer pause.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 30 * time.Second
	// A caller waits out a pause this short; for a longer one it gets the error at once.
	patience = 2 * time.Second
	// A server that lived this long starts again with a clean record.
	steadyAfter = 10 * time.Second
)

// Link is one client's use of a connector.
type Link struct {
	c      *Connector
	client *Client
	life   context.Context
	close  context.CancelFunc

	// needsHandshake is set once the server has died of a request that came before one.
	needsHandshake atomic.Bool
	// rounds holds each round by its roundKey, and suspended each suspended call by its state.
	rounds, suspended sync.Map

	// mu guards the fields below it.
	mu       sync.Mutex
	server   *server
	pause    time.Duration
	carriers []*carrier
	// logLevel and subscribed are what the client has set, to be set again after a restart.
	logLevel   json.RawMessage
	subscribed []string
}

// Open returns a link. The server starts when it is first needed.
func (c *Connector) Open(client *Client) *Link {
	l := &Link{c: c, client: client}
	l.life, l.close = context.WithCancel(c.life)
	return l
}

// Connector returns the connector that the link belongs to.
func (l *Link) Connector() *Connector { return l.c }

// Close ends the link's server session.
func (l *Link) Close() { l.close() }

// ready returns a server session that has finished its handshake.
func (l *Link) ready(ctx context.Context) (*server, error) {
	for {
		knewOfHandshake := l.needsHandshake.Load()
		s, err := l.current(ctx)
		if err != nil {
			return nil, err
		}
		select {
		case <-s.started:
			return s, nil
		case <-s.ended:
			if knewOfHandshake || !l.needsHandshake.Load() {
				return nil, s.err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// current returns the session that is running or starting, and starts one if the pause allows.
func (l *Link) current(ctx context.Context) (*server, error) {
	l.mu.Lock()
	ending := l.server
	l.mu.Unlock()
	if ending != nil && ending.life.Err() != nil {
		select {
		case <-ending.ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return nil, errStopped
	}
	var wait time.Duration
	if last := l.server; last != nil {
		if !last.hasEnded() {
			return last, nil
		}
		if last.steady {
			l.pause = 0
		}
		pause := min(max(2*l.pause, firstPause), longestPause)
		if wait = time.Until(last.endedAt.Add(pause)); wait > patience {
			return nil, fmt.Errorf("%w (it can be tried again in %s)", last.err, wait.Round(time.Second))
		}
		l.pause = pause
	}
	l.server = l.start(wait)
	return l.server, nil
}

// Greeting returns the server's answer to the handshake.
func (l *Link) Greeting(ctx context.Context) (json.RawMessage, error) {
	s, err := l.ready(ctx)
	if err != nil {
		return nil, l.c.failure(err)
	}
	return s.greeting, nil
}

// Tools returns every tool that the server lists to this client. With fresh, it asks the server again.
func (l *Link) Tools(ctx context.Context, fresh bool) ([]*Tool, error) {
	s, err := l.ready(ctx)
	if err != nil {
		return nil, l.c.failure(err)
	}
	if list := s.tools.Load(); fresh && list != nil && closed(list.done) {
		s.relist(list)
	}
	list, err := s.listing(ctx)
	if err != nil {
		return nil, l.c.failure(err)
	}
	return list.tools, nil
}

func (l *Link) listing(ctx context.Context) (*listing, error) {
	s, err := l.ready(ctx)
	if err != nil {
		return nil, err
	}
	return s.listing(ctx)
}

// Notify passes a client's notification to the server, if it is running.
func (l *Link) Notify(ctx context.Context, method string, params json.RawMessage) {
	l.mu.Lock()
	s := l.server
	l.mu.Unlock()
	if s != nil && s.hasStarted() && !s.stateless {
		_ = s.peer.Notify(ctx, method, params) // a server that is gone needs no news
	}
}
