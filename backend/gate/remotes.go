package gate

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"byleave/backend/judge"
	"byleave/backend/org"
)

var remoteLine = regexp.MustCompile(`(?im)^\s*(?:push)?url\s*=\s*"?([^"\s]+)`)

// remoteCache reads repositories' remotes, each again only when its settings have changed.
type remoteCache struct {
	byProject sync.Map // string → cachedRemotes
}

type cachedRemotes struct {
	info  fs.FileInfo
	names []string
}

func (c *remoteCache) of(project string) (names []string) {
	path := filepath.Join(project, ".git", "config")
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if entry, ok := c.byProject.Load(project); ok {
		if old := entry.(cachedRemotes); os.SameFile(old.info, info) && old.info.ModTime().Equal(info.ModTime()) && old.info.Size() == info.Size() {
			return old.names
		}
	}
	config, _ := org.ReadFile(path) // what git could not read either names no remote
	for _, match := range remoteLine.FindAllSubmatch(config, -1) {
		names = append(names, judge.RemoteName(string(match[1])))
	}
	c.byProject.Store(project, cachedRemotes{info, names})
	return names
}
