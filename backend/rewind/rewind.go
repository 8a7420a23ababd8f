// Package rewind joins the log to the restore points: it lists sessions with what
// they changed, previews an undo, and carries it out and logs it.
//
// A restore point is named by its log row and its folder. All text that leaves
// the package is escaped, except folders and keys, which must come back as they are.
package rewind

import (
	"context"
	"errors"
	"fmt"
	"time"

	"byleave/backend/audit"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
	"byleave/backend/undo"
	"byleave/backend/watch"
)

// Rewinder can change the user's files without a card, so only the person's side holds it.
// The agents' side gets [Rewinder.Propose] and [Rewinder.Points] alone.
type Rewinder struct {
	Gate    *gate.Gate
	Desk    *gate.Desk
	Rules   *rules.Book
	Log     *audit.Log
	Home    string
	Changed *watch.Signal
}

// byUndo stands for a session in the points that undos take.
const byUndo = "undo"

// visit is one call, on behalf of whoever was signed in when it began.
type visit struct {
	*Rewinder
	state  *rules.State
	keeper *undo.Keeper
	// ctx ends when they leave.
	ctx context.Context
}

// visiting runs work, and withholds its result if the user has left meanwhile.
func visiting[T any](ctx context.Context, r *Rewinder, work func(*visit) (T, error)) (none T, err error) {
	v := &visit{Rewinder: r, state: r.Rules.Current()}
	if v.user() == "" {
		return none, store.ErrSignedOut
	}
	if v.keeper, err = r.Desk.Points(); err != nil {
		return none, fmt.Errorf("the restore points cannot be opened: %w", err)
	}
	var cancel context.CancelFunc
	v.ctx, cancel = context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(v.state.Life(), cancel)()
	result, err := work(v)
	if r.Gate.Who().User != v.user() {
		return none, store.ErrSignedOut
	}
	return result, err
}

func (v *visit) user() string { return v.state.Who.User }

func (v *visit) project(folder string) (*undo.Project, error) {
	return v.keeper.Project(v.user(), folder)
}

// Target names a restore point: the one that was taken in Folder before the action of log row Seq.
type Target struct {
	Seq    int64  `json:"seq"`
	Folder string `json:"folder"`
}

// point is a target that has been found.
type point struct {
	audit.Point
	row     *audit.Entry
	project *undo.Project
}

func (p *point) id() undo.ID { return undo.ID(p.ID) }

// session is the one whose changes an undo to the point is meant for.
func (p *point) session() string {
	if p.row.Kind == audit.KindChange {
		return byUndo
	}
	return p.row.Session
}

// pointIn returns a row's point in a folder or, given none, its first.
func pointIn(row *audit.Entry, folder string) (audit.Point, bool) {
	for _, p := range row.Points.List() {
		if folder == "" || p.Folder == folder {
			return p, true
		}
	}
	return audit.Point{}, false
}

func (v *visit) row(seq int64) (*audit.Entry, error) {
	row, err := v.Log.Row(v.user(), seq)
	if err == nil && row == nil {
		err = fmt.Errorf("your log has no row %d", seq)
	}
	return row, err
}

func (v *visit) find(t Target) (*point, error) {
	row, err := v.row(t.Seq)
	if err != nil {
		return nil, err
	}
	p, found := pointIn(row, t.Folder)
	if !found {
		return nil, fmt.Errorf("no restore point was taken before row %d", t.Seq)
	}
	if p.ID == 0 {
		return nil, fmt.Errorf("row %d has no restore point: %s", t.Seq, present.EscapeLine(p.Unkept))
	}
	project, err := v.project(p.Folder)
	return &point{p, row, project}, err
}

// explain words the failures that a person can do something about.
func (p *point) explain(err error) error {
	switch {
	case errors.Is(err, undo.ErrNoPoint):
		return fmt.Errorf("the restore point of row %d is no longer kept", p.row.Seq)
	case errors.Is(err, undo.ErrStale):
		return fmt.Errorf("%w, so nothing was undone; look at it again", undo.ErrStale)
	case errors.Is(err, undo.ErrUnfinished), errors.Is(err, undo.ErrDamaged):
		return fmt.Errorf("%w; see Sessions in the window, or /undo in the terminal", err)
	}
	return err
}

const (
	pruneEvery = time.Hour
	// firstPrune leaves the start of the gate alone.
	firstPrune = time.Minute
)

// Tend prunes the restore points hourly, and whenever one has found no room, until ctx ends.
func (r *Rewinder) Tend(ctx context.Context) {
	for wait := firstPrune; ; wait = pruneEvery {
		var cramped <-chan struct{}
		keeper, err := r.Desk.Points()
		if err == nil {
			cramped = keeper.Cramped()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-cramped:
		}
		if err == nil {
			// What cannot be pruned shows as a project's obstacle, or in the space used.
			_ = keeper.Prune(ctx)
			r.Changed.Notify()
		}
	}
}
