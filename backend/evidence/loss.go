package evidence

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/place"
)

// Why a file counts as work that is in no commit.
const (
	stateChanged   = "changed"
	stateUntracked = "never committed"
	stateIgnored   = "ignored by git"
	stateUnwatched = "git does not watch it for changes"
	stateOutside   = "in no repository"
	stateStashed   = "stashed"
)

// mostPathspecs is as many as git is given. Past that, it looks at everything.
const mostPathspecs = 64

// remove fills in a loss of all that is at some targets.
func (g *gathering) remove(loss *action.Loss, targets []target) (err error) {
	t := &tally{gathering: g, seen: map[string]bool{}, roots: map[string][]string{}}
	for _, at := range targets {
		t.add(at)
	}
	loss.Partial = t.partial
	if len(t.files) == 1 && !t.partial && len(t.histories) == 0 && slices.Contains(t.roots[t.files[0].top], t.files[0].path) {
		loss.OneFile, loss.Target = true, nameFrom(g.finder.Resolve(g.cwd), t.files[0].path)
	}
	if !loss.Cleanup {
		err = t.compare()
	}
	for _, top := range t.histories {
		err = errors.Join(err, g.addUnpushed(loss, top))
	}
	g.count(loss, t.files)
	return err
}

// compare gives each file its state.
func (t *tally) compare() (failure error) {
	byTop := map[string][]*lost{}
	for i := range t.files {
		byTop[t.files[i].top] = append(byTop[t.files[i].top], &t.files[i])
	}
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		state := func(string) string { return stateOutside }
		if top != "" {
			var err error
			if state, err = t.states(top, t.roots[top]); err != nil {
				failure = cmp.Or(failure, err)
				continue
			}
		}
		for _, file := range byTop[top] {
			file.state = state(filepath.ToSlash(file.path[min(len(top)+1, len(file.path)):]))
		}
	}
	return failure
}

// states returns a function that gives the state of a file at or below roots, by its path from the top.
func (g *gathering) states(top string, roots []string) (func(inside string) string, error) {
	r, err := g.repository(top)
	if err == nil {
		err = r.prepare()
	}
	if err != nil {
		return nil, err
	}
	var pathspecs []string
	if len(roots) <= mostPathspecs && !slices.Contains(roots, top) {
		for _, root := range roots {
			pathspecs = append(pathspecs, ":(literal)"+filepath.ToSlash(root[len(top)+1:]))
		}
	}
	tags := map[string]byte{}
	var listing sync.WaitGroup
	var listErr error
	listing.Go(func() {
		var list string
		list, listErr = r.apart(top, append([]string{"ls-files", "-z", "-v", "--"}, pathspecs...)...)
		for _, entry := range records(list) {
			tags[entry[min(2, len(entry)):]] = entry[0]
		}
	})
	changes, err := r.status(top, true, pathspecs)
	listing.Wait()
	return func(inside string) string {
		c, differs := changes[inside]
		switch tag, tracked := tags[inside]; {
		case tracked && c.staged == 'A':
			return stateUntracked
		case tracked && differs:
			return stateChanged
		case tracked && tag != 'H':
			return stateUnwatched
		case tracked:
			return ""
		}
		for at, suffix := inside, ""; at != "." && at != "/"; at, suffix = path.Dir(at), "/" {
			if changes[at+suffix].staged == '!' {
				return ignoredState(top, inside)
			}
		}
		return stateUntracked
	}, cmp.Or(err, listErr)
}

// ignoredState tells build output from what people keep out of git on purpose, such as a database.
func ignoredState(top, inside string) string {
	for end := 0; end < len(inside); {
		next := strings.IndexByte(inside[end+1:], '/')
		if end += next + 1; next < 0 {
			end = len(inside)
		}
		if place.IsBuildOutput(top + string(filepath.Separator) + filepath.FromSlash(inside[:end])) {
			return ""
		}
	}
	return stateIgnored
}

// addUnpushed counts the commits that would go with a repository.
func (g *gathering) addUnpushed(loss *action.Loss, top string) error {
	r, err := g.repository(top)
	if err != nil {
		return err
	}
	g.losing = append(g.losing, r)
	commits, err := r.commits("--all", "--not", "--remotes")
	loss.Commits = action.Commits{
		Count: loss.Commits.Count + commits.Count, More: loss.Commits.More || commits.More, Listed: append(loss.Commits.Listed, commits.Listed...),
	}
	return err
}

// count sums up the files of a loss, and lists those that matter most.
func (g *gathering) count(loss *action.Loss, files []lost) {
	unkept := g.askUndo(loss, files)
	type ranked struct {
		lost
		rank int
	}
	// Sorting them all would take longer than finding them did.
	var first []ranked
	order := func(a, b ranked) int { return cmp.Or(a.rank-b.rank, strings.Compare(a.path, b.path)) }
	for _, file := range files {
		next := ranked{lost: file}
		if !unkept[file.path] {
			next.rank++
		}
		if file.state == "" {
			next.rank += 2
		} else {
			loss.Work++
			g.weigh(file.path)
		}
		if len(first) < mostListed || order(next, first[mostListed-1]) < 0 {
			at, _ := slices.BinarySearchFunc(first, next, order)
			first = slices.Insert(first[:min(len(first), mostListed-1)], at, next)
		}
	}
	loss.Files = len(files)
	cwd := g.finder.Resolve(g.cwd)
	for _, file := range first {
		loss.Listed = append(loss.Listed, action.LostFile{Path: nameFrom(cwd, file.path), State: file.state, Unkept: unkept[file.path]})
	}
}

// askUndo returns the files that Undo could not bring back.
func (g *gathering) askUndo(loss *action.Loss, files []lost) map[string]bool {
	if g.restorable == nil || len(files) == 0 || loss.Cleanup || loss.Kind == action.StashDrop {
		return nil
	}
	loss.Undo = &action.Undoability{}
	unkept, byProject, cwd := map[string]bool{}, map[string][]string{}, g.finder.Resolve(g.cwd)
	// A restore point is of the project where the action runs, with any repositories inside it.
	own, checkout := g.finder.Project(cwd)
	for _, file := range files {
		project := own
		if !place.Within(file.path, checkout) {
			project, _ = g.finder.Repository(cmp.Or(file.top, string(filepath.Separator)))
		}
		byProject[project] = append(byProject[project], file.path)
	}
	for project, paths := range byProject {
		missing, obstacle := paths, ""
		if project != "" {
			missing, obstacle = g.restorable(project, paths)
		}
		if obstacle != "" {
			missing, loss.Undo.Obstacle = paths, obstacle
		}
		for _, path := range missing {
			unkept[path] = true
		}
	}
	loss.Undo.Missing = len(unkept)
	return unkept
}

// askUndoOfHistory finds out whether Undo could bring back the commits or stashes of a loss.
func (g *gathering) askUndoOfHistory(loss *action.Loss) {
	losing := g.losing
	g.losing = nil
	if g.restorable == nil || loss.Commits.Count == 0 && (loss.Kind != action.StashDrop || loss.Files == 0) {
		return
	}
	loss.HistoryUndo = &action.Undoability{}
	for _, r := range losing {
		// A point holds all of a repository's data or none, so one file stands for it.
		if missing, obstacle := g.restorable(r.top, []string{filepath.Join(g.finder.Resolve(r.common), "HEAD")}); len(missing) > 0 || obstacle != "" {
			loss.HistoryUndo = &action.Undoability{Missing: loss.HistoryUndo.Missing + 1, Obstacle: cmp.Or(obstacle, loss.HistoryUndo.Obstacle)}
		}
	}
}
