// Package gate looks at what a request would do, has it judged, holds it while a
// person decides, and logs every decision before the caller hears it.
//
// It has two doors. A [Gate] can ask and tighten, and is all that the agents'
// side ever holds. A [Desk] can answer and loosen, and is for the person's side.
//
// Each request is handled by its caller's goroutine from start to end. The locks
// here guard lists, and none is held across the disk.
package gate

import (
	"sync/atomic"
	"time"

	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/settings"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Options configure a gate.
type Options struct {
	Store *store.Store
	Rules *rules.Book
	Log   *audit.Log
	// Home is the user's home folder, and DataDir Byleave's own.
	Home, DataDir string
	// Unattended refuses what would ask, because nobody could answer.
	Unattended bool
	// Changed fires when anything that the person sees changes.
	Changed *watch.Signal
}

// Gate is the agents' door.
type Gate struct {
	opts     Options
	sessions sessions
	queue    queue
	created  creations
	passes   passes
	selfTest selfTest
	points   points

	settings settings.Cache
	remotes  remoteCache
	// stalled counts the looks at the file system that were given up on, and have not returned.
	stalled atomic.Int32
	// gathering holds a token for each gathering of evidence that is under way.
	gathering chan struct{}
	sandbox   atomic.Pointer[sandboxTest]
}

// Desk is the person's door.
type Desk struct {
	g *Gate
}

// New opens a gate.
func New(opts Options) (*Gate, *Desk) {
	g := &Gate{opts: opts, sessions: sessions{byID: map[string]*Session{}}, gathering: make(chan struct{}, mostGathering)}
	opts.Rules.AfterDefaultMode = g.keepStricterModes
	return g, &Desk{g}
}

// Close ends every session and card, and gives the cards a moment to be logged.
func (d *Desk) Close() {
	d.g.opts.Rules.Close()
	defer d.g.points.close()
	patience := time.After(2 * time.Second)
	for _, r := range d.g.queue.all() {
		select {
		case <-r.done:
		case <-patience:
			return
		}
	}
}

// Status says who is signed in and how many cards wait.
type Status struct {
	Who judge.Identity
	// User and Organization are names, empty while nobody is signed in.
	User, Organization string
	Waiting            int
	// Obstacle, if set, is why everything is refused.
	Obstacle string
	// Policy is set if the active organization's policy comes from elsewhere.
	Policy *client.PolicyStatus
}

// Status returns the gate's present state.
func (g *Gate) Status() Status {
	s := g.opts.Rules.Current()
	status := Status{Who: s.Who, User: s.User.Name, Organization: s.Organization.Name, Waiting: len(g.queue.cards()), Obstacle: s.Obstacle}
	if o := s.Organization; o.PublicKey != "" {
		status.Policy = &client.PolicyStatus{Version: s.Policy.Version, AgeSeconds: int64(time.Since(time.UnixMilli(o.CheckedAt)).Seconds()), Problem: o.Problem}
	}
	return status
}

// Who returns who is signed in.
func (g *Gate) Who() judge.Identity { return g.opts.Rules.Latest().Who }

// LastHeard says when each agent last asked, in Unix milliseconds.
func (g *Gate) LastHeard() map[string]int64 {
	heard, _ := g.opts.Log.LastHeard(g.Who().User) // without the log, the sessions still tell
	for _, s := range g.sessions.all() {
		agent := present.Brief(s.agent, audit.NameLimit)
		heard[agent] = max(heard[agent], s.lastHeard.Load())
	}
	return heard
}
