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
	err = p.withTree(ctx, func(ctx context.Context) error {
		point, err = p.take(ctx, request{Point: Point{Occasion: BeforeAction, Label: label, Paths: inside}})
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

func closing(opening Point) request {
	return request{Point: Point{Occasion: Afterwards, Label: opening.Label, Paths: opening.Paths}, closes: opening.ID}
}

// Warm starts to save the project in the background, so that the next point has
// little to do. If that fails for a lasting reason, Covers says so.
func (p *Project) Warm() {
	if !p.warming.CompareAndSwap(false, true) {
		return
	}
	go func() {
		defer p.warming.Store(false)
		_ = p.withTree(p.keeper.closing, func(ctx context.Context) error {
			_, err := p.take(ctx, request{Point: Point{Occasion: Looked}})
			return err
		})
	}()
}

// Progress tells of the point under way, without waiting for it.
func (p *Project) Progress() Progress {
	if !p.running.Load() {
		return Progress{Running: p.warming.Load()}
	}
	return Progress{Running: true, Bytes: p.read.Load(), Total: p.total.Load()}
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
	// thorough takes nothing on trust but the stamps.
	thorough bool
}

// look brings the tree up to date before it is compared with a point.
func (p *Project) look(ctx context.Context, paths []string) error {
	_, err := p.take(ctx, request{Point: Point{Occasion: Looked, Paths: paths}, thorough: true})
	return err
}

// take scans, and stores what it finds. A look that finds no change leaves no point.
func (p *Project) take(ctx context.Context, r request) (point Point, err error) {
	p.read.Store(0)
	p.total.Store(0)
	p.running.Store(true)
	defer p.running.Store(false)
	if err := p.checkFolder(); err != nil {
		return Point{}, err
	}
	p.watcher.catchUp()
	s, first := newScan(p, r.thorough), !p.top.judged
	if r.Paths, err = s.run(ctx, r.Paths); err == nil {
		point, err = p.record(r, s)
	}
	switch err = explain(err); {
	case err == nil && len(r.Paths) == 0:
		p.failure.Store(nil)
		if first {
			p.watchBelow(p.top, "", func() bool { return ctx.Err() == nil })
		} else {
			p.watchLater()
		}
	case errors.Is(err, ErrTooMany):
		p.failure.Store(&err)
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
	wanted := point.Changed > 0 || point.Occasion != Looked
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
