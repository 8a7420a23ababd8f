package undo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxSurveyed is how many paths Covers looks at before it gives up.
	maxSurveyed     = 50_000
	maxGitFileBytes = 8 << 10
)

// Ready says why a point, of the whole project or of some paths, cannot be expected, or returns nil. It looks at none of the project's files.
func (p *Project) Ready(whole bool) error { return p.ready(whole, 0) }

// Sieve returns a function that says why a point would have no copy of the file at a resolved path, or returns "".
// It judges each folder once, so it is for one goroutine and one moment.
func (p *Project) Sieve() func(file string) Reason {
	s := survey{Project: p}
	return func(file string) Reason {
		path, inside := p.relative(file)
		if !inside {
			return Outside
		}
		s.gaps, s.left = nil, 0
		if err := s.check(context.Background(), path); err != nil {
			return Unreadable
		} else if len(s.gaps) > 0 {
			return s.gaps[0].Reason
		}
		return ""
	}
}

func (p *Project) ready(whole bool, bytes int64) error {
	if p.keeper.closing.Err() != nil {
		return ErrClosed
	}
	if failure := p.failure.Load(); failure != nil && (whole || errors.Is(*failure, ErrDamaged)) {
		return *failure
	}
	return cmp.Or(p.checkFolder(), p.keeper.room(bytes))
}

// Covers lists what a point taken now could not bring back of the paths and what
// is below them, or of the whole project. A link counts with where it leads,
// unless it lies below a path. An error means that no point could be taken.
// Covers copies nothing and waits for no point.
func (p *Project) Covers(ctx context.Context, paths ...string) ([]Gap, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	s, whole := survey{Project: p, left: maxSurveyed, skipObjects: true}, false
	for _, name := range paths {
		reached, leaves := p.reach(name)
		whole = whole || slices.Contains(reached, "")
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
	if err := p.ready(whole, max(s.bytes-sizeOf(p.dir), 0)); err != nil {
		return nil, err
	}
	return s.gaps, nil
}

// survey counts what a point would copy, and lists what it would not.
type survey struct {
	*Project
	left        int
	skipObjects bool
	bytes       int64
	gaps        []Gap
	// folders holds what check has found of those above its paths.
	folders map[string]Reason
}

func (s *survey) check(ctx context.Context, path string) error {
	if s.folders == nil {
		s.folders = map[string]Reason{}
	}
	for dir := range ancestors(path) {
		reason, known := s.folders[dir]
		if !known {
			reason = s.leftOut(dir, stamp{Mode: fs.ModeDir})
			s.folders[dir] = reason
		}
		if reason != "" {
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
		if _, base := split(path); base == ".git" && st.Size < maxGitFileBytes && s.leadsOutside(path) {
			s.gaps = append(s.gaps, Gap{path, GitOutside})
		}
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

// leadsOutside reports whether a .git file, as a worktree has, names a folder outside the project.
func (p *Project) leadsOutside(path string) bool {
	text, _ := os.ReadFile(p.absolute(path)) // what cannot be read is reported as such
	target, named := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if !filepath.IsAbs(target) {
		target = filepath.Join(p.absolute(parent(path)), target)
	}
	_, inside := p.relative(resolve(target))
	return named && !inside
}
