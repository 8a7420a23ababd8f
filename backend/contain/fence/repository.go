package fence

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/place"
)

// FirstKept returns the first of a worktree's files that a contained command could not change, and why.
func FirstKept(home, dataDir, top string, names []string) (name, why string) {
	f := New(&Layout{Home: home, DataDir: dataDir, Tops: []string{top}, Areas: []Area{{top, Project}}}, Terms{})
	for _, name := range names {
		file := filepath.Join(top, name)
		if why := f.Change(Entry{Given: file, Resolved: file, Exists: place.Exists(file)}); why != "" {
			return name, why
		}
	}
	return "", ""
}

// workFolder returns the folder of the project whose git data has an entry under this name, or "".
func (f *Fence) workFolder(e Entry, name string) string {
	folder, named := strings.CutSuffix(e.Resolved, "/.git"+name)
	area := f.At(folder)
	if !named || area.Zone != Project || e.Given != e.Resolved || f.barred(e.Path) || len(f.spellings(e.Resolved)) > 0 {
		return ""
	}
	beside := filepath.Join(folder, "#")
	if inGitData(folder) || f.guarded(Entry{Given: beside, Resolved: beside}, area) {
		return ""
	}
	return folder
}

// startsRepository reports whether an entry, new or the session's own, is one of the guarded things that `git init` makes. Git runs none of them.
func (f *Fence) startsRepository(e Entry) bool {
	switch name := filepath.Base(e.Resolved); {
	case e.Exists && !e.Ours:
		return false
	case e.Type == 0 && strings.HasSuffix(name, ".sample"):
		return e.Ours && f.workFolder(e, "/hooks/"+name) != ""
	case e.Type != fs.ModeDir:
		return false
	case name == "hooks":
		return e.Ours && f.workFolder(e, "/hooks") != ""
	}
	folder := f.workFolder(e, "")
	if folder == "" {
		return false
	}
	// Inside another repository, it would take that one's files and hooks out of its sight.
	finder := f.newFinder()
	outer, _ := finder.Repository(folder)
	return e.Exists || outer == "" || e.Ours && finder.Guard(action.Path{Given: folder, Resolved: folder}, place.Everything) == ""
}

// IsGitSettings reports whether an entry is the settings of a repository in the project.
func (f *Fence) IsGitSettings(e Entry) bool { return e.Type == 0 && f.workFolder(e, "/config") != "" }

// plainSettings are as git writes them. They name no program, path or address.
var plainSettings = sync.OnceValue(func() (patterns struct{ section, branch, initial *regexp.Regexp }) {
	patterns.section = regexp.MustCompile(`^\[(?:core|extensions|branch "[^"\\\x00-\x1f]+")\]$`)
	patterns.branch = regexp.MustCompile(`^\t(?:merge = refs/heads/[^"\\\x00-\x20]+|vscode-merge-base = [^"\\\x00-\x20]+|rebase = (?:true|false)|remote = \.)$`)
	patterns.initial = regexp.MustCompile(`^\[core\]\t(?:repositoryformatversion = [01]|bare = false|(?:filemode|logallrefupdates|symlinks|ignorecase|precomposeunicode) = (?:true|false))$` +
		`|^\[extensions\]\t(?:objectformat = sha(?:1|256)|refstorage = (?:files|reftable))$`)
	return patterns
})

// SameInEffect reports whether two texts of git's settings differ only in what branches track
// and, for a repository that the session made, in what `git init` writes.
func SameInEffect(before, after string, ours bool) bool {
	// A line that goes on in the next, or a bare carriage return, would make git see other lines than these.
	if both := before + "\n" + after + "\n"; strings.Contains(both, "\\\n") || strings.ContainsAny(both, "\r\x00") {
		return false
	}
	// Git takes a remote that has no address for a path, and runs the hooks that it finds there.
	known := func(line string) bool {
		remote, named := strings.CutPrefix(line, "\tremote = ")
		return named && !strings.ContainsAny(remote, "\"\\#; \t") && strings.Contains("\n"+before, "\n[remote \""+remote+"\"]\n\turl = ")
	}
	plain := plainSettings()
	weighty := func(text string) (lines []string) {
		section := ""
		for line := range strings.SplitSeq(text, "\n") {
			switch {
			case line == "":
			case plain.section.MatchString(line):
				section = line
			case strings.HasPrefix(section, "[branch") && (plain.branch.MatchString(line) || known(line)), ours && plain.initial.MatchString(section+line):
			case strings.HasPrefix(strings.TrimLeft(line, " \t\v\f\ufeff"), "["):
				section = "\x00" + line
				lines = append(lines, section)
			default:
				lines = append(lines, section+"\n"+line)
			}
		}
		return lines
	}
	return slices.Equal(weighty(before), weighty(after))
}
