package undo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxPaths is how many paths a point may name before it looks at everything instead.
const maxPaths = 64

// nothing stands for the paths of a look that was cut short, which vouches for none.
const nothing = "/"

// Keep takes a point before an action. With paths, absolute or from the project's
// top, it looks only at those and what is below them; what lies outside the
// project is passed over, but there must be something inside.
func (p *Project) Keep(ctx context.Context, label Label, paths ...string) (point Point, err error) {
	var inside []string
	for _, name := range paths {
		if name == "" || strings.ContainsRune(name, 0) {
			return Point{}, fmt.Errorf("%q is not a path", name)
		}
		reached, _ := p.reach(name)
		inside = append(inside, reached...)
	}
	if len(paths) > 0 && len(inside) == 0 {
		return Point{}, fmt.Errorf("%s %s", paths[0], Outside)
	}
	if len(inside) > 0 {
		p.hurried.Add(1)
		defer p.hurried.Add(-1)
	}
	err = p.withTree(ctx, func(ctx context.Context) error {
		point, err = p.take(ctx, request{Occasion: BeforeAction, Label: label, Paths: inside})
		return err
	})
	return point, err
}

// End takes the point that closes an action's own, so that later changes are not
// laid to its session. Called again, it gives the same point.
func (p *Project) End(ctx context.Context, id ID) (point Point, err error) {
	if !p.hasStore() {
		return Point{}, ErrNoPoint
	}
	err = p.withTree(ctx, func(ctx context.Context) error {
		opening, err := p.store.point(ctx, id)
		switch {
		case err != nil:
		case opening.End != 0:
			point, err = p.store.point(ctx, opening.End)
		case opening.Occasion != BeforeAction:
			err = fmt.Errorf("point %d was not taken before an action", id)
		default:
			point, err = p.take(ctx, closing(opening))
		}
		return err
	})
	return point, err
}

// PresumeEnd closes an action's point if anything has changed since it. Otherwise the action may not have begun yet.
func (p *Project) PresumeEnd(ctx context.Context, id ID) error { return p.presume(ctx, id, false) }

// EndByNow closes the point of an action that is known to have ended, though not when.
func (p *Project) EndByNow(ctx context.Context, id ID) error { return p.presume(ctx, id, true) }

func (p *Project) presume(ctx context.Context, id ID, over bool) error {
	if !p.hasStore() {
		return ErrNoPoint
	}
	return p.withTree(ctx, func(ctx context.Context) error {
		opening, err := p.store.point(ctx, id)
		if err != nil || opening.End != 0 {
			return err
		}
		r := closing(opening)
		r.Occasion = Presumed
		if r.acted, err = p.seenToChange(ctx, opening); err == nil {
			r.acted = r.acted || over
			_, err = p.take(ctx, r)
		}
		return err
	})
}

// seenToChange reports whether a later point has found a change in what one looked at.
func (p *Project) seenToChange(ctx context.Context, since Point) (changed bool, err error) {
	for i := 0; i < len(since.Paths) && err == nil; i++ {
		err = p.store.versions(ctx, "WHERE path = ?1 AND (born > ?2 OR died > ?2 AND died < ?3)", []any{[]byte(since.Paths[i]), since.ID, alive}, func(record) error {
			changed = true
			return nil
		})
	}
	return changed || len(since.Paths) == 0 && p.head.sum != since.sum, err
}

func closing(opening Point) request {
	return request{Occasion: Afterwards, Label: opening.Label, Paths: opening.Paths, closes: opening.ID}
}

// Warm starts to save the project in the background, so that the next point has
// little to do. If that fails for a lasting reason, Covers says so.
func (p *Project) Warm() {
	if !p.warming.CompareAndSwap(false, true) {
		return
	}
	go func() {
		defer p.warming.Store(false)
		_ = p.lookGently(p.keeper.closing)
	}()
}

// lookGently looks at everything, and lets each point of only some paths go first.
func (p *Project) lookGently(ctx context.Context) (err error) {
	for cut := true; cut && err == nil; {
		err = p.withTree(ctx, func(ctx context.Context) error {
			point, err := p.take(ctx, request{Occasion: Looked, givesWay: true})
			cut = len(point.Paths) > 0
			return err
		})
	}
	return err
}

// Progress tells of the point under way, without waiting for it.
func (p *Project) Progress() Progress {
	if !p.running.Load() && !p.warming.Load() {
		return Progress{}
	}
	return Progress{Running: true, First: p.first.Load(), Bytes: p.read.Load(), Total: p.total.Load()}
}

// Points lists the project's points, oldest first.
func (p *Project) Points(ctx context.Context) (points []Point, err error) {
	err = p.reading(nil, func(s *store) error {
		points, err = s.points(ctx, "ORDER BY id")
		return err
	})
	return points, err
}

// request describes a point to take.
type request struct {
	Point
	closes ID
	// acted is set if the action whose end is presumed is known to have changed something, or to be over.
	acted bool
	// thorough takes nothing on trust but the stamps.
	thorough bool
	// givesWay stops the scan, and stores what it has, as soon as a point of some paths waits.
	givesWay bool
}

// look brings the tree up to date before it is compared with a point.
func (p *Project) look(ctx context.Context, paths []string) error {
	_, err := p.take(ctx, request{Occasion: Looked, Paths: paths, thorough: true})
	return err
}

// take scans, and stores what it finds. A look that finds no change leaves no point.
func (p *Project) take(ctx context.Context, r request) (point Point, err error) {
	p.running.Store(true)
	defer p.running.Store(false)
	if err := p.checkFolder(); err != nil {
		return Point{}, err
	}
	p.watcher.catchUp()
	s, first := newScan(p, r.thorough), !p.top.judged
	s.givesWay = r.givesWay
	if r.Paths, err = s.run(ctx, r.Paths); err == nil {
		if s.cut.Load() {
			r.Paths = []string{nothing}
		}
		point, err = p.record(r, s)
	}
	switch err = explain(err); {
	case err == nil && len(r.Paths) == 0:
		p.failure.Store(nil)
		hurried := func() bool { return r.givesWay && p.hurried.Load() > 0 }
		if !first || !p.watchBelow(p.top, "", func() bool { return ctx.Err() == nil && !hurried() }) {
			p.watchLater()
		}
	case errors.Is(err, ErrTooMany):
		p.failure.Store(&err)
	}
	if err != nil || len(r.Paths) == 0 {
		p.first.Store(false)
		p.read.Store(0)
		p.total.Store(0)
	}
	if errors.Is(err, ErrNoRoom) {
		p.keeper.noteCramped()
	}
	p.littered = p.littered || err != nil
	if err != nil && len(s.edits) > 0 {
		p.top = nil // it is ahead of the store
	}
	return point, err
}

func (p *Project) record(r request, s *scan) (Point, error) {
	point := r.Point
	point.Time, point.sum, point.Missed = p.keeper.options.Now(), p.head.sum, s.missed
	// IDs follow the clock, so that one in the log names no new point after Forget.
	point.ID = max(p.head.ID+1, ID(point.Time.UnixMicro()))
	for _, e := range s.edits {
		if e.old != e.new {
			point.Changed++
			point.sum.toggle(e.path, e.old)
			point.sum.toggle(e.path, e.new)
		}
	}
	slices.SortFunc(point.Missed, compareGaps)
	wanted := point.Changed > 0 || point.Occasion != Looked && (point.Occasion != Presumed || r.acted)
	slices.SortStableFunc(s.edits, func(a, b edit) int { return strings.Compare(a.path, b.path) })
	err := p.store.write(func(tx *sql.Tx) error {
		if err := s.saver.flush(tx); err != nil {
			return err
		}
		for _, e := range s.edits {
			p.keeper.beat()
			if err := e.save(tx, point.ID); err != nil {
				return err
			}
		}
		if !wanted {
			return nil
		}
		return insertPoint(tx, point, r.closes)
	})
	if err != nil {
		return Point{}, err
	}
	if p.keeper.beat(); wanted {
		p.head = point
	}
	return point, nil
}
