package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// attempts is how often a file that keeps changing is read.
	attempts = 4
	// batchFiles is how many files are worth a goroutine.
	batchFiles = 256
)

// scan brings a project's tree up to date, saving what changed. It asks for the
// stamp of every folder, and of every file that it cannot take on trust.
type scan struct {
	*Project
	saver    saver
	thorough bool
	spare    chan struct{}
	seen     atomic.Int64
	// cut is set once a scan that givesWay has passed over anything.
	givesWay bool
	cut      atomic.Bool

	mu     sync.Mutex
	edits  []edit
	missed []Gap
}

func newScan(p *Project, thorough bool) *scan {
	return &scan{Project: p, saver: saver{store: p.store, room: p.keeper.room}, thorough: thorough, spare: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
}

// run looks at the paths, or at everything. It returns what it looked at, which may be more.
func (s *scan) run(ctx context.Context, paths []string) ([]string, error) {
	var seen []string
	whole := len(paths) == 0 || len(paths) > maxPaths
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if whole || slices.ContainsFunc(seen, func(dir string) bool { return within(path, dir) }) {
			continue
		}
		reached, err := s.descend(ctx, anywhere, s.folder, s.top, "", path)
		if err != nil {
			return nil, err
		}
		seen, whole = append(seen, reached), reached == ""
	}
	if !whole {
		return seen, nil
	}
	if !s.top.judged {
		if err := s.measure(ctx); err != nil {
			return nil, err
		}
	}
	return nil, s.visit(ctx, anywhere, s.folder, s.top, "")
}

// measure refuses a project with too many files before any is copied, and gives a first point its total.
func (s *scan) measure(ctx context.Context) error {
	if points, err := s.store.points(ctx, "WHERE length(paths) = 0 LIMIT 1"); err != nil || len(points) > 0 {
		return err
	}
	s.first.Store(true)
	count := survey{Project: s.Project, left: s.keeper.options.MaxFiles}
	if err := count.walk(ctx, anywhere, s.folder, ""); err != nil {
		return err
	}
	if count.left < 0 {
		return s.tooMany()
	}
	s.total.Store(count.bytes)
	return nil
}

func (s *scan) tooMany() error {
	return fmt.Errorf("%w: the limit is %d", ErrTooMany, s.keeper.options.MaxFiles)
}

// descend goes down to rest from n, noting the folders on its way, and visits
// where that ends. It returns that place, or "" if only a whole scan will do.
func (s *scan) descend(ctx context.Context, dir folder, name string, n *node, path, rest string) (string, error) {
	st, err := dir.stamp(name)
	if err == nil && st.Mode.IsRegular() && st.Links > 1 {
		return "", nil // an edit changes its other names too
	}
	var inner folder
	passable := err == nil && rest != "" && st.Mode.IsDir() && s.leftOut(path, st) == ""
	if passable {
		inner, err = dir.enter(name)
	}
	if !passable || err != nil {
		if path == "" {
			return "", nil
		}
		return path, s.visit(ctx, dir, name, n, path)
	}
	defer inner.close()
	if version := (Version{Kind: Folder, Mode: st.Mode & modeBits}); version != n.Version {
		s.set(n, path, version, stamp{})
	}
	next, rest, _ := strings.Cut(rest, "/")
	if _, known := n.search(next); !known {
		// The disk may take this for a name that it spells another way.
		if _, err := inner.stamp(next); err == nil {
			if names, err := list(inner); err != nil || !slices.Contains(names, next) {
				return "", nil //nolint:nilerr // the whole scan meets the same error
			}
		}
	}
	defer n.dropAbsent()
	return s.descend(ctx, inner, next, n.child(next), join(path, next), rest)
}

func list(dir folder) ([]string, error) {
	file, err := dir.open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// visit brings n, and all below it, up to date.
func (s *scan) visit(ctx context.Context, dir folder, name string, n *node, path string) error {
	reason := Busy
	for range attempts {
		err := s.try(ctx, dir, name, n, path)
		var failed belowError
		if err == nil || errors.As(err, &failed) {
			return err
		}
		if path != "" && errors.Is(err, fs.ErrPermission) {
			reason = Unreadable
			break
		}
		if path == "" || !errors.Is(err, errMoving) && !wasReplaced(err) {
			return belowError{fmt.Errorf("saving %s: %w", s.absolute(path), err)}
		}
	}
	s.set(n, path, Version{Kind: LeftOut, Reason: reason}, stamp{})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missed = append(s.missed, Gap{path, reason})
	return nil
}

// belowError ends the scan. The folders above must not take it for their own.
type belowError struct{ error }

func (e belowError) Unwrap() error { return e.error }

func (s *scan) try(ctx context.Context, dir folder, name string, n *node, path string) error {
	began := time.Now()
	st, err := dir.stamp(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && s.passesOver(path) {
		s.set(n, path, Version{}, stamp{})
		return nil
	}
	if err != nil {
		return err
	}
	unchanged := st == n.stamp
	if !unchanged || !n.judged {
		if reason := s.leftOut(path, st); reason != "" {
			s.set(n, path, leftOutVersion(reason, st), stamp{})
			return nil
		}
		n.judged = true
	}
	version, settled := n.Version, st.settledAt(began)
	switch {
	case st.Mode.IsDir():
		version, err = Version{Kind: Folder, Mode: st.Mode & modeBits}, s.enter(ctx, dir, name, n, path, unchanged)
		settled = settled && !s.cut.Load()
	case unchanged:
	case st.Mode.IsRegular():
		var quiet bool
		version, quiet, err = s.save(ctx, dir, name, st)
		settled = settled && quiet
	default:
		version = Version{Kind: Link}
		version.content, err = dir.target(name)
		version.Size = int64(len(version.content))
	}
	if err != nil {
		return err
	}
	if !settled {
		st = stamp{}
	}
	s.set(n, path, version, st)
	return nil
}

// enter visits what a folder holds. It reads the names only if they may have changed.
func (s *scan) enter(ctx context.Context, dir folder, name string, n *node, path string, unchanged bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// While a folder's stamp holds, each name in it is the file that it was.
	trusting, objects := unchanged && !s.thorough, objectStore(path) != ""
	doubtful := func(child *node) bool {
		return !trusting || !child.judged || child.watch <= unwatched && (!objects || child.Kind != File || child.stamp == stamp{})
	}
	if trusting && !slices.ContainsFunc(n.children, doubtful) {
		return s.count(n)
	}
	inner, err := dir.enter(name)
	if err != nil {
		return err
	}
	defer inner.close()
	if !unchanged {
		n.stamp = stamp{}
		names, err := list(inner)
		if err != nil {
			return err
		}
		s.relist(n, path, names)
	}
	if err := s.count(n); err != nil {
		return err
	}
	defer n.dropAbsent()
	var helpers sync.WaitGroup
	var failure atomic.Pointer[error]
	work := func(batch []*node) {
		if err := s.visitAll(ctx, inner, path, batch, doubtful); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	}
	for rest := n.children; len(rest) > 0 && failure.Load() == nil; {
		size := 1
		for cost := rest[0].cost(); size < len(rest) && cost < batchFiles; size++ {
			cost += rest[size].cost()
		}
		batch := rest[:size]
		if rest = rest[size:]; len(rest) > 0 && s.hire() {
			helpers.Go(func() {
				defer func() { <-s.spare }()
				work(batch)
			})
		} else {
			work(batch)
		}
	}
	helpers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *scan) count(n *node) error {
	if s.seen.Add(int64(len(n.children))) > int64(s.keeper.options.MaxFiles) {
		return belowError{s.tooMany()}
	}
	return nil
}

// cost guesses how many stamps a visit is worth.
func (n *node) cost() int {
	if n.Kind == Absent || n.Kind == Folder && slices.ContainsFunc(n.children, func(child *node) bool { return child.Kind == Folder }) {
		return batchFiles
	}
	return 1 + len(n.children)
}

func (s *scan) hire() bool {
	select {
	case s.spare <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s *scan) visitAll(ctx context.Context, dir folder, path string, batch []*node, doubtful func(*node) bool) error {
	for _, n := range batch {
		if !doubtful(n) {
			continue
		}
		if s.givesWay && s.hurried.Load() > 0 {
			s.cut.Store(true)
			return nil
		}
		if n.judged && n.Kind != Folder && n.stamp != (stamp{}) {
			if st, err := dir.stamp(n.name); err == nil && st == n.stamp {
				continue
			}
		}
		if err := s.visit(ctx, dir, n.name, n, join(path, n.name)); err != nil {
			return err
		}
	}
	return nil
}

// relist makes the sorted names a folder's children.
func (s *scan) relist(n *node, path string, names []string) {
	old := n.children
	n.children = make([]*node, len(names))
	for i, name := range names {
		n.children[i] = &node{name: name}
	}
	for _, child := range old {
		if i, found := n.search(child.name); found {
			n.children[i] = child
		} else {
			s.set(child, join(path, child.name), Version{}, stamp{})
		}
	}
}

// set notes what is at a path now.
func (s *scan) set(n *node, path string, version Version, st stamp) {
	if version.Kind != Folder && len(n.children) > 0 {
		s.relist(n, path, nil)
	}
	if version != n.Version || st != n.stamp && version.Kind != Folder {
		s.mu.Lock()
		s.edits = append(s.edits, edit{path, n.Version, version, st})
		s.mu.Unlock()
	}
	if st != n.stamp {
		n.watch = unwatched
	}
	n.Version, n.stamp = version, st
}
