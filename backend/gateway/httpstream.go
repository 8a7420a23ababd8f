package gateway

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/rpc"
)

const (
	// keepAliveEvery is well inside the minute after which some agents drop a silent response.
	keepAliveEvery = 15 * time.Second
	// writePatience frees the gate from an agent that has stopped reading.
	writePatience = time.Minute
	mostHeld      = 256
)

var errNoStream = errors.New("the agent has no open request to be reached through")

// stream is one HTTP response. It is a stream of events, unless all it has is an error.
type stream struct {
	w http.ResponseWriter
	// stateless responses tell some errors by their status too.
	stateless bool

	mu               sync.Mutex
	events, finished bool
	keepAlive        *time.Timer
}

type streamKey struct{}

func newStream(ctx context.Context, w http.ResponseWriter, stateless bool) (context.Context, *stream) {
	s := &stream{w: w, stateless: stateless}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepAlive = time.AfterFunc(keepAliveEvery, s.ping)
	return context.WithValue(ctx, streamKey{}, s), s
}

func (s *stream) ping() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.finished && s.eventLocked([]byte(":")) == nil {
		s.keepAlive.Reset(keepAliveEvery)
	}
}

// finish must be called before the handler returns.
func (s *stream) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepAlive.Stop()
	if !s.finished && !s.events {
		s.w.WriteHeader(http.StatusAccepted)
	}
	s.finished = true
}

func (s *stream) send(message jsonrpc.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finished {
		return errNoStream
	}
	reply, isReply := message.(*jsonrpc.Response)
	s.finished = isReply
	if s.events || !isReply || reply.Error == nil {
		return s.eventLocked(rpc.AppendMessage([]byte("event: message\ndata: "), message))
	}
	s.w.Header().Set("Content-Type", "application/json")
	s.w.WriteHeader(s.status(reply))
	return s.writeLocked(rpc.AppendMessage(nil, reply))
}

func (s *stream) status(reply *jsonrpc.Response) int {
	switch code := rpc.WireError(reply.Error).Code; {
	case code == jsonrpc.CodeMethodNotFound && s.stateless:
		return http.StatusNotFound
	case code == jsonrpc.CodeParseError, code == mcp.CodeHeaderMismatch, code == mcp.CodeUnsupportedProtocolVersion,
		s.stateless && (code == jsonrpc.CodeInvalidParams || code == mcp.CodeMissingRequiredClientCapabilities):
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func (s *stream) eventLocked(event []byte) error {
	if !s.events {
		s.events = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache")
		// How soon an agent should open its standing stream again, in milliseconds.
		if err := s.writeLocked([]byte("retry: 1000\n")); err != nil {
			return err
		}
	}
	if err := s.writeLocked(append(event, "\n\n"...)); err != nil || s.finished {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

func (s *stream) writeLocked(data []byte) error {
	if err := http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(writePatience)); err != nil {
		return err
	}
	_, err := s.w.Write(data)
	return err
}

// outbox sends a session's messages: in the response that each belongs to, or else on the stream that the agent keeps open.
type outbox struct {
	mu      sync.Mutex
	standby *stream
	// held waits for a stream to open.
	held []jsonrpc.Message
	// stateless agents have no such stream.
	stateless bool
}

func (o *outbox) Write(ctx context.Context, message jsonrpc.Message) error {
	if own, ok := ctx.Value(streamKey{}).(*stream); ok && own.send(message) == nil {
		return nil
	}
	if _, isReply := message.(*jsonrpc.Response); isReply || o.stateless {
		return errNoStream
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.standby != nil && o.standby.send(message) == nil {
		return nil
	}
	if len(o.held) == mostHeld {
		return errNoStream
	}
	o.held = append(o.held, message)
	return nil
}

// flush sends what was held on a stream that has just opened, and keeps the stream if it is to stay open.
func (o *outbox) flush(s *stream, standby bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if standby {
		o.standby = s
	}
	for len(o.held) > 0 && s.send(o.held[0]) == nil {
		o.held = o.held[1:]
	}
}
