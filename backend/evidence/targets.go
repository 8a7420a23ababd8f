package evidence

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

// target is a path that would be deleted or replaced.
type target struct {
	action.Path
	// follows is set if, where it is a link, what the link leads to goes. shallow is set if a folder there stays.
	follows, shallow bool
	// names, if any, are globs of which a file, or a folder above it, must match one.
	names []string
}

// removers delete all that they are given. The value is set for those that need no option to delete a full folder.
var removers = map[string]bool{"rm": false, "rmdir": false, "unlink": false, "trash": true, "trash-put": true, "rimraf": true, "del-cli": true}

// planFiles adds the paths that a part deletes or replaces. All of an action's deletions make one loss.
func (in *Inquiry) planFiles(index int, p *action.Part) {
	var words, names []string
	for _, spelling := range p.Spellings {
		if _, removes := removers[spelling[0]]; removes {
			words = append(words, spelling...)
		} else if spelling[0] == "find" && p.Class == action.Destructive && len(p.Spellings) <= 2 {
			names = slices.DeleteFunc(program.Judge(program.Call{Words: spelling, Exists: func(string) bool { return true }}).Filter.Globs, func(glob string) bool { return strings.HasPrefix(glob, "!") })
		}
	}
	recursive := words == nil || removers[words[0]] || slices.Contains(words, "--recursive")
	git := readGit(p)
	exact := p.Kind == action.KindEdit || (words != nil || git != nil && git.verb == "rm") && len(p.Scripts) == 0
	unnamed := p.Lost || slices.Contains(words, action.UnknownWord) || words != nil && p.Spellings[0][0] == "xargs"
	withSlash := map[string]bool{}
	for _, word := range words {
		if strings.HasSuffix(word, "/") {
			withSlash[filepath.Base(word)] = true
		}
	}
	for _, path := range p.Paths {
		if path.Access < action.Replaces {
			continue
		}
		kind := action.Deletion
		if path.Access == action.Replaces {
			kind = action.Replacement
		}
		loss := in.lossOf(kind, index, p)
		if strings.Contains(path.Given, action.UnknownWord) {
			loss.Unnamed = true
			continue
		}
		loss.Unnamed = loss.Unnamed || unnamed
		loss.AtMost = loss.AtMost || p.Lost || path.Tree && (kind == action.Replacement || !exact)
		loss.targets = append(loss.targets, target{path, kind == action.Replacement || withSlash[filepath.Base(path.Given)], !recursive, names})
		if kind == action.Deletion {
			in.addMovedTo(path, loss)
		}
	}
	if len(in.moves) < mostMoves && slices.ContainsFunc(p.Paths, func(path action.Path) bool { return path.Moved }) {
		in.moves = append(in.moves, p.Paths)
	}
}

// addMovedTo adds what an earlier part moves into, or to around, a path that is then deleted.
func (in *Inquiry) addMovedTo(deleted action.Path, loss *plannedLoss) {
	in.moves = slices.DeleteFunc(in.moves, func(paths []action.Path) bool {
		// Only the last few can be where it all goes.
		arrives := slices.ContainsFunc(paths[max(0, len(paths)-mostMoves):], func(to action.Path) bool {
			return !to.Moved && to.Access != action.Reads && (place.Within(to.Resolved, deleted.Resolved) || to.New && place.Within(deleted.Resolved, to.Resolved))
		})
		for i := 0; arrives && i < len(paths); i++ {
			if paths[i].Moved {
				loss.AtMost, loss.targets = true, append(loss.targets, target{Path: paths[i]})
			}
		}
		return arrives
	})
}

func (in *Inquiry) lossOf(kind action.LossKind, index int, p *action.Part) *plannedLoss {
	i := slices.IndexFunc(in.losses, func(loss *plannedLoss) bool { return loss.git == nil && loss.Kind == kind })
	if i < 0 {
		i, in.losses = len(in.losses), append(in.losses, &plannedLoss{Kind: kind, Cleanup: true})
	}
	loss := in.losses[i]
	if n := len(loss.Parts); n == 0 || loss.Parts[n-1] != index {
		loss.Parts = append(loss.Parts, index)
	}
	loss.Cleanup = loss.Cleanup && p.Cleanup && kind == action.Deletion
	return loss
}

// commonFolder returns the one target, or the nearest folder that holds them all.
func commonFolder(targets []target) (common string) {
	for _, t := range targets {
		if common == "" {
			common = t.Given
		}
		for !place.Within(t.Given, common) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

// lost is a file that would go.
type lost struct {
	// top is that of the repository that holds it, if any.
	path, top string
	state     string
}

// tally lists the files at and below some targets. It follows no link.
type tally struct {
	*gathering
	files []lost
	seen  map[string]bool
	// roots holds, by the top of each repository, the targets in it.
	roots map[string][]string
	// histories are the tops of the repositories that would go whole.
	histories []string
	// visited counts entries, and loose those of them that are in no repository.
	visited, loose int
	// partial is set if some were missed, and stopped once no more are looked at.
	partial, stopped bool
}

func (t *tally) add(at target) {
	path := at.Resolved
	if kind, _ := t.finder.Type(at.Given); kind&os.ModeSymlink != 0 && !at.follows {
		path = filepath.Join(t.finder.Resolve(filepath.Dir(at.Given)), filepath.Base(at.Given))
	}
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() && at.shallow {
		return
	}
	_, top := t.finder.Repository(filepath.Dir(path))
	t.roots[top] = append(t.roots[top], path)
	t.visit(path, top, info.IsDir(), at.names)
}

func (t *tally) visit(path, top string, isDir bool, names []string) {
	if t.visited++; top == "" {
		t.loose++
	}
	if t.stopped || t.visited > mostFiles || t.loose > mostLooseFiles || t.visited%256 == 0 && t.ctx.Err() != nil {
		t.partial, t.stopped = true, true
		return
	}
	name := filepath.Base(path)
	if slices.ContainsFunc(names, func(glob string) bool {
		matched, err := filepath.Match(strings.ToLower(glob), strings.ToLower(name))
		return matched || err != nil || strings.Contains(glob, "/")
	}) {
		names = nil
	}
	if len(names) == 0 && t.seen[path] {
		return
	}
	if len(names) == 0 {
		t.seen[path] = true
	}
	switch {
	case name == ".git":
		if isDir && len(names) == 0 {
			t.histories = append(t.histories, filepath.Dir(path))
		}
	case isDir:
		t.descend(path, top, names)
	case len(names) == 0:
		t.files = append(t.files, lost{path: path, top: top})
	}
}

func (t *tally) descend(path, top string, names []string) {
	folder, err := os.Open(path)
	if err != nil {
		t.partial = true
		return
	}
	entries, err := folder.ReadDir(mostFiles)
	_ = folder.Close() // it was only read
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == ".git" }) {
		top, t.roots[path] = path, []string{path}
	}
	// Build output goes last, so that work is what gets counted if not all can be.
	var output []os.DirEntry
	for _, entry := range entries {
		if child := path + string(filepath.Separator) + entry.Name(); entry.IsDir() && place.IsBuildOutput(child) {
			output = append(output, entry)
		} else {
			t.visit(filepath.Clean(child), top, entry.IsDir(), names)
		}
	}
	for _, entry := range output {
		t.visit(filepath.Join(path, entry.Name()), top, true, names)
	}
	t.partial = t.partial || err != nil && !errors.Is(err, io.EOF)
}
