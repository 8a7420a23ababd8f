package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// mostStashes bounds those that are opened.
const mostStashes = 20

// planDiscard adds what a destructive git command would lose, if it is one that is known.
func (in *Inquiry) planDiscard(index int, git *gitCall) bool {
	loss := action.Loss{Parts: []int{index}, Kind: action.Discarding}
	moved := nth(git.values("-B", "-C", "--force-create"), 0)
	switch first := nth(git.operands, 0); {
	case git.verb == "clean":
		loss.Kind, loss.AtMost = action.Deletion, git.has("-i", "--interactive")
	case git.verb == "worktree" && first == "remove":
		loss.Kind, loss.Target = action.Deletion, nth(git.arguments(), 1)
	case git.verb == "stash" && first == "clear":
		loss.Kind = action.StashDrop
	case git.verb == "stash" && first == "drop":
		loss.Kind, loss.Target = action.StashDrop, cmp.Or(nth(git.operands, 1), "0")
		if strings.Trim(loss.Target, "0123456789") == "" {
			loss.Target = "stash@{" + loss.Target + "}"
		}
	case git.verb == "branch" && git.has("-d", "-D", "--delete") && !git.has("-r", "--remotes"):
		loss.Kind, loss.Target = action.BranchDeletion, strings.Join(git.arguments(), ", ")
	case git.verb == "branch" && git.has("-f", "--force") && !git.has("-d", "-D", "--delete", "-m", "-M", "-c", "-C", "--move", "--copy"):
		loss.Kind, loss.Target = action.BranchMove, first
	case (git.verb == "checkout" || git.verb == "switch") && moved != "" && !git.has("-f", "--force", "--discard-changes"):
		loss.Kind, loss.Target = action.BranchMove, moved
	case slices.Contains([]string{"reset", "checkout", "switch", "restore"}, git.verb):
		loss.AtMost = git.has("-p", "--patch", "--merge")
	default:
		return false
	}
	in.losses = append(in.losses, &plannedLoss{Loss: loss, git: git})
	return true
}

// discard fills in what a git command would lose.
func (g *gathering) discard(loss *action.Loss, git *gitCall) error {
	r, err := g.repositoryOf(git)
	if err != nil {
		return err
	}
	g.losing = append(g.losing, r)
	switch loss.Kind {
	case action.Deletion:
		if git.verb == "worktree" {
			return g.removeWorktree(loss, git)
		}
		return g.clean(loss, r, git)
	case action.StashDrop:
		return g.dropStashes(loss, r)
	case action.BranchDeletion:
		loss.Commits, err = r.orphans(git.arguments(), "")
	case action.BranchMove:
		start := nth(git.operands, 0)
		if git.verb == "branch" {
			start = nth(git.operands, 1)
		}
		loss.Commits, err = r.orphans([]string{loss.Target}, cmp.Or(start, "HEAD"))
	default:
		err = g.revert(loss, r, git)
	}
	return err
}

// orphans returns the commits that nothing would hold once some branches are gone, or moved to a revision.
func (r *repository) orphans(branches []string, movedTo string) (action.Commits, error) {
	var tips, kept []string
	for _, branch := range branches[:min(len(branches), mostListed)] {
		if tip := r.commit("refs/heads/" + branch); tip != "" {
			tips, kept = append(tips, tip), append(kept, "--exclude="+branch)
		}
	}
	kept = append(kept, "--branches", "--tags", "--remotes")
	if movedTo != "" {
		if kept = append(kept, r.commit(movedTo)); kept[len(kept)-1] == "" {
			return action.Commits{}, fmt.Errorf("git knows no %s", movedTo)
		}
	}
	switch {
	case len(branches) > mostListed:
		return action.Commits{}, errors.New("it names too many branches")
	case tips == nil:
		return action.Commits{}, errors.New("there is no such branch")
	}
	return r.commits(slices.Concat(tips, []string{"--not"}, kept)...)
}

// revert covers the commands that take tracked files back to what git has of them.
func (g *gathering) revert(loss *action.Loss, r *repository, git *gitCall) (err error) {
	source, pathspecs := nth(git.values("-s", "--source"), 0), git.arguments()
	if first := nth(git.operands, 0); git.verb != "restore" && first != "" {
		if git.verb != "checkout" || len(git.paths) > 0 || r.commit(first) != "" || !g.finder.Exists(filepath.Join(git.folder, first)) && git.has("-f", "--force") {
			source, pathspecs = first, pathspecs[1:]
		}
	}
	// With nothing but paths, the index is the source, and what is staged stays.
	sparesIndex := len(pathspecs) > 0 && (git.verb == "checkout" && source == "" || git.verb == "restore" && !git.has("-S", "--staged"))
	changes, err := r.status(git.folder, false, pathspecs)
	if err != nil {
		return err
	}
	var files []lost
	for inside, c := range changes {
		if c.unstaged != ' ' && c.unstaged != 'D' || !sparesIndex && c.staged != ' ' && c.staged != 'D' {
			files = append(files, lost{filepath.Join(r.top, inside), r.top, stateChanged})
		}
	}
	if !sparesIndex || source != "" {
		overwritten, err := g.inTheWay(r, git.folder, cmp.Or(source, "HEAD"), pathspecs)
		if err != nil {
			return err
		}
		files = append(files, overwritten...)
	}
	if g.count(loss, files); len(files) == 1 {
		loss.OneFile, loss.Target = true, loss.Listed[0].Path
	}
	moved := nth(git.values("-B", "-C", "--force-create"), 0)
	if git.verb == "reset" && source != "" {
		moved = strings.TrimPrefix(r.revision("HEAD", "--symbolic-full-name"), "refs/heads/")
	}
	if moved != "" && r.commit("refs/heads/"+moved) != "" {
		loss.Commits, err = r.orphans([]string{moved}, cmp.Or(source, "HEAD"))
	}
	recurses := git.has("--recurse-submodules") || r.setting("submodule.recurse") == "true"
	if err == nil && recurses && g.finder.Exists(filepath.Join(r.top, ".gitmodules")) {
		err = errors.New("its submodules were not looked at")
	}
	return err
}

// inTheWay returns the untracked files that lie where a revision has its own, and that git would write over.
func (g *gathering) inTheWay(r *repository, folder, revision string, pathspecs []string) (files []lost, err error) {
	commit := r.commit(revision)
	if commit == "" && revision == "HEAD" {
		return nil, nil
	} else if commit == "" {
		return nil, fmt.Errorf("git knows no %s", revision)
	}
	list, err := r.apart(folder, append([]string{"diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules=all", commit, "--"}, pathspecs...)...)
	for _, inside := range records(list) {
		if path := filepath.Join(r.top, inside); g.finder.Exists(path) {
			files = append(files, lost{path, r.top, stateUntracked})
		}
	}
	return files, err
}

// clean lists what git clean would delete, by the same rules but without running it.
func (g *gathering) clean(loss *action.Loss, r *repository, git *gitCall) error {
	args := []string{"ls-files", "-z", "--others"}
	if !git.has("-x") {
		args = append(args, "--exclude-standard")
	}
	if git.has("-X") {
		args = append(args, "--ignored")
	}
	entersFolders := git.has("-d") || len(git.arguments()) > 0
	if !entersFolders {
		args = append(args, "--directory")
	}
	for _, pattern := range git.values("-e", "--exclude") {
		args = append(args, "--exclude="+pattern)
	}
	list, err := r.apart(git.folder, slices.Concat(args, []string{"--"}, git.arguments())...)
	if err != nil {
		return err
	}
	var targets []target
	for _, name := range records(list) {
		// Where it enters folders, one that is listed whole is a repository, which takes a second -f.
		if path := filepath.Join(git.folder, name); !strings.HasSuffix(name, "/") || entersFolders && len(git.values("-f", "--force")) > 1 {
			targets = append(targets, target{Given: path, Resolved: path})
		}
	}
	loss.Target = nameFrom(g.finder.Resolve(g.cwd), commonFolder(targets))
	return g.remove(loss, targets)
}

func (g *gathering) removeWorktree(loss *action.Loss, git *gitCall) error {
	path := g.finder.Path(git.folder, loss.Target)
	if kind, exists := g.finder.Type(filepath.Join(path.Resolved, ".git")); !exists || !kind.IsRegular() {
		return errors.New("there is no worktree at that path")
	}
	return g.remove(loss, []target{{Path: path, follows: true}})
}

// dropStashes lists the files of one stash, or of all.
func (g *gathering) dropStashes(loss *action.Loss, r *repository) error {
	stashes := strings.Fields(r.commit(loss.Target))
	if loss.Target == "" {
		list, _ := r.ask("rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there is none
		stashes = strings.Fields(list)
	}
	if len(stashes) == 0 {
		return errors.New("there is no such stash")
	}
	loss.Partial = len(stashes) > mostStashes
	var files []lost
	seen := map[string]bool{}
	for _, stash := range stashes[:min(len(stashes), mostStashes)] {
		changed, err := r.apart(r.top, "diff-tree", "-r", "-z", "--name-only", stash+"^", stash)
		if err != nil {
			return err
		}
		untracked, _ := r.apart(r.top, "ls-tree", "-r", "-z", "--name-only", stash+"^3") // few stashes have that parent
		for _, inside := range records(changed + untracked) {
			if !seen[inside] {
				seen[inside], files = true, append(files, lost{filepath.Join(r.top, inside), r.top, stateStashed})
			}
		}
		g.weigh(stash)
	}
	g.count(loss, files)
	return nil
}
