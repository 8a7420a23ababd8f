package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/rpc"
)

// discoverPatience is how long to try a server without a handshake. Some older ones ignore what they do not know.
const discoverPatience = 3 * time.Second

// greet starts the session in the client's kind of revision if the server has it, and else in the other kind.
func (s *server) greet() error {
	ctx, cancel := context.WithTimeout(s.life, startTimeout)
	defer cancel()
	err := errors.ErrUnsupported
	if s.link.client.Version == rpc.Stateless && !s.link.needsHandshake.Load() {
		attempt, cancel := context.WithTimeout(ctx, discoverPatience)
		err = s.discover(attempt)
		cancel()
		// Others exit on it. The link starts them again, and goes straight to the handshake.
		s.link.needsHandshake.Store(s.life.Err() != nil || errors.Is(err, rpc.ErrGone))
	}
	if err != nil {
		if err = s.initialize(ctx); errors.As(err, new(*jsonrpc.Error)) && s.discover(ctx) == nil {
			err = nil
		}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the server did not answer within %s", startTimeout)
	case errors.As(err, new(*jsonrpc.Error)):
		return fmt.Errorf("the server refused to start a session: %s", err.Error())
	case err == nil:
		s.restore(ctx)
	}
	return err
}

func (s *server) initialize(ctx context.Context) (err error) {
	client := s.link.client
	version := client.Version
	if version == rpc.Stateless {
		version = rpc.Handshakes[0]
	}
	s.greeting, err = s.peer.Call(ctx, "initialize", rpc.Object{
		{Key: "protocolVersion", Value: rpc.Encode(version)},
		{Key: "capabilities", Value: client.Capabilities},
		{Key: "clientInfo", Value: client.Info},
	}.JSON())
	if err != nil {
		return err
	}
	s.conn.greeted(rpc.Peek(s.greeting, "protocolVersion").Str)
	return s.peer.Notify(ctx, "notifications/initialized", nil)
}

func (s *server) discover(ctx context.Context) error {
	greeting, err := s.peer.Call(ctx, "server/discover", s.introduced(nil).JSON())
	if err != nil {
		return err
	}
	members := rpc.ObjectOf(greeting)
	var versions []string
	if json.Unmarshal(members.Get("supportedVersions"), &versions) != nil || !slices.Contains(versions, rpc.Stateless) {
		return errors.ErrUnsupported
	}
	if info := members.Meta().Get(mcp.MetaKeyServerInfo); info != nil {
		members = members.With("serverInfo", info)
	}
	s.greeting, s.stateless = members.JSON(), true
	if rpc.Peek(greeting, "capabilities.@values.#(listChanged==true)").Exists() {
		s.listen(s.life, `{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true}`)
	}
	return nil
}

// listen subscribes to a stateless server's notifications until ctx ends.
func (s *server) listen(ctx context.Context, notifications string) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		// If the server ends it, changes are still seen at the next list.
		_, _ = s.call(ctx, "subscriptions/listen", rpc.Object{{Key: "notifications", Value: json.RawMessage(notifications)}})
	}()
	select {
	case <-s.acknowledged:
	case <-ended:
	case <-time.After(discoverPatience):
	}
}

// restore gives a restarted server the log level and subscriptions that the client set.
func (s *server) restore(ctx context.Context) {
	l := s.link
	l.mu.Lock()
	level, subscribed := l.logLevel, slices.Clone(l.subscribed)
	l.mu.Unlock()
	// A server that refuses these is still of use.
	if level != nil {
		_ = s.setLevel(ctx, level)
	}
	for _, uri := range subscribed {
		_ = s.subscribe(ctx, uri, true)
	}
}

func (s *server) setLevel(ctx context.Context, level json.RawMessage) error {
	if s.stateless || !s.offers("logging") {
		return nil
	}
	_, err := s.call(ctx, "logging/setLevel", rpc.Object{{Key: "level", Value: level}})
	return err
}

func (s *server) subscribe(ctx context.Context, uri string, on bool) error {
	if !s.stateless {
		method := map[bool]string{true: "resources/subscribe", false: "resources/unsubscribe"}[on]
		_, err := s.call(ctx, method, rpc.Object{{Key: "uri", Value: rpc.Encode(uri)}})
		return err
	}
	if stop, listening := s.listens.LoadAndDelete(uri); listening {
		stop.(context.CancelFunc)()
	}
	if on {
		listening, stop := context.WithCancel(s.life)
		s.listens.Store(uri, stop)
		s.listen(listening, string(rpc.Encode(map[string]any{"resourceSubscriptions": []string{uri}})))
	}
	return nil
}

func (s *server) offers(capability string) bool {
	return rpc.Peek(s.greeting, "capabilities."+capability).Exists()
}
