package contained

import (
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

// branched has the branches plain, guarded and private, which each change a file of that kind.
func branched(t *testing.T) machine {
	m := started(t)
	m.shell(`set -e; git config user.name T; git config user.email t@example.com; git switch -qc trunk
		for file in a .mcp.json .env.test; do echo first > $file; done; git add -A; git commit -qm first
		for pair in plain:a guarded:.mcp.json private:.env.test; do git switch -qc ${pair%:*} trunk; echo second > ${pair#*:}; git commit -qam second; done
		git switch -q trunk`).Exits(0)
	return m
}

func TestGitAsksBeforeItWouldRewriteAFileThatTheSandboxKeeps(t *testing.T) {
	m := branched(t)
	asks := func(file string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			rig.Contains(t, m.Byleave("check", "--json", "--", command).Exits(0).Stdout(), `"verdict":"ask"`, "has git change "+file)
		}
	}
	asks(".mcp.json", "git checkout guarded", "git switch -c new guarded", "git merge --no-ff guarded", "git rebase guarded", "git cherry-pick guarded")
	asks(".env.test", "git status && git switch private")
	asks(".git/worktrees", "git worktree add .worktrees/x")
	for _, command := range []string{"git checkout plain", "git checkout -b new", "git rebase plain", "git stash"} {
		rig.Contains(t, m.Byleave("check", "--json", "--", command).Exits(0).Stdout(), `"verdict":"run"`, `"contained":true`)
	}
	switching := m.Byleave("run", "--", "git", "switch", "guarded")
	m.Answer(action.AnswerOnce)
	switching.Exits(0)
	m.Holds(".mcp.json", "second\n")
	m.Write(".mcp.json", "third\n")
	asks(".mcp.json", "git stash", "git checkout -")
	for _, command := range []string{"git reset --hard", "git restore .", "git checkout -- ."} {
		if said := m.Byleave("check", "--json", "--", command).Exits(0).Stdout(); strings.Contains(said, `"contained":true`) {
			t.Errorf("%s would fail in the sandbox: %s", command, said)
		}
	}
}

func TestAWorktreeThatIsAddedLaterCanBeChanged(t *testing.T) {
	m := branched(t)
	contained := func(text string) { m.shell(replacement(m.hook("claude", m.shellCall("claude", text)))).Exits(0) }
	for _, job := range []struct{ text, worktree string }{{"touch idle", "first"}, {"sleep 600 > /dev/null 2>&1 & echo $! > job", "second"}} {
		contained(job.text)
		top := m.Home + "/" + job.worktree
		m.shell("git worktree add -q " + top).Exits(0)
		contained("cd " + top + " && touch new && git add new && git commit -qm new")
	}
	contained(`test -d "/proc/$(cat job)"`)
}

func TestAProjectWithoutGitCanStartARepository(t *testing.T) {
	m := started(t)
	m.shell("rm -r .git").Exits(0)
	if said := m.Byleave("run", "--", "git", "init", "-qb", "trunk").Exits(0).Stderr(); said != "" {
		t.Error(said)
	}
	m.Exists(".git/config", true)
}
