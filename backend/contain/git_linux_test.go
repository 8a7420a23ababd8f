package contain_test

import (
	"os/exec"
	"strings"
	"testing"

	"byleave/backend/contain/fence"
)

// committed is a world whose project is a repository with one commit, and then what a script makes of that.
func committed(t *testing.T, script string) *world {
	w := newWorld(t, "a")
	w.put("~/.gitconfig", "[user]\nname = T\nemail = t@example.com\n")
	setUp := exec.Command("sh", "-c", "git init -qb main && git add a && git commit -qm first && "+script)
	setUp.Dir, setUp.Env = w.project, w.command.Env
	check(t, setUp.Run())
	return w
}

func (w *world) undisturbed(text, want string) {
	w.Helper()
	if said, result := w.run(w.script(text)); said != want || result.Note != "" {
		w.Errorf("%s\nprinted %q, want %q; %+v", text, said, want, result)
	}
}

func TestLocalGitWorkIsNotStopped(t *testing.T) {
	w := committed(t, "git remote add origin https://example.com/a && git update-ref refs/remotes/origin/theirs HEAD")
	w.undisturbed("echo b >> a && git stash -q && git stash pop -q && git switch -q theirs && git branch -m ours && git config branch.ours.merge", "refs/heads/theirs\n")
	w.undisturbed("git switch -q main && git branch -qd ours && git config --get-regexp ^branch; ls -A .git | grep -e lock -e byleave", "")
	w.undisturbed("git init -q new && cd new && git commit -qm only --allow-empty && git log --format=%s && git config core.filemode", "only\ntrue\n")
	w.undisturbed("rm -rf new && ls", "a\n")
}

func TestGitsSettingsStayGuardedThroughItsLockFile(t *testing.T) {
	w := committed(t, "git config core.hooksPath scripts/hooks")
	w.undisturbed("git init -q new", "")
	for _, change := range []string{"config core.fsmonitor ./x", "config --unset core.hooksPath", "config branch.main.remote folder", "-C new config core.pager ./x", "-C new remote add origin ./x"} {
		if _, result := w.run(w.script("git " + change)); result.Status == 0 || !strings.Contains(result.Note, fence.IsGuarded) {
			t.Errorf("git %s was not stopped: %+v", change, result)
		}
	}
	w.undisturbed("cp .git/config .git/config.lock; exec 5>> .git/config.lock; mv .git/config.lock .git/config; echo '[late]' >&5; grep -c late .git/config", "0\n")
	w.can("write node_modules/p/config", "write fresh/file", "write scripts/file")
	w.cannot(fence.IsGuarded, "write new/.git/hooks/pre-commit", "write new/.git/config", "write new/.git/commondir", "write fresh/.git", "symlink new/.git fresh/.git",
		"rename node_modules/p fresh/.git", "write scripts/.git/HEAD", "write .git/hooks/new.sample", "rename new/.git/hooks/update.sample new/.git/hooks/update",
		"remove .git/config", "rename new/.git new/data")
	w.put("new/.git/config", "[core]\n\thooksPath = theirs\n")
	w.cannot(fence.IsGuarded, "remove new/.git/config")
	w.undisturbed("mkdir q && mv q node_modules/", "")
	w.cannot(fence.IsGuarded, "rename node_modules/p node_modules/q/.git")
}

func TestAPromptsHistoryIsNoStop(t *testing.T) {
	newWorld(t).undisturbed("for name in .python_history .sqlite_history .lesshst; do touch ~/$name 2> /dev/null; done", "")
}
