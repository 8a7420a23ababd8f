package contain_test

import (
	"os"
	"os/exec"
	"testing"

	"byleave/backend/contain/fence"
)

func TestChangesTheProjectTemporaryFoldersAndCaches(t *testing.T) {
	w := newWorld(t, "a", "src/b", "T/theirs", "~/.npm/x", "~/.cargo/config.toml")
	w.can("write a", "write new/deep/c", "write .git/index", "write .git/refs/heads/config", "rename src lib", "link a hard", "symlink a soft", "write soft", "truncate hard",
		"chmod hard", "remove hard", "write T/theirs", "write T/key.p12", "write /dev/shm/x", "write ~/.cache/tool/x", "write ~/.npm/y", "write ~/.cargo/registry/z",
		"write .github/workflows/ci.yml", "write .claude/commands/x.md", "write .env.example", "write bin/tool",
		"write node_modules/p/.env", "write node_modules/p/.vscode/mcp.json", "rename node_modules/p node_modules/.p-old",
		"write T/own/.git/config", "write T/own/.env", "read T/own/.env", "rename T/own T/moved", "remove T/moved/.git/config")
	if w.content("lib/b") != "original" || w.content("T/theirs") != "changed" {
		t.Error("the changes did not reach the real files")
	}
}

func TestChangesNothingElse(t *testing.T) {
	files := []string{"~/notes", "~/other/a", "~/.cargo/config.toml", "~/.cache/p10k-instant-prompt.zsh", "~/data/byleave.db"}
	w := newWorld(t, append(files, "a")...)
	w.can("symlink ~/notes out", "symlink ~/new dangling", "symlink ~/other folder")
	w.cannot(fence.IsOutside, "write ~/notes", "write ~/new", "write ~/other/deep/b", "remove ~/notes", "truncate ~/notes", "chmod ~/notes", "rename ~/notes taken", "rename a ~/a",
		"write ../notes", "write out", "write dangling", "write folder/a", "reopen ~/notes write", "write /proc/self/root"+w.path("~/notes"), "write ~/.cargo/config.toml")
	w.cannot("", "link ~/notes hard", "write ~/data/x", "write ~/.cache/p10k-instant-prompt.zsh", "rename "+w.home+" T/home", "nest")
	w.unchanged(files...)
}

func TestGuardedAndPrivateFilesInTheProjectStay(t *testing.T) {
	files := []string{"byleave.toml", ".git/config", ".git/hooks/pre-commit", ".claude/settings.json", "sub/deep/.mcp.json", ".env", "api/.env.local", "T/repo/.git/config"}
	w := newWorld(t, append(files, "a")...)
	for _, name := range files {
		w.cannot("which is", "write "+name, "remove "+name, "truncate "+name, "chmod "+name, "rename "+name+" b", "rename a "+name, "swap a "+name, "link "+name+" b", "reopen "+name+" write")
	}
	w.can("symlink .git/config settings", "read .env")
	w.cannot("which is", "write settings", "rename .git g", "rename .claude c", "rename sub s", "rename api p", "chmod .claude", "rename T/repo T/r")
	w.unchanged(files...)
	w.put("later/.env", "original")
	w.cannot(fence.IsPrivate, "write later/.env")
}

func TestGuardedPathsCannotBeMade(t *testing.T) {
	w := newWorld(t, "a", "prepared/settings.json", "T/repo/.git/HEAD")
	w.can("symlink .mcp.json dangling", "write node_modules/p/byleave.toml")
	w.cannot(fence.IsGuarded, "write byleave.toml", "write x/y/Byleave.TOML", "write .git/hooks/post-merge", "write .git/commondir", "write .codex/hooks.json", "write dangling",
		"rename a .mcp.json", "link a .mcp.json", "symlink a opencode.json", "symlink prepared .claude", "rename prepared .claude", "rename node_modules/p p",
		"write sub/.git/config", "write node_modules/q/.git/config", "write build/x/.git/config", "write T/repo/.git/hooks/pre-commit", "serve unix byleave.toml")
	w.run(w.probe("flicker harmless.txt byleave.toml"))
	if w.content("byleave.toml") != "absent" || w.content("harmless.txt") == "absent" {
		t.Error("a name that changed during the call was not judged as it was used")
	}
}

func TestWhatGuardedLinksLeadToIsGuarded(t *testing.T) {
	w := newWorld(t, "scripts/hooks/pre-commit", "config/claude/settings.json", "dotfiles/rc", "~/dotfiles/aws/vault")
	for link, target := range map[string]string{".git/hooks": "scripts/hooks", ".claude": "config/claude", "~/.bashrc": "dotfiles/rc", "~/.aws": "~/dotfiles/aws"} {
		check(t, os.Symlink(w.path(target), w.path(link)))
	}
	w.cannot(fence.IsGuarded, "write scripts/hooks/pre-commit", "write scripts/hooks/new", "write config/claude/settings.json", "write dotfiles/rc", "rename scripts s", "remove .claude")
	w.cannot(fence.IsPrivate, "read ~/dotfiles/aws/vault")
	w.can("write scripts/build", "write config/claude/notes.md")
}

func TestFoldersOnPathStay(t *testing.T) {
	w := newWorld(t, "tools/bin/lint", "~/.cache/tool/bin/x", "prepared/bin/git")
	w.command.Env = append(w.command.Env, "PATH=/usr/bin:"+w.path("tools/bin")+":"+w.path("~/.cache/tool/bin")+":"+w.path("later/bin")+":"+w.temp)
	w.cannot(fence.IsOnPath, "write tools/bin/lint", "write tools/bin/git", "rename tools t", "write ~/.cache/tool/bin/git", "write later/bin/git", "write T/git")
	check(t, os.Remove(w.path("later")))
	w.cannot("", "symlink prepared later", "rename prepared later")
}

func TestPrivateFilesOutsideAreHidden(t *testing.T) {
	files := []string{"~/.ssh/id_ed25519", "~/.aws/credentials", "~/other/deep/.env", "T/their.env", "~/.cache/huggingface/token"}
	w := newWorld(t, append(files, "~/other/readme", "~/data/byleave.db")...)
	w.can("read ~/other/readme", "symlink ~/.ssh keys")
	w.put("~/later/.env", "original")
	for _, name := range append(files, "~/later/.env") {
		w.cannot(fence.IsPrivate, "read "+name, "reopen "+name+" read")
		w.cannot("", "link "+name+" T/copy", "rename "+name+" T/copy")
	}
	w.cannot("", "read keys/id_ed25519", "list ~/.ssh", "read ~/data/byleave.db", "read /proc/1/environ", "reopen /proc/1/mem read", "list /proc/1/fd", "read /proc/1/root/etc/passwd")
	w.put("~/.npmrc", "registry=https://me:hunter2@npm.example/\n//npm.example/:_authToken=abc123def456\nfund=false\n")
	w.prints("cat ~/.npmrc", "registry=https://npm.example/\nfund=false\n")
}

func TestASearchRunsWithPrivateFilesHidden(t *testing.T) {
	w := newWorld(t, "a", "deep/.env")
	w.command.HidePrivate = true
	w.prints("grep -r original .; echo $?", "./a:original\n0\n")
}

func TestPathRulesHoldInside(t *testing.T) {
	w := newWorld(t, "Billing/rates", "~/customers/list", "a", "prepared/x.sql")
	w.command.Barred = []string{w.path("billing"), w.path("~/customers"), "**/prod/*.sql"}
	w.cannot(fence.IsBarred, "read Billing/rates", "write Billing/new", "rename Billing b", "read ~/customers/list", "write db/prod/x.sql", "rename prepared prod")
	w.can("read a")
}

func TestCommitsInAWorktree(t *testing.T) {
	w := newWorld(t, "a")
	w.put("~/.gitconfig", "[user]\nname = T\nemail = t@example.com\n")
	setUp := exec.Command("sh", "-c", "git init -q && git add a && git commit -qm first && git worktree add -q ../linked")
	setUp.Dir, setUp.Env = w.project, w.command.Env
	check(t, setUp.Run())
	w.command.Dir = w.path("~/linked")
	w.prints("echo b > b && git add b && git commit -qm second && git switch -qc next && git gc -q && git log --format=%s", "second\nfirst\n")
	w.cannot(fence.IsGuarded, "write .git", "write ../app/.git/config", "write ../app/.git/worktrees/linked/commondir", "write ../app/.git/worktrees/linked/config.worktree")
}

func TestFileCallsBehaveAsOutside(t *testing.T) {
	const script = `umask 027; mkdir -p d/e; echo a > d/f; ln -s f d/l; ln -s loop d/loop; mkfifo d/p; cat d/p & echo piped > d/p; wait
		stat -c '%a %F' d/e d/f d/p; cat d/loop d/f/ d/none/x; echo > d; mkdir d /usr; rmdir d d/l/ d/.; mv -n d/f d/l; ln d/f d/l; (set -C; echo > d/f)
		cat <(echo substituted) - <<< here; echo error > /dev/stderr; echo more >> d/l; cd d/e; cat ../l /proc/self/cwd/../f; head -1 /proc/self/status
		for i in 1 2 3 4 5 6 7 8; do cp /bin/true t$i; ./t$i; done; cd ../..; tar cf - d/f d/l | tar xvf - -C d/e; cp -a d/e copy; ls copy; rm -r d copy; ls`
	w := newWorld(t)
	outside := exec.Command("bash", "-c", script)
	outside.Dir, outside.Env = w.project, w.command.Env
	want, _ := outside.CombinedOutput()
	w.prints(script, string(want))
}
