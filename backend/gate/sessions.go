package gate

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/shirou/gopsutil/v4/process"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/settings"
	"byleave/backend/store"
)

// mostSessions bounds the sessions whose agents never said that they ended.
const mostSessions = 1000

type sessionKey struct {
	agent, name string
	// born tells a process from a later one with the same id.
	process int
	born    int64
}

type session struct {
	id  string
	key sessionKey
	// checkout is the worktree of the project that the session started in.
	project, checkout string
	projectNames      []string
	placement         atomic.Pointer[placement]
	started           time.Time
	lastHeard         atomic.Int64

	// The fields below are guarded by Gate.mu.
	mode action.Mode
	// onMode, if set, saves a change of mode for a session that outlives the gate.
	onMode  func(action.Mode) error
	waiting int
	ended   bool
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

func keyOf(c *action.Caller) sessionKey {
	return sessionKey{c.Agent, c.Session, c.Process, birth(c.Process)}
}

// sessionFor returns a caller's session and its present mode. If there is none
// and start is false, it returns one that has already ended.
func (g *Gate) sessionFor(c *action.Caller, start bool) (*session, action.Mode) {
	key := keyOf(c)
	g.mu.RLock()
	s, known := g.sessions[key]
	if known && g.active.fault == nil {
		defer g.mu.RUnlock()
		s.lastHeard.Store(time.Now().UnixMilli())
		return s, s.mode
	}
	g.mu.RUnlock()

	s = &session{id: uuid.NewString(), key: key, started: time.Now()}
	s.lastHeard.Store(s.started.UnixMilli())
	s.project, s.checkout = classify.Project(c.Folder, g.opts.Home)
	s.projectNames = org.Names(s.project)
	user, settingsErr := g.settings.Read(g.opts.DataDir, settings.User)

	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active.fault != nil {
		g.loadLocked()
	}
	if first, raced := g.sessions[key]; raced {
		return first, first.mode
	}
	if settingsErr == nil {
		s.mode = cmp.Or(g.opts.Mode, user.Mode, action.ModeManual)
	}
	// A session that began while the settings were broken would keep the wrong mode.
	if start && settingsErr == nil && g.active.who.User != "" {
		g.sessions[key] = s
		if len(g.sessions) > 2*g.prunedTo {
			g.pruneLocked()
		}
		g.opts.Changed.Notify()
	} else {
		s.ended = true
	}
	return s, s.mode
}

// pruneLocked ends the sessions whose process is gone, and past the limit, those silent longest.
func (g *Gate) pruneLocked() {
	newestFirst := slices.SortedFunc(maps.Values(g.sessions), func(a, b *session) int {
		return cmp.Compare(b.lastHeard.Load(), a.lastHeard.Load())
	})
	for i, s := range newestFirst {
		if s.waiting == 0 && (i >= mostSessions || birth(s.key.process) != s.key.born) {
			g.endLocked(s)
		}
	}
	g.prunedTo = len(g.sessions)
}

func (g *Gate) endLocked(s *session) {
	s.ended = true
	delete(g.sessions, s.key)
	g.active.memory.ForgetScope(judge.Scope{Owner: g.active.who, Session: s.id})
}

// EndSession ends a caller's session, with its cards and its session answers.
func (g *Gate) EndSession(c *action.Caller) {
	key := keyOf(c)
	g.mu.Lock()
	defer g.mu.Unlock()
	if s, known := g.sessions[key]; known {
		g.endLocked(s)
		g.cancelLocked(slices.DeleteFunc(slices.Clone(g.waiting), func(r *request) bool { return r.session != s }), "its session ended")
		g.opts.Changed.Notify()
	}
}

// Session describes a live session. Times are Unix milliseconds.
type Session struct {
	ID        string      `json:"id"`
	Agent     string      `json:"agent"`
	Project   string      `json:"project"`
	Mode      action.Mode `json:"mode"`
	StartedAt int64       `json:"startedAt"`
	HeardAt   int64       `json:"heardAt"`
}

// Sessions returns the live sessions, newest first.
func (d *Desk) Sessions() []Session {
	g := d.g
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pruneLocked()
	list := make([]Session, 0, len(g.sessions))
	for _, s := range g.sessions {
		list = append(list, Session{s.id, present.Brief(s.key.agent, nameLimit), s.project, s.mode, s.started.UnixMilli(), s.lastHeard.Load()})
	}
	slices.SortFunc(list, func(a, b Session) int { return cmp.Or(cmp.Compare(b.StartedAt, a.StartedAt), cmp.Compare(a.ID, b.ID)) })
	return list
}

// SetSessionMode changes a session's mode, for its later actions only.
func (d *Desk) SetSessionMode(id string, mode action.Mode) error {
	mode, err := d.g.PermittedMode(mode)
	if err != nil {
		return err
	}
	g := d.g
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.sessions {
		if s.id == id {
			if err := g.commitLocked("", "Set a session of "+s.key.agent+" to "+mode.Label(), func(*store.Tx) {}); err != nil {
				return err
			}
			if s.onMode != nil {
				if err := s.onMode(mode); err != nil {
					return err
				}
			}
			s.mode = mode
			g.opts.Changed.Notify()
			return nil
		}
	}
	return errors.New("that session has ended")
}

// Resume gives a caller's session the mode that was kept for it, and starts the
// session if need be. onMode hears of a change made in Settings; it runs with
// the gate locked, so it must not call the gate.
func (d *Desk) Resume(c *action.Caller, mode action.Mode, onMode func(action.Mode) error) {
	s, _ := d.g.sessionFor(c, true)
	d.g.mu.Lock()
	defer d.g.mu.Unlock()
	s.mode, s.onMode = mode, onMode
	d.g.opts.Changed.Notify()
}
