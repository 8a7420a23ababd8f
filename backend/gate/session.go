package gate

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/rules"
	"byleave/backend/store"
)

// Session is a chat, a routine's run, an agent's conversation, an MCP connection or a shell.
// Whoever holds one can end it or narrow it, and no more.
type Session struct {
	// id is a digest of what names the session, so it stays the same across a restart.
	id, agent, folder string
	who               judge.Identity
	logUser           string
	// process, if set, is the one whose life it shares. born tells that from a later one with its id.
	process int
	born    int64
	started time.Time
	// listed is false for one that serves a single request.
	listed bool
	// outside is false for one that the app runs itself.
	outside bool
	// fault is set if its mode could not be read.
	fault error

	heldUntil time.Time
	saveMode  func(*store.Tx, action.Mode)

	life context.Context
	end  context.CancelCauseFunc

	terms     atomic.Pointer[terms]
	origin    atomic.Pointer[judge.Place]
	lastHeard atomic.Int64
	waiting   atomic.Int32
	// running counts the contained commands whose callers wait for them.
	running atomic.Int32
	berth   berth
	label   labeller

	unfinished unfinished
}

// terms are what the person has settled for a session. They are replaced, never changed.
type terms struct {
	mode action.Mode
	// open is set until the project is known, whose own default may take the place of mode.
	// elsewhere is then the one that it replaced.
	open      bool
	elsewhere action.Mode
	// stored is set once the store holds the mode of an outside session.
	stored  bool
	routine *judge.Routine
	allowed map[judge.Digest]bool
	// tools holds the connector and tool of each answer that is for one.
	tools map[judge.Digest][2]string
}

// ID names the session to the [Desk] and in the log.
func (s *Session) ID() string { return s.id }

// Life ends, with a [rules.Ended], when the session does.
func (s *Session) Life() context.Context { return s.life }

// End ends the session, with its cards and its session answers.
func (s *Session) End() { s.end(rules.Ended("its session ended")) }

// Narrow takes from a routine's session the writes that are not on another list.
func (s *Session) Narrow(list *judge.Routine) {
	s.revise(func(t *terms) { t.routine = t.routine.Within(list) })
}

func (s *Session) revise(change func(*terms)) {
	for {
		old := s.terms.Load()
		next := *old
		if change(&next); s.terms.CompareAndSwap(old, &next) {
			return
		}
	}
}

// settleMode gives a new session its project's own mode, if that has one.
func (s *Session) settleMode(state *rules.State) *terms {
	if origin := s.origin.Load(); origin != nil {
		s.revise(func(t *terms) {
			if own := state.ProjectMode(origin.Project).Mode; t.open && own != "" {
				t.mode, t.elsewhere = own, t.mode
			}
			t.open = false
		})
	}
	return s.terms.Load()
}

// allow remembers parts until the session ends.
func (s *Session) allow(parts iter.Seq2[*judge.Part, judge.Digest]) {
	s.revise(func(t *terms) {
		allowed, tools := map[judge.Digest]bool{}, map[judge.Digest][2]string{}
		maps.Copy(allowed, t.allowed)
		maps.Copy(tools, t.tools)
		for part, digest := range parts {
			if allowed[digest] = true; part.Kind == action.KindTool {
				tools[digest] = [2]string{part.Connector, part.Tool}
			}
		}
		t.allowed, t.tools = allowed, tools
	})
}

// ForgetTools ends every session's answers for some of a connector's tools.
func (g *Gate) ForgetTools(connector string, tools []string) {
	for _, s := range g.sessions.all() {
		s.revise(func(t *terms) {
			t.allowed = maps.Clone(t.allowed)
			maps.DeleteFunc(t.allowed, func(digest judge.Digest, _ bool) bool {
				return t.tools[digest][0] == connector && slices.Contains(tools, t.tools[digest][1])
			})
		})
	}
}
