package gate

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Who decided, where it was not a line of the table.
const (
	byPerson = "person"
	byGate   = "gate"
)

const (
	noteLimit   = 2000
	reasonLimit = 1000
	nameLimit   = 200
)

// ending is how a request ends, before it is logged and told.
type ending struct {
	*request
	result    action.Result
	reason    string
	decidedBy string
	answer    action.Answer
	note      string
}

func (r *request) ruled(result action.Result) ending {
	return ending{request: r, result: result, reason: r.decision.Reason, decidedBy: r.decision.Source}
}

func (r *request) stopped(result action.Result, reason string) ending {
	return ending{request: r, result: result, reason: reason, decidedBy: byGate}
}

func (r *request) expired() ending { return r.stopped(action.Expired, "Nobody answered in time.") }

func (r *request) answered(answer action.Answer, note string) ending {
	e := ending{request: r, result: action.Allowed, reason: r.decision.Reason, decidedBy: byPerson, answer: answer}
	if answer == action.AnswerDeny {
		e.result, e.note = action.Denied, present.Clip(note, noteLimit)
	}
	return e
}

// outcome words the ending for the agent.
func (e ending) outcome() Outcome {
	var message string
	switch e.result {
	case action.Allowed:
		return Outcome{action.Outcome{Result: e.result}, e.answer, &Receipt{e.session, e.Action.Connector, e.Action.Tool.Name, e.entry.Seq}}
	case action.Denied:
		message = "The user denied this in Byleave, so it did not run. Do not retry it or work around it unless they say so."
		if e.note != "" {
			message += " Their note: " + e.note
		}
	case action.Refused:
		message = "Byleave refused this, so it did not run. " + e.reason
	case action.Held:
		message = "Byleave held this for the user to decide later, so it did not run. Go on without it. " + e.reason
	case action.Expired:
		message = "The request expired in Byleave with no answer, so it did not run. Check with the user before asking again."
	case action.Cancelled:
		message = "Byleave cancelled the request because " + e.reason + ", so it did not run. Ask again if it is still needed."
	}
	return Outcome{action.Outcome{Result: e.result, Message: message}, e.answer, nil}
}

// logged turns an allow into a refusal if its log row was not committed.
func logged(o Outcome, err error) Outcome {
	if err != nil && o.Result == action.Allowed {
		return Outcome{Outcome: action.Outcome{
			Result: action.Refused, Message: "Byleave refused this, so it did not run. It could not write to its log: " + err.Error(),
		}}
	}
	return o
}

// usedChoices lists the stored choices that helped an allowed request through.
func (e ending) usedChoices() []string {
	var ids []string
	for _, ruling := range e.decision.Parts {
		if e.result == action.Allowed && ruling.Choice != "" && ruling.Choice != sessionChoice && !slices.Contains(ids, ruling.Choice) {
			ids = append(ids, ruling.Choice)
		}
	}
	return ids
}

func (g *Gate) entryLocked(e ending) *store.Entry {
	now := time.Now()
	entry := &store.Entry{
		ID: e.id, Time: now.UnixMilli(), UserID: g.active.logUser, OrganizationID: g.active.who.Organization,
		Agent: present.Brief(e.Caller.Agent, nameLimit), Project: e.session.project,
		Kind: present.Brief(string(e.Action.Kind), nameLimit), Connector: present.Brief(e.Action.Connector, nameLimit),
		Digest: digestOf(&e.Action, g.active.logKey), Class: string(action.ClassOf(e.finding.parts)),
		Result: string(e.result), Line: int64(e.decision.Line), Reason: present.Brief(e.reason, reasonLimit),
		DecidedBy: e.decidedBy, Answer: string(e.answer),
	}
	entry.Summary, entry.Detail = present.Record(&e.Action)
	if e.card != nil {
		entry.Waited = max(1, now.Sub(e.arrived).Milliseconds())
	}
	e.entry = entry
	return entry
}

// digestOf covers a whole action. It is keyed, or a short password could be
// guessed from the digest and the redacted text beside it.
func digestOf(a *action.Action, key []byte) []byte {
	mac := hmac.New(sha256.New, key)
	fields := []string{string(a.Kind), a.Cwd, a.Command, a.Connector, a.Tool.Name, a.URL}
	for _, f := range a.Files {
		fields = append(fields, f.Path, string(f.Op), f.Glob, f.Old, f.New, f.Patch)
	}
	var length [binary.MaxVarintLen64]byte
	for _, field := range fields {
		mac.Write(binary.AppendUvarint(length[:0], uint64(len(field))))
		_, _ = io.WriteString(mac, field) // a hash takes any write
	}
	mac.Write(a.Arguments)
	return mac.Sum(nil)
}

// size is about how much memory an action holds.
func size(a *action.Action) int {
	total := len(a.Command) + len(a.Arguments) + len(a.URL)
	for _, f := range a.Files {
		total += len(f.Old) + len(f.New) + len(f.Patch)
	}
	return total
}
