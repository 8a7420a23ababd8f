// Package assistant is the one model loop, which chats and routines both use. Start
// at [Runner.Start]. It holds only the agents' door: it can ask and tighten.
package assistant

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// The reasons that a run is stopped from outside.
var (
	errStopped  = errors.New("the user stopped it")
	errShutDown = errors.New("the app was closed")
)

// Job is what a run is asked to do, and within what bounds.
type Job struct {
	Who          judge.Identity
	Conversation store.Conversation
	// Agent is the name that cards and the log show.
	Agent string
	// Instructions end the system prompt.
	Instructions string
	// Steps bounds the model's replies, and Time, if set, the whole run.
	Steps int
	Time  time.Duration
	// Session is what its actions are judged in. The run ends if that does.
	Session *gate.Session
	// Hold keeps a connector's call that was held.
	Hold func(call *store.Message) error
}

func (j *Job) isRoutine() bool { return j.Conversation.RoutineID != "" }

// Caller is how the gate knows the job.
func (j *Job) Caller() action.Caller {
	return action.Caller{Agent: j.Agent, Session: j.Conversation.ID, Name: j.Conversation.Title, Folder: j.Conversation.Folder, Workspace: j.Conversation.Workspace}
}

// Runner runs conversations, each at most once at a time.
type Runner struct {
	Store      *store.Store
	Gate       *gate.Gate
	Connectors connector.Directory
	Models     *Models
	// Home is the user's home folder.
	Home string
	// Changed fires when a message is stored, and Streamed when a reply grows.
	Changed, Streamed *watch.Signal

	links   links
	running sync.WaitGroup
	// editMu makes the check of a file and its writing one step.
	editMu sync.Mutex

	// mu guards the fields below it.
	mu     sync.Mutex
	runs   map[string]*run
	closed bool
}

// Open closes the runs that a crash left open. Nothing of them is resumed.
func (r *Runner) Open() error {
	r.runs = map[string]*run{}
	return r.Store.Update(func(tx *store.Tx) {
		tx.EndAbandonedRuns("Byleave quit during this run.", "Byleave quit during this call. It may or may not have taken effect, and was not sent again.")
	})
}

// Close stops every run, and returns once they have ended.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	for _, active := range r.runs {
		active.stop(errShutDown)
	}
	r.mu.Unlock()
	r.running.Wait()
}

// LongestPrompt bounds one message of the user's, in bytes.
const LongestPrompt = 1 << 20

// Start stores the user's message and answers it in the background. With no
// message, it carries on from what is stored: no call is ever made again.
func (r *Runner) Start(job Job, prompt string) error {
	if len(prompt) > LongestPrompt {
		return errors.New("the message is over 1 MB; put it in a file of the project folder instead")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	id := job.Conversation.ID
	switch {
	case r.closed:
		return errShutDown
	case job.Session.Life().Err() != nil:
		return context.Cause(job.Session.Life())
	case r.runs[id] != nil:
		return errors.New("it is still answering; wait, or stop it first")
	}
	messages, err := r.Store.Messages(id, mostRecalled)
	if err != nil {
		return err
	}
	active := &run{Runner: r, job: job, turns: turnsOf(messages), ended: make(chan struct{})}
	if len(messages) > 0 {
		active.seq = messages[len(messages)-1].Seq
	}
	asked := strings.TrimSpace(prompt) != ""
	if asked {
		active.turns = append(active.turns, Turn{FromUser: true, Text: prompt})
	} else if len(active.turns) == 0 {
		return errors.New("the message is empty")
	}
	job.Conversation.Status, job.Conversation.StartedAt = store.Running, time.Now().UnixMilli()
	err = r.Save(func(tx *store.Tx) {
		tx.BeginRun(job.Who, &job.Conversation)
		if asked {
			active.add(tx, &store.Message{Role: store.FromUser, Text: prompt})
		}
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(job.Session.Life())
	active.stop, r.runs[id] = stop, active
	r.running.Go(func() {
		defer close(active.ended)
		defer stop(nil)
		active.finish(active.converse(ctx))
	})
	return nil
}

// Save commits a change, and tells the window.
func (r *Runner) Save(change func(*store.Tx)) error {
	defer r.Changed.Notify()
	return r.Store.Update(change)
}

// Who returns who is signed in.
func (r *Runner) Who() judge.Identity { return r.Gate.Who() }

func (r *Runner) find(id string) *run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.runs[id]
}

// RunOf returns the job of a routine's run that is under way, or nil.
func (r *Runner) RunOf(routineID string) *Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, active := range r.runs {
		if active.job.Conversation.RoutineID == routineID {
			return &active.job
		}
	}
	return nil
}

// Stop ends a conversation's run, with its cards and processes, and returns once it has.
func (r *Runner) Stop(id string) {
	if active := r.find(id); active != nil {
		active.stop(errStopped)
		<-active.ended
	}
}

// Draft is a reply that is still arriving. Seq is the place that it will take.
type Draft struct {
	Seq  int64  `json:"seq"`
	Text string `json:"text"`
}

// Draft returns a conversation's latest streamed reply, if it is running.
func (r *Runner) Draft(id string) Draft {
	if active := r.find(id); active != nil && active.job.Who == r.Who() {
		if draft := active.draft.Load(); draft != nil {
			return *draft
		}
	}
	return Draft{}
}

// Transcript is the end of a conversation, without its calls' arguments and results.
type Transcript struct {
	Conversation store.Conversation `json:"conversation"`
	Messages     []store.Message    `json:"messages"`
}

// Transcript returns one of the user's conversations, from where [store.Store.Outline] would.
func (r *Runner) Transcript(id string, from int) (t Transcript, err error) {
	if t.Conversation, err = r.Store.Conversation(r.Who(), id); err == nil {
		t.Messages, err = r.Store.Outline(id, from)
	}
	return t, err
}

// Message returns one whole message of one of the user's conversations.
func (r *Runner) Message(id string, seq int64) (store.Message, error) {
	if _, err := r.Store.Conversation(r.Who(), id); err != nil {
		return store.Message{}, err
	}
	return r.Store.Message(id, seq)
}
