// Package gateway is the MCP server that agents connect to, on stdio or HTTP. It
// routes their requests to connectors, and can do no more than ask and tighten.
package gateway

import (
	"context"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/rpc"
	"byleave/backend/watch"
)

// drainTimeout is how long requests other than tool calls may go on after the agent closes its end.
const drainTimeout = 10 * time.Second

// Gateway serves MCP to agents.
type Gateway struct {
	Gate         *gate.Gate
	Connectors   connector.Directory
	ToolsChanged *watch.Signal

	// mu guards the fields below it.
	mu       sync.Mutex
	sessions map[*session]struct{}
	expected []expectation
}

// Selection says which connectors a session serves: Only one, under its own
// names, or else all as connector__tool, listing none of those in Except.
type Selection struct {
	Only   string
	Except []string
}

// Serve speaks MCP on a connection until it or ctx ends. Its tool calls reach the gate through ask.
func (g *Gateway) Serve(ctx context.Context, conn rpc.Conn, caller action.Caller, selection Selection, ask connector.Ask) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := g.open(conn, caller, selection)
	s.ask = ask
	defer s.close()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	_ = s.peer.Run(ctx, conn) // however it ended, the agent is gone
	s.leave()
	defer time.AfterFunc(drainTimeout, stop).Stop()
	s.peer.Wait()
}
