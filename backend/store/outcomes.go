package store

import (
	"cmp"
	"slices"
)

// outcomeRun is consecutive rows whose calls ended alike.
type outcomeRun struct {
	first, last int64
	outcome     string
}

// NoteOutcome says how the call that a row allowed has ended. It is stored a little later, and is not part of the chain.
func (s *Store) NoteOutcome(seq int64, outcome string) {
	s.outcomesMu.Lock()
	s.outcomes = append(s.outcomes, outcomeRun{seq, seq, outcome})
	s.outcomesMu.Unlock()
	s.noteGrowth()
}

// takeOutcomes returns the outcomes that are not stored yet, in as few runs as they make.
func (s *Store) takeOutcomes() (runs []outcomeRun) {
	s.outcomesMu.Lock()
	noted := s.outcomes
	s.outcomes = nil
	s.outcomesMu.Unlock()
	slices.SortFunc(noted, func(a, b outcomeRun) int { return cmp.Compare(a.first, b.first) })
	for _, next := range noted {
		if n := len(runs); n > 0 && runs[n-1].outcome == next.outcome && runs[n-1].last+1 == next.first {
			runs[n-1].last = next.last
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}
