package socket

import (
	"context"
	"errors"
	"os"

	"byleave/backend/action"
	"byleave/backend/agent"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/gateway"
	"byleave/backend/rpc"
)

func (x *exchange) serveMCP(ctx context.Context, r *client.Request) (*client.Reply, error) {
	if r.Name != "" {
		if _, err := x.Connectors.Get(r.Name); err != nil {
			return nil, err
		}
	}
	if err := x.send(&client.Reply{}); err != nil {
		return nil, err
	}
	caller, selection := action.Caller{Folder: r.Caller.Folder}, gateway.Selection{Only: r.Name, Except: r.Except}
	if !r.Lends {
		x.Gateway.Serve(ctx, rpc.NewStream(x.reader, x.conn, x.conn), caller, selection, x.askWhileTerminalIsOpen)
		return nil, nil
	}
	input, output, err := client.BorrowStreams(x.conn)
	if err != nil {
		return nil, err
	}
	streams := borrowed{input, output}
	defer streams.Close()
	// An agent may end a session by stopping the client, and keep its pipes open.
	lent, cancel := context.WithCancel(ctx)
	defer cancel()
	go x.whenGone(cancel)
	x.Gateway.Serve(lent, rpc.NewStream(input, output, streams), caller, selection, x.askWhileTerminalIsOpen)
	if ctx.Err() != nil {
		// With no last reply, the client knows that it was the gate that stopped.
		return nil, nil //nolint:nilerr
	}
	return &client.Reply{}, nil
}

// askWhileTerminalIsOpen withdraws the card of a Codex whose terminal closes, as its server keeps the connection open.
func (x *exchange) askWhileTerminalIsOpen(ctx context.Context, request *gate.Request) gate.Outcome {
	if request.Caller.Agent != agent.Codex.Name() {
		return x.Gate.Ask(ctx, request)
	}
	var watch agentWatch
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	watched := *request
	watched.OnWait = func() {
		if watch.start(ctx, peerProcess(x.conn), request.Caller.Folder, withdraw); request.OnWait != nil {
			request.OnWait()
		}
	}
	outcome := x.Gate.Ask(ctx, &watched)
	if watch.gone() && outcome.Result != action.Denied {
		x.Gate.NoteOutcome(outcome, audit.Interrupted)
		return gate.Outcome{Outcome: agentGone}
	}
	return outcome
}

type borrowed struct{ input, output *os.File }

func (b borrowed) Close() error { return errors.Join(b.input.Close(), b.output.Close()) }
