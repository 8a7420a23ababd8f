package undo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// Project is one user's restore points of one folder.
type Project struct {
	keeper      *Keeper
	dir, folder string

	// turn is held by whoever looks at the project or writes to the store. It guards the next fields.
	turn    chan struct{}
	top     *node // nil until loaded, and after a failure
	head    Point
	watcher watcher
	// staging starts the names of an unfinished undo's temporary files.
	staging string
	// left is the stamps of the database's files as the last turn left them.
	left [2]stamp
	// littered is set when a point that failed may have left chunks behind.
	littered bool
	lastUsed time.Time

	// using is held to read from the store outside a turn, and exclusively to open or close it.
	using sync.RWMutex
	store *store

	running, first, warming, watching, undoing atomic.Bool
	read, total                                atomic.Int64
	// suspect is set when all of the store must be checked before the next point.
	suspect atomic.Bool
	// waiting counts those who want a turn, and hurried those of them whose point is of some paths only.
	waiting, hurried atomic.Int64
	// failure is why the last point could not be taken, if that is likely to last.
	failure atomic.Pointer[error]
}

// Folder is the project's folder, with links followed.
func (p *Project) Folder() string { return p.folder }

// checkFolder refuses a project whose place a link or a file has taken.
func (p *Project) checkFolder() error {
	if resolve(p.folder) != p.folder {
		return fmt.Errorf("%s now leads to another folder", p.folder)
	}
	if info, err := os.Lstat(p.folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", p.folder)
	}
	return nil
}

// inTurn runs work once nothing else writes to the project's store.
func (p *Project) inTurn(ctx context.Context, work func(context.Context) error) error {
	p.waiting.Add(1)
	select {
	case p.turn <- struct{}{}:
		p.waiting.Add(-1)
		defer func() { <-p.turn }()
	case <-ctx.Done():
		p.waiting.Add(-1)
		return ctx.Err()
	}
	if p.keeper.closing.Err() != nil {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.keeper.closing, cancel)()
	return explain(work(ctx))
}

// withStore runs work in a turn, with the store open.
func (p *Project) withStore(ctx context.Context, work func(context.Context) error) error {
	return p.inTurn(ctx, func(ctx context.Context) error {
		err := p.checkStore(ctx)
		if err == nil {
			err = work(ctx)
		}
		if err = explain(err); errors.Is(err, ErrDamaged) {
			p.suspect.Store(true)
			p.failure.Store(&err)
		}
		if p.left = [2]stamp{}; p.isOpen() {
			p.left = p.storeStamps()
		}
		return err
	})
}

// withTree runs work in a turn, with what was last seen of the project in memory.
func (p *Project) withTree(ctx context.Context, work func(context.Context) error) error {
	return p.withStore(ctx, func(ctx context.Context) error {
		p.lastUsed = p.keeper.options.Now()
		if err := p.load(ctx); err != nil {
			return err
		}
		return work(ctx)
	})
}

func (p *Project) load(ctx context.Context) error {
	if p.top != nil {
		return nil
	}
	p.watcher.stop()
	head, top, err := p.store.load(ctx)
	if err != nil {
		return err
	}
	unfinished, err := p.store.journal(ctx)
	if err == nil {
		p.head, p.top, p.staging = head, top, unfinished.staging()
	}
	return err
}
