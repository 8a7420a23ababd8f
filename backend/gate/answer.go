package gate

import (
	"context"
	"errors"
	"fmt"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
)

// The reasons that an answer is not taken. In each case nothing runs because of it.
var (
	ErrEnded      = errors.New("this request has already ended")
	ErrChanged    = errors.New("this request changed while it waited; look at it again")
	ErrNotOffered = errors.New("that answer is not on offer for this request")
)

// Reply is a person's answer to the card that they saw.
type Reply struct {
	ID     string        `json:"id"`
	Digest string        `json:"digest"`
	Answer action.Answer `json:"answer"`
	// Note goes back to the agent with a Deny.
	Note string `json:"note"`
}

// denial is the cause with which a Deny ends a wait.
type denial struct{ note string }

func (*denial) Error() string { return "the user denied it" }

// allow is any other answer, on its way to the request.
type allow struct {
	Reply
	// widen, if set, takes the place of the answer.
	widen func(*request) error
	// rejected says why it was not taken, if the card goes on waiting.
	rejected chan error
}

// Cards returns the waiting cards, oldest first.
func (d *Desk) Cards() []*present.Card { return d.g.queue.cards() }

// Answer ends a card. The first answer wins. If the answer cannot be stored, an
// allow releases nothing and the card goes on waiting.
func (d *Desk) Answer(reply Reply) error {
	if reply.Answer != action.AnswerDeny {
		return d.send(allow{Reply: reply})
	}
	r := d.g.queue.find(reply.ID)
	if r == nil {
		return ErrEnded
	}
	// Refusing is always safe, so it waits for nothing and is taken whatever has changed.
	no := &denial{reply.Note}
	r.stop(no)
	if <-r.done; r.denied != no {
		return ErrEnded
	}
	return nil
}

// send hands an allow to its request, and returns what came of it.
func (d *Desk) send(a allow) error {
	r := d.g.queue.find(a.ID)
	if r == nil {
		return ErrEnded
	}
	a.rejected = make(chan error, 1)
	select {
	case r.allows <- a:
	case <-r.done:
		return ErrEnded
	}
	select {
	case err := <-a.rejected:
		return err
	case <-r.done:
	}
	select {
	case err := <-a.rejected:
		return err
	default:
		return r.refusal
	}
}

// take judges a request again at the moment of release, and holds an allow to the result.
func (r *request) take(ctx context.Context, reply allow) (_ Outcome, ended bool, _ error) {
	// A rule or choice that came first settles the card.
	if outcome, ended := r.reconsider(ctx); ended {
		return outcome, true, endedBy(outcome)
	}
	r.look(ctx)
	r.layOut(ctx)
	r.recheck(ctx)
	for {
		r.decide(r.g.opts.Rules.Current())
		e, settled := r.settle(ctx)
		if settled && e.result == action.Allowed {
			// Even if the action would now run unasked, it is not the one that was shown.
			e = r.stopped(action.Cancelled, "it changed while it waited")
		}
		if settled {
			outcome, _ := e.commit(ctx)
			return outcome, true, fmt.Errorf("%w: %s", ErrEnded, e.reason)
		}
		r.reword()
		if card := r.card.Load(); reply.Digest != card.Digest {
			return Outcome{}, false, ErrChanged
		} else if reply.widen != nil {
			return r.takeWidening(ctx, reply.widen)
		} else if !card.Offered(reply.Answer) {
			return Outcome{}, false, ErrNotOffered
		}
		outcome, err := r.answered(reply.Answer, "").commit(ctx)
		if err == nil {
			return outcome, true, nil
		} else if !errors.Is(err, rules.ErrStale) {
			return Outcome{}, false, fmt.Errorf("the answer could not be saved, so nothing ran: %w", err)
		}
	}
}

func endedBy(outcome Outcome) error {
	if outcome.Result == action.Expired {
		return fmt.Errorf("%w: it expired", ErrEnded)
	}
	return ErrEnded
}

// newChoices returns the choices that an answer would store.
func (r *request) newChoices(answer action.Answer) (choices []store.Choice) {
	if answer != action.AnswerProject && answer != action.AnswerAlways {
		return nil
	}
	type scope struct {
		project string
		digest  judge.Digest
	}
	seen := map[scope]bool{}
	for part, digest := range r.asking {
		at := scope{digest: digest}
		if answer == action.AnswerProject {
			at.project = part.Project
		}
		if !seen[at] && !r.state.Memory.Holds(at.project, at.digest) {
			seen[at] = true
			choices = append(choices, rules.NewChoice(&part.Part, at.project, at.digest))
		}
	}
	return choices
}
