package gate

import (
	"context"
	"errors"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/present"
)

// Who decided, where it was not a line of the table.
const (
	byPerson = "person"
	byGate   = "gate"
)

const noteLimit = 2000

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
	return Outcome{Result: e.result, Message: message, Answer: e.answer}
}

// commit keeps an allow's restore points, logs the ending, and returns what the caller is told. An allow that
// fails to be logged is a refusal, and one whose rules have changed is [rules.ErrStale].
func (e ending) commit(ctx context.Context) (Outcome, error) {
	if e.result == action.Allowed {
		if err := e.keep(ctx); err != nil {
			return Outcome{}, err
		}
	}
	row, book, log := e.row(), e.g.opts.Rules, e.g.opts.Log
	write := log.Append
	if e.decidedBy == byPerson {
		write = log.Commit
	}
	if e.result != action.Allowed {
		_ = write(row) // nothing runs, logged or not
		return e.outcome(), nil
	}
	var err error
	if choices := e.newChoices(e.answer); choices != nil {
		err = book.Remember(e.state, choices, row)
	} else {
		err = book.While(e.state, func() error { return write(row) })
	}
	if err != nil {
		return e.stopped(action.Refused, "It could not write to its log: "+err.Error()).outcome(), err
	}
	return e.released(ctx, row.Seq), nil
}

// released follows the commit of an allow.
func (e ending) released(ctx context.Context, seq int64) Outcome {
	if e.answer == action.AnswerSession {
		e.session.allow(e.asking)
		e.g.Reconsider()
	}
	if ctx.Err() != nil && !errors.As(context.Cause(ctx), new(*denial)) {
		// The allow crossed with the caller's leaving.
		e.g.opts.Log.NoteOutcome(seq, audit.Interrupted)
		return e.stopped(action.Cancelled, callerLeft).outcome()
	}
	e.g.created.note(e.session, e.finding.parts)
	outcome := e.outcome()
	outcome.Contained, outcome.Mode = e.decision.Contained, e.mode
	outcome.Approval = &Approval{e.session, e.Action.Connector, e.Action.Tool.Name, seq, e.release(), e.handOver()}
	if e.decidedBy != byPerson {
		outcome.Unvouched = e.decision.Unvouched(&e.facts)
	} else {
		e.g.passes.issue(e.state.Who, e.finding.parts)
	}
	return outcome
}
