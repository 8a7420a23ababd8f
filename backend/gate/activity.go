package gate

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/google/uuid"

	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/store"
)

// The outcomes of a call that the gate allowed.
const (
	Succeeded   = "succeeded"
	Failed      = "failed"
	Interrupted = "interrupted"
)

// NoteOutcome adds to an allowed call's log row how the call ended.
func (g *Gate) NoteOutcome(allowed Outcome, outcome string) {
	if allowed.Receipt != nil {
		g.opts.Store.NoteOutcome(allowed.Receipt.seq, outcome)
	}
}

// Changed returns a log row for a change to rules, modes, accounts or connectors,
// to commit with it. by names an agent, or is empty for the person.
func (v *Governance) Changed(by, what string) *store.Entry {
	entry := &store.Entry{
		ID: uuid.NewString(), Time: time.Now().UnixMilli(), UserID: v.User.ID, OrganizationID: v.Organization.ID, Agent: present.Brief(by, nameLimit),
		Kind: store.KindChange, Summary: present.Brief(what, reasonLimit), Digest: []byte{}, Result: "changed", DecidedBy: byPerson,
	}
	if by != "" {
		entry.DecidedBy = byGate
	}
	return entry
}

// reader returns what reads the signed-in user's rows: a filter for the store, and the way each row is shown.
func (g *Gate) reader(f client.Filter) (store.Filter, func(*store.Entry) *client.Entry, error) {
	v := g.Governance()
	if v.User.ID == "" {
		return store.Filter{}, nil, ErrSignedOut
	}
	names := map[string]string{}
	for _, o := range v.Organizations {
		names[o.ID] = o.Name
	}
	filter := store.Filter{
		UserID: v.User.ID, OrganizationID: f.OrganizationID, Text: f.Text, Agent: f.Agent, Connector: f.Connector, Project: f.Project,
		Class: f.Class, Result: f.Result, Since: f.Since, After: f.After,
	}
	return filter, func(e *store.Entry) *client.Entry {
		return &client.Entry{
			Seq: e.Seq, ID: e.ID, Time: time.UnixMilli(e.Time).Format("2006-01-02T15:04:05.000Z07:00"), Organization: names[e.OrganizationID],
			Agent: e.Agent, Project: present.EscapeLine(e.Project), Kind: e.Kind, Connector: e.Connector, Summary: e.Summary, Detail: e.Detail,
			Digest: hex.EncodeToString(e.Digest), Class: e.Class, Result: e.Result, Line: e.Line, Reason: e.Reason,
			DecidedBy: e.DecidedBy, Answer: e.Answer, WaitedMS: e.Waited, Outcome: e.Outcome,
		}
	}, nil
}

// Log calls visit for each of the signed-in user's rows that a filter picks,
// oldest first. It returns the last row that it looked at.
func (g *Gate) Log(f client.Filter, visit func(*client.Entry) error) (last int64, err error) {
	filter, show, err := g.reader(f)
	if err != nil {
		return 0, err
	}
	last = g.opts.Store.LastSeq()
	filter.Before = last + 1
	return last, g.opts.Store.EachEntry(filter, func(e *store.Entry) error { return visit(show(e)) })
}

// AwaitLog returns once the log has a row after this one, or ctx has ended.
func (g *Gate) AwaitLog(ctx context.Context, after int64) error {
	grown, stop := g.opts.Store.Grown.Listen()
	defer stop()
	for g.opts.Store.LastSeq() <= after && ctx.Err() == nil {
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Latest returns up to limit of the same rows as Log, newest first.
func (g *Gate) Latest(f client.Filter, limit int) ([]*client.Entry, error) {
	filter, show, err := g.reader(f)
	if err != nil {
		return nil, err
	}
	rows, err := g.opts.Store.Latest(filter, limit)
	entries := make([]*client.Entry, len(rows))
	for i := range rows {
		entries[i] = show(&rows[i])
	}
	return entries, err
}

// LastHeard says when each agent last asked, in Unix milliseconds.
func (g *Gate) LastHeard() map[string]int64 {
	const remembered = 90 * 24 * time.Hour
	heard := map[string]int64{}
	tallies, _ := g.opts.Store.Tallies(g.Status().Who.User, time.Now().Add(-remembered).UnixMilli()) // without the log, the sessions still tell
	for _, t := range tallies {
		heard[t.Agent] = max(heard[t.Agent], t.Last)
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	for key, s := range g.sessions {
		agent := present.Brief(key.agent, nameLimit)
		heard[agent] = max(heard[agent], s.lastHeard.Load())
	}
	return heard
}

// VerifyLog checks the log's chain, and returns how many rows it holds.
func (g *Gate) VerifyLog() (int64, error) { return g.opts.Store.VerifyLog() }
