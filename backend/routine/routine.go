// Package routine runs prompts on schedules. A run never waits for the person:
// it is judged by its confirmed list, and what would ask is held for later.
package routine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"byleave/backend/assistant"
	"byleave/backend/classify"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
)

const (
	mostSteps   = 30
	longestRun  = 15 * time.Minute
	longestName = 60

	instructions = "You are running a scheduled routine, and nobody is there to answer questions. Do the task, and end with a short report."
)

// ErrUnconfirmed is returned for a routine that could do something new.
var ErrUnconfirmed = errors.New("the prompt, the place or the list of writes has changed, so the list must be confirmed again")

var errRunning = errors.New("it is still running")

// Routines are those of whoever is signed in, in the active organization.
type Routines struct {
	Runner *assistant.Runner
	Desk   *gate.Desk
	Rules  *rules.Book

	// mu orders changes to routines, and guards raised.
	mu sync.Mutex
	// raised holds how to withdraw the card of each held call that has one.
	raised  map[store.HeldCall]func(error)
	waiting sync.WaitGroup
}

// Listed is a routine with its latest run, if it has had one.
type Listed struct {
	Routine store.Routine       `json:"routine"`
	Last    *store.Conversation `json:"last"`
}

// List returns the routines, by name.
func (rs *Routines) List() ([]Listed, error) {
	routines, err := rs.Runner.Store.Routines(rs.Runner.Who())
	list := make([]Listed, len(routines))
	for i, r := range routines {
		runs, runsErr := rs.Runs(r.ID, 1)
		if list[i].Routine, err = r, errors.Join(err, runsErr); len(runs) > 0 {
			list[i].Last = &runs[0]
		}
	}
	return list, err
}

// Runs returns a routine's history, newest first.
func (rs *Routines) Runs(id string, limit int) ([]store.Conversation, error) {
	return rs.Runner.Store.Runs(rs.Runner.Who(), id, limit)
}

// Save stores a new or changed routine, and returns its id. Unless the person
// has confirmed its list, only its name, model and schedule may change. A run
// that is under way loses the writes that are taken off the list, and gains none.
func (rs *Routines) Save(r store.Routine, confirmed bool) (string, error) {
	list, err := rs.check(&r)
	if err != nil {
		return "", err
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	who := rs.Runner.Who()
	var old store.Routine
	if r.ID == "" {
		r.ID = uuid.NewString()
	} else if old, err = rs.Runner.Store.Routine(who, r.ID); err != nil {
		return "", err
	}
	if r.Paused, r.NextAt = old.Paused, old.NextAt; r.Cron != old.Cron || r.Zone != old.Zone {
		if err := schedule(&r, time.Now()); err != nil {
			return "", err
		}
	}
	if !confirmed && !samePowers(&r, &old) {
		return "", ErrUnconfirmed
	}
	if run := rs.Runner.RunOf(r.ID); run != nil {
		run.Session.Narrow(list)
	}
	return r.ID, rs.commit(who, "Saved", &r, func(tx *store.Tx) { tx.SaveRoutine(who, &r) })
}

func (rs *Routines) commit(who judge.Identity, did string, r *store.Routine, write func(*store.Tx)) error {
	return rs.Rules.Commit(who, store.Change{By: store.ByPerson, What: did + " the routine “" + r.Name + "”", Write: write})
}

func samePowers(a, b *store.Routine) bool {
	return a.Prompt == b.Prompt && a.Folder == b.Folder && a.Workspace == b.Workspace && a.Writes.ProjectEdits == b.Writes.ProjectEdits &&
		slices.Equal(a.Writes.Tools, b.Writes.Tools) && slices.Equal(a.Writes.Commands, b.Writes.Commands)
}

func (rs *Routines) check(r *store.Routine) (_ *judge.Routine, err error) {
	if r.Folder, err = rs.Rules.WorkPlace(r.Folder, r.Workspace); err != nil {
		return nil, err
	}
	r.Name = present.EscapeLine(present.Clip(strings.TrimSpace(r.Name), longestName))
	r.Writes.Tools, r.Writes.Commands = tidy(r.Writes.Tools), tidy(r.Writes.Commands)
	switch {
	case r.Name == "":
		return nil, errors.New("a routine needs a name")
	case strings.TrimSpace(r.Prompt) == "" || len(r.Prompt) > assistant.LongestPrompt:
		return nil, errors.New("a routine needs a prompt, of at most 1 MB")
	case r.Folder == "" && (r.Writes.ProjectEdits || len(r.Writes.Commands) > 0):
		return nil, errors.New("commands and file edits need a project folder")
	}
	if project, _ := classify.Project(r.Folder, rs.Runner.Home); project == "" && r.Writes.ProjectEdits {
		return nil, errors.New("the home folder and the root are never a project, so edits there cannot be listed")
	}
	if _, err := rs.Runner.Models.Get(r.ModelID); err != nil {
		return nil, err
	}
	return listOf(r.Writes)
}

// tidy sorts a list, and drops its blanks and repeats.
func tidy(list []string) []string {
	kept := []string{}
	for _, item := range list {
		if item = strings.TrimSpace(item); item != "" {
			kept = append(kept, item)
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

func listOf(writes store.Writes) (*judge.Routine, error) {
	list := &judge.Routine{Tools: writes.Tools, ProjectEdits: writes.ProjectEdits}
	for _, command := range writes.Commands {
		words, err := classify.Words(command)
		switch {
		case present.HoldsSecret(command):
			return nil, errors.New("a command seems to hold a secret, and the list is stored as written; put * in its place")
		case err != nil:
			return nil, fmt.Errorf("the command “%s”: %w", present.Brief(command, 100), err)
		case strings.Trim(words[0], "*") == "":
			return nil, errors.New("a command on the list must name its program")
		}
		list.Commands = append(list.Commands, words)
	}
	return list, nil
}

func schedule(r *store.Routine, after time.Time) error {
	times, err := Upcoming(r.Cron, r.Zone, after, 1)
	if err == nil {
		r.NextAt = times[0]
	}
	return err
}

// with does something to one routine, while nothing else changes any.
func (rs *Routines) with(id string, do func(judge.Identity, *store.Routine) error) error {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	who := rs.Runner.Who()
	r, err := rs.Runner.Store.Routine(who, id)
	if err != nil {
		return err
	}
	return do(who, &r)
}

// Pause takes a routine off its schedule, or puts it back. Runs that a pause covered are not made up.
func (rs *Routines) Pause(id string, paused bool) error {
	return rs.with(id, func(who judge.Identity, r *store.Routine) error {
		if r.Paused = paused; !paused {
			if err := schedule(r, time.Now()); err != nil {
				return err
			}
		}
		return rs.commit(who, map[bool]string{true: "Paused", false: "Resumed"}[paused], r, func(tx *store.Tx) { tx.SaveRoutine(who, r) })
	})
}

// RunNow starts a run, unless one is under way.
func (rs *Routines) RunNow(id string) error { return rs.with(id, rs.startLocked) }

// Delete stops a routine, and erases it with its history and held calls.
func (rs *Routines) Delete(id string) error {
	return rs.with(id, func(who judge.Identity, r *store.Routine) error {
		if run := rs.Runner.RunOf(id); run != nil {
			rs.Runner.Stop(run.Conversation.ID)
		}
		for held, withdraw := range rs.raised {
			if held.RoutineID == id {
				withdraw(errors.New("its routine was deleted"))
			}
		}
		return rs.commit(who, "Deleted", r, func(tx *store.Tx) { tx.RemoveRoutine(who, id) })
	})
}

func (rs *Routines) startLocked(who judge.Identity, r *store.Routine) error {
	if rs.Runner.RunOf(r.ID) != nil {
		return errRunning
	}
	job := rs.job(who, r, uuid.NewString())
	list, err := listOf(r.Writes)
	if err == nil {
		job.Session, err = rs.Desk.Host(who, job.Caller(), gate.Hosting{Routine: list, Mode: rs.Rules.OwnMode(r.Folder)})
	}
	if err != nil {
		return err
	}
	if err = rs.Runner.Start(job, r.Prompt); err != nil {
		job.Session.End()
	}
	return err
}

func (rs *Routines) job(who judge.Identity, r *store.Routine, runID string) assistant.Job {
	return assistant.Job{
		Who: who, Agent: "Routine “" + r.Name + "”", Steps: mostSteps, Time: longestRun,
		Instructions: fmt.Sprintf("%s You may read, and make only these changes: tools %q, commands %q, file edits: %t.",
			instructions, r.Writes.Tools, r.Writes.Commands, r.Writes.ProjectEdits),
		Conversation: store.Conversation{ID: runID, RoutineID: r.ID, Title: r.Name, Folder: r.Folder, Workspace: r.Workspace, ModelID: r.ModelID},
		Hold:         func(call *store.Message) error { return rs.hold(who, r.ID, runID, call) },
	}
}
