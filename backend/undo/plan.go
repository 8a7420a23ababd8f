package undo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// step turns what is at a path into something else.
type step struct {
	path     string
	old, new Version
}

func byPath(a, b step) int { return strings.Compare(a.path, b.path) }

// Plan lists what would change if the project, or only the chosen files and
// folders, went back to a point. They are named as in a Change, or absolutely.
func (p *Project) Plan(ctx context.Context, point ID, files ...string) (plan Plan, err error) {
	if !p.hasStore() {
		return Plan{}, ErrNoPoint
	}
	err = p.withTree(ctx, func(ctx context.Context) error {
		plan, _, err = p.plan(ctx, point, files)
		return err
	})
	return plan, err
}

func (p *Project) plan(ctx context.Context, point ID, files []string) (Plan, []step, error) {
	if p.staging != "" {
		return Plan{}, nil, ErrUnfinished
	}
	chosen := map[string]bool{}
	for _, name := range files {
		// No link is followed: it may have taken the place of the folder that is meant.
		absolute := name
		if !filepath.IsAbs(name) {
			absolute = p.absolute(name)
		}
		path, inside := p.relative(absolute)
		if !inside || name == "" {
			return Plan{}, nil, fmt.Errorf("%q %s", name, Outside)
		}
		chosen[path] = true
	}
	if _, err := p.store.point(ctx, point); err != nil {
		return Plan{}, nil, err
	}
	if err := p.look(ctx, slices.Collect(maps.Keys(chosen))); err != nil {
		return Plan{}, nil, err
	}
	h, err := p.store.history(ctx, point, Now)
	if err != nil {
		return Plan{}, nil, err
	}
	wanted := map[string]Version{}
	for path := range h.records {
		wanted[path] = h.at(h.from, path)
	}
	steps, skipped := p.route(wanted, chosen)
	plan := Plan{Point: point, Files: files, Skipped: skipped}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d", p.dir, point)
	describe := p.describer()
	for _, s := range steps {
		change := describe(s, h.authors(s.path))
		plan.Changes = append(plan.Changes, change)
		fmt.Fprintf(hash, "%q %q %q %q", s.path, s.old.encode(), s.new.encode(), change.Guarded)
	}
	plan.Digest = hex.EncodeToString(hash.Sum(nil))
	return plan, steps, nil
}

// route gives the steps, by path, that lead from the tree to the wanted versions
// without touching anything of which either side has no copy.
func (p *Project) route(wanted map[string]Version, chosen map[string]bool) (steps []step, skipped []Gap) {
	taken, lost := map[string]step{}, p.lost(wanted)
	// Folders come after their contents, since one can go only if all of those do.
	for _, path := range slices.Backward(p.concerned(wanted, chosen)) {
		n := p.top.find(path)
		s := step{path, n.Version, wanted[path]}
		stays := func(child *node) bool {
			inner, moves := taken[join(path, child.name)]
			return !moves || inner.new.Kind != Absent
		}
		switch {
		case s.old == s.new, p.belowLeftOut(wanted, path), isSpareObject(wanted, s):
		case s.old.Kind == LeftOut:
			skipped = append(skipped, Gap{shown(path), s.old.Reason})
		case s.new.Kind == LeftOut:
			skipped = append(skipped, Gap{shown(path), s.new.Reason})
		case s.old.Kind == File && len(lost) > 0 && lost[p.dated(path)]:
			skipped = append(skipped, Gap{path, Renamed})
		case s.new.Kind != Folder && slices.ContainsFunc(n.children, stays):
			skipped = append(skipped, Gap{shown(path), Occupied})
		default:
			taken[path] = s
		}
	}
	for _, s := range slices.SortedFunc(maps.Values(taken), byPath) {
		above, moves := taken[parent(s.path)]
		if !moves {
			above.new = p.top.find(parent(s.path)).Version
		}
		if s.path != "" && s.new.Kind != Absent && above.new.Kind != Folder {
			delete(taken, s.path)
			skipped = append(skipped, Gap{s.path, NoFolder})
		} else {
			steps = append(steps, s)
		}
	}
	slices.SortFunc(skipped, compareGaps)
	return steps, skipped
}

func compareGaps(a, b Gap) int { return strings.Compare(a.Path, b.Path) }

// lost has the size and date of each file that was left out and is no longer in
// its place. Under a new name it must stay, as it cannot get the old one back.
func (p *Project) lost(wanted map[string]Version) map[Version]bool {
	lost := map[Version]bool{}
	for path, version := range wanted {
		if version.Kind == LeftOut && version.Size > 0 && p.top.find(path).Version != version {
			version.Reason = Renamed
			lost[version] = true
		}
	}
	return lost
}

func (p *Project) dated(path string) Version {
	st, _ := anywhere.stamp(p.absolute(path)) // a file that is gone matches none
	return leftOutVersion(Renamed, st)
}

// concerned sorts the wanted paths that are chosen, with the folders that they need or that block them.
func (p *Project) concerned(wanted map[string]Version, chosen map[string]bool) []string {
	paths := map[string]bool{}
	for path, version := range wanted {
		picked := len(chosen) == 0 || chosen[path]
		for dir := range ancestors(path) {
			picked = picked || chosen[dir]
		}
		if !picked {
			continue
		}
		paths[path] = true
		for dir := range ancestors(path) {
			if above, differs := wanted[dir]; differs && (above.Kind == LeftOut || version.Kind != Absent && p.top.find(dir).Kind != Folder) {
				paths[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

func (p *Project) belowLeftOut(wanted map[string]Version, path string) bool {
	for dir := range ancestors(path) {
		if wanted[dir].Kind == LeftOut || p.top.find(dir).Kind == LeftOut {
			return true
		}
	}
	return false
}

// isSpareObject reports whether a step would take an object from a repository
// that stays. It does no harm there, and another worktree may need it.
func isSpareObject(wanted map[string]Version, s step) bool {
	objects := objectStore(s.path)
	version, differs := wanted[objects]
	return objects != "" && s.new.Kind == Absent && (!differs || version.Kind == Folder)
}
