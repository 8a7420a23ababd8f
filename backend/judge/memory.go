package judge

import (
	"crypto/hmac"
	"crypto/sha256"
	"maps"
	"slices"

	"byleave/backend/action"
)

// Digest stands for an action's exact key without revealing it.
type Digest [sha256.Size]byte

// Scope is where a choice holds. With no Project and no Session, it holds
// wherever its owner works.
type Scope struct {
	Owner   Identity
	Project string
	Session string
}

// Memory indexes remembered choices and Allow patterns. A nil Memory is empty.
// It is not safe to change while a decision reads it.
type Memory struct {
	key      []byte
	choices  map[Scope]map[Digest]string
	patterns map[Scope][]allowPattern
}

type allowPattern struct {
	id    string
	words []string
}

// NewMemory returns an empty memory whose digests depend on key.
func NewMemory(key []byte) *Memory {
	return &Memory{key: key, choices: map[Scope]map[Digest]string{}, patterns: map[Scope][]allowPattern{}}
}

// Digest returns the keyed digest of a part's Key.
func (m *Memory) Digest(partKey string) Digest {
	mac := hmac.New(sha256.New, m.key)
	mac.Write([]byte(partKey))
	return Digest(mac.Sum(nil))
}

// Remember adds the choice called id.
func (m *Memory) Remember(id string, scope Scope, digest Digest) {
	if m.choices[scope] == nil {
		m.choices[scope] = map[Digest]string{}
	}
	m.choices[scope][digest] = id
}

// RememberPattern adds the Allow pattern called id.
func (m *Memory) RememberPattern(id string, scope Scope, words []string) {
	m.patterns[scope] = append(m.patterns[scope], allowPattern{id, words})
}

// Holds reports whether exactly this choice is remembered.
func (m *Memory) Holds(scope Scope, digest Digest) bool {
	return m.choices[scope][digest] != ""
}

// Forget drops the choices and patterns with these ids.
func (m *Memory) Forget(ids ...string) {
	gone := make(map[string]bool, len(ids))
	for _, id := range ids {
		gone[id] = true
	}
	for _, choices := range m.choices {
		maps.DeleteFunc(choices, func(_ Digest, id string) bool { return gone[id] })
	}
	for scope, patterns := range m.patterns {
		m.patterns[scope] = slices.DeleteFunc(patterns, func(p allowPattern) bool { return gone[p.id] })
	}
}

// ForgetDigest drops one action's choices in every scope.
func (m *Memory) ForgetDigest(digest Digest) {
	for _, choices := range m.choices {
		delete(choices, digest)
	}
}

// ForgetScope drops every choice in exactly this scope, as when a session ends.
func (m *Memory) ForgetScope(scope Scope) { delete(m.choices, scope) }

// scopes lists where to look for a choice: the session first.
func (f *Facts) scopes() [3]Scope {
	return [3]Scope{{Owner: f.Who, Session: f.Session}, {Owner: f.Who, Project: f.Project}, {Owner: f.Who}}
}

// recall returns the id of a choice that covers the part, or "".
func (f *Facts) recall(p *action.Part, sessionOnly bool) string {
	if f.Memory == nil || len(f.Memory.choices) == 0 || p.Key == "" || !f.remembers() {
		return ""
	}
	digest := f.Memory.Digest(p.Key)
	for _, scope := range f.scopes() {
		if sessionOnly && scope.Session == "" {
			break
		}
		if id := f.Memory.choices[scope][digest]; id != "" {
			return id
		}
	}
	return ""
}

// recallPattern returns the id of an Allow pattern that covers the part, or "".
func (f *Facts) recallPattern(p *action.Part) string {
	if f.Memory == nil || p.Words == nil || !f.remembers() {
		return ""
	}
	for _, scope := range f.scopes() {
		for _, pattern := range f.Memory.patterns[scope] {
			if MatchWords(pattern.words, p.Words) {
				return pattern.id
			}
		}
	}
	return ""
}
