package place

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const largestIgnoreFile = 256 << 10

// The files that list what to ignore, from the strongest. Git's own are read only in a repository.
var (
	gitIgnoreFiles    = []string{".gitignore", ".git/info/exclude"}
	searchIgnoreFiles = append([]string{".rgignore", ".ignore"}, gitIgnoreFiles...)
)

// ignoreRule is one line of an ignore file.
type ignoreRule struct {
	glob                          string
	takesBack, anchored, dirsOnly bool
}

func parseIgnoreRule(line string) (rule ignoreRule, ok bool) {
	line, rule.takesBack = strings.CutPrefix(line, "!")
	line, rule.dirsOnly = strings.CutSuffix(line, "/")
	rule.glob, rule.anchored = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
	return rule, rule.glob != "" && strings.Count(line, "{") <= 4
}

// matches tests a slash-separated path from the folder of the rule's file.
func (r ignoreRule) matches(inside string, isDir bool) bool {
	if !r.anchored {
		inside = path.Base(inside)
	}
	glob := r.glob
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // all that is in a folder, but not the folder
	}
	return (isDir || !r.dirsOnly) && doublestar.MatchUnvalidated(glob, inside)
}

func (f *Finder) ignoreRules(file string) []ignoreRule {
	rules, known := f.ignores[file]
	if known {
		return rules
	}
	text, _ := f.ReadFile(file, largestIgnoreFile) // a list that cannot be read ignores nothing
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		rule, ok := parseIgnoreRule(strings.TrimRight(line, " \r\n"))
		// Tools read braces and classes differently, so such a line never ignores and may always take back.
		if doubtful := strings.Contains(line, "{") || strings.Contains(line, "[:"); doubtful && rule.takesBack {
			rules = append(rules, ignoreRule{glob: "*", takesBack: true})
		} else if ok && !doubtful && line[0] != '#' {
			rules = append(rules, rule)
		}
	}
	if f.ignores == nil {
		f.ignores = map[string][]ignoreRule{}
	}
	f.ignores[file] = rules
	return rules
}

// listedAsIgnored reports whether the lists above a resolved path name it. The folders on the way are not tested.
func (f *Finder) listedAsIgnored(entry string, isDir bool, lists []string) bool {
	_, top := f.Repository(filepath.Dir(entry))
	for _, list := range lists {
		if top == "" && slices.Contains(gitIgnoreFiles, list) {
			continue
		}
		for dir := filepath.Dir(entry); ; dir = filepath.Dir(dir) {
			rules := f.ignoreRules(dir + separator + filepath.FromSlash(list))
			if !f.spend(len(rules) / 32) {
				return false
			}
			for _, rule := range slices.Backward(rules) {
				if rule.matches(filepath.ToSlash(strings.TrimPrefix(entry[len(dir):], separator)), isDir) {
					return !rule.takesBack
				}
			}
			if dir == top || dir == filepath.Dir(dir) {
				break
			}
		}
	}
	return false
}

// Ignored reports whether git surely ignores a resolved path, and tracks nothing at or below it.
// A path where there is nothing is taken for a folder.
func (f *Finder) Ignored(entry string) bool {
	_, top := f.Repository(filepath.Dir(entry))
	isDir := !f.Exists(entry) || f.IsDir(entry)
	for at := entry; top != "" && at != top; at, isDir = filepath.Dir(at), true {
		if f.listedAsIgnored(at, isDir, gitIgnoreFiles) {
			return f.Untracked(entry)
		}
	}
	return false
}
