package fence

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	core     = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
	settings = core + "\thooksPath = hooks\n[remote \"origin\"]\n\turl = https://example.com/a\n"
	tracks   = "[branch \"fix/a\"]\n\tremote = origin\n\tmerge = refs/heads/fix/a\n"
)

var changes = []struct {
	before, after string
	ours, same    bool
}{
	{settings, settings + tracks, false, true},
	{settings + tracks, settings, false, true},
	{settings + tracks, settings + strings.Replace(tracks, "fix/a", "b", 1), false, true},
	{"", core, true, true},
	{"", core, false, false},
	{"", core + "\tfsmonitor = ./x\n", true, false},
	{"", "[core]\n\tbare = true\n", true, false},
	{"", "[core] fsmonitor = ./x\n", true, false},
	{"", "[include]\n\tpath = ../x\n", true, false},
	{settings, core, true, false},
	{settings, settings + "[branch \"a\"]\n\tremote = folder\n", false, false},
	{settings, settings + "[branch \"a\"]\n\tmergeoptions = -s x\n", false, false},
	{settings, strings.Replace(settings, "\thooksPath", "[extensions]\n\thooksPath", 1), false, false},
	{"[core]\n\tpager = a \\\n\tb\n", "[core]\n\tpager = a \\\n\n\tb\n", false, false},
}

func TestOnlyPlainChangesToGitsSettingsPass(t *testing.T) {
	for _, c := range changes {
		if SameInEffect(c.before, c.after, c.ours) != c.same {
			t.Errorf("from %q to %q: want %v", c.before, c.after, c.same)
		}
	}
}

// FuzzSameInEffect has git itself say what two texts mean.
func FuzzSameInEffect(f *testing.F) {
	for _, c := range changes {
		f.Add(c.before, c.after)
	}
	tracking := regexp.MustCompile(`branch\.[^\n\x00]+\.(?:merge|remote|rebase|vscode-merge-base)\n[^\x00]*\x00`)
	f.Fuzz(func(t *testing.T, before, after string) {
		meaning := func(text string) (string, bool) {
			file := filepath.Join(t.TempDir(), "config")
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			list, err := exec.Command("git", "config", "--list", "-z", "--file", file).Output()
			return tracking.ReplaceAllString(string(list), ""), err == nil
		}
		if !SameInEffect(before, after, false) {
			return
		}
		was, sound := meaning(before)
		if is, stillSound := meaning(after); sound && stillSound && was != is {
			t.Errorf("%q became %q", was, is)
		}
	})
}
