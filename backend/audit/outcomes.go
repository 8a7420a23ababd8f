package audit

import (
	"cmp"
	"slices"
)

// The outcomes of a call that the gate allowed.
const (
	Succeeded   = "succeeded"
	Failed      = "failed"
	Interrupted = "interrupted"
)

// outcomeRun is consecutive rows whose calls ended alike.
type outcomeRun struct {
	first, last int64
	outcome     string
}

// NoteOutcome says how the call that a row allowed has ended. It is stored a little later, and is not part of the chain.
func (l *Log) NoteOutcome(seq int64, outcome string) {
	l.outcomesMu.Lock()
	l.outcomes = append(l.outcomes, outcomeRun{seq, seq, outcome})
	l.outcomesMu.Unlock()
	l.noteGrowth()
}

// takeOutcomes returns the outcomes that are not stored yet, in as few runs as they make.
func (l *Log) takeOutcomes() (runs []outcomeRun) {
	l.outcomesMu.Lock()
	noted := l.outcomes
	l.outcomes = nil
	l.outcomesMu.Unlock()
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
