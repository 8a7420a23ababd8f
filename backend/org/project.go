package org

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	remoteLine = regexp.MustCompile(`(?im)^\s*url\s*=\s*"?([^"\s]+)`)
	// remoteParts takes host and path from https://host/path, ssh://user@host:22/path and user@host:path.
	remoteParts = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^@/]*@)?([^:/]+)(?::\d+/|[:/])/*(.+?)(?:\.git)?/*$`)
)

// Names returns what a workspace can know a project by: its folder, and each of its git remotes as host/path.
func Names(project string) []string {
	if project == "" {
		return nil
	}
	names := []string{strings.ToLower(filepath.ToSlash(project))}
	config, _ := ReadFile(filepath.Join(project, ".git", "config")) // a plain folder has none
	for _, match := range remoteLine.FindAllSubmatch(config, -1) {
		names = append(names, remoteName(string(match[1])))
	}
	return names
}

func remoteName(address string) string {
	return remoteParts.ReplaceAllString(strings.ToLower(address), "$1/$2")
}

// WorkspacesOf returns the workspaces that hold a project with these names.
func (p *Policy) WorkspacesOf(names []string, home string) (workspaces []string) {
	for _, w := range p.Workspaces {
		if slices.ContainsFunc(w.Projects, func(project string) bool { return holds(project, names, home) }) {
			workspaces = append(workspaces, w.Name)
		}
	}
	return workspaces
}

// holds reports whether a workspace's entry is the project, or a folder or group above it.
func holds(entry string, names []string, home string) bool {
	if rest, ok := strings.CutPrefix(entry, "~"); ok {
		entry = home + rest
	}
	if filepath.IsAbs(entry) {
		resolved, _ := filepath.EvalSymlinks(entry) // one with a wildcard is matched as written
		entry = strings.ToLower(filepath.ToSlash(filepath.Clean(cmp.Or(resolved, entry))))
	} else {
		entry = remoteName(entry)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return doublestar.MatchUnvalidated(entry, name) || doublestar.MatchUnvalidated(entry+"/**", name)
	})
}
