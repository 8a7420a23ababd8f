package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// mostInFlight bounds the calls that one peer can have under way.
const mostInFlight = 4096

// mostIdle bounds the goroutines that wait for a peer's next call.
const mostIdle = 32

// MethodCancelled is the notification that withdraws a call.
const MethodCancelled = "notifications/cancelled"

// ErrGone is returned by calls that the other end can no longer answer.
var ErrGone = errors.New("the connection ended")

// Writer sends messages. Over HTTP, ctx says which request a message goes with.
type Writer interface {
	Write(ctx context.Context, message jsonrpc.Message) error
}

// Conn is a connection that messages can also be read from.
type Conn interface {
	Writer
	// Read can be called again after a *Malformed error. Close ends a Read.
	Read(ctx context.Context) (jsonrpc.Message, error)
	Close() error
}

// Handler receives what the other end sends.
type Handler interface {
	// Serve answers a call, side by side with others. Its context ends if the call is cancelled.
	Serve(ctx context.Context, call *jsonrpc.Request) (json.RawMessage, error)
	// Notified receives a notification. Notifications arrive in order, and ahead of later results.
	Notified(ctx context.Context, method string, params json.RawMessage)
	// Rejected hears of a message that could not be read.
	Rejected(ctx context.Context, m *Malformed)
}

// Peer is one end of an MCP connection: it pairs calls with results and carries cancellation.
type Peer struct {
	writer   Writer
	handler  Handler
	gone     chan struct{}
	handlers sync.WaitGroup
	idle     atomic.Int32

	mu       sync.Mutex
	lastID   int64
	outgoing map[jsonrpc.ID]chan *jsonrpc.Response
	incoming map[jsonrpc.ID]context.CancelFunc
}

// NewPeer returns a peer. It hears nothing until Run or Receive.
func NewPeer(w Writer, h Handler) *Peer {
	return &Peer{
		writer: w, handler: h, gone: make(chan struct{}),
		outgoing: map[jsonrpc.ID]chan *jsonrpc.Response{}, incoming: map[jsonrpc.ID]context.CancelFunc{},
	}
}

// Run reads until the connection ends, and returns why. Calls still being served
// go on until ctx ends; Wait waits for them.
func (p *Peer) Run(ctx context.Context, conn Conn) error {
	defer close(p.gone)
	work := make(chan func())
	defer close(work)
	for {
		message, err := conn.Read(ctx)
		if malformed, ok := errors.AsType[*Malformed](err); ok {
			p.handler.Rejected(ctx, malformed)
			if malformed.Method == "" {
				p.deliver(&jsonrpc.Response{ID: malformed.ID, Error: Errorf(jsonrpc.CodeInternalError, "the result cannot be read: %v", malformed)})
			}
		} else if err != nil {
			return err
		} else if answer := p.Receive(ctx, message); answer != nil {
			select {
			case work <- answer:
			default:
				p.handlers.Go(func() { p.keepAnswering(answer, work) })
			}
		}
	}
}

// keepAnswering stays for later calls, because a new goroutine would grow its stack again for each.
func (p *Peer) keepAnswering(answer func(), work <-chan func()) {
	for answer != nil {
		answer()
		if answer = nil; p.idle.Add(1) <= mostIdle {
			answer = <-work
		}
		p.idle.Add(-1)
	}
}

// Receive takes one message. For a call, it returns the work of answering it, which the caller must run.
func (p *Peer) Receive(ctx context.Context, message jsonrpc.Message) (answer func()) {
	switch m := message.(type) {
	case *jsonrpc.Response:
		p.deliver(m)
	case *jsonrpc.Request:
		switch {
		case m.IsCall():
			return p.admit(ctx, m)
		case m.Method == MethodCancelled:
			p.cancel(IDOf(ObjectOf(m.Params).Get("requestId")))
		default:
			p.handler.Notified(ctx, m.Method, m.Params)
		}
	}
	return nil
}

// Wait returns once no call that Run read is being served.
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

// admit notes a call before anything later is read, so that its cancellation cannot overtake it.
func (p *Peer) admit(ctx context.Context, call *jsonrpc.Request) (answer func()) {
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
		p.Reply(ctx, call.ID, nil, Errorf(jsonrpc.CodeInvalidRequest, "the id is in use, or more than %d calls are under way", mostInFlight))
		return nil
	}
	return func() {
		defer cancel()
		result, err := p.handler.Serve(callCtx, call)
		p.mu.Lock()
		delete(p.incoming, call.ID)
		p.mu.Unlock()
		// A cancelled call gets no reply.
		if callCtx.Err() == nil {
			p.Reply(ctx, call.ID, result, err)
		}
	}
}

// Reply answers a call.
func (p *Peer) Reply(ctx context.Context, id jsonrpc.ID, result json.RawMessage, err error) {
	_ = p.writer.Write(ctx, &jsonrpc.Response{ID: id, Result: result, Error: err}) // whoever reads sees a broken connection too
}

// Notify sends a notification.
func (p *Peer) Notify(ctx context.Context, method string, params json.RawMessage) error {
	return p.writer.Write(ctx, &jsonrpc.Request{Method: method, Params: params})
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

	if err := p.writer.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: params}); err != nil && ctx.Err() == nil {
		forget()
		return nil, err
	}
	select {
	case response := <-replied:
		return response.Result, response.Error
	case <-ctx.Done():
		forget()
		_ = p.Notify(context.WithoutCancel(ctx), MethodCancelled, Encode(map[string]any{"requestId": id.Raw()})) // the call is over either way
		return nil, ctx.Err()
	case <-p.gone:
		if len(replied) > 0 {
			response := <-replied
			return response.Result, response.Error
		}
		return nil, ErrGone
	}
}
