package gate

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/judge"
)

// mostCreations bounds what is kept. Forgetting only makes a clean-up ask as a deletion.
const mostCreations = 10_000

// creations knows which session made which paths, while they hold nobody else's work.
type creations struct {
	mu     sync.Mutex
	makers map[string]*Session
}

// by reports whether a session made a path, or a folder above it.
func (c *creations) by(s *Session, path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byLocked(s, path)
}

func (c *creations) byLocked(s *Session, path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if maker := c.makers[path]; maker != nil {
			return maker == s
		}
	}
	return false
}

// note follows the parts of an action that was released.
func (c *creations) note(s *Session, parts []judge.Part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.makers == nil || len(c.makers) > mostCreations {
		c.makers = map[string]*Session{}
	}
	for i := range parts {
		// What is moved keeps its owner.
		movesWork := slices.ContainsFunc(parts[i].Paths, func(p action.Path) bool { return p.Access == action.Deletes && !c.byLocked(s, p.Resolved) })
		var removed []string
		for _, p := range parts[i].Paths {
			switch {
			case p.Access == action.Reads:
			case p.Access == action.Deletes:
				removed = append(removed, p.Resolved)
			case movesWork || !p.New && !c.byLocked(s, p.Resolved):
				c.disown(p.Resolved, nil)
			default:
				c.disown(p.Resolved, s)
				c.makers[p.Resolved] = s
			}
		}
		c.forget(removed)
	}
}

// disown forgets who made a path and the folders above it, unless that is except.
func (c *creations) disown(path string, except *Session) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if c.makers[path] != except {
			delete(c.makers, path)
		}
	}
}

// forget drops what was removed, since whatever takes its place may be anybody's.
func (c *creations) forget(removed []string) {
	if len(removed)*len(c.makers) > 100*mostCreations {
		clear(c.makers)
	} else if len(removed) > 0 {
		maps.DeleteFunc(c.makers, func(path string, _ *Session) bool {
			return slices.ContainsFunc(removed, func(gone string) bool { return place.Within(path, gone) })
		})
	}
}
