package undo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	atomicfile "github.com/natefinch/atomic"
)

// folderFile, beside the database, names the project even if the database is damaged.
const folderFile = "project"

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
	left    [2]stamp
	suspect bool
	// littered is set when a point that failed may have left chunks behind.
	littered bool
	lastUsed time.Time

	// using is held to read from the store outside a turn, and exclusively to open or close it.
	using sync.RWMutex
	store *store

	running, warming, watching atomic.Bool
	read, total                atomic.Int64
	// waiting counts those who want a turn.
	waiting atomic.Int64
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
			p.suspect = true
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

func (p *Project) storeStamps() (stamps [2]stamp) {
	for i, suffix := range []string{"", "-wal"} {
		s, _ := anywhere.stamp(filepath.Join(p.dir, databaseFile+suffix)) // zero if the file is gone
		stamps[i] = stamp{Inode: s.Inode, Size: s.Size, Modified: s.Modified}
	}
	return stamps
}

// checkStore opens the store, and checks all of it if it is damaged or something else has written to it.
func (p *Project) checkStore(ctx context.Context) error {
	if p.suspect = p.suspect || p.left != [2]stamp{} && p.left != p.storeStamps(); p.suspect {
		_ = p.unload() // a damaged database may not close cleanly
	}
	if err := p.open(); err != nil || !p.suspect {
		return err
	}
	err := p.store.mend(ctx)
	if p.suspect = err != nil; !p.suspect {
		p.failure.Store(nil)
	}
	return err
}

func (p *Project) isOpen() bool {
	p.using.RLock()
	defer p.using.RUnlock()
	return p.store != nil
}

func (p *Project) open() (err error) {
	if p.isOpen() {
		return nil
	}
	p.using.Lock()
	defer p.using.Unlock()
	if p.keeper.closing.Err() != nil {
		return ErrClosed
	}
	if p.store != nil {
		return nil
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	if named, _ := os.ReadFile(filepath.Join(p.dir, folderFile)); string(named) != p.folder {
		if err := atomicfile.WriteFile(filepath.Join(p.dir, folderFile), strings.NewReader(p.folder)); err != nil {
			return err
		}
	}
	p.store, err = openStore(p.dir)
	return err
}

// unload frees the memory and the files of a project, in its turn.
func (p *Project) unload() error {
	p.using.Lock()
	defer p.using.Unlock()
	return p.unloadLocked()
}

func (p *Project) unloadLocked() (err error) {
	if p.store != nil {
		err = p.store.close()
	}
	p.watcher.stop()
	p.store, p.top, p.left = nil, nil, [2]stamp{}
	return err
}

func (p *Project) hasStore() bool {
	_, err := os.Stat(filepath.Join(p.dir, databaseFile))
	return !errors.Is(err, os.ErrNotExist)
}

// reading runs work without waiting for a turn. If there is no store it returns missing instead.
func (p *Project) reading(missing error, work func(*store) error) error {
	for p.hasStore() {
		p.using.RLock()
		if p.store != nil {
			defer p.using.RUnlock()
			return explain(work(p.store))
		}
		p.using.RUnlock()
		if err := p.open(); err != nil {
			return explain(err)
		}
	}
	return missing
}

// Forget deletes all of the project's points. Unless they are damaged, it refuses while an undo is unfinished.
func (p *Project) Forget(ctx context.Context) error {
	return p.inTurn(ctx, func(ctx context.Context) error {
		if unfinished, err := p.Unfinished(ctx); err == nil && unfinished != nil && !p.suspect {
			return ErrUnfinished
		}
		return p.erase(ctx)
	})
}

func (p *Project) erase(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.using.Lock()
	defer p.using.Unlock()
	_ = p.unloadLocked() // a damaged database may not close cleanly
	p.suspect = false
	p.failure.Store(nil)
	// The database goes first: SQLite discards a log that it finds without one.
	if err := os.Remove(filepath.Join(p.dir, databaseFile)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(p.dir)
}
