package fence

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"byleave/backend/classify/place"
)

// alias is a second name for a path, by which it may be guarded or private.
type alias struct{ target, name string }

// aliasDepth reaches .git/hooks/pre-commit and .config/gh/hosts.yml.
const aliasDepth = 3

// findAliases follows the links on the way to guarded and private places, from the tops of the project and the home folder.
func (f *Fence) findAliases() {
	var look func(dir string, depth int)
	look = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir) // what cannot be listed cannot be followed either
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if entry.Type() == fs.ModeSymlink && (place.OnTheWay(name) || place.IsPrivate(name)) {
				if target := f.finder.Resolve(name); !place.Within(dir, target) {
					f.aliases = append(f.aliases, alias{target, name})
				}
			}
			if depth > 1 && entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && place.OnTheWay(name) && entry.Name() != "bin" {
				look(name, depth-1)
			}
		}
	}
	for _, top := range append([]string{f.Home}, f.Tops...) {
		look(top, aliasDepth)
	}
	if f.GitData != "" && filepath.Base(f.GitData) != ".git" {
		f.aliases = append(f.aliases, alias{f.GitData, filepath.Join(f.GitData, ".git")})
	}
}

// spellings returns the other names of a resolved path.
func (f *Fence) spellings(path string) (names []string) {
	for _, a := range f.aliases {
		if place.Within(path, a.target) {
			names = append(names, a.name+path[len(a.target):])
		}
	}
	return names
}

// keptFromHome reports whether a path in the project is also one of the home folder's places of keys.
func (f *Fence) keptFromHome(path string) bool {
	return slices.ContainsFunc(append(f.spellings(path), path), func(name string) bool {
		area := f.At(name)
		return place.InPrivatePlace(name) && (area.Zone != Project || filepath.Dir(area.Path) == f.Home && place.OnTheWay(area.Path))
	})
}
