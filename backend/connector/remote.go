package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tmaxmax/go-sse"

	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// errSessionLost means that the server has forgotten the session, and so did not act on the request.
var errSessionLost = errors.New("the server ended the session")

// briefly bounds the requests that nothing waits on.
const briefly = 5 * time.Second

// httpClient follows redirects within an origin only, so that credentials go nowhere else.
var httpClient = &http.Client{
	Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: 50 * time.Second},
	CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if first := via[0]; len(via) > 5 || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme || next.Method != first.Method {
			return fmt.Errorf("it redirects to %s; use that address if you trust it", present.Brief(next.URL.String(), 200))
		}
		return nil
	},
}

// remote is a server reached by Streamable HTTP. The SDK's transport serves
// only its own client, which decodes every message.
type remote struct {
	launch *client.Launch
	grant  *grant
	// schemaOf returns a tool's input schema, which says what to repeat in headers.
	schemaOf func(tool string) json.RawMessage
	incoming chan jsonrpc.Message
	life     context.Context
	end      context.CancelCauseFunc

	mu                 sync.Mutex
	sessionID, version string
}

func newRemote(launch *client.Launch, grant *grant, schemaOf func(string) json.RawMessage) *remote {
	r := &remote{launch: launch, grant: grant, schemaOf: schemaOf, incoming: make(chan jsonrpc.Message)}
	r.life, r.end = context.WithCancelCause(context.Background())
	return r
}

func (r *remote) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-r.incoming:
		return message, nil
	case <-r.life.Done():
		return nil, context.Cause(r.life)
	}
}

func (r *remote) deliver(message jsonrpc.Message) {
	select {
	case r.incoming <- message:
	case <-r.life.Done():
	}
}

// Write posts a message. For a call, it returns once the reply has been delivered.
func (r *remote) Write(ctx context.Context, message jsonrpc.Message) error {
	headers := http.Header{"Content-Type": {"application/json"}}
	request, _ := message.(*jsonrpc.Request)
	isCall := request != nil && request.IsCall()
	limit := briefly
	if isCall {
		limit = longestCall
		if params := rpc.ObjectOf(request.Params); params.IsStateless() {
			maps.Copy(headers, rpc.MirrorHeaders(request.Method, params, r.schemaOf(params.Text("name"))))
			headers.Set(rpc.HeaderVersion, rpc.Stateless)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(r.life, cancel)()

	response, err := r.do(ctx, http.MethodPost, headers, rpc.AppendMessage(nil, message))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !isCall {
		return nil
	}
	if request.Method == "initialize" {
		r.mu.Lock()
		r.sessionID = response.Header.Get(rpc.HeaderSession)
		r.mu.Unlock()
	}
	return r.await(ctx, response, request.ID)
}

// longestCall ends a call that nobody has cancelled and the server never answers.
const longestCall = 24 * time.Hour

// do sends a request with the session's headers and credentials. After a 401,
// which means that nothing was done, it tries once more with a fresh token.
func (r *remote) do(ctx context.Context, method string, headers http.Header, body []byte) (*http.Response, error) {
	for rejected := ""; ; {
		request, err := http.NewRequestWithContext(ctx, method, r.launch.URL, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		for name, value := range r.launch.Headers {
			request.Header.Set(name, value)
		}
		request.Header.Set("Accept", "application/json, text/event-stream")
		r.mu.Lock()
		for name, value := range map[string]string{rpc.HeaderSession: r.sessionID, rpc.HeaderVersion: r.version} {
			if value != "" {
				request.Header.Set(name, value)
			}
		}
		r.mu.Unlock()
		maps.Copy(request.Header, headers)
		ownKey := request.Header.Get("Authorization") != ""
		token, err := r.grant.accessToken(ctx, rejected)
		if err != nil {
			return nil, err
		} else if token != "" && !ownKey {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := httpClient.Do(request)
		if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
			// The wrapper quotes the address, which may hold a key.
			return nil, &interrupted{fmt.Errorf("the server could not be reached: %w", wrapped.Err)}
		}
		challenge := response.Header.Values("WWW-Authenticate")
		switch status := response.StatusCode; {
		case status == http.StatusUnauthorized && ownKey:
			err = errors.New("the server does not accept its key; replace the key in the connector's settings")
		case status == http.StatusUnauthorized && token != "" && rejected == "":
			rejected = token
		case status == http.StatusUnauthorized, status == http.StatusForbidden && !ownKey && strings.Contains(strings.Join(challenge, " "), "insufficient_scope"):
			err = r.grant.challenged(status, challenge)
		case status == http.StatusNotFound && request.Header.Get(rpc.HeaderSession) != "" && method != http.MethodGet:
			err = errSessionLost
			r.end(err)
		default:
			return response, nil
		}
		_ = response.Body.Close() // its status said all there is
		if err != nil {
			return nil, err
		}
	}
}

func mediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind
}

const eventStream = "text/event-stream"

// await delivers what a response carries, up to the reply to a call.
func (r *remote) await(ctx context.Context, response *http.Response, id jsonrpc.ID) error {
	if mediaType(response) != eventStream {
		body, err := io.ReadAll(io.LimitReader(response.Body, rpc.LargestMessage))
		if err != nil {
			return &interrupted{err}
		}
		message, _ := rpc.Decode(bytes.TrimSpace(body))
		if reply, ok := message.(*jsonrpc.Response); ok {
			reply.ID = id
			r.deliver(reply)
			return nil
		}
		return &interrupted{fmt.Errorf("the server answered HTTP %s with something that is not MCP", response.Status)}
	}
	// A server may close the stream and have it picked up again. That only listens, and repeats nothing.
	for seen := ""; ; {
		last, answered := r.relay(response.Body, id)
		if answered {
			return nil
		}
		if last == "" || last == seen || ctx.Err() != nil {
			return &interrupted{errors.New("the connection to the server broke before it answered")}
		}
		seen = last
		resumed, err := r.do(ctx, http.MethodGet, http.Header{"Last-Event-Id": {last}}, nil)
		if err != nil {
			return &interrupted{errors.New("the connection to the server broke before it answered")}
		}
		defer resumed.Body.Close()
		response = resumed
	}
}

// relay delivers a stream's messages until it ends or carries the reply to id.
func (r *remote) relay(stream io.Reader, id jsonrpc.ID) (lastEvent string, answered bool) {
	for event, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: rpc.LargestMessage}) {
		if err != nil {
			break
		}
		lastEvent = event.LastEventID
		if message, err := rpc.Decode([]byte(event.Data)); err == nil {
			r.deliver(message)
			if reply, ok := message.(*jsonrpc.Response); ok && reply.ID == id {
				return lastEvent, true
			}
		}
	}
	return lastEvent, false
}

// greeted notes the revision that the handshake settled on, and opens the stream for what the server sends unasked.
func (r *remote) greeted(version string) {
	r.mu.Lock()
	r.version = version
	r.mu.Unlock()
	opened := make(chan struct{})
	go r.listen(sync.OnceFunc(func() { close(opened) }))
	select {
	case <-opened:
	case <-time.After(time.Second): // some servers send no headers until they have something to say
	}
}

func (r *remote) listen(opened func()) {
	for pause := time.Second; ; pause = min(2*pause, longestPause) {
		response, err := r.do(r.life, http.MethodGet, nil, nil)
		opened()
		if err == nil {
			offered := response.StatusCode == http.StatusOK && mediaType(response) == eventStream
			if offered {
				r.relay(response.Body, jsonrpc.ID{})
			}
			_ = response.Body.Close() // it has been read, or is not wanted
			if !offered {
				return
			}
		}
		select {
		case <-time.After(pause):
		case <-r.life.Done():
			return
		}
	}
}

// Close ends the session, and tells the server so if it keeps any.
func (r *remote) Close() error {
	r.mu.Lock()
	open := r.sessionID != "" && r.life.Err() == nil
	r.mu.Unlock()
	if open {
		ctx, cancel := context.WithTimeout(context.Background(), exitGrace)
		defer cancel()
		if response, err := r.do(ctx, http.MethodDelete, nil, nil); err == nil {
			_ = response.Body.Close() // the session expires by itself otherwise
		}
	}
	r.end(rpc.ErrGone)
	return nil
}

func (r *remote) Output() string { return "" }

func (r *remote) Ending() error {
	<-r.life.Done()
	return context.Cause(r.life)
}
