package fence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/classify/place"
)

// Zone says how much of a folder a contained command may change.
type Zone uint8

// The zones. Where two areas have the same path, the later zone counts.
const (
	Temporary Zone = iota + 1
	Cache
	// Shared is a tool's own folder, in which only the Cache areas can change.
	Shared
	Project
	Outside
	// Own is Byleave's data folder.
	Own
)

// Area is a resolved folder, or file, with all that is below it and in no deeper area.
type Area struct {
	Path string
	Zone Zone
}

// Layout is what a session's sandbox is made of. It is plain data.
type Layout struct {
	// Folder is the one that it was laid out from.
	Folder, Home, DataDir string
	// Tops are the project's worktrees, and GitData what they share.
	Tops    []string
	GitData string
	// Areas are in order of depth, the shallowest first.
	Areas []Area
}

// toolCache is a folder of downloads and build products. It is made when its tool is installed but has not run yet.
type toolCache struct{ tool, variable, path string }

var toolCaches = []toolCache{
	{"sh", "XDG_CACHE_HOME", ".cache"}, {"", "", "Library/Caches"},
	{"npm", "npm_config_cache", ".npm"}, {"", "NPM_CONFIG_CACHE", ""}, {"", "", ".node-gyp"},
	{"pnpm", "", ".local/share/pnpm/store"}, {"", "", "Library/pnpm/store"}, {"", "", ".pnpm-store"},
	{"yarn", "YARN_CACHE_FOLDER", ".yarn/berry"}, {"bun", "BUN_INSTALL_CACHE_DIR", ".bun/install/cache"}, {"", "DENO_DIR", ""},
	{"", "GOCACHE", ""}, {"", "GOMODCACHE", ""}, {"", "GOTMPDIR", ""},
	{"", "PIP_CACHE_DIR", ""}, {"", "UV_CACHE_DIR", ""}, {"", "CCACHE_DIR", ".ccache"}, {"", "CARGO_TARGET_DIR", ""},
	{"mvn", "", ".m2/repository"}, {"", "", ".m2/wrapper"}, {"", "", ".ivy2/cache"}, {"dotnet", "NUGET_PACKAGES", ".nuget/packages"},
	{"", "", ".pub-cache/hosted"}, {"", "", ".bundle/cache"}, {"", "", ".composer/cache"}, {"", "", ".hex/packages"},
}

// sharedFolders hold a tool's settings and programs beside its caches and their locks.
var sharedFolders = []struct {
	toolCache
	caches string
}{
	{toolCache{"cargo", "CARGO_HOME", ".cargo"}, "registry git .package-cache .package-cache-mutate .global-cache .global-cache-journal"},
	{toolCache{"gradle", "GRADLE_USER_HOME", ".gradle"}, "caches wrapper daemon native notifications workers .tmp kotlin-profile"},
}

// Survey lays out the sandbox of the project that holds folder, and makes the caches that installed tools will want.
func Survey(folder, home, dataDir string, env Env) (*Layout, error) {
	l, err := surveyProject(folder, home, dataDir)
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{"/tmp", "/var/tmp", env.Get("TMPDIR")} {
		l.add(folder, Temporary)
	}
	l.addCaches(env.WithGoSettings(home))
	slices.SortFunc(l.Areas, func(a, b Area) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Zone, b.Zone))
	})
	l.Areas = slices.Compact(l.Areas)
	return l, nil
}

// Lacks reports whether a resolved folder cannot be changed, but could be if the project were laid out now.
func (l *Layout) Lacks(folder string) bool {
	if l.At(folder).Zone != Outside {
		return false
	}
	now, err := surveyProject(l.Folder, l.Home, l.DataDir)
	return err == nil && slices.ContainsFunc(now.Tops, func(top string) bool { return place.Within(folder, top) && !slices.Contains(l.Tops, top) })
}

func surveyProject(folder, home, dataDir string) (*Layout, error) {
	finder := &place.Finder{Home: home, DataDir: dataDir}
	project, top := finder.Project(folder)
	if project == "" {
		return nil, fmt.Errorf("%s is in no project", folder)
	}
	l := &Layout{Folder: folder, Home: finder.Resolve(home), DataDir: finder.Resolve(dataDir), Tops: []string{top}}
	l.Areas = []Area{{l.Home, Outside}, {l.DataDir, Own}}
	// A .git file that the repository does not link back to could name any folder.
	if project != top || finder.IsDir(filepath.Join(top, ".git")) {
		l.GitData = finder.GitData(top)
		l.Tops = slices.Concat(l.Tops, []string{project}, finder.Worktrees(project, l.GitData))
	} else if data := finder.GitData(top); isSubmodule(finder, top, data) {
		l.GitData = data
		l.add(data, Project)
	}
	slices.Sort(l.Tops)
	l.Tops = slices.Compact(l.Tops)
	for _, top := range l.Tops {
		l.add(top, Project)
	}
	return l, nil
}

func isSubmodule(finder *place.Finder, top, data string) bool {
	_, outer := finder.Repository(filepath.Dir(top))
	return outer != "" && place.Within(data, filepath.Join(finder.GitData(outer), "modules"))
}

func (l *Layout) add(path string, zone Zone) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	path = place.Resolve(path)
	if !place.IsDir(path) || path == filepath.Dir(path) || place.Within(path, l.DataDir) || zone != Temporary && zone != Project && place.Within(l.Home, path) {
		return false
	}
	l.Areas = append(l.Areas, Area{path, zone})
	return true
}

func (l *Layout) addCaches(env Env) {
	locate := func(c toolCache) string {
		path := env.Get(c.variable)
		if path == "" && c.path != "" {
			path = filepath.Join(l.Home, c.path)
		}
		if filepath.IsAbs(path) && !place.Exists(path) && (env.Get(c.variable) != "" || env.Find(c.tool, "") != "") {
			_ = os.MkdirAll(path, 0o700) // without it the tool says what it lacks
		}
		return path
	}
	goPath := cmp.Or(append(filepath.SplitList(env.Get("GOPATH")), "")[0], filepath.Join(l.Home, "go"))
	goPackages, _ := filepath.Rel(l.Home, filepath.Join(goPath, "pkg"))
	for _, c := range append([]toolCache{{"go", "", goPackages}}, toolCaches...) {
		l.add(locate(c), Cache)
	}
	for _, shared := range sharedFolders {
		if folder := locate(shared.toolCache); l.add(folder, Shared) {
			for name := range strings.FieldsSeq(shared.caches) {
				l.Areas = append(l.Areas, Area{filepath.Join(place.Resolve(folder), name), Cache})
			}
		}
	}
}

// At returns the deepest area that holds a resolved path.
func (l *Layout) At(path string) Area {
	for _, area := range slices.Backward(l.Areas) {
		if place.Within(path, area.Path) {
			return area
		}
	}
	return Area{"/", Outside}
}
