package evidence_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/evidence"
	"byleave/backend/present"
)

// project is a repository on main, whose one commit origin has too.
type project struct {
	testing.TB
	home, top  string
	restorable evidence.Restorable
}

func newProject(t testing.TB) *project {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	p := &project{TB: t, home: home, top: home}
	p.sh(`printf '[user]\nname=Me\nemail=me@example.com\n[init]\ndefaultBranch=main\n[gc]\nauto=0\n' > .gitconfig
		git init -q --bare origin.git; git init -q app; cd app; git remote add origin ../origin.git
		mkdir -p src/deep docs; for f in src/a.js src/b.js src/deep/c.js docs/d.md; do echo $f > $f; done
		printf 'dist\nnode_modules\n*.db\n' > .gitignore; git add .; git commit -qm first; git push -qu origin main`)
	p.top = filepath.Join(home, "app")
	return p
}

func (p *project) sh(script string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", `c() { for m; do git commit -q --allow-empty -m "$m"; done; }; `+script)
	cmd.Dir = p.top
	if output, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v: %s", script, err, output)
	}
}

func (p *project) plan(command string) (*action.Action, []present.QuestionPart, *evidence.Inquiry) {
	a := &action.Action{Kind: action.KindCommand, Command: command, Cwd: p.top}
	parts, err := classify.Action(a, classify.Env{Home: p.home, DataDir: p.home + "/.byleave", Project: p.top})
	if err != nil {
		p.Fatal(err)
	}
	var shown []present.QuestionPart
	var all []*action.Part
	for i := range parts {
		all, shown = append(all, &parts[i]), append(shown, present.QuestionPart{Part: &parts[i], Asks: parts[i].Class != action.Read || parts[i].Private})
	}
	return a, shown, evidence.Plan(all, p.top)
}

func (p *project) gather(command string) *action.Stakes {
	_, _, inquiry := p.plan(command)
	return inquiry.Gather(p.Context(), p.restorable)
}

// card returns a command's title, its one line, and what that opens into.
func (p *project) card(command string) string {
	a, parts, inquiry := p.plan(command)
	stakes := inquiry.Gather(p.Context(), p.restorable)
	text := present.Title("It", a, parts, stakes) + "\n"
	if e := present.NewEvidence(a, parts, stakes, present.ScriptsWhole); e != nil {
		return text + e.Summary + "\n" + strings.Join(present.EvidenceLines(e, func(line ...string) string { return line[0] }), "\n") + "\n"
	}
	return text + "no evidence"
}

// says checks a card for some texts. One that starts with ^ must be absent.
func (p *project) says(command string, texts ...string) {
	p.Helper()
	card := p.card(command)
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "^"); strings.Contains(card, text) == absent {
			p.Errorf("%s: wrong about %q:\n%s", command, text, card)
		}
	}
}

// contents returns a digest of each file below the top, with its time if asked.
func (p *project) contents(withGit bool) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(p.top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && !withGit && entry.IsDir() {
			return fs.SkipDir
		}
		info, _ := entry.Info()
		data, _ := os.ReadFile(path)
		if withGit {
			files[path] = fmt.Sprint(sha256.Sum256(data), info.ModTime())
		} else if !entry.IsDir() {
			files[strings.TrimPrefix(path, p.top+"/")] = fmt.Sprint(sha256.Sum256(data))
		}
		return nil
	})
	if err != nil {
		p.Fatal(err)
	}
	return files
}

const untidy = `echo more >> src/a.js; echo more >> docs/d.md; git add docs; echo new > src/new.js; echo x > 'odd name.txt'; echo data > src/dev.db
	mkdir -p dist fresh/in src/node_modules; echo x > dist/out.js; echo x > fresh/in/f; echo x > fresh/g.db; echo x > src/node_modules/m.js; ln -s docs link`

func TestDeletionsSayWhatHoldsWork(t *testing.T) {
	p := newProject(t)
	p.says("rm -rf src", "wants to delete 3 files in src\n3 files, with no uncommitted work\n", "^Undo")
	p.sh(untidy)
	p.says("rm -rf src", "delete 6 files in src\n6 files, 3 with work that is in no commit", "! src/a.js  ← changed", "! src/new.js  ← never committed",
		"! src/dev.db  ← ignored by git", "    src/b.js\n", "    src/node_modules/m.js\n")
	p.says("rm src/a.js", "delete src/a.js\nThe file holds work")
	p.says("cd src && rm b.js && rm deep/c.js", "delete 2 files in src\n2 files, with no")
	p.says("rm -rf dist", "clean up 1 file in dist\n1 file: only build output")
	p.says("rm -rf gone", "delete gone\nNo file would go")
	p.says("rm -rf link", "delete link\n", "link leads to "+p.top+"/docs", "^d.md")
	p.says("rm -rf link/", "docs/d.md  ← changed")
	p.says(`rm -rf src "$X"`, "run rm", "settled only when it runs")
	p.says(`rm -rf "src/$X"`, "run rm", "settled only when it runs", "^No file")
	p.says("find . -name '*.js' -delete", "delete up to 6 files in app", "^d.md")
	p.says("git rm -r src/deep", "delete 1 file in src/deep")
	p.says("ssh host rm -rf src", "no evidence")
	p.says("docker exec box rm -rf src", "no evidence")
	p.says("ssh host git reset --hard", "no evidence")
	p.says("cp src/b.js src/a.js", "run cp\nReplaces src/a.js · the file holds work", "Would be replaced")
	p.says(": > src/b.js", "replace src/b.js\n", "the file holds no uncommitted work")
	p.says("echo x >> docs/d.md", "wants to write to docs/d.md")
	p.says("mv src old && rm -rf old", "delete up to 6 files", "3 with work", "! src/new.js")
	p.says("mv src/new.js dist && rm -rf dist", "! src/new.js", "^only build output")
	p.says("mv src/new.js docs && rm -rf dist", "^new.js")
	p.says("npm test && rm -r src/deep", "delete 1 file in src/deep, and do more")

	p.sh("git update-index --assume-unchanged src/b.js; echo hidden >> src/b.js; echo x > ../loose")
	p.says("rm src/b.js", "does not watch")
	p.says("rm ../loose", "in no repository")
}

func TestRepositoriesInsideAreLookedAtAsTheirOwn(t *testing.T) {
	p := newProject(t)
	p.sh("git clone -q ../origin.git inner; cd inner; c unpushed; echo more >> src/a.js; cd ..; git worktree add -q ../tree; echo more >> ../tree/src/b.js")
	p.says("rm -rf inner", "5 files, 1 with work that is in no commit · 1 commit that no remote has", " unpushed\n", "! inner/src/a.js")
	p.says("rm -rf ../tree/src", "3 files, 1 with work", "tree/src/b.js  ← changed")
	p.says("git worktree remove --force ../tree", "delete 5 files in ../tree\n5 files, 1 with work")
	p.says("git worktree remove --force tree", "is not known")
	p.sh("c local")
	p.says("rm -rf .git", "1 commit that no remote has")
}

func TestCountingStopsAndSaysSo(t *testing.T) {
	p := newProject(t)
	p.sh("mkdir ../many; cd ../many; seq 10050 | xargs touch")
	p.says("rm -r ../many", "delete at least 9,999 files in", "… and 9,949 more")
	p.sh("(cd src; seq 200 | xargs touch); git add .; c many; echo x >> src/deep/c.js")
	p.says("rm -r src", "1 with work that is in no commit.\n  ! src/deep/c.js  ← changed\n    src/1\n    src/10\n", "… and 153 more")
}

func TestOtherKindsOfRepository(t *testing.T) {
	for _, setup := range []string{
		"git init -q --object-format=sha256 r; cd r", "git init -q r; cd r; git config core.splitIndex true; git config index.version 4",
		"git init -q r; cd r; git config core.autocrlf true",
	} {
		p := newProject(t)
		p.sh(setup + `; mkdir d; printf 'a\r\n' > d/a; echo b > d/b; git add .; c one; echo more >> d/b; touch d/a`)
		p.says("rm -r r/d", "2 files, 1 with work", "! r/d/b")
	}
	p := newProject(t)
	p.sh("git init -q r; mkdir -p r/d broken/.git; echo a > r/d/a; echo a > broken/a; git -C r add .; mkdir -p ~/.config/git; echo '*.mine' > ~/.config/git/ignore; echo x > a.mine")
	p.says("rm -r r/d", "never committed")
	p.says("rm broken/a", "is not known", "^no uncommitted")
	p.says("rm a.mine", "ignored by git")
}

func TestDiscardsListExactlyWhatGitThenChanges(t *testing.T) {
	for _, command := range []string{
		"git reset --hard", "git checkout .", "git checkout -- src", "git checkout HEAD -- docs", "git checkout -f", "git switch --discard-changes main",
		"git restore .", "git restore -SW docs", "git restore --source HEAD src/a.js", "git -C src restore a.js", "git checkout src/a.js",
		"git clean -f", "git clean -fd", "git clean -fdx", "git clean -fdX", "git clean -fx", "git clean -fX", "git clean -fd -e '*.js'", "git clean -f fresh", "cd src && git clean -xdf",
	} {
		p := newProject(t)
		p.sh(untidy)
		stakes, before := p.gather(command), p.contents(false)
		p.sh(command)
		after := p.contents(false)
		maps.DeleteFunc(before, func(name, digest string) bool { return after[name] == digest })
		var listed []string
		for _, file := range stakes.Losses[0].Listed {
			listed = append(listed, file.Path)
		}
		if slices.Sort(listed); !slices.Equal(listed, slices.Sorted(maps.Keys(before))) || len(listed) == 0 {
			t.Errorf("%s: listed %q, but it changed %q (%s)", command, listed, slices.Sorted(maps.Keys(before)), stakes.Losses[0].Problem)
		}
	}
}

func TestUntrackedFilesThatGitWouldWriteOverCount(t *testing.T) {
	p := newProject(t)
	p.sh("git checkout -qb topic; echo theirs > src/plan.md; git add .; c plan; git checkout -q main; echo mine > src/plan.md")
	for _, command := range []string{"git reset --hard topic", "git checkout -f topic", "git checkout topic -- src", "git restore -s topic src", "cd docs && git reset --hard topic"} {
		p.says(command, "discard changes to src/plan.md", "← never committed")
	}
	p.says("git reset --hard", "No file has changes")
	p.says("git checkout topic -- docs", "No file has changes")
	p.says("git reset --hard nowhere", "git knows no nowhere")
	p.sh("touch .gitmodules")
	p.says("git reset --hard --recurse-submodules", "submodules were not looked at", "^No file")
}

func TestGitFromTheProjectIsNotRun(t *testing.T) {
	p := newProject(t)
	p.sh(`git clone -q ../origin.git inner; mkdir bin; printf '#!/bin/sh\n: > ~/ran\n' > bin/git; chmod +x bin/git`)
	t.Setenv("PATH", p.top+"/bin"+string(os.PathListSeparator)+os.Getenv("PATH"))
	p.says("rm -r src inner/src", "is not known")
	p.sh("test ! -e ~/ran")
}

func TestWhatOnlyGitHolds(t *testing.T) {
	p := newProject(t)
	p.sh("git branch merged; git checkout -qb topic; c one two; git checkout -q main; c three; echo x >> src/a.js; echo x > n; git stash -qu; echo x >> src/b.js; git stash -q")
	p.says("git branch -D topic", "delete the branch topic\n2 commits that no other branch, tag or remote holds", " two\n")
	p.says("git branch -D merged", "Every commit stays")
	p.says("git branch -D nothing", "no such branch")
	p.says("git checkout -B topic", "overwrite the branch topic\n2 commits")
	p.says("git branch -f topic topic~1", "1 commit that")
	p.says("git reset --hard HEAD~1", "discard 1 commit\n", " three\n")
	p.says("git reset --hard", "discard changes\nNo file has changes")
	p.says("git stash drop", "drop stash@{0}\n", "src/b.js", "^src/a.js")
	p.says("git stash drop 1", "2 files with work", "! n ")
	p.says("git stash clear", "drop every stash\n3 files")
	p.says(`cd "$X" && git reset --hard`, "is not known")
	p.says("git --git-dir=../origin.git reset --hard", "is not known")
}

func TestPushes(t *testing.T) {
	p := newProject(t)
	p.sh("c one two three; git tag v1")
	for _, command := range []string{"git push", "git push origin", "git push -u origin main", "git push origin HEAD", "git push -o ci.skip origin @:refs/heads/main", "git push --all"} {
		p.says(command, "wants to push 3 commits to origin/main\nSends 3 commits to origin/main, as last fetched", " three  ← sent", "../origin.git")
	}
	p.says("git push origin HEAD~1:topic", "push 2 commits to origin/topic\nCreates")
	p.says("git push origin v1", "push the tag v1 to origin")
	p.says("git push --dry-run", "no evidence")
	p.says("git push https://me:hunter2secret@example.com/r.git main", "main at https://", "^hunter2")
	p.says("git commit -am x && git push", "push to origin/main, and do more\nBefore git commit runs")
	p.says("git checkout -b x && git push -u origin x", "is not known")
	p.says(`git push origin "$B"`, "is not known")
	p.sh("git push -q; git push -q origin main:old; git reset -q --hard HEAD~2; c other")
	for _, command := range []string{"git push -f", "git push --force-with-lease", "git push origin +main", "git push -uf origin main"} {
		p.says(command, "force-push 1 commit to origin/main\nDrops 2 commits from origin/main and sends 1 commit, as last fetched", " two  ← dropped", "^ one")
	}
	p.says("git push", "Git would refuse it", "^dropped")
	p.says("git push origin :old", "delete origin/old\nDeletes origin/old, as last")
	p.says("git push --mirror", "Deletes origin/old", "Drops 2 commits")
	p.sh("git push -qf; git checkout -qb mine; git config push.default upstream; git branch -qu origin/old")
	p.says("git push --delete origin old", "with 2 commits that no other branch there holds")
	p.says("git push -f", "Drops 2 commits from origin/old")
}

func TestScriptsAndSecretsAreNamed(t *testing.T) {
	p := newProject(t)
	p.sh(`echo '{"scripts":{"predb:reset":"echo hi","db:reset":"rm -rf src","test":"vitest run"}}' > package.json; echo KEY=1 | tee .env > docs/.env
		printf '#!/bin/sh\r\necho \033[2J\r\n' > x.sh; printf '#!/bin/sh\n\0\0' > odd.sh; printf 'all:\n\tcc a.c\n' > Makefile`)
	p.says("npm run db:reset", "wants to run the script db:reset, which would delete up to 3 files in src\n", "! rm -rf src  ← deletes", "1 more script")
	p.says("npm test", "run the script test\nRuns test in package.json: vitest run")
	p.says("./x.sh", "run the script x.sh", `echo \u001b[2J`, `^\r`)
	p.says("sh odd.sh", "\nodd.sh ", "  It ")
	p.says("make all", "run make all\nRuns all in Makefile")
	p.says("grep -r KEY docs", "wants to read docs/.env")
	p.says("cat .env", "wants to read .env")
	p.says("echo $API_KEY", "wants to read $API_KEY")
	p.says("rm src/a.js; cat .env", "which reads .env")
}

func TestUndoIsSpokenOfOnlyAsFarAsItIsKnown(t *testing.T) {
	p := newProject(t)
	p.restorable = func(string, []string) ([]string, string) { return nil, "" }
	p.sh("echo x > ../loose")
	p.says("rm -r src", "Undo can bring them back")
	p.says("rm ../loose", "Undo cannot bring it back")
	p.restorable = func(project string, _ []string) ([]string, string) { return []string{project + "/src/b.js"}, "" }
	p.says("rm -r src", "Undo cannot bring 1 of them back", "src/b.js  ← not kept by Undo")
	p.restorable = func(string, []string) ([]string, string) { return nil, "the disk is full" }
	p.says("rm -r src", "Undo cannot bring them back: the disk is full")
}

func TestNothingOfTheProjectsRunsAndNothingIsWritten(t *testing.T) {
	p := newProject(t)
	p.sh(`printf '#!/bin/sh\necho "$0 $*" >> ~/ran\ncat\n' > ../trap; chmod +x ../trap
		git -c protocol.file.allow=always submodule add -q ../origin.git sub; c sub; git branch topic; echo x >> src/b.js; git stash -q
		git clone -q ../origin.git partial; cd partial; c gone top; id=$(git rev-parse HEAD~1); rm -f .git/objects/$(echo $id | cut -c1-2)/$(echo $id | cut -c3-)
		git config core.repositoryformatversion 1; git config extensions.partialClone origin; git config remote.origin.uploadpack ~/trap; cd ..
		for r in . sub partial; do (cd $r
			echo '* filter=a=b diff=t' > .gitattributes; touch src/*; echo src/a.jx > src/a.js
			for hook in post-index-change reference-transaction pre-push; do cp ~/trap "$(git rev-parse --git-path hooks)/$hook"; done
			for key in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand filter.a=b.clean filter.a=b.process diff.t.textconv diff.external gpg.program; do git config $key ~/trap; done
			git config alias.ls-files '!~/trap'; git config log.showSignature true; git config status.submoduleSummary true; git config core.untrackedCache true
		) done; git config --global filter.a=b.clean ~/trap; rm -f ~/ran`)
	before := p.contents(true)
	for _, command := range []string{"rm -rf .", "git reset --hard HEAD~1", "git clean -fdx", "git stash clear", "git branch -D topic", "git push -f", "git -C partial push", "git -C sub checkout ."} {
		p.gather(command)
	}
	p.says("rm -r src sub/src", "6 files, 2 with work")
	if ran, err := os.ReadFile(p.home + "/ran"); err == nil {
		t.Errorf("ran: %s", ran)
	}
	if !maps.Equal(before, p.contents(true)) {
		t.Error("the project was written to")
	}
	// Plain git does spring the traps.
	p.sh("git config --unset filter.a=b.process; git config --unset core.fsmonitor; git status --ignore-submodules </dev/null; test -s ~/ran")
}

func TestOnlyNewWorkOutgrowsWhatWasShown(t *testing.T) {
	p := newProject(t)
	for _, step := range []struct {
		change string
		grows  bool
	}{{"touch src/b.js", false}, {"echo x >> src/a.js", true}, {"echo y >> src/a.js", false}, {"git commit -qam x; echo x > src/n", true}, {"rm src/n", false}} {
		earlier := p.gather("rm -r src")
		if p.sh(step.change); p.gather("rm -r src").Outgrows(earlier) != step.grows {
			t.Errorf("%s: want %t", step.change, step.grows)
		}
	}
}

func TestSessionsAreNamedByTitleOrTask(t *testing.T) {
	p := newProject(t)
	const task = `{"type":"user","isMeta":true,"message":{"content":"Caveat"}}
{"type":"user","message":{"content":"<command-name>/clear</command-name>"}}
{"type":"user","message":{"content":"Fix the login"}}
{"type":"user","message":{"content":"And then"}}
`
	const codex = `{"type":"response_item","payload":{"role":"user","content":[{"text":"<environment_context>"}]}}
{"type":"response_item","payload":{"role":"user","content":[{"type":"input_text","text":"Add a flag"}]}}`
	filler := strings.Repeat(`{"type":"assistant"}`+"\n", 50_000)
	p.sh(`mkdir sessions; echo '{"id":"7","thread_name":"Named thread"}' > session_index.jsonl`)
	for text, want := range map[string]string{
		task: "Fix the login", codex: "Add a flag", "not JSON": "",
		task + filler + `{"type":"ai-title","aiTitle":"Login fix"}`:                                        "Login fix",
		task + `{"type":"custom-title","customTitle":"Mine"}` + "\n" + `{"type":"ai-title","aiTitle":"x"}`: "Mine",
		`{"type":"session_meta","payload":{"id":"7"}}` + "\n" + codex:                                      "Named thread",
		"\ufeff" + `{"type":"user","content":[{"text":"Write docs"}]}` + "\r\n":                            "Write docs",
	} {
		path := p.top + "/sessions/s.jsonl"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil || evidence.SessionName(path) != want {
			t.Errorf("got %q, want %q (%v)", evidence.SessionName(path), want, err)
		}
	}
	p.sh("git worktree add -qb fix/login ../tree; git worktree add -q --detach ../bare")
	if evidence.Branch(p.top+"/src") != "main" || evidence.Branch(p.home+"/tree") != "fix/login" || len(evidence.Branch(p.home+"/bare")) != 7 {
		t.Error("a branch is misnamed")
	}
}

func BenchmarkTenThousandFiles(b *testing.B) {
	p := newProject(b)
	for i := range 10_000 {
		path := fmt.Sprintf("%s/src/d%d/f%d.js", p.top, i/50, i)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(path), 0o600) != nil {
			b.Fatal("could not write", path)
		}
	}
	p.sh("sleep 1; git add .; c many; " + untidy)
	for _, command := range []string{"rm -rf src", "rm -rf src/d1", "git reset --hard", "git clean -fdx", "git push -f"} {
		_, _, inquiry := p.plan(command)
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				inquiry.Gather(b.Context(), nil)
			}
		})
	}
}
