package gate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/judge"
)

// stake is a checkout that a request may change.
type stake struct {
	checkout, project string
	// paths are all that may change there, unless whole is set.
	paths []string
	whole bool
	// shared is set if it is at stake only as the holder of a worktree's or a submodule's git data.
	shared bool
}

// stakes finds the checkouts of one request.
type stakes struct {
	*survey
	// origin is the checkout where the session began, and base the one where the action starts.
	origin, base stake
	found        []stake
}

// stakesOf returns what needs a restore point before the parts of an action run.
func (s *survey) stakesOf(a *action.Action, origin *judge.Place, parts []judge.Part) []stake {
	if !slices.ContainsFunc(parts, mayChangeFiles) {
		return nil
	}
	all := stakes{survey: s, origin: s.checkoutAt(origin.Folder)}
	all.base = all.start(s.checkoutAt(a.Cwd))
	for i := range parts {
		if mayChangeFiles(parts[i]) {
			all.addPart(&parts[i])
		}
	}
	for _, at := range all.found {
		if !at.whole {
			continue
		}
		if holder := s.finder.GitHolder(at.checkout); holder != "" {
			all.add(stake{checkout: holder, project: at.project, shared: true}, filepath.Join(holder, ".git"))
		}
	}
	return all.found
}

func mayChangeFiles(p judge.Part) bool {
	return p.Class != action.Read && (p.Kind == action.KindCommand || p.Kind == action.KindEdit || p.Kind == action.KindTool)
}

// checkoutAt returns the checkout of a working folder. The temporary folder, and one that holds the home folder, are none.
func (s *survey) checkoutAt(folder string) stake {
	project, checkout := s.finder.Project(folder)
	if checkout == "" || checkout == s.finder.Resolve(os.TempDir()) || place.Within(s.finder.Resolve(s.g.opts.Home), checkout) {
		return stake{}
	}
	return stake{checkout: checkout, project: project}
}

// start keeps a session's work in its own checkout's points, submodules and nested repositories included.
// A mere folder of repositories does not take them over.
func (all *stakes) start(at stake) stake {
	isRepository := func(s stake) bool { return all.finder.Exists(filepath.Join(s.checkout, ".git")) }
	if at.checkout == "" || all.origin.takesIn(at) && (isRepository(all.origin) || !isRepository(at)) {
		return all.origin
	}
	return at
}

// takesIn reports whether another checkout lies within this one, and is no linked worktree.
func (s stake) takesIn(other stake) bool {
	return place.Within(other.checkout, s.checkout) && (other.project == other.checkout || other.checkout == s.checkout)
}

// holder returns the checkout whose points hold a resolved path, if there is one.
func (all *stakes) holder(path string) (own stake) {
	own.project, own.checkout = all.finder.Repository(path)
	for _, known := range []stake{all.base, all.origin} {
		if place.Within(path, known.checkout) && (own.checkout == "" || known.takesIn(own)) {
			return known
		}
	}
	return own
}

func (all *stakes) addPart(p *judge.Part) {
	runs := p.Kind == action.KindCommand || len(p.Spellings) > 0
	if runs {
		for _, folder := range p.Folders {
			at := all.holder(folder)
			if at.checkout == "" {
				at = all.base
			}
			all.add(at, "")
		}
		if p.Lost || len(p.Folders) == 0 {
			all.add(all.base, "")
		}
	}
	for _, path := range p.Paths {
		if path.Access == action.Reads && p.Kind != action.KindTool {
			continue
		}
		// Removing or replacing a link changes the folder that holds it.
		for _, name := range slices.Compact([]string{path.Resolved, filepath.Join(all.finder.Resolve(filepath.Dir(path.Given)), filepath.Base(path.Given))}) {
			at := all.holder(name)
			if name != path.Resolved {
				at = all.holder(filepath.Dir(name))
			}
			if place.Within(all.base.checkout, name) && path.Access != action.Reads {
				all.add(all.base, "")
			}
			if runs {
				name = ""
			}
			all.add(at, name)
		}
	}
}

// add puts a path of a checkout at stake or, with none, all of it.
func (all *stakes) add(at stake, path string) {
	if at.checkout == "" {
		return
	}
	i := slices.IndexFunc(all.found, func(s stake) bool { return s.checkout == at.checkout })
	if i < 0 {
		i, all.found = len(all.found), append(all.found, at)
	}
	s := &all.found[i]
	if s.whole = s.whole || path == ""; s.whole {
		s.paths = nil
	} else {
		s.paths = append(s.paths, path)
	}
}

// unkeepable says why work that counts as a project's own has no restore point, if its folder is one that never has.
func (s *survey) unkeepable(origin *judge.Place, parts []judge.Part, all []stake) string {
	changesFiles := func(p judge.Part) bool { return p.Kind != action.KindTool && mayChangeFiles(p) }
	if len(all) > 0 || origin.Project == "" || !slices.ContainsFunc(parts, changesFiles) || s.checkoutAt(origin.Folder).checkout != "" {
		return ""
	}
	return origin.Project + " is too wide a folder for restore points"
}

// uncovered says why a file that the parts replace, trusting in Undo, would not be in a restore point.
func (s *survey) uncovered(user string, parts []judge.Part, all []stake) (why string) {
	for i := range parts {
		for _, path := range parts[i].Replaced {
			why = cmp.Or(why, s.gapAt(user, path, all))
		}
	}
	return why
}

func (s *survey) gapAt(user, path string, all []stake) string {
	why := filepath.Base(path) + " is outside the project"
	for _, at := range all {
		if !place.Within(path, at.checkout) {
			continue
		}
		project, err := s.g.pointsOf(user, at.checkout)
		if err != nil {
			return err.Error()
		}
		reason := project.Sieve()(path)
		if reason == "" {
			return ""
		}
		why = filepath.Base(path) + " " + string(reason)
	}
	return why
}
