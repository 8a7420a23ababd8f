package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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
	stored, chosen, err := g.opts.Store.SessionMode([]byte(id))
	s.process, s.born, s.fault = c.Process, born, cmp.Or(err, state.SettingsError())
	t := &terms{mode: g.opts.Rules.DefaultMode(state), open: true}
	// After a restart, a session never comes back in a looser mode than it began in.
	if chosen || stored != "" && slices.Index(action.Modes, stored) < slices.Index(action.Modes, t.mode) {
		t = &terms{mode: stored}
	}
	s.terms.Store(t)
	// A session that began while the settings were broken would keep the wrong mode.
	if !start || s.fault != nil || state.Who.User == "" {
		return s
	}
	if s.fault = g.opts.Store.UpdateOnce(func(tx *store.Tx) { tx.BeginSession([]byte(id), t.mode) }); s.fault != nil {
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
		go func() {
			g.prune()
			// Those that a restart cut off are in no list. If this fails, it is tried again.
			_ = g.opts.Store.UpdateOnce(func(tx *store.Tx) { tx.ForgetSessions(time.Now().Add(-longestSilence)) })
		}()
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

// EndSession ends an outside caller's session, with its cards and its session answers.
func (g *Gate) EndSession(c *action.Caller) {
	// One that has not asked since a restart is not listed, but may have a stored mode.
	g.close(g.sessionFor(g.opts.Rules.Latest(), c, false))
}

func (g *Gate) close(s *Session) {
	// If this fails, a session of the same name only finds the mode that this one had.
	_ = g.opts.Store.UpdateOnce(func(tx *store.Tx) { tx.EndSession([]byte(s.id)) })
	if s.listed {
		s.End()
	}
}
