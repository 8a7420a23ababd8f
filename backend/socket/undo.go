package socket

import (
	"context"
	"encoding/json"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/rewind"
)

// Undoer is what the socket may do with restore points: list them, and ask for a card.
type Undoer interface {
	Points(ctx context.Context, folder string) ([]rewind.Listed, error)
	Propose(ctx context.Context, caller action.Caller, seq int64, onWait func()) (*rewind.Result, action.Outcome, error)
}

func (x *exchange) undo(ctx context.Context, r *client.Request) (*client.Reply, error) {
	ctx, onWait, stop := x.whileWaiting(ctx, x.sendWaiting)
	defer stop()
	result, outcome, err := x.Undoer.Propose(ctx, r.Caller, r.Seq, onWait)
	if result == nil {
		return &client.Reply{Outcome: outcome}, err
	}
	reply := report(result, result.Text("byleave undo"))
	reply.Outcome = outcome
	return reply, nil
}

func (x *exchange) points(ctx context.Context, r *client.Request) (*client.Reply, error) {
	points, err := x.Undoer.Points(ctx, r.Caller.Folder)
	for i := 0; i < len(points) && err == nil; i++ {
		err = json.NewEncoder(x.conn).Encode(report(points[i], points[i].Text()))
	}
	return &client.Reply{}, err
}
