package rewind

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/present"
	"byleave/backend/store"
	"byleave/backend/undo"
)

// The states of a session.
const (
	Waiting = "waiting"
	Live    = "live"
	Ended   = "ended"
)

// lookPatience is how long a list waits for a look at a project before it shows what is known.
const lookPatience = 2 * time.Second

// Session is a live or a past session. Times are Unix milliseconds.
type Session struct {
	ID        string      `json:"id"`
	Agent     string      `json:"agent"`
	Name      string      `json:"name"`
	Project   string      `json:"project"`
	Branch    string      `json:"branch"`
	Mode      action.Mode `json:"mode"`
	State     string      `json:"state"`
	StartedAt int64       `json:"startedAt"`
	HeardAt   int64       `json:"heardAt"`
}

// Sessions returns the live sessions, newest first, and then up to so many past ones, from the last heard.
func (r *Rewinder) Sessions(past int) ([]Session, error) { return r.sessions("", past) }

// Session returns one, live or past.
func (r *Rewinder) Session(id string) (Session, error) {
	found, err := r.sessions(cmp.Or(id, "none"), 1)
	if len(found) == 0 {
		return Session{}, cmp.Or(err, errors.New("there is no such session in your log"))
	}
	return found[0], err
}

func (r *Rewinder) sessions(id string, past int) ([]Session, error) {
	user := r.Gate.Who().User
	if user == "" {
		return nil, store.ErrSignedOut
	}
	all, live := []Session{}, map[string]bool{}
	for _, s := range r.Desk.Sessions() {
		if live[s.ID] = true; id == "" || id == s.ID {
			state := Live
			if s.Waiting > 0 {
				state = Waiting
			}
			all = append(all, Session{s.ID, s.Agent, s.Name, s.Project, s.Branch, s.Mode, state, s.StartedAt, s.HeardAt})
		}
	}
	logged, err := r.Log.Sessions(user, id, past+len(live))
	logged = slices.DeleteFunc(logged, func(s audit.Session) bool { return live[s.ID] })
	for _, s := range logged[:min(len(logged), past)] {
		all = append(all, Session{s.ID, s.Agent, s.Name, s.Project, s.Branch, action.Mode(s.Mode), Ended, s.StartedAt, s.HeardAt})
	}
	return all, err
}

// Step is an action that is no read, or an undo.
type Step struct {
	Seq     int64  `json:"seq"`
	Time    int64  `json:"time"`
	Summary string `json:"summary"`
	Result  string `json:"result"`
	Outcome string `json:"outcome"`
	IsUndo  bool   `json:"isUndo"`
	// Effects has one for each checkout that it could change.
	Effects []Effect `json:"effects"`
}

// Effect is what a step changed in one checkout.
type Effect struct {
	Folder string `json:"folder"`
	// Obstacle, if set, is why it can be neither shown nor undone.
	Obstacle string `json:"obstacle"`
	Listing
}

// mostFilesOfStep bounds the files that are listed with a step. A preview lists all.
const mostFilesOfStep = 200

// Steps returns up to limit of a session's latest steps, newest first.
func (r *Rewinder) Steps(ctx context.Context, session string, limit int) ([]Step, error) {
	return visiting(ctx, r, func(v *visit) ([]Step, error) {
		found, err := v.Log.Sessions(v.user(), cmp.Or(session, "none"), 1)
		if len(found) == 0 {
			return []Step{}, err
		}
		rows, err := v.Log.Changing(v.user(), &found[0], limit)
		return v.steps(rows), err
	})
}

// effects holds what is known of the points in one folder.
type effects struct {
	changes map[undo.ID][]undo.Change
	err     error
}

func (v *visit) effectsIn(folder string, ids []undo.ID, patience time.Duration) (e effects) {
	project, err := v.project(folder)
	if err != nil {
		return effects{err: err}
	}
	ctx, cancel := context.WithTimeout(v.ctx, patience)
	defer cancel()
	looked := make(chan struct{})
	go func() {
		defer close(looked)
		// Without it, the latest action may show less than it did. Cutting it short would waste what it has read.
		if v.undoes(folder) {
			_ = project.Look(v.state.Life())
		}
	}()
	select {
	case <-looked:
	case <-ctx.Done():
	}
	e.changes, e.err = project.Effects(v.ctx, ids...)
	return e
}

func (v *visit) steps(rows []audit.Entry) []Step {
	ids := map[string][]undo.ID{}
	for i := range rows {
		for _, p := range rows[i].Points.List() {
			if p.ID != 0 {
				ids[p.Folder] = append(ids[p.Folder], undo.ID(p.ID))
			}
		}
	}
	known, namer := map[string]effects{}, v.newNamer()
	for folder := range ids {
		known[folder] = v.effectsIn(folder, ids[folder], lookPatience)
	}
	steps := make([]Step, len(rows))
	for i := range rows {
		row := &rows[i]
		steps[i] = Step{row.Seq, int64(row.Time), row.Summary, row.Result, row.Outcome, row.Kind == audit.KindChange, []Effect{}}
		for _, p := range row.Points.List() {
			changes, kept := known[p.Folder].changes[undo.ID(p.ID)]
			effect := Effect{Folder: p.Folder, Listing: namer.list(changes, (&point{row: row}).session(), mostFilesOfStep)}
			switch err := known[p.Folder].err; {
			case p.ID == 0:
				effect.Obstacle = present.EscapeLine(p.Unkept)
			case err != nil:
				effect.Obstacle = present.EscapeLine(err.Error())
			case !kept:
				effect.Obstacle = "it is no longer kept"
			}
			if !p.Shared || len(changes) > 0 {
				steps[i].Effects = append(steps[i].Effects, effect)
			}
		}
	}
	return steps
}
