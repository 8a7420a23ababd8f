package socket

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// handle carries out a request. It returns no reply and no error if the connection is done with.
func (x *exchange) handle(ctx context.Context, r *client.Request) (*client.Reply, error) {
	switch r.Op {
	case client.OpAsk:
		return x.ask(ctx, r), nil
	case client.OpCheck:
		return x.check(ctx, r)
	case client.OpStatus:
		return x.status(), nil
	case client.OpShow:
		if x.Show == nil {
			return nil, errors.New("the gate is running in a terminal, and has no window")
		}
		x.Show(r.Name)
		return &client.Reply{}, nil
	case client.OpMCP:
		return x.serveMCP(ctx, r)
	case client.OpConnect:
		return x.connect(ctx, r)
	case client.OpRestrict:
		text, err := x.Connectors.Restrict(r.Caller.Agent, r.Name, r.Effect)
		return report(map[string]string{"message": text}, text), err
	case client.OpLink:
		link, err := x.Connectors.PermissionsLink(r.Name)
		return report(map[string]string{"link": link}, link), err
	case client.OpLog:
		return x.log(ctx, r)
	case client.OpUndo:
		return x.undo(ctx, r)
	case client.OpPoints:
		return x.points(ctx, r)
	case client.OpVerify:
		rows, err := x.Log.Verify()
		return report(map[string]any{"intact": true, "rows": rows}, "The log is intact: "+present.Count(int(rows), "row")+"."), err
	}
	return nil, fmt.Errorf("there is no operation %q", present.Brief(string(r.Op), 100))
}

func (x *exchange) ask(ctx context.Context, r *client.Request) *client.Reply {
	ctx, onWait, stop := x.whileWaiting(ctx, x.sendWaiting)
	defer stop()
	request := &gate.Request{Caller: r.Caller, Action: r.Action, OnWait: onWait, Outside: r.Action.LeavesSandbox}
	var runner int
	if r.Runs {
		runner = peerProcess(x.conn)
		request.Sandbox, request.Finishes = gate.Containable, runner != 0
	}
	outcome := x.Gate.Ask(ctx, request)
	x.Gate.FinishesWith(outcome, runner)
	reply := &client.Reply{Outcome: outcome.Outcome}
	if outcome.Contained {
		reply.Ticket = x.tickets.issue(outcome)
	}
	return reply
}

func report(value any, text string) *client.Reply {
	return &client.Reply{Report: rpc.Encode(value), Text: text}
}

func (x *exchange) status() *client.Reply {
	s := x.Gate.Status()
	text := fmt.Sprintf("Byleave is running for %s in %s, with %s waiting.", s.User, s.Organization, present.Count(s.Waiting, "card"))
	if s.User == "" {
		text = "Byleave is running. Nobody is signed in, so it refuses everything."
	}
	status := client.Status{User: s.User, Organization: s.Organization, Waiting: s.Waiting, Front: x.Front, Version: client.Version, Heard: x.Gate.LastHeard()}
	if status.Policy = s.Policy; s.Policy != nil {
		text = strings.TrimSpace(fmt.Sprintf("%s\nThe policy is version %d. %s", text, s.Policy.Version, s.Policy.Problem))
	}
	if status.Obstacle = s.Obstacle; s.Obstacle != "" {
		text += "\nIt refuses everything: " + present.Escape(s.Obstacle)
	}
	return report(status, text)
}

func (x *exchange) connect(ctx context.Context, r *client.Request) (*client.Reply, error) {
	ctx, onWait, stop := x.whileWaiting(ctx, x.sendWaiting)
	defer stop()
	added, outcome, err := x.Connectors.Propose(ctx, r.Caller, connector.Proposal{Name: r.Name, Launch: r.Launch, Everywhere: r.Everywhere}, onWait)
	if added == nil {
		return &client.Reply{Outcome: outcome}, err
	}
	names := []string{}
	for _, tool := range added.KnownTools() {
		names = append(names, present.EscapeLine(tool.Name))
	}
	heading := fmt.Sprintf("Added the connector %s, with %s.", added.Name(), present.Count(len(names), "tool"))
	reply := report(map[string]any{"name": added.Name(), "tools": names}, strings.Join(append([]string{heading}, names...), "\n  "))
	reply.Outcome = outcome
	return reply, nil
}

func (x *exchange) log(ctx context.Context, r *client.Request) (_ *client.Reply, err error) {
	ctx, onWait, stop := x.whileWaiting(ctx, x.sendWaiting)
	defer stop()
	onWait()
	buffered := bufio.NewWriter(x.conn)
	encoder := json.NewEncoder(buffered)
	if r.CSV {
		err = encoder.Encode(report("", audit.CSVHeader))
	}
	for filter := r.Filter; err == nil; _, err = x.Log.Await(ctx, filter.After) {
		filter.After, err = x.Log.Each(filter, func(e *audit.Entry) error {
			if r.CSV {
				return encoder.Encode(report("", audit.CSVRow(e)))
			}
			when := strings.Replace(e.Time.String()[:len("2006-01-02T15:04:05")], "T", " ", 1)
			how := e.DecidedBy
			if e.Contained {
				how += ", contained"
			}
			return encoder.Encode(report(e, fmt.Sprintf("%s  %-9s  %-11s  %s: %s  (%s)", when, e.Result, e.Class, cmp.Or(e.Agent, "You"), e.Summary, how)))
		})
		if err = errors.Join(err, buffered.Flush()); err != nil || !r.Follow {
			return &client.Reply{}, err
		}
	}
	// Following ends only when the client or the gate does, and either sees the connection close.
	return nil, nil //nolint:nilerr
}
