package undo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	atomicfile "github.com/natefinch/atomic"
)

// The files beside the database.
const (
	// folderFile names the project even if the database is damaged.
	folderFile = "project"
	// sealFile has the stamps with which the database was closed.
	sealFile = "seal"
)

func (p *Project) storeStamps() (stamps [2]stamp) {
	for i, suffix := range []string{"", "-wal"} {
		s, _ := anywhere.stamp(filepath.Join(p.dir, databaseFile+suffix)) // zero if the file is gone
		stamps[i] = stamp{Inode: s.Inode, Size: s.Size, Modified: s.Modified}
	}
	return stamps
}

// checkStore opens the store, and checks all of it if it is damaged or something else has written to it.
func (p *Project) checkStore(ctx context.Context) error {
	if p.left != [2]stamp{} && p.left != p.storeStamps() {
		p.suspect.Store(true)
	}
	if p.suspect.Load() {
		_ = p.unload() // a damaged database may not close cleanly
	}
	if err := p.open(); err != nil || !p.suspect.Load() {
		return err
	}
	err := p.store.mend(ctx)
	if err == nil {
		p.suspect.Store(false)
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
	if seal, err := os.ReadFile(filepath.Join(p.dir, sealFile)); err == nil {
		if string(seal) != p.seal() {
			p.suspect.Store(true)
		} else if err := os.Remove(filepath.Join(p.dir, sealFile)); err != nil {
			return err
		}
	}
	p.store, err = openStore(p.dir)
	return err
}

// seal is how a closed store must look when it is opened again. No store matches that of a suspect one.
func (p *Project) seal() string {
	if p.suspect.Load() {
		return "suspect " + rand.Text()
	}
	return fmt.Sprint(p.storeStamps())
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
		_ = os.WriteFile(filepath.Join(p.dir, sealFile), []byte(p.seal()), 0o600) // without it, copies are checked only when used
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
		if unfinished, err := p.Unfinished(ctx); err == nil && unfinished != nil && !p.suspect.Load() {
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
	p.suspect.Store(false)
	p.failure.Store(nil)
	// The database goes first: SQLite discards a log that it finds without one.
	if err := os.Remove(filepath.Join(p.dir, databaseFile)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(p.dir)
}
