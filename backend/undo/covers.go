package undo

import (
	"context"
	"errors"
	"io/fs"
	"slices"
)

// maxSurveyed is how many paths Covers looks at before it gives up.
const maxSurveyed = 50_000

// Covers lists what a point taken now could not bring back of the paths and what
// is below them, or of the whole project. A link counts with where it leads,
// unless it lies below a path. An error means that no point could be taken.
// Covers opens no file's contents and waits for no point.
func (p *Project) Covers(ctx context.Context, paths ...string) ([]Gap, error) {
	if p.keeper.closing.Err() != nil {
		return nil, ErrClosed
	}
	if err := p.checkFolder(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	s := survey{Project: p, left: maxSurveyed, skipObjects: true}
	for _, name := range paths {
		reached, leaves := p.reach(name)
		if failure := p.failure.Load(); failure != nil && (errors.Is(*failure, ErrDamaged) || slices.Contains(reached, "")) {
			return nil, *failure
		}
		if leaves {
			s.gaps = append(s.gaps, Gap{name, Outside})
		}
		for _, path := range reached {
			if err := s.check(ctx, path); err != nil {
				return nil, err
			}
		}
	}
	// What a project's store holds already needs no room again.
	return s.gaps, p.keeper.room(max(s.bytes-sizeOf(p.dir), 0))
}

// survey counts what a point would copy, and lists what it would not.
type survey struct {
	*Project
	left        int
	skipObjects bool
	bytes       int64
	gaps        []Gap
}

func (s *survey) check(ctx context.Context, path string) error {
	for dir := range ancestors(path) {
		if reason := s.leftOut(dir, stamp{Mode: fs.ModeDir}); reason != "" {
			s.gaps = append(s.gaps, Gap{path, reason})
			return nil
		}
	}
	// A private file that an action makes is not removed again either.
	if _, err := anywhere.stamp(s.absolute(path)); wasReplaced(err) {
		if reason := s.leftOut(path, stamp{}); reason != "" {
			s.gaps = append(s.gaps, Gap{path, reason})
		}
		return nil
	}
	err := s.walk(ctx, anywhere, s.absolute(path), path)
	if s.left < 0 {
		s.gaps = append(s.gaps, Gap{shown(path), Uncounted})
	}
	return err
}

func (s *survey) walk(ctx context.Context, dir folder, name, path string) error {
	err := s.look(ctx, dir, name, path)
	if errors.Is(err, fs.ErrPermission) {
		s.gaps = append(s.gaps, Gap{shown(path), Unreadable})
	} else if !wasReplaced(err) {
		return err
	}
	return nil
}

func (s *survey) look(ctx context.Context, dir folder, name, path string) error {
	st, err := dir.stamp(name)
	if err != nil {
		return err
	}
	if reason := s.leftOut(path, st); reason != "" {
		s.gaps = append(s.gaps, Gap{shown(path), reason})
		return nil
	}
	if st.Mode.IsRegular() {
		s.bytes += st.Size
		return dir.readable(name)
	}
	if !st.Mode.IsDir() || s.skipObjects && objectStore(path) != "" {
		return nil
	}
	inner, err := dir.enter(name)
	if err != nil {
		return err
	}
	defer inner.close()
	names, err := list(inner)
	s.left -= len(names)
	for i := 0; i < len(names) && err == nil && s.left >= 0; i++ {
		err = errors.Join(ctx.Err(), s.walk(ctx, inner, names[i], join(path, names[i])))
	}
	return err
}
