package place

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// PrivateChanges returns the private files at or below a resolved path that differ from
// git's index. With untracked, it adds those that git neither tracks nor ignores.
func (f *Finder) PrivateChanges(scope string, untracked bool) (found []action.Path) {
	_, top := f.Repository(scope)
	if top == "" {
		return nil
	}
	tracked, _ := f.indexAbove(filepath.Join(top, ".git"))
	for i, name := range tracked.paths {
		path := top + separator + filepath.FromSlash(name)
		if !strings.HasPrefix(path, scope) || suspect(path) == never || !Within(path, scope) || len(found) >= maxPrivate {
			continue
		}
		if p := (action.Path{Given: path, Resolved: path}); f.differs(path, tracked.stamps[i]) && f.Private(p) {
			found = append(found, p)
		}
	}
	if untracked && f.IsDir(scope) {
		stopped := f.stopped
		fresh := f.PrivateIn(action.Path{Given: scope, Resolved: scope}, scope, Filter{Hidden: true, Ignores: true, SkipDirs: []string{".git"}})
		// Staging shows nothing by itself, so a tree too large to go through is no reason to ask.
		f.stopped = stopped
		found = append(found, slices.DeleteFunc(fresh, func(p action.Path) bool { return p.Given != p.Resolved || !f.Untracked(p.Resolved) })...)
	}
	return found
}

// differs compares a file with its entry in the index, as git first does.
func (f *Finder) differs(path, stamp string) bool {
	const seconds, nanoseconds, size = 8, 12, 36
	field := func(at int) uint32 { return binary.BigEndian.Uint32([]byte(stamp[at : at+4])) }
	info := f.Lstat(path)
	return info == nil || uint32(info.Size()) != field(size) || uint32(info.ModTime().Unix()) != field(seconds) ||
		field(nanoseconds) != 0 && uint32(info.ModTime().Nanosecond()) != field(nanoseconds)
}
