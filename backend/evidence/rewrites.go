package evidence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
)

// gitRecords are the parts of git's own data that some commands cannot do without changing.
var gitRecords = map[string]string{
	"worktree add": ".git/worktrees", "worktree move": ".git/worktrees", "worktree remove": ".git/worktrees", "worktree prune": ".git/worktrees",
	"submodule add": ".git/modules", "submodule update": ".git/modules", "submodule init": ".git/config", "submodule sync": ".git/config",
}

// Rewritten foresees the files that a part would have git rewrite, by their paths from the top of its worktree.
// It goes by the repository as it is now, and returns nothing where it cannot tell.
func Rewritten(ctx context.Context, p *action.Part, home, checkout string) (top string, names []string) {
	c := readGit(p)
	if c == nil || c.obstacle != "" {
		return "", nil
	}
	if _, top = (&place.Finder{Home: home}).Repository(c.folder); top == "" {
		return "", nil
	}
	if records := gitRecords[c.verb+" "+nth(c.operands, 0)]; records != "" {
		return top, []string{records}
	} else if !c.rewrites() {
		return "", nil
	}
	r, err := openRepository(ctx, top, checkout)
	if err != nil {
		return "", nil
	}
	defer r.close()
	return top, r.rewritten(c)
}

func (c *gitCall) rewrites() bool {
	switch c.verb {
	case "checkout", "switch", "merge", "rebase", "cherry-pick", "revert":
		return len(c.arguments()) > 0
	case "stash":
		return slices.Contains([]string{"", "push", "save", "pop", "apply"}, nth(c.operands, 0))
	case "reset":
		return c.has("--hard", "--merge", "--keep")
	}
	return c.verb == "restore" && (!c.has("-S", "--staged") || c.has("-W", "--worktree"))
}

func (r *repository) rewritten(c *gitCall) (names []string) {
	first := nth(c.operands, 0)
	switch {
	case c.verb == "stash" && (first == "pop" || first == "apply"):
		stash := cmp.Or(nth(c.operands, 1), "stash")
		return r.differing(r.commit(stash+"^"), r.commit(stash))
	case c.verb == "stash":
		return r.modified(c.folder, c.paths)
	case c.verb == "restore":
		return r.modified(c.folder, c.arguments())
	case c.verb == "cherry-pick", c.verb == "revert":
		for _, name := range c.operands {
			from, to, ranged := strings.Cut(name, "..")
			if !ranged {
				from, to = name+"^", name
			}
			names = append(names, r.differing(r.commit(from), r.commit(cmp.Or(to, "HEAD")))...)
		}
		return names
	}
	if first == "-" {
		first = "@{-1}"
	}
	head, other := r.commit("HEAD"), r.commit(first)
	if other == "" && first != "" {
		other = r.commit("origin/" + first)
	}
	switch {
	case c.verb == "reset":
		return append(r.modified(r.top, nil), r.differing(head, other)...)
	case c.verb == "checkout" && other == "":
		return r.modified(c.folder, c.arguments())
	case c.verb == "checkout" && len(c.arguments()) > 1:
		return r.modified(c.folder, c.arguments()[1:])
	case other == "", c.verb == "checkout", c.verb == "switch":
		return r.differing(head, other)
	}
	base, _ := r.ask("merge-base", head, other) // unrelated histories are not joined
	if base = strings.TrimSpace(base); c.verb == "rebase" && base != other {
		names = r.differing(base, head)
	}
	return append(names, r.differing(base, other)...)
}

// differing lists the files in which two commits differ.
func (r *repository) differing(a, b string) []string {
	if a == "" || b == "" || a == b {
		return nil
	}
	list, _ := r.ask("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", a, b) // then nothing is foreseen
	return records(list)
}

func (r *repository) modified(folder string, pathspecs []string) []string {
	changes, _ := r.status(folder, false, pathspecs) // then nothing is foreseen
	return slices.Sorted(maps.Keys(changes))
}
