package gate

import (
	"cmp"
	"encoding/hex"
	"time"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/store"
)

// partTextLimit keeps a report on a long script in proportion to it.
const partTextLimit = 200

// Check says what Ask would decide, in the given mode if there is one. It runs
// nothing, logs nothing and starts no session.
func (g *Gate) Check(req *Request, mode action.Mode) client.Check {
	r := g.admit(req, false)
	r.mode = cmp.Or(mode, r.mode)
	r.finding = g.examine(r)
	g.mu.RLock()
	g.decideLocked(r)
	g.mu.RUnlock()

	d := r.decision
	check := client.Check{
		// What cannot be read is of the strictest class.
		Class:   cmp.Or(action.ClassOf(r.finding.parts), action.Destructive),
		Verdict: d.Verdict.String(), Answers: append([]action.Answer{}, d.Answers...),
		Reason: present.EscapeLine(d.Reason), Line: int(d.Line), Source: d.Source, Parts: make([]client.CheckPart, len(d.Parts)),
	}
	for i, ruling := range d.Parts {
		part := &r.finding.parts[i]
		check.Parts[i] = client.CheckPart{
			Text: present.EscapeLine(present.Clip(part.Text, partTextLimit)), Class: part.Class,
			Verdict: ruling.Verdict.String(), Reason: present.EscapeLine(ruling.Reason),
		}
	}
	return check
}

// Log calls visit for each of the signed-in user's decisions, and each made
// while nobody was signed in, oldest first.
func (g *Gate) Log(visit func(*client.Entry) error) error {
	v := g.Governance()
	user := v.User.ID
	if user == "" {
		return ErrSignedOut
	}
	names := map[string]string{}
	for _, o := range v.Organizations {
		names[o.ID] = o.Name
	}
	return g.opts.Store.EachEntry(0, func(e *store.Entry) error {
		if e.UserID != user && e.UserID != "" {
			return nil
		}
		return visit(&client.Entry{
			Seq: e.Seq, ID: e.ID, Time: time.UnixMilli(e.Time).Format("2006-01-02T15:04:05.000Z07:00"), Organization: names[e.OrganizationID],
			Agent: e.Agent, Project: present.EscapeLine(e.Project), Kind: e.Kind, Connector: e.Connector, Summary: e.Summary, Detail: e.Detail,
			Digest: hex.EncodeToString(e.Digest), Class: e.Class, Result: e.Result, Line: e.Line, Reason: e.Reason,
			DecidedBy: e.DecidedBy, Answer: e.Answer, WaitedMS: e.Waited,
		})
	})
}

// LastHeard says when each agent last asked, in Unix milliseconds, as far as
// live sessions and the recent log tell.
func (g *Gate) LastHeard() map[string]int64 {
	heard := map[string]int64{}
	logged, _ := g.opts.Store.LastHeard(g.Status().Who.User) // without the log, the sessions still tell
	for _, h := range logged {
		heard[h.Agent] = h.Time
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
