package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"byleave/backend/action"
	"byleave/backend/rules"
	"byleave/backend/store"
)

// longestSilence ends a session whose agent never said that it ended. No number of other
// sessions does, as it would then come back with another mode.
const longestSilence = 30 * 24 * time.Hour

// sessions holds the live ones.
type sessions struct {
	mu   sync.RWMutex
	byID map[string]*Session
	// pruneAt is the count at which dead ones are next looked for.
	pruneAt int
	// modeMu keeps a mode in the store the same as in its session.
	modeMu sync.Mutex
}

func (all *sessions) find(id string) *Session {
	all.mu.RLock()
	defer all.mu.RUnlock()
	if s := all.byID[id]; s != nil && s.life.Err() == nil {
		return s
	}
	return nil
}

func (all *sessions) all() []*Session {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(all.byID)), func(s *Session) bool { return s.life.Err() != nil })
}

func init() {
	// Without this, a process's start time wobbles inside containers.
	process.EnableBootTimeCache(true)
}

// birth returns when a process started, or 0 if there is no such process.
func birth(pid int) int64 {
	if pid == 0 {
		return 0
	}
	born, _ := (&process.Process{Pid: int32(pid)}).CreateTime()
	return born
}

// sessionID keeps hosted sessions apart from any that a caller could name.
func sessionID(state *rules.State, c *action.Caller, born int64, hosted bool) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %d %t", state.Who.User, state.Who.Organization, c.Agent, c.Session, c.Process, born, hosted))
	return hex.EncodeToString(sum[:16])
}

func newSession(state *rules.State, id string, c *action.Caller) *Session {
	s := &Session{id: id, agent: c.Agent, folder: c.Folder, who: state.Who, logUser: state.LogUser, started: time.Now(), life: state.Life()}
	s.lastHeard.Store(s.started.UnixMilli())
	return s
}

// sessionFor returns an outside caller's session. If there is none and start is false, it returns one that nothing else sees.
func (g *Gate) sessionFor(state *rules.State, c *action.Caller, start bool) *Session {
	born := birth(c.Process)
	id := sessionID(state, c, born, false)
	if s := g.sessions.find(id); s != nil {
		return s
	}
	s := newSession(state, id, c)
	stored, err := g.opts.Store.SessionMode([]byte(id))
	s.outside, s.process, s.born, s.fault = true, c.Process, born, cmp.Or(err, state.SettingsError())
	s.terms.Store(&terms{mode: cmp.Or(stored, g.opts.Rules.DefaultMode(state)), stored: stored != "", open: stored == ""})
	// A session that began while the settings were broken would keep the wrong mode.
	if !start || s.fault != nil || state.Who.User == "" {
		return s
	}
	return g.list(s)
}

// list starts a session, and returns it or the one that got there first.
func (g *Gate) list(s *Session) *Session {
	all := &g.sessions
	all.mu.Lock()
	defer all.mu.Unlock()
	if first := all.byID[s.id]; first != nil && first.life.Err() == nil {
		return first
	}
	s.life, s.end = context.WithCancelCause(s.life)
	s.listed, all.byID[s.id] = true, s
	context.AfterFunc(s.life, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if all.byID[s.id] == s {
			delete(all.byID, s.id)
		}
		g.opts.Changed.Notify()
	})
	if len(all.byID) > all.pruneAt {
		all.pruneAt = 2*len(all.byID) + 16
		go g.prune()
	}
	g.opts.Changed.Notify()
	return s
}

// prune ends the sessions whose process is gone, or that have long been silent.
func (g *Gate) prune() {
	for _, s := range g.sessions.all() {
		if !s.busy() && (birth(s.process) != s.born || time.Since(time.UnixMilli(s.lastHeard.Load())) > longestSilence) {
			g.close(s)
		}
	}
}

// keepStricterModes follows a change of the default. It stores the mode of each outside session that a restart would now loosen.
func (g *Gate) keepStricterModes() {
	g.sessions.modeMu.Lock()
	defer g.sessions.modeMu.Unlock()
	next := slices.Index(action.Modes, g.opts.Rules.DefaultMode(g.opts.Rules.Latest()))
	var kept []*Session
	for _, s := range g.sessions.all() {
		if t := s.terms.Load(); s.outside && !t.stored && t.elsewhere == "" && slices.Index(action.Modes, t.mode) < next {
			kept = append(kept, s)
			s.revise(func(t *terms) { t.stored = true })
		}
	}
	if len(kept) == 0 {
		return
	}
	err := g.opts.Store.Update(func(tx *store.Tx) {
		for _, s := range kept {
			tx.SetSessionMode([]byte(s.id), s.terms.Load().mode)
		}
	})
	if err != nil {
		slog.Warn("could not keep the modes of sessions", "error", err)
	}
}

// EndSession ends an outside caller's session, with its cards and its session answers.
func (g *Gate) EndSession(c *action.Caller) {
	// One that has not asked since a restart is not listed, but may have a stored mode.
	g.close(g.sessionFor(g.opts.Rules.Latest(), c, false))
}

func (g *Gate) close(s *Session) {
	if s.terms.Load().stored {
		// If this fails, a session of the same name only finds the mode that the person gave it.
		_ = g.opts.Store.Update(func(tx *store.Tx) { tx.SetSessionMode([]byte(s.id), "") })
	}
	if s.listed {
		s.End()
	}
}
