package gate

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/judge"
)

const (
	// mostCreations bounds what is kept, and what one request looks at. Past it, a clean-up only asks as a deletion.
	mostCreations = 10_000
	// fileClockLag is how far a file's time can be behind the clock.
	fileClockLag = 20 * time.Millisecond
)

// creations knows which session made which paths, while they hold nobody else's work.
type creations struct {
	mu     sync.Mutex
	makers map[string]creation
}

type creation struct {
	by *Session
	at time.Time
}

// proof returns a test, for one request, of whether a session made all that is at and below a path.
func (c *creations) proof(s *Session) func(path string) bool {
	looks := 0
	return func(path string) bool {
		c.mu.Lock()
		made := c.findLocked(path)
		c.mu.Unlock()
		// A script or the person may have moved work there unseen. It would have kept its earlier time.
		return made.by == s && filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
			if looks++; err != nil || looks > mostCreations {
				return fs.ErrInvalid
			}
			if info, err := entry.Info(); err != nil || info.ModTime().Before(made.at.Add(-fileClockLag)) {
				return fs.ErrInvalid
			}
			return nil
		}) == nil
	}
}

// findLocked returns the making of a path, or of the nearest folder above it.
func (c *creations) findLocked(path string) creation {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if made, known := c.makers[path]; known {
			return made
		}
	}
	return creation{}
}

// note follows the parts of an action that was released.
func (c *creations) note(s *Session, parts []judge.Part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.makers == nil || len(c.makers) > mostCreations {
		c.makers = map[string]creation{}
	}
	leaves := func(p action.Path) bool { return p.Moved || p.Access == action.Deletes }
	for i := range parts {
		// What is moved keeps its owner and its time.
		movesWork, at := false, time.Now()
		for _, p := range parts[i].Paths {
			if made := c.findLocked(p.Resolved); leaves(p) && made.by != s {
				movesWork = true
			} else if leaves(p) && made.at.Before(at) {
				at = made.at
			}
		}
		var removed []string
		for _, p := range parts[i].Paths {
			switch {
			case p.Access == action.Reads:
			case leaves(p):
				removed = append(removed, p.Resolved)
			case movesWork || !p.New && c.findLocked(p.Resolved).by != s:
				c.disown(p.Resolved, nil)
			case p.New:
				if c.disown(p.Resolved, s); !p.Guessed {
					c.makers[p.Resolved] = creation{s, at}
				}
			}
		}
		c.forget(removed)
	}
}

// disown forgets who made a path and the folders above it, unless that is except.
func (c *creations) disown(path string, except *Session) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if c.makers[path].by != except {
			delete(c.makers, path)
		}
	}
}

// forget drops what was removed, since whatever takes its place may be anybody's.
func (c *creations) forget(removed []string) {
	if len(removed)*len(c.makers) > 100*mostCreations {
		clear(c.makers)
	} else if len(removed) > 0 {
		maps.DeleteFunc(c.makers, func(path string, _ creation) bool {
			return slices.ContainsFunc(removed, func(gone string) bool { return place.Within(path, gone) })
		})
	}
}
