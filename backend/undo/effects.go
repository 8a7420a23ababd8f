package undo

import (
	"context"
	"maps"
	"slices"
)

// Effects lists what the actions and undos that some points were taken before have changed. A point that is gone has no entry.
func (p *Project) Effects(ctx context.Context, ids ...ID) (effects map[ID][]Change, err error) {
	effects = map[ID][]Change{}
	describe := p.describer()
	err = p.reading(nil, func(s *store) error {
		all, err := s.timeline(ctx)
		for i := 0; i < len(ids) && err == nil; i++ {
			if from, known := all.index(ids[i]); known {
				effects[ids[i]], err = s.effect(ctx, all.between(from, all.endOf(from)), describe)
			}
		}
		return err
	})
	return effects, err
}

func (s *store) effect(ctx context.Context, h *history, describe func(step, Authors) Change) (changes []Change, err error) {
	h.closes = true
	if err := s.readRecords(ctx, h); err != nil {
		return nil, err
	}
	opening := h.points[h.from]
	for _, path := range slices.Sorted(maps.Keys(h.records)) {
		before, after := h.at(h.from, path), h.at(h.to, path)
		if before == after || !opening.sees(path) {
			continue
		}
		if authors := h.authors(path); slices.Contains(authors.Sessions, opening.Session) {
			changes = append(changes, describe(step{path, before, after}, authors))
		}
	}
	return changes, nil
}

// endOf gives the point that shows an action's work. Unless it reported its end, that is at the latest its session's next action, or an undo.
func (h *history) endOf(from int) int {
	opening := h.points[from]
	end, closed := h.index(opening.End)
	if !closed {
		end = len(h.points)
	} else if h.points[end].Occasion == Afterwards {
		return end
	}
	for i := from + 1; i < end; i++ {
		if next := h.points[i]; next.Occasion == BeforeUndo || next.Occasion == BeforeAction && next.Session == opening.Session {
			return i
		}
	}
	return end
}

// Look notes what has changed since the last point, so that Effects can show it.
func (p *Project) Look(ctx context.Context) error {
	if !p.hasStore() {
		return nil
	}
	return p.lookGently(ctx)
}

// Matters reports whether a change is one that an undo could take back, and more than git's refreshing of its index.
func (c Change) Matters() bool {
	_, name := split(c.Path)
	return c.From.Kind != LeftOut && c.To.Kind != LeftOut && (!c.Git || name != "index")
}
