package gate

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	mostSessionsListed = 1000
	// mostRelabelled bounds the sessions whose files are looked at again because they are listed.
	mostRelabelled = 20
)

// SessionInfo describes a live session. Times are Unix milliseconds.
type SessionInfo struct {
	ID        string      `json:"id"`
	Agent     string      `json:"agent"`
	Project   string      `json:"project"`
	Mode      action.Mode `json:"mode"`
	StartedAt int64       `json:"startedAt"`
	HeardAt   int64       `json:"heardAt"`
	// Name and Branch are fit to show, and empty where unknown. They follow a moment after a change.
	Name   string `json:"name"`
	Branch string `json:"branch"`
	// Waiting counts its cards.
	Waiting int `json:"waiting"`
}

// Sessions returns the live sessions that were last heard from, newest first.
func (d *Desk) Sessions() []SessionInfo {
	d.g.prune()
	list := []SessionInfo{}
	for _, s := range d.g.sessions.all() {
		project := cmp.Or(s.origin.Load(), &judge.Place{Project: s.folder}).Project
		label := s.label.get()
		list = append(list, SessionInfo{s.id, s.agent, project, s.terms.Load().mode, s.started.UnixMilli(), s.lastHeard.Load(), label.name, label.branch, int(s.waiting.Load())})
	}
	slices.SortFunc(list, func(a, b SessionInfo) int { return cmp.Compare(b.HeardAt, a.HeardAt) })
	list = list[:min(len(list), mostSessionsListed)]
	for i := range list {
		list[i].Agent = present.Brief(list[i].Agent, audit.NameLimit)
		if s := d.g.sessions.find(list[i].ID); s != nil && i < mostRelabelled {
			d.g.relabel(s)
		}
	}
	slices.SortFunc(list, func(a, b SessionInfo) int {
		return cmp.Or(cmp.Compare(b.StartedAt, a.StartedAt), cmp.Compare(a.ID, b.ID))
	})
	return list
}

// SetSessionMode changes a session's mode, for its later actions only.
func (d *Desk) SetSessionMode(id string, picked action.Mode) error {
	g := d.g
	mode, err := g.opts.Rules.PermittedMode(picked)
	if err != nil {
		return err
	}
	g.sessions.modeMu.Lock()
	defer g.sessions.modeMu.Unlock()
	s := g.sessions.find(id)
	if s == nil {
		return errors.New("that session has ended")
	}
	err = g.opts.Rules.Commit(s.who, store.Change{By: store.ByPerson, What: "Set a session of " + s.agent + " to " + mode.Label(), Write: func(tx *store.Tx) {
		if s.saveMode != nil {
			s.saveMode(tx, mode)
		} else {
			tx.SetSessionMode([]byte(id), mode)
		}
	}})
	if err == nil {
		s.revise(func(t *terms) { t.mode, t.stored, t.open, t.elsewhere = mode, s.saveMode == nil, false, "" })
		g.opts.Changed.Notify()
	}
	return err
}

// Hosting is the terms of a session that the app runs itself.
type Hosting struct {
	// Mode is the one that was kept for it, or empty for that of new sessions. SaveMode keeps a change.
	Mode     action.Mode
	SaveMode func(*store.Tx, action.Mode)
	// OfProject is set if Mode is the project's own, which loosens nothing outside it.
	OfProject bool
	// Routine, if set, is the list that it is judged by. What would ask is then Held,
	// unless HeldUntil gives it a card after all, which lasts until then.
	Routine   *judge.Routine
	HeldUntil time.Time
}

// Host returns the session of a chat or a routine's run, which it starts on these terms if need be.
func (d *Desk) Host(who judge.Identity, c action.Caller, h Hosting) (*Session, error) {
	state := d.g.opts.Rules.Current()
	if who.User == "" || who != state.Who {
		return nil, store.ErrSignedOut
	}
	s := newSession(state, sessionID(state, &c, 0, true), &c)
	s.heldUntil, s.saveMode = h.HeldUntil, h.SaveMode
	usual := d.g.opts.Rules.DefaultMode(state)
	t := &terms{mode: cmp.Or(h.Mode, usual), routine: h.Routine}
	if h.OfProject {
		t.elsewhere = usual
	}
	s.terms.Store(t)
	s = d.g.list(s)
	s.lastHeard.Store(time.Now().UnixMilli())
	return s, nil
}
