package place

import (
	"maps"
	"slices"
)

// InPrivatePlace reports whether a path is in one of the well-known places of keys, credentials and browser profiles.
func InPrivatePlace(path string) bool { return privatePlaces.find(fold(path), false) != "" }

// OnTheWay reports whether a path, going by its name, is in a guarded or a private place or ends partway to one.
func OnTheWay(path string) bool {
	path = fold(path)
	return guardedPlaces.find(path, true) != "" || privatePlaces.find(path, true) != ""
}

// Globs returns what is guarded, private or public by name alone, in any folder and any letter case.
func Globs() (guarded, private, public []string) {
	return guardedPlaces.list(), append(privatePlaces.list(), privateNames...), slices.Clone(publicNames)
}

func (p patterns) list() (paths []string) {
	for group := range maps.Values(p()) {
		for _, candidate := range group {
			paths = append(paths, candidate.path)
		}
	}
	slices.Sort(paths)
	return paths
}

// GitData returns the folder that all worktrees of the repository at top share.
func (f *Finder) GitData(top string) string {
	_, common := f.GitFolders(top)
	return common
}

// Worktrees returns the tops of a project's linked worktrees.
func (f *Finder) Worktrees(project, gitData string) (tops []string) {
	records := gitData + separator + "worktrees"
	for _, record := range f.Entries(records) {
		if link := f.pointer(records+separator+record.Name()+separator+"gitdir", ""); link != "" {
			if owner, top := f.Project(link); owner == project && top != project {
				tops = append(tops, top)
			}
		}
	}
	return tops
}
