package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// mostInFlight bounds the calls that one peer can have under way.
const mostInFlight = 4096

const methodCancelled = "notifications/cancelled"

// ErrGone is returned by calls that the other end can no longer answer.
var ErrGone = errors.New("the connection ended")

// Handler receives what the other end sends.
type Handler interface {
	// Serve answers a call, in a goroutine of its own. Its context ends if the call is cancelled.
	Serve(ctx context.Context, call *jsonrpc.Request) (json.RawMessage, error)
	// Notified receives a notification. Notifications arrive in order, and ahead of later results.
	Notified(ctx context.Context, method string, params json.RawMessage)
	// Rejected hears of a message that could not be read.
	Rejected(ctx context.Context, m *Malformed)
}

// Peer is one end of an MCP connection: it pairs calls with results and carries cancellation.
type Peer struct {
	conn     mcp.Connection
	gone     chan struct{}
	handlers sync.WaitGroup

	mu       sync.Mutex
	lastID   int64
	outgoing map[jsonrpc.ID]chan *jsonrpc.Response
	incoming map[jsonrpc.ID]context.CancelFunc
}

// NewPeer returns a peer. Nothing is read until Run.
func NewPeer(conn mcp.Connection) *Peer {
	return &Peer{
		conn: conn, gone: make(chan struct{}),
		outgoing: map[jsonrpc.ID]chan *jsonrpc.Response{}, incoming: map[jsonrpc.ID]context.CancelFunc{},
	}
}

// Run reads until the connection ends, and returns why. Calls still being served
// go on until ctx ends; Wait waits for them.
func (p *Peer) Run(ctx context.Context, h Handler) error {
	defer close(p.gone)
	for {
		message, err := p.conn.Read(ctx)
		if malformed := (*Malformed)(nil); errors.As(err, &malformed) {
			h.Rejected(ctx, malformed)
			if malformed.Method == "" {
				p.deliver(&jsonrpc.Response{ID: malformed.ID, Error: Errorf(jsonrpc.CodeInternalError, "the result cannot be read: %v", malformed)})
			}
			continue
		} else if err != nil {
			return err
		}
		switch m := message.(type) {
		case *jsonrpc.Response:
			p.deliver(m)
		case *jsonrpc.Request:
			switch {
			case m.IsCall():
				p.serve(ctx, h, m)
			case m.Method == methodCancelled:
				p.cancel(IDOf(ObjectOf(m.Params).Get("requestId")))
			default:
				h.Notified(ctx, m.Method, m.Params)
			}
		}
	}
}

// Wait returns once no call is being served.
func (p *Peer) Wait() { p.handlers.Wait() }

// Gone is closed when Run returns.
func (p *Peer) Gone() <-chan struct{} { return p.gone }

func (p *Peer) deliver(response *jsonrpc.Response) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if waiting, ok := p.outgoing[response.ID]; ok {
		delete(p.outgoing, response.ID)
		waiting <- response
	}
}

func (p *Peer) cancel(id jsonrpc.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel, ok := p.incoming[id]; ok {
		cancel()
	}
}

func (p *Peer) serve(ctx context.Context, h Handler, call *jsonrpc.Request) {
	callCtx, cancel := context.WithCancel(ctx)
	p.mu.Lock()
	_, reused := p.incoming[call.ID]
	admitted := !reused && len(p.incoming) < mostInFlight
	if admitted {
		p.incoming[call.ID] = cancel
	}
	p.mu.Unlock()
	if !admitted {
		cancel()
		p.Fail(ctx, call.ID, Errorf(jsonrpc.CodeInvalidRequest, "the id is in use, or more than %d calls are under way", mostInFlight))
		return
	}
	p.handlers.Go(func() {
		defer cancel()
		result, err := h.Serve(callCtx, call)
		p.mu.Lock()
		delete(p.incoming, call.ID)
		p.mu.Unlock()
		// A cancelled call gets no reply.
		if callCtx.Err() == nil {
			_ = p.conn.Write(callCtx, &jsonrpc.Response{ID: call.ID, Result: result, Error: err}) // Run sees a broken connection too
		}
	})
}

// Fail answers a call with an error.
func (p *Peer) Fail(ctx context.Context, id jsonrpc.ID, err error) {
	_ = p.conn.Write(ctx, &jsonrpc.Response{ID: id, Error: err}) // Run sees a broken connection too
}

// Notify sends a notification.
func (p *Peer) Notify(ctx context.Context, method string, params json.RawMessage) error {
	return p.conn.Write(ctx, &jsonrpc.Request{Method: method, Params: params})
}

// Call sends a request once, and waits for its result. Ending ctx cancels it at the other end too.
func (p *Peer) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	replied := make(chan *jsonrpc.Response, 1)
	p.mu.Lock()
	p.lastID++
	id := IDOf(strconv.AppendInt(nil, p.lastID, 10))
	p.outgoing[id] = replied
	p.mu.Unlock()
	forget := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.outgoing, id)
	}

	if err := p.conn.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: params}); err != nil && ctx.Err() == nil {
		forget()
		return nil, errors.Join(ErrGone, err)
	}
	select {
	case response := <-replied:
		return response.Result, response.Error
	case <-ctx.Done():
		forget()
		_ = p.Notify(context.WithoutCancel(ctx), methodCancelled, Encode(map[string]any{"requestId": id.Raw()})) // the call is over either way
		return nil, ctx.Err()
	case <-p.gone:
		if len(replied) > 0 {
			response := <-replied
			return response.Result, response.Error
		}
		return nil, ErrGone
	}
}
