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

// Choice is a remembered answer or, with Words, an Allow pattern, or with Mode, a project's default mode.
type Choice struct {
	ID string
	// Project is empty for an answer that holds everywhere.
	Project string
	Digest  Digest
	Words   []string
	Mode    action.Mode
}

// Memory indexes one identity's choices. It never changes, and a nil Memory is empty.
type Memory struct {
	owner    Identity
	key      []byte
	answers  map[string]map[Digest]string
	patterns map[string][]Choice
	modes    map[string]Choice
}

// NewMemory returns an empty memory whose digests depend on key.
func NewMemory(owner Identity, key []byte) *Memory {
	return &Memory{owner: owner, key: key, answers: map[string]map[Digest]string{}, patterns: map[string][]Choice{}, modes: map[string]Choice{}}
}

// With returns a memory that holds some more choices.
func (m *Memory) With(choices ...Choice) *Memory {
	next := &Memory{m.owner, m.key, maps.Clone(m.answers), maps.Clone(m.patterns), maps.Clone(m.modes)}
	copied := map[string]bool{}
	for _, c := range choices {
		if c.Mode != "" {
			next.modes[c.Project] = c
			continue
		}
		if c.Words != nil {
			next.patterns[c.Project] = append(slices.Clip(next.patterns[c.Project]), c)
			continue
		}
		if !copied[c.Project] {
			copied[c.Project], next.answers[c.Project] = true, make(map[Digest]string, len(m.answers[c.Project])+1)
			maps.Copy(next.answers[c.Project], m.answers[c.Project])
		}
		next.answers[c.Project][c.Digest] = c.ID
	}
	return next
}

// Digest returns the keyed digest of a part's Key.
func (m *Memory) Digest(partKey string) Digest {
	mac := hmac.New(sha256.New, m.key)
	mac.Write([]byte(partKey))
	return Digest(mac.Sum(nil))
}

// Holds reports whether exactly this answer or pattern is remembered.
func (m *Memory) Holds(project string, digest Digest) bool {
	return m.answers[project][digest] != "" || m.modes[project].Digest == digest || slices.ContainsFunc(m.patterns[project], func(c Choice) bool { return c.Digest == digest })
}

// PatternFor returns the id of a project's Allow pattern that matches some words, or "".
func (m *Memory) PatternFor(project string, words []string) string {
	for _, pattern := range m.patterns[project] {
		if MatchWords(pattern.Words, words) {
			return pattern.ID
		}
	}
	return ""
}

// ProjectMode returns the choice that gives a project's new sessions their mode, which is zero if there is none.
func (s *Snapshot) ProjectMode(project string) Choice {
	if s.Memory == nil || s.Limits.NoRemembering {
		return Choice{}
	}
	return s.Memory.modes[project]
}

// remembers reports whether choices can be made.
func (h hearing) remembers() bool { return !h.Limits.NoRemembering && h.Routine == nil }

// recalls reports whether choices that were made count.
func (h hearing) recalls() bool {
	return h.remembers() && h.Memory != nil && h.Memory.owner == h.Who && !h.Tool.Changed
}

// recall reports whether a choice covers the part, with its id if it is a stored one.
func (h hearing) recall(p *Part, sessionOnly bool) (id string, covered bool) {
	if p.Key == "" || !h.recalls() || len(h.Allowed)+len(h.Memory.answers) == 0 {
		return "", false
	}
	digest := h.Memory.Digest(h.key(p))
	if h.Allowed[digest] || sessionOnly {
		return "", h.Allowed[digest]
	}
	if id = h.Memory.answers[p.Project][digest]; id == "" {
		id = h.Memory.answers[""][digest]
	}
	return id, id != ""
}

// recallPattern returns the id of an Allow pattern that covers the part, or "".
func (h hearing) recallPattern(p *Part) string {
	if !h.recalls() || p.Project == "" || p.ChangesOutside {
		return ""
	}
	for _, pattern := range h.Memory.patterns[p.Project] {
		if p.matches(pattern.Words) && h.lifts(pattern.Words, p) {
			return pattern.ID
		}
	}
	return ""
}
