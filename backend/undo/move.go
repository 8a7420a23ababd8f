package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	ownerAll fs.FileMode = 0o700
	// stagers is how many files are written at once. Most of their time goes to waiting for the disk.
	stagers = 16
)

func isLocked(v Version) bool { return v.Kind == Folder && v.Mode&ownerAll != ownerAll }

// mover is the only thing that writes to a project, and does so through an os.Root.
type mover struct {
	*Project
	root *os.Root
}

func (p *Project) openRoot() (*os.Root, error) {
	if err := p.checkFolder(); err != nil {
		return nil, err
	}
	return os.OpenRoot(p.folder)
}

// move carries out steps that are sorted by path. It writes every new file under
// a temporary name first, so that a full disk or a cancellation stops it before
// anything is replaced.
func (p *Project) move(ctx context.Context, steps []step) error {
	if len(steps) == 0 {
		return nil
	}
	top := steps[0]
	if top.path == "" && top.old.Kind == Absent {
		if err := os.Mkdir(p.folder, ownerAll); err != nil {
			return err
		}
	}
	root, err := p.openRoot()
	if err != nil {
		return err
	}
	defer root.Close()
	m := mover{p, root}
	for _, s := range steps {
		if isLocked(s.old) {
			if err := m.root.Chmod(shown(s.path), s.old.Mode|ownerAll); err != nil {
				return err
			}
		}
	}
	staged, err := m.stageAll(ctx, steps)
	if err != nil {
		return err
	}
	// All removals come first: where case is ignored, a new name may be an old one.
	for _, s := range slices.Backward(steps) {
		if s.path != "" && s.old.Kind != Absent && s.old.Kind != s.new.Kind {
			if err := m.remove(s); err != nil {
				return err
			}
		}
	}
	for i, s := range steps {
		if err := m.place(s, staged[i]); err != nil {
			return err
		}
	}
	if err := m.closeFolders(steps); err != nil {
		return err
	}
	if top.path == "" && top.new.Kind == Absent {
		return errors.Join(root.Close(), os.Remove(p.folder))
	}
	return nil
}

func (m mover) stageAll(ctx context.Context, steps []step) ([]string, error) {
	staged := make([]string, len(steps))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(stagers)
	for i, s := range steps {
		if s.new.Kind != File && s.new.Kind != Link {
			continue
		}
		// The nearest folder that exists is on the same disk, and stays.
		dir := parent(s.path)
		for dir != "" && m.top.find(dir).Kind != Folder {
			dir = parent(dir)
		}
		staged[i] = join(dir, m.staging+strconv.Itoa(i))
		group.Go(func() error {
			if err := m.stage(ctx, staged[i], s.new); err != nil {
				return fmt.Errorf("bringing back %s: %w", s.path, err)
			}
			return nil
		})
	}
	return staged, group.Wait()
}

func (m mover) stage(ctx context.Context, name string, v Version) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer m.keeper.beat()
	if v.Kind == Link {
		return m.root.Symlink(v.content, name)
	}
	file, err := m.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(m.store.copyTo(ctx, file, v), file.Chmod(v.Mode), file.Sync(), file.Close())
}

// expect is the last look before a path is removed or replaced: it must hold what the store has a copy of.
func (m mover) expect(path string, v Version) error {
	var same bool
	info, err := m.root.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		same, err = v.Kind == Absent, nil
	case err != nil:
	case v.Kind == Folder:
		same = info.IsDir()
	case v.Kind == Link && info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = m.root.Readlink(path)
		same = target == v.content
	case v.Kind == File && info.Mode().IsRegular() && info.Size() == v.Size:
		same, err = m.holds(path, v)
	}
	if err == nil && !same {
		err = fmt.Errorf("%w: %s", ErrStale, path)
	}
	return err
}

func (m mover) holds(path string, v Version) (bool, error) {
	file, err := m.root.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	before, beforeErr := stampOf(file)
	content, _, err := digest(context.Background(), file, v.Size+1, keepNothing)
	after, afterErr := stampOf(file)
	return content == v.content && before == after, errors.Join(beforeErr, err, afterErr)
}

func (m mover) remove(s step) error {
	defer m.keeper.beat()
	if err := m.expect(s.path, s.old); err != nil {
		return err
	}
	return m.root.Remove(s.path)
}

func (m mover) place(s step, staged string) error {
	defer m.keeper.beat()
	if s.path != "" && s.new.Kind == Folder && s.old.Kind != Folder {
		return m.root.Mkdir(s.path, ownerAll)
	}
	if staged == "" {
		return nil
	}
	if s.old.Kind != s.new.Kind {
		s.old = Version{}
	}
	if err := m.expect(s.path, s.old); err != nil {
		return err
	}
	return m.root.Rename(staged, s.path)
}

// closeFolders puts the folders' new names on the disk, and then gives them their modes.
func (m mover) closeFolders(steps []step) error {
	synced := map[string]bool{}
	for _, s := range steps {
		if dir := parent(s.path); !synced[dir] {
			synced[dir] = true
			// Some are gone, and not every system can sync a folder.
			if file, err := m.root.Open(shown(dir) + "/."); err == nil {
				_, _ = file.Sync(), file.Close()
			}
		}
	}
	for _, s := range slices.Backward(steps) {
		if s.new.Kind == Folder {
			if err := m.root.Chmod(shown(s.path), s.new.Mode); err != nil {
				return err
			}
			m.keeper.beat()
		}
	}
	return nil
}

// sweep removes the temporary files that an undo with these steps may have left.
func (p *Project) sweep(steps []step) error {
	root, err := p.openRoot()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	swept := map[string]bool{}
	for _, s := range steps {
		for dir := range ancestors(s.path) {
			if swept[dir] {
				break
			}
			swept[dir] = true
			file, err := root.Open(shown(dir) + "/.")
			if err != nil {
				continue // it is no folder at present
			}
			names, err := file.Readdirnames(0)
			err = errors.Join(err, file.Close())
			for _, name := range names {
				if strings.HasPrefix(name, p.staging) {
					err = errors.Join(err, root.Remove(join(dir, name)))
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
