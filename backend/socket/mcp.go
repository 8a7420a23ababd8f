package socket

import (
	"context"
	"errors"
	"os"

	"byleave/backend/action"
	"byleave/backend/client"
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
		x.Gateway.Serve(ctx, rpc.NewStream(x.reader, x.conn, x.conn), caller, selection)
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
	x.Gateway.Serve(lent, rpc.NewStream(input, output, streams), caller, selection)
	if ctx.Err() != nil {
		// With no last reply, the client knows that it was the gate that stopped.
		return nil, nil //nolint:nilerr
	}
	return &client.Reply{}, nil
}

type borrowed struct{ input, output *os.File }

func (b borrowed) Close() error { return errors.Join(b.input.Close(), b.output.Close()) }
