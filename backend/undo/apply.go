package undo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Interrupted is an undo that was cut short.
type Interrupted struct {
	// Before is the point that it took first, and Target the one that it was going back to.
	Before  Point    `json:"before"`
	Target  ID       `json:"target"`
	Changes []Change `json:"changes"`
}

// Apply carries out a plan, after taking a point with the label. It returns
// ErrStale if the plan is no longer what Plan would give. After any error but
// ErrUnfinished, the project is as it was.
func (p *Project) Apply(ctx context.Context, plan Plan, label Label) (result Result, err error) {
	if !p.hasStore() {
		return Result{}, ErrNoPoint
	}
	err = p.withTree(ctx, func(ctx context.Context) error {
		current, steps, err := p.plan(ctx, plan.Point, plan.Files)
		if err != nil {
			return err
		}
		if current.Digest != plan.Digest {
			return ErrStale
		}
		var before ID
		if len(steps) > 0 {
			if before, err = p.restore(ctx, plan, label, steps); err != nil {
				return err
			}
		}
		result = Result{Before: before, Changes: current.Changes, Skipped: current.Skipped}
		return nil
	})
	return result, err
}

func (p *Project) restore(ctx context.Context, plan Plan, label Label, steps []step) (ID, error) {
	if err := p.verify(ctx, steps); err != nil {
		return 0, err
	}
	before := Point{Occasion: BeforeUndo, Label: label}
	if len(plan.Files) > 0 {
		before.Paths = topmost(steps)
	}
	before, err := p.take(ctx, request{Point: before})
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(steps, func(s step) bool { return p.top.find(s.path).Version != s.old }) {
		return 0, ErrStale
	}
	if plan.Begin != nil {
		if err := plan.Begin(before.ID, p.changesOf(steps)); err != nil {
			return 0, err
		}
	}
	p.undoing.Store(true)
	defer p.undoing.Store(false)
	j := journal{before: before.ID, target: plan.Point, steps: p.withLockedFolders(steps)}
	if err := p.setJournal(j); err != nil {
		return 0, err
	}
	err = p.move(ctx, j.steps)
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		return before.ID, p.conclude(ctx, j)
	}
	if _, backErr := p.resume(ctx, j, true); backErr != nil {
		return 0, errors.Join(ErrUnfinished, err, backErr)
	}
	return 0, err
}

// topmost gives the paths of the steps that lie below no other.
func topmost(steps []step) (paths []string) {
	seen := map[string]bool{}
	for _, s := range steps {
		if seen[s.path] = true; s.path == "" || !seen[parent(s.path)] {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// verify reads back the copies of what is to go, as well as of what is to come.
func (p *Project) verify(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if err := errors.Join(p.store.copyTo(ctx, io.Discard, s.old), p.store.copyTo(ctx, io.Discard, s.new)); err != nil {
			return fmt.Errorf("%s: %w", s.path, err)
		}
	}
	return nil
}

// withLockedFolders adds a step that changes nothing for each read-only folder
// which must be written to, so that its mode comes back even after a crash.
func (p *Project) withLockedFolders(steps []step) []step {
	all, has := slices.Clone(steps), map[string]bool{}
	for _, s := range steps {
		has[s.path] = true
		dir := parent(s.path)
		if version := p.top.find(dir).Version; !has[dir] && isLocked(version) {
			all, has[dir] = append(all, step{dir, version, version}), true
		}
	}
	slices.SortFunc(all, byPath)
	return all
}

// conclude ends the journal, and closes the undo's point.
func (p *Project) conclude(ctx context.Context, j journal) error {
	if err := p.setJournal(journal{}); err != nil {
		return errors.Join(ErrUnfinished, err)
	}
	// The files are in place. Without the closing point, only who changed them is less certain.
	if before, err := p.store.point(ctx, j.before); err == nil {
		_, _ = p.take(ctx, closing(before))
	}
	return nil
}

// Undoing reports whether an undo is moving files now.
func (p *Project) Undoing() bool { return p.undoing.Load() }

// Unfinished returns the undo that was cut short, or is still running, or nil.
func (p *Project) Unfinished(ctx context.Context) (found *Interrupted, err error) {
	err = p.reading(nil, func(s *store) error {
		j, err := s.journal(ctx)
		if err != nil || j.before == 0 {
			return err
		}
		before, err := s.point(ctx, j.before)
		if err == nil {
			found = &Interrupted{Before: before, Target: j.target, Changes: p.changesOf(j.steps)}
		}
		return err
	})
	return found, err
}

func (p *Project) changesOf(steps []step) (changes []Change) {
	describe := p.describer()
	for _, s := range steps {
		if s.old != s.new {
			changes = append(changes, describe(s, Authors{}))
		}
	}
	return changes
}

// Finish completes an unfinished undo. Files that were changed since are skipped.
func (p *Project) Finish(ctx context.Context) (Result, error) { return p.settle(ctx, false) }

// TakeBack puts back what an unfinished undo had changed. Files that were changed since are skipped.
func (p *Project) TakeBack(ctx context.Context) (Result, error) { return p.settle(ctx, true) }

func (p *Project) settle(ctx context.Context, back bool) (result Result, err error) {
	errNone := errors.New("no undo of this project is unfinished")
	if !p.hasStore() {
		return Result{}, errNone
	}
	err = p.withTree(ctx, func(ctx context.Context) error {
		j, err := p.store.journal(ctx)
		if err != nil {
			return err
		}
		if j.before == 0 {
			return errNone
		}
		if result, err = p.resume(ctx, j, back); err != nil {
			return errors.Join(ErrUnfinished, err)
		}
		return nil
	})
	return result, err
}

// resume takes each path of a journal, however far it has got, to its end or back to its start.
func (p *Project) resume(ctx context.Context, j journal, back bool) (Result, error) {
	if err := p.sweep(j.steps); err != nil {
		return Result{}, err
	}
	if err := p.look(ctx, topmost(j.steps)); err != nil {
		return Result{}, err
	}
	result, wanted := Result{Before: j.before}, map[string]Version{}
	for _, s := range j.steps {
		if back {
			s.old, s.new = s.new, s.old
		}
		now := p.top.find(s.path).Version
		halfway := now.Kind == Absent && s.old.Kind != s.new.Kind || now.Kind == Folder && (s.old.Kind == Folder || s.new.Kind == Folder)
		if now == s.old || now == s.new || halfway {
			wanted[s.path] = s.new
		} else {
			result.Skipped = append(result.Skipped, Gap{shown(s.path), Overtaken})
		}
	}
	steps, skipped := p.route(wanted, nil)
	result.Changes, result.Skipped = p.changesOf(steps), append(result.Skipped, skipped...)
	if err := p.verify(ctx, steps); err != nil {
		return Result{}, err
	}
	if err := p.move(ctx, p.withLockedFolders(steps)); err != nil {
		return Result{}, err
	}
	return result, p.conclude(context.WithoutCancel(ctx), j)
}
