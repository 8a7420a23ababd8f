package gate

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

// The reasons that an answer is not taken. In each case nothing runs because of it.
var (
	ErrEnded      = errors.New("this request has already ended")
	ErrChanged    = errors.New("this request changed while it waited; look at it again")
	ErrNotOffered = errors.New("that answer is not on offer for this request")
)

// sessionChoice is the id of every choice that lasts for a session, as none of them is stored.
const sessionChoice = "session"

// Reply is a person's answer to the card that they saw.
type Reply struct {
	ID     string        `json:"id"`
	Digest string        `json:"digest"`
	Answer action.Answer `json:"answer"`
	// Note goes back to the agent with a Deny.
	Note string `json:"note"`
}

// Cards returns the waiting cards, oldest first.
func (d *Desk) Cards() []*present.Card {
	d.g.mu.RLock()
	defer d.g.mu.RUnlock()
	cards := make([]*present.Card, len(d.g.waiting))
	for i, r := range d.g.waiting {
		cards[i] = r.card
	}
	return cards
}

// Answer ends a card. The first answer wins. If the answer cannot be stored, an
// allow releases nothing and the card goes on waiting.
func (d *Desk) Answer(reply Reply) error {
	g := d.g
	r := g.find(reply.ID)
	if r == nil {
		return ErrEnded
	}
	if reply.Answer == action.AnswerDeny {
		return g.deny(r, reply)
	}
	g.Governance()
	found, subject := g.examine(r), present.NewSubject(&r.Action)

	g.mu.Lock()
	defer g.mu.Unlock()
	if r.over {
		return ErrEnded
	}
	r.finding, r.subject = found, subject
	if err := g.recheckLocked(r, reply); err != nil {
		return err
	}
	e := r.answered(reply.Answer, "")
	choices := g.newChoicesLocked(r, reply.Answer)
	err := g.opts.Store.Update(func(tx *store.Tx) {
		for i := range choices {
			tx.AddChoice(g.active.who, &choices[i])
		}
		tx.Log(g.entryLocked(e), e.usedChoices()...)
	})
	if err != nil {
		return fmt.Errorf("the answer could not be saved, so nothing ran: %w", err)
	}
	g.releaseLocked(nil, e)
	if reply.Answer.Remembers() {
		g.keepLocked(r, reply.Answer, choices)
		g.reconsiderLocked()
	}
	return nil
}

func (g *Gate) find(id string) *request {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if i := slices.IndexFunc(g.waiting, func(r *request) bool { return r.id == id }); i >= 0 {
		return g.waiting[i]
	}
	return nil
}

// deny takes a Deny whatever has changed, since refusing is always safe.
func (g *Gate) deny(r *request, reply Reply) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.over {
		return ErrEnded
	}
	g.finishLocked(r.answered(action.AnswerDeny, reply.Note))
	return nil
}

// recheckLocked judges a request again at the moment of release, and holds the reply to the result.
func (g *Gate) recheckLocked(r *request, reply Reply) error {
	if r.pastDeadline() {
		g.finishLocked(r.expired())
		return fmt.Errorf("%w: it expired", ErrEnded)
	}
	if e, settled := g.settleLocked(r); settled && e.result != action.Allowed {
		g.finishLocked(e)
		return fmt.Errorf("%w: %s", ErrEnded, e.reason)
	}
	// Even if the action would now run unasked, it is not the one that was shown.
	if r.decision.Verdict == action.Run && !r.tool.NeedsSignIn {
		g.finishLocked(r.stopped(action.Cancelled, "it changed while it waited"))
		return fmt.Errorf("%w: it changed while it waited", ErrEnded)
	}
	if card := g.cardLocked(r); card.Digest != r.card.Digest {
		r.card = card
		g.opts.Changed.Notify()
	}
	switch {
	case reply.Digest != r.card.Digest:
		return ErrChanged
	case !r.card.Offered(reply.Answer):
		return ErrNotOffered
	}
	return nil
}

// asking lists the parts that need the answer. What is remembered comes from
// these, the gate's own copy, and never from the reply.
func (r *request) asking() []*action.Part {
	var parts []*action.Part
	for i, ruling := range r.decision.Parts {
		if ruling.Verdict == action.Ask {
			parts = append(parts, &r.finding.parts[i])
		}
	}
	return parts
}

// newChoicesLocked returns the choices that an answer would store.
func (g *Gate) newChoicesLocked(r *request, answer action.Answer) []store.Choice {
	if answer != action.AnswerProject && answer != action.AnswerAlways {
		return nil
	}
	scope := judge.Scope{Owner: g.active.who}
	if answer == action.AnswerProject {
		scope.Project = r.session.project
	}
	var choices []store.Choice
	seen := map[judge.Digest]bool{}
	for _, part := range r.asking() {
		if digest := g.active.memory.Digest(part.Key); !seen[digest] && !g.active.memory.Holds(scope, digest) {
			seen[digest] = true
			choices = append(choices, newChoice(part, scope.Project, digest))
		}
	}
	return choices
}

func newChoice(part *action.Part, project string, digest judge.Digest) store.Choice {
	now := time.Now().UnixMilli()
	return store.Choice{
		ID: uuid.NewString(), Project: project, Kind: string(part.Kind), Digest: digest[:], Label: present.Label(part),
		Connector: part.Connector, Tool: part.Tool, CreatedAt: now, UsedAt: now,
	}
}

// keepLocked puts a committed answer into memory.
func (g *Gate) keepLocked(r *request, answer action.Answer, stored []store.Choice) {
	memory := g.active.memory
	for _, c := range stored {
		memory.Remember(c.ID, judge.Scope{Owner: g.active.who, Project: c.Project}, judge.Digest(c.Digest))
	}
	if answer == action.AnswerSession {
		for _, part := range r.asking() {
			memory.Remember(sessionChoice, judge.Scope{Owner: g.active.who, Session: r.session.id}, memory.Digest(part.Key))
		}
	}
}
