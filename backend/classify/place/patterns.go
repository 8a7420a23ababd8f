package place

import (
	"path/filepath"
	"strings"
	"sync"
)

// fold gives a path the spelling under which tables match it, since some file
// systems ignore case.
func fold(path string) string { return strings.ToLower(filepath.ToSlash(path)) }

// pattern is a run of path segments, with the reason why it is listed.
type pattern struct{ path, reason string }

// patterns are found by their first segment, and match at any depth.
type patterns func() map[string][]pattern

// newPatterns indexes comma-separated paths, listed by reason.
func newPatterns(byReason map[string]string) patterns {
	return sync.OnceValue(func() map[string][]pattern {
		index := map[string][]pattern{}
		for reason, list := range byReason {
			for path := range strings.SplitSeq(list, ",") {
				path = strings.TrimSpace(path)
				first, _, _ := strings.Cut(path, "/")
				index[first] = append(index[first], pattern{path, reason})
			}
		}
		return index
	})
}

// find returns the reason of a pattern that the folded path is or lies below.
// With parents, a path that ends partway through a pattern counts too.
func (p patterns) find(path string, parents bool) string {
	index := p()
	for path != "" {
		first, rest, _ := strings.Cut(path, "/")
		for _, candidate := range index[first] {
			if below(path, candidate.path) || parents && below(candidate.path, path) {
				return candidate.reason
			}
		}
		path = rest
	}
	return ""
}

// below is Within for folded paths.
func below(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
