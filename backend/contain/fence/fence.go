// Package fence says which paths a contained command may read and change. It enforces nothing.
package fence

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/secret"
	"byleave/backend/classify/verb"
)

// The reasons for stopping a command at a path. Each completes "It …".
const (
	IsOutside = "is outside the project"
	IsPrivate = "is private"
	IsGuarded = "is guarded"
	IsOnPath  = "is in a folder on PATH"
	IsBarred  = "is under a rule for paths"
	IsForeign = "belongs to a program outside the sandbox"
	IsHidden  = "is private, and reads as empty because the command also searches; give the search as a command of its own"
)

// What a command can be stopped from.
const (
	Reading    = "reading"
	Changing   = "changing"
	Connecting = "connecting to"
)

// Terms are what may differ between the commands of a session.
type Terms struct {
	// OnPath are the entries of PATH.
	OnPath []string
	// Barred are globs of what may be neither read nor changed, with all that is below.
	Barred []string
	// HidePrivate hides the project's own private files too.
	HidePrivate bool
	// ReportHidden is for a command that does more than search, and may have needed them.
	ReportHidden bool
}

// Entry is something in the file system, or the name for something new.
type Entry struct {
	action.Path
	Type   fs.FileMode
	Exists bool
	// Ours is set if the session made it or, for a new name, made its folder.
	Ours bool
}

// Fence judges the paths of one command. It is safe for concurrent use.
type Fence struct {
	*Layout
	Terms
	aliases []alias

	mu     sync.Mutex
	finder *place.Finder
}

// New looks at the links that lead to guarded and private things just now.
func New(l *Layout, t Terms) *Fence {
	f := &Fence{Layout: l, HidePrivate: t.HidePrivate, ReportHidden: t.ReportHidden}
	f.finder = f.newFinder()
	for _, folder := range t.OnPath {
		if filepath.IsAbs(folder) {
			f.OnPath = append(f.OnPath, filepath.Clean(folder), f.finder.Resolve(folder))
		}
	}
	for _, glob := range t.Barred {
		f.Barred = append(f.Barred, strings.TrimSuffix(strings.ToLower(glob), "/")+"/**")
	}
	f.findAliases()
	return f
}

func (f *Fence) newFinder() *place.Finder { return &place.Finder{Home: f.Home, DataDir: f.DataDir} }

// systemFolders hold nobody's secrets, and most of what a program opens.
var systemFolders = []string{"/usr", "/lib", "/lib64", "/bin", "/sbin", "/proc", "/sys", "/dev", "/nix/store", "/etc/ssl/certs", "/etc/ld.so.cache"}

// Read says why an entry may not be read, or returns "".
func (f *Fence) Read(e Entry) string {
	area := f.At(e.Resolved)
	switch {
	case f.barred(e.Path):
		return IsBarred
	case area.Zone == Own:
		return IsPrivate
	case area.Zone == Project && !f.HidePrivate && !place.InPrivatePlace(area.Path) && !f.keptFromHome(e.Resolved),
		area.Zone == Outside && area.Path == "/" && slices.ContainsFunc(systemFolders, func(folder string) bool { return place.Within(e.Resolved, folder) }),
		e.Ours && !f.HidePrivate:
		return ""
	case f.private(e, area):
		return IsPrivate
	}
	return ""
}

// Change says why an entry may not be made, changed or removed, or returns "".
func (f *Fence) Change(e Entry) string {
	area := f.At(e.Resolved)
	switch {
	case f.barred(e.Path):
		return IsBarred
	case area.Zone == Own:
		return IsGuarded
	case area.Zone == Outside, area.Zone == Shared:
		return IsOutside
	case f.onPath(e):
		return IsOnPath
	case f.guarded(e, area) && !f.startsRepository(e):
		return IsGuarded
	case e.Ours && (e.Exists || isScratch(e.Resolved, area)), !e.Exists && area.Zone == Temporary:
		return ""
	case e.Exists && area.Zone == Temporary && e.Type&(fs.ModeSocket|fs.ModeNamedPipe) != 0:
		return IsForeign
	case f.private(e, area) && !f.replaceable(e, area):
		return IsPrivate
	}
	return ""
}

// replaceable reports whether a private file is one that builds and git must be able to change: a copy
// in ignored build output, or a tracked file that only its content makes private, such as a compose file.
func (f *Fence) replaceable(e Entry, area Area) bool {
	// A tool that had read it as empty would write that back.
	if area.Zone != Project || f.HidePrivate || len(f.spellings(e.Resolved)) > 0 || place.InPrivatePlace(e.Resolved) {
		return false
	}
	finder := f.newFinder()
	return finder.IgnoredOutput(e.Resolved) || !place.PrivateByName(e.Path) && finder.InIndex(e.Resolved)
}

// Unwatched reports whether all that is below a resolved folder is as free as the folder itself.
func (f *Fence) Unwatched(folder string) bool {
	area := f.At(folder)
	holds := func(path string) bool { return place.Within(path, folder) }
	return area.Zone == Project && isInstalled(folder, area) && !inGitData(folder) && len(f.Barred) == 0 && !slices.ContainsFunc(f.OnPath, holds) &&
		!slices.ContainsFunc(f.aliases, func(a alias) bool { return holds(a.target) })
}

func (f *Fence) barred(p action.Path) bool {
	return slices.ContainsFunc(f.Barred, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, strings.ToLower(p.Resolved)) || p.Given != p.Resolved && doublestar.MatchUnvalidated(glob, strings.ToLower(p.Given))
	})
}

func (f *Fence) onPath(e Entry) bool {
	parent := filepath.Dir(e.Resolved)
	return slices.ContainsFunc(f.OnPath, func(folder string) bool {
		return folder == parent || folder == e.Resolved || e.Type == fs.ModeSymlink && place.Within(folder, e.Resolved)
	})
}

func (f *Fence) private(e Entry, area Area) bool {
	// Packages bring keys for their tests, and modules with names like secrets.
	if area.Zone == Cache || isInstalled(e.Resolved, area) {
		return place.InPrivatePlace(e.Resolved) && area.Zone == Cache
	}
	finder := f.newFinder()
	return finder.Private(e.Path) || slices.ContainsFunc(f.spellings(e.Resolved), func(name string) bool {
		return finder.Private(action.Path{Given: name, Resolved: e.Resolved})
	})
}

// startUpCaches are run by a shell or an agent when it starts.
var startUpCaches = []string{"p10k*", "*zsh*", "zcompdump*", "zinit", "antidote", "gitstatus", "fish", "nushell", "starship", "oh-my-posh", "opencode", "claude*", "codex*", "gemini*", "byleave*"}

func (f *Fence) guarded(e Entry, area Area) bool {
	if area.Zone == Cache {
		first, _, _ := strings.Cut(strings.TrimPrefix(e.Resolved, area.Path+"/"), "/")
		return slices.ContainsFunc(startUpCaches, func(pattern string) bool { return verb.Match(pattern, first) })
	}
	spellings := f.spellings(e.Resolved)
	// Git runs the settings of a repository inside the project's, wherever that lies.
	nested := area.Zone == Project && inGitData(e.Resolved)
	if !nested && len(spellings) == 0 && (area.Zone == Project && isInstalled(e.Resolved, area) || e.Ours && isScratch(e.Resolved, area)) {
		return false
	}
	reach := place.Itself
	if e.Type == fs.ModeSymlink {
		if reach = place.Everything; slices.ContainsFunc(f.aliases, func(a alias) bool { return place.Within(a.target, e.Resolved) }) {
			return true
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range slices.Compact(append(spellings, e.Given, e.Resolved)) {
		name = asMainRepository(name)
		reason := f.finder.Guard(action.Path{Given: name, Resolved: name}, reach)
		if f.finder.StoppedShort() {
			f.finder = f.newFinder()
			reason = cmp.Or(reason, f.finder.Guard(action.Path{Given: name, Resolved: name}, reach))
		}
		if reason != "" {
			return true
		}
	}
	return false
}

var otherRepository = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)/\.git/(?:worktrees/[^/]+/(.+)|modules/.+?/((?:hooks|objects|refs|logs|rebase-[a-z]+|sequencer)(?:/.*)?|[^/]+))$`)
})

// asMainRepository spells a file of a worktree's or a submodule's git data as the same file of a plain repository.
// Their index and branches must change for a commit, although their settings and hooks must not.
func asMainRepository(path string) string {
	if !strings.Contains(path, "/.git/") || filepath.Base(path) == "gitdir" {
		return path
	}
	return otherRepository().ReplaceAllString(path, "/.git/$1$2")
}

func inGitData(path string) bool { return strings.Contains(strings.ToLower(path)+"/", "/.git/") }

func isInstalled(path string, area Area) bool {
	inside := path[len(area.Path):]
	return strings.Contains(inside, "/node_modules/") || strings.Contains(inside, "/site-packages/")
}

// isScratch reports whether a path is in a temporary folder or in build output.
func isScratch(path string, area Area) bool {
	for at := filepath.Dir(path); area.Zone == Project && len(at) > len(area.Path); at = filepath.Dir(at) {
		if place.IsBuildOutput(at) {
			return true
		}
	}
	return area.Zone == Temporary
}

// toolSettings are needed by common tools even when they hold a token.
var toolSettings = verb.NewSet(".npmrc npmrc .yarnrc .yarnrc.yml .bunfig.toml pip.conf .condarc .gemrc .gitconfig gradle.properties settings.xml")

var addressLogin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^\s/@]+@`) })

// Expurgated returns a private file of a tool's settings without its secrets. It is false for any other file.
func (f *Fence) Expurgated(p action.Path) (string, bool) {
	if !toolSettings.Has(filepath.Base(p.Given)) && !strings.HasSuffix(p.Given, "/git/config") && !strings.HasSuffix(p.Given, "/.cargo/config.toml") ||
		filepath.Base(p.Given) != filepath.Base(p.Resolved) && !slices.Contains(f.spellings(p.Resolved), p.Given) {
		return "", false
	}
	content, whole := f.newFinder().ReadFile(p.Resolved, 256<<10)
	var kept strings.Builder
	for line := range strings.Lines(string(content)) {
		if line = addressLogin().ReplaceAllString(line, "://"); !secret.In(line) {
			kept.WriteString(line)
		}
	}
	return kept.String(), whole && !secret.KeyIn(string(content)) && !secret.In(kept.String())
}
