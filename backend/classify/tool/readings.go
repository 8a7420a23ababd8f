package tool

import (
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// mostKeptBytes bounds the definitions whose readings are kept.
const mostKeptBytes = 8 << 20

// readings spares each call of a tool the reading of its description.
var readings readingCache

type readingCache struct {
	mu     sync.Mutex
	byText map[definitionText]reading
	bytes  int
}

type definitionText struct{ name, description, schema string }

type reading struct {
	words []string
	class action.Class
}

func (c *readingCache) of(t action.Tool) (words []string, class action.Class) {
	c.mu.Lock()
	r, kept := c.byText[definitionText{t.Name, t.Description, string(t.InputSchema)}]
	c.mu.Unlock()
	if kept {
		return r.words, r.class
	}
	r.words = verb.Split(t.Name)
	r.class = ownReading(r.words, t)

	const overhead = 256
	size := overhead + len(t.Name) + len(t.Description) + len(t.InputSchema)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += size; c.byText == nil || c.bytes > mostKeptBytes {
		c.byText, c.bytes = map[definitionText]reading{}, size
	}
	c.byText[definitionText{t.Name, t.Description, string(t.InputSchema)}] = r
	return r.words, r.class
}
