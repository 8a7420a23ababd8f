package gate

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
)

const (
	defaultTimeout = time.Hour
	// deadlineMargin ends a card early enough for the refusal to reach a caller that is about to give up.
	deadlineMargin = 2 * time.Second
	// clockCheckEvery bounds how long a card outlives its deadline after the machine has slept.
	clockCheckEvery = 30 * time.Second

	callerLeft = "the caller stopped waiting"
)

// waiter is what a request needs once it has a card. Others use only card, the channels and stop.
type waiter struct {
	subject *present.Subject
	expires time.Time
	card    atomic.Pointer[present.Card]
	dossier
	// containable is set once a self-test has shown that the sandbox holds.
	containable bool

	allows chan allow
	nudge  chan struct{}
	// stop ends the wait. Its first cause stands.
	stop context.CancelCauseFunc
	// done is closed once the card is gone. denied and refusal are set before that.
	done    chan struct{}
	denied  *denial
	refusal error
}

// wait gives a request a card, and returns when the card ends.
func (r *request) wait(ctx context.Context) (outcome Outcome) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.waiter = &waiter{expires: r.deadline(), allows: make(chan allow), nudge: make(chan struct{}, 1), stop: stop, done: make(chan struct{})}
	defer close(r.done)
	r.foresee(ctx)
	r.layOut(ctx)
	r.openDossier()
	r.reword()
	if !r.g.queue.add(r) {
		r.card.Store(nil)
		outcome, _ = r.stopped(action.Refused, tooMany).commit(ctx)
		return outcome
	}
	defer r.g.opts.Changed.Notify()
	defer r.g.queue.remove(r)
	r.g.opts.Changed.Notify()
	if r.OnWait != nil {
		r.OnWait()
	}
	r.gatherLater(ctx)
	var sandbox *sandboxTest
	var tested <-chan struct{}
	if r.card.Load().Ordinary && r.Tool == nil {
		sandbox = r.g.testSandbox()
		tested = sandbox.done
	}
	// A connector's facts may have changed before there was a card to nudge.
	outcome, ended := r.reconsider(ctx)
	for !ended {
		r.tidy()
		select {
		case a := <-r.allows:
			if outcome, ended, r.refusal = r.take(ctx, a); !ended {
				a.rejected <- r.refusal
				r.refusal = nil
			}
			continue
		case found := <-r.arriving:
			r.note(found)
			r.reword()
		case <-r.due:
			r.gatherLater(ctx)
		case <-tested:
			r.containable, tested = sandbox.holds, nil
			r.reword()
		case <-r.state.Replaced():
		case <-r.nudge:
		case <-ctx.Done():
		case <-r.session.life.Done():
		case <-time.After(min(time.Until(r.expires), clockCheckEvery)):
		}
		outcome, ended = r.reconsider(ctx)
	}
	if outcome.Answer == action.AnswerDeny {
		errors.As(context.Cause(ctx), &r.denied)
	}
	return outcome
}

func (r *request) deadline() time.Time {
	if !r.session.heldUntil.IsZero() {
		return r.session.heldUntil
	}
	timeout := cmp.Or(r.state.Settings.CardTimeout, defaultTimeout)
	if !r.Caller.Deadline.IsZero() {
		left := r.Caller.Deadline.Sub(r.arrived)
		timeout = min(timeout, left-min(deadlineMargin, left/10))
	}
	return r.arrived.Add(timeout)
}

// wallClock is the time that the person's clock shows.
var wallClock = func() time.Time { return time.Now().Round(0) }

// pastDeadline asks both clocks: the monotonic one stops during sleep, and the wall clock can be set back.
func (r *request) pastDeadline() bool {
	return !time.Now().Before(r.expires) || wallClock().After(r.expires.Round(0))
}

// reconsider ends a card that no longer needs a person, and rewords one that has changed.
func (r *request) reconsider(ctx context.Context) (_ Outcome, ended bool) {
	state := r.g.opts.Rules.Current()
	if _, interrupted := r.interruption(ctx); state.SettingsProblem != "" && !interrupted {
		// A slip while editing the settings costs no card. An answer meanwhile is still refused.
		r.state = state
		return Outcome{}, false
	}
	shown, shownTool, shownUnkept := r.decision, r.tool, r.facts.Unkept
	r.decide(state)
	if shownUnkept != r.facts.Unkept {
		r.withdrawPromise(ctx)
	}
	e, settled := r.settle(ctx)
	if settled && e.result == action.Allowed {
		// What a path leads to may have changed while the card waited.
		r.look(ctx)
	}
	if settled {
		if outcome, ended := r.conclude(ctx, state); ended {
			return outcome, true
		}
	}
	if settled || shownTool != r.tool || shownUnkept != r.facts.Unkept || !shown.Equal(r.decision) {
		r.reword()
	}
	return Outcome{}, false
}

// reword makes the card say what the latest decision does.
func (r *request) reword() {
	q := &present.Question{
		ID: r.id, Caller: r.Caller, Project: r.project(), Organization: r.state.Organization.Name, Expires: r.expires,
		Action: &r.Action, Subject: r.subject, Reason: r.decision.Reason, Answers: r.decision.Answers, ByMode: r.decision.Line == judge.LineMode,
		ToolChange: r.tool.Change, ConnectFirst: r.tool.NeedsSignIn, Parts: r.questionParts(), Contained: r.decision.Contained, Outside: r.decision.Outside,
		Folder: action.Abbreviate(r.folder(), r.g.opts.Home), SessionName: r.shown.name, Branch: r.shown.branch, Stakes: r.shown.stakes, Revision: r.revision, Widenable: r.widenings(),
		Unkept: r.facts.Unkept,
	}
	card, old := present.NewCard(q), r.card.Load()
	if old == nil || old.Digest != card.Digest || old.Edition != card.Edition {
		if r.card.Store(card); old != nil {
			r.g.opts.Changed.Notify()
		}
	}
}

func (r *request) questionParts() (parts []present.QuestionPart) {
	for i, ruling := range r.decision.Parts {
		part := &r.finding.parts[i]
		parts = append(parts, present.QuestionPart{Part: &part.Part, Project: part.Project, Asks: ruling.Verdict == action.Ask})
	}
	return parts
}
