package judge

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/action"
)

// Workspace is a named set of projects.
type Workspace struct {
	Name string
	// Foreign names its organization, if that is not the active one.
	Foreign string
	// entries are lower-case patterns of folders and remotes.
	entries []string
}

// Workspaces are those of all the user's organizations.
type Workspaces []Workspace

// NewWorkspace reads a policy's entries, which are folders or git remotes and may have wildcards.
func NewWorkspace(name, foreign string, projects []string, home string, links Links) Workspace {
	w := Workspace{Name: name, Foreign: foreign}
	for _, entry := range projects {
		if entry = action.ExpandHome(entry, home); !filepath.IsAbs(entry) {
			w.entries = append(w.entries, RemoteName(entry))
			continue
		}
		for _, spelling := range links.spellings(slashed(filepath.Clean(entry))) {
			w.entries = append(w.entries, fold(spelling))
		}
	}
	return w
}

// remoteParts takes host and path from https://host/path, ssh://user@host:22/path and user@host:path.
var remoteParts = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^@/]*@)?([^:/]+)(?::\d+/|[:/])/*(.+?)(?:\.git)?/*$`)

// RemoteName spells a git remote's address as host/path.
func RemoteName(address string) string { return remoteParts.ReplaceAllString(fold(address), "$1/$2") }

// holds reports whether an entry is the place, its project, or a folder or group above either.
func (w *Workspace) holds(at *Place) bool {
	names := append([]string{fold(slashed(at.Folder)), fold(slashed(at.Project))}, at.Remotes...)
	return slices.ContainsFunc(w.entries, func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return name != "" && matchPath(entry, name) })
	})
}

// liesBelow reports whether a folder has any of the workspace's inside it.
func (w *Workspace) liesBelow(folder string) bool {
	return slices.ContainsFunc(w.entries, func(entry string) bool {
		base, _ := doublestar.SplitPattern(entry + "/**")
		return slices.Contains(lineage(base), fold(slashed(folder)))
	})
}

// Holding names the active organization's workspaces that hold a place.
func (all Workspaces) Holding(at *Place) []string {
	var b binding
	all.bind(&b, at)
	return b.certain
}

// binding is the workspaces whose rules count for a part.
type binding struct {
	// perhaps holds those that it may turn out to reach when it runs.
	certain, perhaps []string
	// foreign names an inactive organization in whose project it would work, and foreignBelow one whose project it may reach.
	foreign, foreignBelow string
}

func (all Workspaces) bind(b *binding, at *Place) {
	ours, theirs := false, ""
	for i := range all {
		switch w := &all[i]; {
		case w.holds(at) && w.Foreign == "":
			ours, b.certain = true, append(b.certain, w.Name)
		case w.holds(at):
			theirs = w.Foreign
		case !at.Tree || !w.liesBelow(at.Folder):
		case w.Foreign == "":
			b.perhaps = append(b.perhaps, w.Name)
		case !at.OnlyRead:
			b.foreignBelow = w.Foreign
		}
	}
	if !ours && theirs != "" && !at.OnlyRead {
		b.foreign = theirs
	}
}

// bindPart adds where a part acts to what binds its whole session.
func (all Workspaces) bindPart(b binding, p *Part) binding {
	b.certain, b.perhaps = slices.Clip(b.certain), slices.Clip(b.perhaps)
	for i := range p.Places {
		all.bind(&b, &p.Places[i])
	}
	for i := range all {
		if p.Lost && all[i].Foreign == "" {
			b.perhaps = append(b.perhaps, all[i].Name)
		}
	}
	return b
}
