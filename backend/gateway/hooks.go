package gateway

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/rpc"
)

const (
	// combinedServer is the name under which agents are set up to reach all connectors.
	combinedServer = "byleave"
	// expectFor allows for an agent's own prompt between its hook and its call.
	expectFor    = time.Hour
	mostExpected = 256
)

// expectation is a call that a hook has seen on its way here.
type expectation struct {
	sessions  []*session
	tool      string
	arguments [sha256.Size]byte
	caller    action.Caller
	until     time.Time
}

func (g *Gateway) register(s *session) (unregister func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.sessions == nil {
		g.sessions = map[*session]struct{}{}
	}
	g.sessions[s] = struct{}{}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.sessions, s)
	}
}

// Expect reports whether a call that a hook has seen is bound for this gateway.
// If so, the hook lets it by, and it gets its one card here, in the hook's session.
//
// A server's name proves nothing, as any project can define one called "byleave".
// The same agent must be connected here from the same project, with that tool on offer.
func (g *Gateway) Expect(caller action.Caller, serverAndTool string, arguments json.RawMessage) bool {
	g.mu.Lock()
	open := slices.Collect(maps.Keys(g.sessions))
	g.mu.Unlock()
	e := expectation{caller: caller, until: time.Now().Add(expectFor)}
	// The hook's deadline passes with the hook.
	e.caller.Deadline = time.Time{}
	for _, s := range open {
		if tool := s.offers(&caller, serverAndTool); tool != "" {
			e.sessions, e.tool = append(e.sessions, s), tool
		}
	}
	if e.sessions == nil {
		return false
	}
	e.arguments = rpc.Fingerprint(arguments)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expected = slices.DeleteFunc(g.expected, func(old expectation) bool { return time.Now().After(old.until) })
	g.expected = append(g.expected[max(0, len(g.expected)-mostExpected+1):], e)
	return true
}

// offers returns the session's name for a tool that a hook names, or "" if the session is not that hook's agent's.
func (s *session) offers(hook *action.Caller, serverAndTool string) string {
	s.mu.Lock()
	own, shown := s.client.Caller, s.shown
	s.mu.Unlock()
	wanted, ours := strings.CutPrefix(plain(serverAndTool), plain(cmp.Or(s.only, combinedServer))+"_")
	if !ours || shown == nil || own.Agent != hook.Agent || !sameProject(own.Folder, hook.Folder) {
		return ""
	}
	if i := slices.IndexFunc(shown.names, func(name string) bool { return plain(name) == wanted }); i >= 0 {
		return shown.names[i]
	}
	return ""
}

// plain undoes the different ways in which agents respell a name.
func plain(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
}

func sameProject(a, b string) bool {
	home, err := os.UserHomeDir()
	projectA, _ := classify.Project(a, home)
	projectB, _ := classify.Project(b, home)
	return err == nil && projectA == projectB
}

// callerOf returns who is making a call: the conversation whose hook saw it, or else the connection itself.
func (s *session) callerOf(tool string, arguments json.RawMessage) action.Caller {
	own, g := s.agent().Caller, s.gateway
	g.mu.Lock()
	defer g.mu.Unlock()
	given := sync.OnceValue(func() [sha256.Size]byte { return rpc.Fingerprint(arguments) })
	for i, e := range slices.Backward(g.expected) {
		if e.tool == tool && slices.Contains(e.sessions, s) && e.arguments == given() {
			g.expected = slices.Delete(g.expected, i, i+1)
			return e.caller
		}
	}
	return own
}
