// Package socket is the local socket's server: the way in for hooks and the
// byleave command. It can ask the gate and tighten rules, and nothing more.
package socket

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	jsonv2 "encoding/json/v2"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/gateway"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// farewell is how long clients have to read their last reply when the gate shuts down.
const farewell = time.Second

// Connectors is what the socket may do with connectors.
type Connectors interface {
	connector.Directory
	Propose(ctx context.Context, caller action.Caller, p connector.Proposal, onWait func()) (*connector.Connector, action.Outcome, error)
	AddToolFacts(*gate.Request)
}

// Server answers clients.
type Server struct {
	Gate       *gate.Gate
	Log        audit.Reader
	Gateway    *gateway.Gateway
	Connectors Connectors
	DataDir    string
	Undoer     Undoer
	// Front is "window", "terminal" or "none".
	Front string
	// Show brings the window forward at a page. It is nil if there is no window.
	Show func(page string)

	receipts receipts
	tickets  tickets
}

// Serve answers connections until ctx ends, and returns once all have closed.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	var open sync.WaitGroup
	defer open.Wait()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			// Out of file descriptors, most likely. They come back as clients leave.
			time.Sleep(50 * time.Millisecond)
			continue
		}
		open.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() {
				_ = conn.SetReadDeadline(time.Now())
				_ = conn.SetWriteDeadline(time.Now().Add(farewell))
			})()
			if samePerson(conn) {
				(&exchange{Server: s, conn: conn, reader: bufio.NewReader(conn)}).serve(ctx)
			}
		})
	}
}

// exchange is one client's connection.
type exchange struct {
	*Server
	conn   net.Conn
	reader *bufio.Reader
}

func (x *exchange) serve(ctx context.Context) {
	for {
		line, err := rpc.ReadLine(x.reader, client.LargestRequest)
		if err != nil && !errors.As(err, new(rpc.TooLargeError)) {
			return
		}
		if err == nil && client.IsHook(line) {
			word, text := x.hook(ctx, line)
			_ = client.TellHook(x.conn, word, text) // a hook that hears nothing refuses
			return
		}
		if err == nil && client.IsEntry(line) {
			word, text := x.enter(line)
			_ = client.TellHook(x.conn, word, text) // a client that hears nothing fails
			return
		}
		var request client.Request
		if err == nil {
			err = decode(line, &request)
		}
		if err != nil {
			x.reject(ctx, line, err)
			return
		}
		reply, err := x.handle(ctx, &request)
		if err != nil {
			reply = &client.Reply{Error: present.Escape(err.Error())}
		}
		if reply == nil || x.send(reply) != nil || request.Op != client.OpCheck {
			return
		}
	}
}

func decode(line []byte, request *client.Request) error {
	err := jsonv2.Unmarshal(line, request, jsonv2.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	// Where the JSON itself is at fault, this says so more plainly.
	if cause := rpc.Strict(line); cause != nil {
		return cause
	}
	return fmt.Errorf("it is not a request that this version of Byleave knows: %w", err)
}

// reject answers a request that cannot be read. If it was for an action, the refusal is logged.
func (x *exchange) reject(ctx context.Context, line []byte, cause error) {
	reply := &client.Reply{Error: "Byleave could not read the request: " + present.Brief(cause.Error(), 500)}
	if gjson.GetBytes(line, "op").Str == string(client.OpAsk) {
		caller := action.Caller{Agent: gjson.GetBytes(line, "caller.agent").Str}
		reply = &client.Reply{Outcome: x.Gate.Ask(ctx, &gate.Request{Caller: caller, Fault: cause}).Outcome}
	}
	_ = x.send(reply) // the connection closes either way
}

func (x *exchange) send(reply *client.Reply) error { return json.NewEncoder(x.conn).Encode(reply) }

func (x *exchange) sendWaiting() error { return x.send(&client.Reply{Waiting: true}) }

// whileWaiting returns a context that ends if the client leaves, once onWait has been called. That also tells the client.
func (x *exchange) whileWaiting(ctx context.Context, tell func() error) (_ context.Context, onWait, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	return ctx, sync.OnceFunc(func() {
		_ = tell() // the read below notices a client that is gone
		go x.whenGone(cancel)
	}), cancel
}

// whenGone calls then once the client has left, and discards whatever it sends first.
func (x *exchange) whenGone(then func()) {
	_, _ = io.Copy(io.Discard, x.reader)
	then()
}
