package gate

import (
	"cmp"
	"path/filepath"
	"slices"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/judge"
	"byleave/backend/settings"
)

// survey finds what the folders of one request belong to. It looks at each folder once.
type survey struct {
	g      *Gate
	finder place.Finder
	// origin is the project where the session began.
	origin  string
	modes   map[string][]action.Mode
	remotes map[string][]string
	// fault is the first byleave.toml that binds the request and cannot be read.
	fault error
}

func (g *Gate) newSurvey(blind bool) *survey {
	return &survey{
		g: g, finder: place.Finder{Home: g.opts.Home, DataDir: g.opts.DataDir, Blind: blind},
		modes: map[string][]action.Mode{}, remotes: map[string][]string{},
	}
}

// begin returns the place where a session began. Its project is fixed by the first look that succeeds.
func (s *survey) begin(session *Session) (origin judge.Place) {
	known := session.origin.Load()
	if known == nil {
		origin = s.placeOf(session.folder)
	} else if origin = *known; !s.finder.Blind && origin.Folder != "" {
		origin.Modes, origin.Remotes = s.modesAt(origin.Folder), s.remotesAt(origin.Folder)
	}
	if s.origin = origin.Project; !s.finder.Blind {
		if session.origin.Store(&origin); known == nil && session.listed {
			s.g.opts.Changed.Notify()
		}
	}
	return origin
}

// placeOf describes a working folder.
func (s *survey) placeOf(folder string) (at judge.Place) {
	if filepath.IsAbs(folder) {
		at.Folder = s.finder.Resolve(folder)
		at.Project, _ = s.finder.Project(at.Folder)
		at.Modes, at.Remotes = s.modesAt(at.Folder), s.remotesAt(at.Folder)
	}
	return at
}

// situate says where a part acts.
func (s *survey) situate(p *action.Part) judge.Part {
	part := judge.Part{Part: *p, LeavesOrigin: p.Lost || s.origin == ""}
	type visit struct {
		folder         string
		onlyRead, tree bool
	}
	seen := map[visit]bool{}
	// add returns the project that holds a folder, if the folder is new to the part.
	add := func(v visit, workingFolders []string) (project []string) {
		if seen[v] {
			return nil
		}
		at := judge.Place{Folder: v.folder, Project: s.projectAt(v.folder, workingFolders), Remotes: s.remotesAt(v.folder), OnlyRead: v.onlyRead, Tree: v.tree}
		if !v.onlyRead {
			at.Modes = s.modesAt(v.folder)
		}
		seen[v], part.Places = true, append(part.Places, at)
		if at.Project != s.origin && (s.origin == "" || !place.Within(v.folder, s.origin)) {
			part.LeavesOrigin = true
			part.Strays = part.Strays || !v.onlyRead && p.Class != action.Read && !s.finder.Scratch(v.folder)
		}
		return []string{at.Project}
	}
	var runsIn, changes []string
	for _, folder := range p.Folders {
		runsIn = append(runsIn, add(visit{folder: folder}, p.Folders)...)
	}
	// The folder that it runs in may be one that it changes too.
	clear(seen)
	for _, path := range p.Paths {
		folder := path.Resolved
		if !path.Tree && !slices.Contains(p.Folders, folder) && folder != s.origin {
			folder = filepath.Dir(folder)
		}
		if path.Access == action.Reads {
			add(visit{folder, true, path.Tree}, p.Folders)
			continue
		}
		changes = append(changes, add(visit{folder, false, path.Tree}, p.Folders)...)
		if path.Given != path.Resolved {
			// Removing or replacing a link changes the folder that holds it.
			changes = append(changes, add(visit{folder: s.finder.Resolve(filepath.Dir(path.Given))}, p.Folders)...)
		}
	}
	part.Project = actingProject(p, runsIn, changes, s.origin)
	part.ChangesOutside = slices.ContainsFunc(changes, func(project string) bool { return project == "" || project != part.Project })
	return part
}

// actingProject returns the one project where a part acts, or "".
func actingProject(p *action.Part, runsIn, changes []string, origin string) string {
	projects := changes
	if p.Kind != action.KindEdit {
		// A command that also writes to a folder of no project, such as a temporary one, is still its project's.
		projects = append(slices.DeleteFunc(slices.Clone(changes), func(project string) bool { return project == "" }), runsIn...)
	}
	if len(runsIn) == 0 && p.Kind != action.KindEdit {
		projects = append(projects, origin)
	}
	if projects = slices.Compact(projects); len(projects) != 1 || p.Lost {
		return ""
	}
	return projects[0]
}

// projectAt returns the repository that holds a folder. Outside any, the project is the working folder.
func (s *survey) projectAt(folder string, workingFolders []string) string {
	if project, _ := s.finder.Repository(folder); project != "" {
		return project
	}
	if s.origin != "" && place.Within(folder, s.origin) {
		return s.origin
	}
	for _, working := range workingFolders {
		if project, _ := s.finder.Project(working); project != "" && place.Within(folder, project) {
			return project
		}
	}
	return ""
}

// modesAt returns the modes that the settings files of a folder and those above it set.
func (s *survey) modesAt(folder string) []action.Mode {
	modes, known := s.modes[folder]
	if known || s.finder.Blind || folder == filepath.Dir(folder) || folder == s.finder.Resolve(s.g.opts.Home) {
		return modes
	}
	modes = s.modesAt(filepath.Dir(folder))
	if folder != s.finder.Resolve(s.g.opts.DataDir) {
		file, err := s.g.settings.Read(folder, settings.Project)
		if s.fault = cmp.Or(s.fault, err); file.Mode != "" {
			modes = append(slices.Clip(modes), file.Mode)
		}
	}
	s.modes[folder] = modes
	if project, checkout := s.finder.Repository(folder); checkout == folder && project != folder {
		// A linked worktree may lack a file that its repository has not committed.
		s.modes[folder] = slices.Concat(modes, s.modesAt(project))
	}
	return s.modes[folder]
}

// remotesAt returns the git remotes of the repository that holds a folder, and of those around that one.
func (s *survey) remotesAt(folder string) []string {
	project, checkout := s.finder.Repository(folder)
	remotes, known := s.remotes[checkout]
	if !known && project != "" && !s.finder.Blind {
		remotes = slices.Concat(s.g.remotes.of(project), s.remotesAt(filepath.Dir(checkout)))
		s.remotes[checkout] = remotes
	}
	return remotes
}
