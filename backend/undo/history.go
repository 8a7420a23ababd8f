package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// patience is how long an action that never reports its end counts as under way.
const patience = time.Hour

// Changes lists, by path, what differs between two points, or between one and Now.
func (p *Project) Changes(ctx context.Context, from, to ID) (changes []Change, err error) {
	if to != Now && to < from {
		return nil, fmt.Errorf("point %d is earlier than point %d", to, from)
	}
	if to == Now && p.hasStore() {
		if err := p.withTree(ctx, func(ctx context.Context) error { return p.look(ctx, nil) }); err != nil {
			return nil, err
		}
	}
	err = p.reading(ErrNoPoint, func(s *store) error {
		h, err := s.history(ctx, from, to)
		if err != nil {
			return err
		}
		describe := p.describer()
		for _, path := range slices.Sorted(maps.Keys(h.records)) {
			if before, after := h.at(h.from, path), h.at(h.to, path); before != after {
				changes = append(changes, describe(step{path, before, after}, h.authors(path)))
			}
		}
		return nil
	})
	return changes, err
}

// describer returns what makes the changes of one list.
func (p *Project) describer() func(step, Authors) Change {
	guarded := func(string) string { return "" }
	if guard := p.keeper.options.Guard; guard != nil {
		guarded = guard()
	}
	return func(s step, authors Authors) Change {
		return Change{Path: shown(s.path), From: s.old, To: s.new, Guarded: guarded(p.absolute(s.path)), Git: inGit(s.path), Authors: authors}
	}
}

// Content writes a file's bytes or a link's target, for a Version as this project
// gave it. It writes nothing for what is absent or a folder.
func (p *Project) Content(ctx context.Context, w io.Writer, v Version) error {
	switch {
	case v.Kind == LeftOut:
		return fmt.Errorf("there is no copy: it %s", v.Reason)
	case v.Size > 0 && v.content == "":
		return errors.New("that version does not come from a restore point")
	case v.Kind == Link:
		_, err := io.WriteString(w, v.content)
		return err
	}
	return p.reading(ErrNoPoint, func(s *store) error { return s.copyTo(ctx, w, v) })
}

// history is what happened between two points.
type history struct {
	points []Point
	// from and to index points. For Now, to is past the last.
	from, to int
	// closes is set if only what the first point looked at matters.
	closes bool
	// records has the versions of each path that changed.
	records map[string][]record
	// ends has, for each action's point, the last point that may show its work.
	ends map[ID]ID
	// edited has the paths that points name, and the folders above them.
	edited, aboveEdited map[string]bool
	known               map[moment]Authors
}

// moment is a point, with a path if it matters which.
type moment struct {
	index int
	path  string
}

// timeline is the history of no span yet.
func (s *store) timeline(ctx context.Context) (h *history, err error) {
	h = &history{known: map[moment]Authors{}}
	h.points, err = s.points(ctx, "ORDER BY id")
	h.traceActions()
	return h, err
}

func (h *history) between(from, to int) *history {
	span := *h
	span.from, span.to, span.records = from, to, map[string][]record{}
	return &span
}

func (s *store) history(ctx context.Context, from, to ID) (*history, error) {
	h, err := s.timeline(ctx)
	if err != nil {
		return nil, err
	}
	first, hasFrom := h.index(from)
	last, hasTo := h.index(to)
	if to == Now {
		last, hasTo = len(h.points), true
	}
	if !hasFrom || !hasTo {
		return nil, ErrNoPoint
	}
	h = h.between(first, last)
	return h, s.readRecords(ctx, h)
}

func (s *store) readRecords(ctx context.Context, h *history) (err error) {
	from := h.points[h.from].ID
	last := h.points[len(h.points)-1]
	if whole := slices.IndexFunc(h.points[h.to:], func(p Point) bool { return len(p.Paths) == 0 || p.ID == h.points[h.from].End && h.closes }); whole >= 0 {
		last = h.points[h.to+whole]
	}
	toggled := map[ID]checksum{}
	err = s.versions(ctx, "WHERE born > ?1 AND born <= ?2 OR died > ?1 AND died <= ?2", []any{from, last.ID}, func(r record) error {
		for _, id := range []ID{r.born, r.died} {
			sum := toggled[id]
			sum.toggle(r.path, r.Version)
			toggled[id] = sum
		}
		h.records[r.path] = append(h.records[r.path], r)
		return nil
	})
	// The records must lead from each point's checksum to the next one's.
	for i := h.from + 1; err == nil && i < len(h.points) && h.points[i].ID <= last.ID; i++ {
		sum := toggled[h.points[i].ID]
		if sum.merge(h.points[i-1].sum); sum != h.points[i].sum {
			err = errChecksum
		}
	}
	return err
}

func (h *history) index(id ID) (int, bool) {
	return slices.BinarySearchFunc(h.points, id, func(p Point, id ID) int { return cmp.Compare(p.ID, id) })
}

// seenAt is the first point from the index on that looked at path, or else the
// last point. An edit's point so takes what it did not look at from later ones,
// and undoing it spares what was changed before it.
func (h *history) seenAt(index int, path string) ID {
	for _, p := range h.points[index:] {
		if p.sees(path) {
			return p.ID
		}
	}
	return h.points[len(h.points)-1].ID
}

// at gives the version that a path of records had at a point.
func (h *history) at(index int, path string) Version {
	id := h.seenAt(index, path)
	for _, r := range h.records[path] {
		if r.born <= id && id < r.died {
			return r.Version
		}
	}
	return Version{}
}

func (h *history) traceActions() {
	h.ends, h.edited, h.aboveEdited = map[ID]ID{}, map[string]bool{}, map[string]bool{}
	next := map[string]ID{}
	for _, p := range slices.Backward(h.points) {
		for _, path := range p.Paths {
			h.edited[path] = true
			for dir := range ancestors(path) {
				h.aboveEdited[dir] = true
			}
		}
		if p.Occasion == BeforeAction || p.Occasion == BeforeUndo {
			h.ends[p.ID] = cmp.Or(p.End, min(cmp.Or(next[p.Session], alive), p.ID+ID(patience.Microseconds())))
			next[p.Session] = p.ID
		}
	}
}

// authors says who changed a path between from and to.
func (h *history) authors(path string) (all Authors) {
	first, last := h.seenAt(h.from, path), h.seenAt(h.to, path)
	named := h.edited[path] || h.aboveEdited[path]
	for dir := range ancestors(path) {
		named = named || h.edited[dir]
	}
	for _, r := range h.records[path] {
		for _, id := range []ID{r.born, r.died} {
			if id <= first || id > last {
				continue
			}
			var key moment
			if key.index, _ = h.index(id); named {
				key.path = "/" + path
			}
			one, known := h.known[key]
			if !known {
				one = h.underWay(key.index, path)
				h.known[key] = one
			}
			all = Authors{append(all.Sessions, one.Sessions...), all.Between || one.Between, all.Unsure || one.Unsure}
		}
	}
	slices.Sort(all.Sessions)
	all.Sessions = slices.Compact(all.Sessions)
	return all
}

// underWay finds the actions that could have made the change to path which a point found.
func (h *history) underWay(index int, path string) (a Authors) {
	var lastSeen ID
	for _, p := range slices.Backward(h.points[:index]) {
		end, isAction := h.ends[p.ID]
		if lastSeen != 0 && end <= lastSeen || !p.sees(path) {
			continue
		}
		if lastSeen = max(lastSeen, p.ID); isAction {
			a.Unsure = a.Unsure || h.endIsGuessed(p)
			if !slices.Contains(a.Sessions, p.Session) {
				a.Sessions = append(a.Sessions, p.Session)
			}
		}
	}
	a.Between, a.Unsure = len(a.Sessions) == 0, a.Unsure || len(a.Sessions) > 1
	return a
}

// endIsGuessed reports whether others may have changed files, unseen, while an action counted as under way.
func (h *history) endIsGuessed(p Point) bool {
	end, closed := h.index(p.End)
	return !closed || h.points[end].Occasion == Presumed && len(p.Paths) == 0
}
