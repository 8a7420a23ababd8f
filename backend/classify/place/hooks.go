package place

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// maxSettingsFiles bounds git's settings, with all that they include.
const maxSettingsFiles = 32

var hookNames = strings.Fields(`applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
	pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update reference-transaction push-to-checkout
	pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman post-index-change`)

// HookFolders returns where git looks for the hooks of a worktree. There are several
// where a conditional include may move them.
func (f *Finder) HookFolders(top string) []string {
	if folders, known := f.hookFolders[top]; known {
		return folders
	}
	own, common := f.GitFolders(top)
	folders, budget := []string{filepath.Join(common, "hooks")}, maxSettingsFiles
	var read func(file string, sure bool)
	read = func(file string, sure bool) {
		if budget--; budget < 0 {
			return
		}
		text, _ := f.ReadFile(file, largestSettings)
		for _, s := range parseGitSettings(string(text)) {
			switch s.name {
			case "core.hookspath":
				if sure {
					folders = nil
				}
				folders = append(folders, f.Path(top, s.value).Given)
			case "include.path", "includeif.path":
				read(f.Path(filepath.Dir(file), s.value).Given, sure && s.name == "include.path")
			}
		}
	}
	for _, file := range []string{"/etc/gitconfig", "~/.config/git/config", "~/.gitconfig", filepath.Join(common, "config"), filepath.Join(own, "config.worktree")} {
		read(action.ExpandHome(file, f.Home), true)
	}
	if f.hookFolders == nil {
		f.hookFolders = map[string][]string{}
	}
	f.hookFolders[top] = folders
	return folders
}

// gitSetting has a lower-case name without its subsection, as in "includeif.path".
type gitSetting struct{ name, value string }

func parseGitSettings(text string) (settings []gitSetting) {
	section := ""
	text = strings.NewReplacer("\\\r\n", "", "\\\n", "", "\ufeff", "").Replace(text)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			section, line, _ = strings.Cut(line[1:], "]")
			section = strings.ToLower(section)
			if strings.HasPrefix(section, "includeif") {
				section = "includeif"
			}
		}
		if name, value, ok := strings.Cut(line, "="); ok && !strings.ContainsAny(name, "#;") {
			settings = append(settings, gitSetting{section + "." + strings.ToLower(strings.TrimSpace(name)), gitValue(value)})
		}
	}
	return settings
}

func gitValue(text string) string {
	var value []byte
	quoted := false
	for i := 0; i < len(text) && (quoted || text[i] != '#' && text[i] != ';'); i++ {
		if text[i] == '"' {
			quoted = !quoted
			continue
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		value = append(value, text[i])
	}
	return strings.TrimSpace(string(value))
}

// HuskyFolder returns where the project's own hooks are if husky's folder of stubs is git's, or else "".
func HuskyFolder(hooks string) string {
	if filepath.Base(hooks) != "_" {
		return ""
	}
	return filepath.Dir(hooks)
}

// hookFooting lists the hooks that a worktree keeps outside .git, resolved and folded.
func (f *Finder) hookFooting(top string) []pattern {
	if footing, known := f.hooks[top]; known || top == "" {
		return footing
	}
	var footing []pattern
	add := func(name string) { footing = append(footing, pattern{fold(f.Resolve(name)), changesGit}) }
	for _, hooks := range f.HookFolders(top) {
		for _, folder := range slices.Compact([]string{hooks, cmp.Or(HuskyFolder(hooks), hooks)}) {
			if Within(top, f.Resolve(folder)) { // the folder has the whole project too
				for _, name := range hookNames {
					add(filepath.Join(folder, name))
				}
			} else if !strings.HasPrefix(folder, "/dev/") {
				add(folder)
			}
			for _, entry := range f.Entries(folder) {
				if entry.Type()&fs.ModeSymlink != 0 && slices.Contains(hookNames, entry.Name()) {
					add(filepath.Join(folder, entry.Name()))
				}
			}
		}
	}
	if f.hooks == nil {
		f.hooks = map[string][]pattern{}
	}
	f.hooks[top] = footing
	return footing
}

// guardHooks guards the hooks of the repository that holds a path, and those of the session's.
func (f *Finder) guardHooks(p action.Path, reach Reach) string {
	_, top := f.Repository(filepath.Dir(p.Resolved))
	resolved := fold(p.Resolved)
	for _, hook := range slices.Concat(f.hookFooting(top), f.hookFooting(f.SessionProject)) {
		if below(resolved, hook.path) || reach == Everything && below(hook.path, resolved) {
			return hook.reason
		}
	}
	return ""
}
