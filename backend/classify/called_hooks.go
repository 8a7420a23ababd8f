package classify

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"byleave/backend/classify/place"
)

// gitHooks lists the hooks that each of git's commands can start, in order. --no-verify skips those with a question mark.
var gitHooks = map[string]string{
	"commit":      "pre-commit? prepare-commit-msg commit-msg? post-commit",
	"merge":       "pre-merge-commit? prepare-commit-msg commit-msg? post-merge",
	"pull":        "pre-merge-commit? prepare-commit-msg commit-msg? post-merge pre-rebase? post-checkout post-rewrite",
	"rebase":      "pre-rebase? post-checkout prepare-commit-msg post-commit post-rewrite",
	"cherry-pick": "prepare-commit-msg post-commit",
	"revert":      "prepare-commit-msg post-commit",
	"am":          "applypatch-msg? pre-applypatch? post-applypatch",
	"push":        "pre-push?",
	"checkout":    "post-checkout",
	"switch":      "post-checkout",
	"restore":     "post-checkout",
	"worktree":    "post-checkout",
	"gc":          "pre-auto-gc",
	"add":         "", "reset": "", "stash": "", "branch": "", "tag": "",
}

// everyChangeHooks run whenever a reference or the index is written.
const everyChangeHooks = " reference-transaction post-index-change"

// gitValued are the options of those commands whose value could be taken for --no-verify.
var gitValued = []string{"-m", "-am", "--message", "-F", "--file", "--author", "--date", "--trailer", "-o", "--push-option"}

// startedHooks returns the names of the hooks that a call of git would start.
func startedHooks(layer layerCall) (hooks []string) {
	words := layer.argv
	if layer.effect.Plain != nil {
		words = layer.effect.Plain
	}
	if len(words) < 2 || toolName(words[0]) != "git" || layer.effect.Class.Rank() == 0 {
		return nil
	}
	list, starts := gitHooks[words[1]]
	if !starts {
		return nil
	}
	verifies := true
	for i := 2; i < len(words) && words[i] != "--"; i++ {
		switch word := words[i]; {
		case slices.Contains(gitValued, word):
			i++
		case word == "--no-verify", words[1] == "commit" && strings.HasPrefix(word, "-") && strings.HasPrefix(strings.TrimLeft(word[1:], "aqsv"), "n"):
			verifies = false
		case word == "--verify":
			verifies = true
		case word == "--amend":
			list += " post-rewrite"
		}
	}
	for name := range strings.FieldsSeq(list + everyChangeHooks) {
		if name, skippable := strings.CutSuffix(name, "?"); verifies || !skippable {
			hooks = append(hooks, name)
		}
	}
	return hooks
}

func (r *reading) followHooks(c *command, layer layerCall, dir string, hooks []string) {
	if layer.effect.Dir != "" {
		dir = r.finder.Path(dir, layer.effect.Dir).Given
	}
	dirs := []string{dir}
	if c == r.typed {
		dirs = append(dirs, c.part.Folders...) // --git-dir and its kin
	}
	for _, dir := range dirs {
		_, top := r.finder.Repository(r.finder.Resolve(dir))
		if top == "" {
			continue
		}
		folders := r.finder.HookFolders(top)
		for i, word := range layer.argv[1:] {
			if name, value, _ := strings.Cut(word, "="); layer.argv[i] == "-c" && strings.EqualFold(name, "core.hooksPath") {
				folders = []string{r.finder.Path(top, value).Given}
			}
		}
		for _, folder := range folders {
			for _, name := range hooks {
				r.followHook(c, top, folder, name)
			}
		}
	}
}

func (r *reading) followHook(c *command, top, folder, name string) {
	// Git's own arguments to a hook are not known.
	call := fileCall{name: filepath.Join(folder, name), dir: top, args: []string{unknownArguments}, hook: true}
	if husky := place.HuskyFolder(folder); husky != "" {
		own := call
		if own.name, own.by = filepath.Join(husky, name), byShell; (scriptDisk{r}).Exists(own.name) {
			r.followFile(c, own)
		}
		call.quiet = true
	}
	if info := r.finder.Lstat(r.finder.Resolve(call.name)); info != nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
		r.followFile(c, call)
	}
}
