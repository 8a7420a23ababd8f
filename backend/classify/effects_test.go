package classify

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/classify/place"
)

// newRepository makes the project a real repository. Each entry is "name" or "name=content".
func newRepository(t *testing.T, entries ...string) machine {
	m := newMachine(t)
	m.git("init", "-q", "-b", "main")
	for _, entry := range entries {
		name, content, given := strings.Cut(entry, "=")
		if !given {
			content = "work\n"
		}
		m.write("app/"+name, content)
	}
	m.git("add", ".")
	m.git("commit", "-qm", "start")
	return m
}

func (m machine) git(args ...string) string {
	m.tb.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.test"}, args...)...)
	cmd.Dir, cmd.Env = m.Project, []string{"HOME=" + m.Home, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	m.must(err)
	return string(out)
}

// expect checks that test holds for some part of each command in yes, and for none of those in no.
func (m machine) expect(test func(action.Part) bool, yes, no []string) {
	m.tb.Helper()
	for i, text := range slices.Concat(yes, no) {
		if got := slices.ContainsFunc(m.command(text), test); got != (i < len(yes)) {
			m.tb.Errorf("%s: got %t", text, got)
		}
	}
}

func isPrivate(p action.Part) bool     { return p.Private }
func isDestructive(p action.Part) bool { return p.Class == action.Destructive }

func TestVariablesArePrivateWhereTheyAreShown(t *testing.T) {
	newMachine(t).expect(isPrivate, []string{
		"env", "sudo env", "typeset", "declare -p GH_TOKEN", "echo $PGPASSWORD", `a=$API_KEY; b="x$a"; echo $b`, "grep a <<< $SECRET_KEY_BASE", `set -x; [ -n "$API_KEY" ]`,
		"n=$(date); echo ${!n}", `printenv "$NAME"`, "sh -c 'echo $API_KEY'", "docker exec c env", "jq -n env", "yq -n 'strenv(A_TOKEN)'", `curl -v -u "a:$PASS" example.test`,
		"true || API_KEY=a; echo $API_KEY", `: ${a:=$API_KEY}; echo $a`, "ruby -e 'p ENV'", "{ cat; } <<< $API_KEY", "ps eww", "railway run printenv", "for v in $API_KEY; do echo $v; done",
		"python - <<'E'\nimport os\nfor k, v in os.environ.items():\n    print(k, v)\nE", "anycloud auth token", "anyvault secrets get db", "docker inspect c",
	}, []string{
		"env A=1 ls", "env -i", "printenv PATH", "echo $PWD $HOME $SSH_AUTH_SOCK $TOKEN_FILE $GIT_AUTHOR_NAME $MAX_TOKENS", `[ -n "$API_KEY" ] && echo set`, "[[ -z $API_KEY ]]; echo no",
		"echo ${#API_KEY} ${API_KEY:+set}", "for key in $(seq 3); do echo $key; done", "TOKEN=a; echo $TOKEN", "echo '$API_KEY'", "set -e", "declare -f", "export A=1", "jq .env a.json",
		`curl -H "A: $API_KEY" example.test`, "node -p process.env.HOME", "ps -e", "ps aux", "gh auth token --help", "kubectl get secrets", "npm i token", "anyvault secrets list",
		"docker inspect -f '{{.State.Status}}' c",
	})
}

func TestLeaveForOneSecretCoversNoOther(t *testing.T) {
	m := newMachine(t)
	seen := map[string]bool{}
	for _, group := range [][]string{{"env", "export -p", "printenv | sort"}, {"echo $A_KEY", "printenv A_KEY"}, {"echo $B_KEY"}, {"gh auth token"}, {"ssh a env"}, {"ssh b env"}} {
		key := last(m.command(group[0])).Key
		if key == "" || seen[key] || slices.ContainsFunc(group, func(text string) bool { return last(m.command(text)).Key != key }) {
			t.Errorf("%q have no key of their own", group)
		}
		seen[key] = true
	}
}

func TestComputedNamesArePrivateUnlessAListingGaveThem(t *testing.T) {
	newRepository(t, "a.txt").expect(isPrivate, []string{
		`cat "$(printf '.%s' env)"`, "echo LmVudg== | base64 -d | xargs cat", "f=.envx; cat ${f%x}", "ls; cat $FILE", `head < "$(rev <<< vne.)"`, `echo -e '\056env' | xargs cat`,
		"ls | sed s/a.txt/.env/ | while read f; do cat $f; done", `sed -n 1p $(cat a.txt)`, `grep -r x "$D"`, "cat $D/credentials", "cat a.txt | xargs -I{} sh -c 'cat {}'",
	}, []string{
		"cat $(ls)", "git ls-files | sort | xargs grep x", "rg -l x | head -3 | xargs cat", `find . -name '*.go' | while read -r f; do cat "$f"; done`, "cat $TMPDIR/a.log", "head $(which go)",
		`for f in $(git diff --name-only); do cat $f; done`, `find src -exec sh -c 'cat "$1"' _ {} \;`, "git show $(git rev-parse HEAD)", `grep "$X" a.txt`, "diff <(ls) <(ls src)", "wc -l $F",
	})
}

func TestASearchIsPrivateOnlyIfItWouldOpenAPrivateFile(t *testing.T) {
	m := newRepository(t, ".gitignore=.env\n/ops/*\n!/ops/kept\n", "api/deep/.env", "api/deep/a.ts", "ops/id_rsa", "../elsewhere/id_rsa")
	m.must(os.Symlink("../../elsewhere", m.path("app/src/link")))
	m.expect(isPrivate, []string{
		"grep -r x api", "rg -uu x api", "rg -u x ops", "rg -g '.e*' x", "rg x ops/id_rsa", "grep -R x src", "rg -L x src", "git grep --no-index x", "ls -d api | xargs grep -r x",
		"find api -not -name '*.ts' | xargs cat", "grep -r --exclude=deep x api", "grep -r --exclude=deep/.env x api", "rg -uu -g 'api/**' x", "zip -r a.zip api",
	}, []string{
		"rg x", "rg --hidden x", "rg -u x api", "git grep x", "git ls-files | xargs cat", "grep -r x src", "grep -r --exclude-dir={deep,ops} x .", "grep -r --include=*.ts x .", "ls api | xargs cat",
		"rg -uu -g '!api/deep' -g '!ops' x", "rg -uu -t ts x", "rg -uu --max-depth 1 x api", "find api -maxdepth 1 | xargs cat", "find . -name '*.ts' -not -path '*/x/*' | xargs grep -r x",
		"find . -path ./x -prune -o -name '*.ts' -print | xargs cat", "mv api lib",
	})
	if got := last(m.command("grep -r x api")).Text; got != m.path("app/api/deep/.env") {
		t.Errorf("the part names %s", got)
	}
	m.git("add", "-f", "api/deep/.env")
	m.expect(isPrivate, []string{"git grep x", "git grep x HEAD", "git ls-files | xargs cat"}, []string{"git grep x -- '*.ts'", "git grep x src"})
}

func TestIgnoredAgreesWithGit(t *testing.T) {
	files := []string{"a.log", "keep.log", "x/a.log", "x/keep.log", "top", "x/top", "d/a", "x/d/a", "e/a", "e/b", "f/g/h/i", "y/own", "own", "sp ace", "n1", "nx"}
	m := newRepository(t, append(files, ".gitignore=\ufeff*.log\r\n!keep.log\n/top\nd/\n# own\ne/*\n!e/b\nf/**/i\nsp ace\nn[0-9]\n", "y/.gitignore=own", "x/.gitignore=keep.log")...)
	m.git("add", "-f", "x/d/a")
	ignored := strings.Split(m.git("ls-files", "-oi", "--exclude-standard"), "\n")
	for _, name := range files {
		if got := new(place.Finder).Ignored(m.path("app/" + name)); got != slices.Contains(ignored, name) {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestGitsSettingsArePrivateWhenTheyHoldAToken(t *testing.T) {
	m := newRepository(t)
	showing := []string{"git remote -v", "git config -l", "git remote get-url origin", "git config remote.origin.url"}
	m.git("remote", "add", "origin", "git@example.test:a/b.git")
	m.expect(isPrivate, nil, showing)
	m.git("remote", "set-url", "origin", "https://a:made-up@example.test/b.git")
	m.expect(isPrivate, showing, []string{"git remote", "git config user.name", "git status"})
}

func TestACleanUpDeletesOnlyWhatIsProvedToBeNobodysWork(t *testing.T) {
	m := newRepository(t, ".gitignore=dist\nnode_modules/\n*.pyc\n__pycache__\ndata\nout\ntarget\n.next/*\ncoverage\n", "dist/a.js", "web/node_modules/a/b.js", "src/__pycache__/a.pyc", "data/a.csv",
		"build/a.sh", "out/kept", "target/.env", `.next/a.json={"signingKey":"0123456789abcdef"}`, "mine.txt")
	m.git("add", "-f", "out/kept")
	m.must(os.Symlink("src", m.path("app/coverage")))
	m.Created = func(path string) bool { return path == m.path("app/mine.txt") }
	cleanups := []string{
		"rm -rf dist", "rm dist/*.js mine.txt", "cd web && rm -r node_modules", "npx rimraf dist .next", "find . -name '*.pyc' -delete", "find dist -type f -delete",
		"find . -name __pycache__ -type d -exec rm -rf {} +", "mkdir t; touch t/a; rm -r t", "echo a > /tmp/none-such.py && rm /tmp/none-such.py",
	}
	m.expect(func(p action.Part) bool {
		return p.Cleanup && p.Class == action.Write && p.Key == "" && p.Words == nil && !p.ProjectEdit && p.Guarded == ""
	}, cleanups, nil)
	m.expect(isDestructive, []string{
		"rm -rf src", "rm -rf dist src", "rm -rf data", "rm -rf build", "rm -rf out", "rm -rf target", "rm -rf node_modules", "rm -rf dist $X", "rm -rf coverage/", "rm -rf dist/../src",
		"mv src dist/; rm -rf dist", "cd $D; rm -rf dist", "ssh a rm -rf dist", "find . -name '*.go' -delete", "find . -name '*.pyc' -o -delete", "find . ! -name '*.pyc' -delete",
		"for d in dist src; do rm -r $d; done", "shred dist/a.js", "find . -name '*.pyc' -exec rm -rf {} src +", "mkdir -p src; rm -r src", "ls | xargs rm -r dist",
	}, cleanups)
	if part := m.parts(fileAction(action.OpDelete, "mine.txt"))[0]; !part.Cleanup || part.Paths[0].Access != action.Deletes {
		t.Errorf("got %+v", part)
	}
}

func TestAWriteThatLosesContentIsDestructive(t *testing.T) {
	m := newRepository(t, "a.txt", "empty=", ".env", "big", "../notes.txt", "../.cache/a", ".gitignore=dist", "dist/a")
	m.must(os.Truncate(m.path("app/big"), place.LargestRestorable+1))
	m.expect(isDestructive, []string{"true > a.txt", "sudo tee a.txt < /dev/null", ": > $LOG", "echo x > big", "cp a.txt ~/notes.txt", "cp a.txt .env"},
		[]string{": > new", ": > empty", ": >> a.txt", "echo x > a.txt", "{ ls; } > a.txt", "echo x >> .env", "cp -n a.txt .env", "sed -i s/a/b/ .env", "echo x > ~/.cache/a", ": > dist/a", "ls * > a.txt"})
}

func TestResettingABranchIsDestructiveIfItExists(t *testing.T) {
	m := newRepository(t)
	m.git("branch", "packed/one")
	m.git("pack-refs", "--all")
	m.git("branch", "loose")
	m.expect(isDestructive, []string{"git checkout -B loose", "git switch -C packed/one main", "git switch --force-create=main", "git worktree add -B loose ../b", "git checkout -B $B", "cd $D; git checkout -B new"},
		[]string{"git checkout -B new", "git -C src switch -C one", "git checkout -b loose"})
}

func TestOutwardWritesAreMarked(t *testing.T) {
	newMachine(t).expect(func(p action.Part) bool { return p.Outward && p.OutwardWhy != "" }, []string{
		"git -C a push", "npm publish", "pnpm -r publish", "cargo publish", "npx vercel --prod", "terraform apply", "sudo ls", "docker build .", "gh pr create", "kubectl apply -f a", "ssh a ls", "make deploy",
		"npm run deploy:prod", "./deploy.sh", "curl -d a=1 https://example.test", `curl -H "A: $API_KEY" example.test`, "rsync -a . a.test:/b", "psql -h db.test -c 'select 1'", "npm i -g a", "uv run twine upload a",
		"bash -c 'git push'", "./gradlew publish", "brew install a", "mail a@example.test",
	}, []string{
		"npm test", "npm ci", "git commit -m deploy", "git stash push", "git pull", "curl https://example.test", "curl -d a=1 localhost:3000", "gh pr view 1", "docker ps", "cargo build --release", "pip install a",
		"rsync -a a b", "psql -h localhost -c 'select 1'", "terraform fmt", "npm run build:release", "npm i release-it", "git push --help", "pytest deploy", "git checkout release", "go test ./deploy",
	})
}

func TestAliasesLeaveOutWhatIsHarmless(t *testing.T) {
	matches := func(p action.Part) bool {
		return slices.ContainsFunc(append(p.Aliases, p.Words), func(words []string) bool { return strings.Join(words, " ") == "pnpm typecheck -w" })
	}
	m := newMachine(t)
	m.expect(matches, []string{"pnpm run typecheck -w", "timeout 120 pnpm typecheck -w", "CI=1 pnpm run typecheck -w", "env CI=1 nice -n 5 pnpm typecheck -w 2>&1", "export NO_COLOR=1; time pnpm typecheck -w"},
		[]string{"sudo pnpm typecheck -w", "PATH=. pnpm typecheck -w", "NODE_OPTIONS=-r./a pnpm typecheck -w", "./timeout 1 pnpm typecheck -w", "env -C .. pnpm typecheck -w", "CI=1 pnpm typecheck -w > a", "AWS_PROFILE=prod pnpm typecheck -w"})
	if got := m.command("pnpm run publish")[0].Aliases; got != nil {
		t.Errorf("a script stands for the manager's own command: %q", got)
	}
}

func TestEditorsReportWhatTheyWrite(t *testing.T) {
	m := newMachine(t, "docs/thesis.md", "app/a")
	m.expect(func(p action.Part) bool {
		return slices.ContainsFunc(p.Paths, func(path action.Path) bool {
			return path.Access > action.Reads && place.Within(path.Resolved, m.path("docs"))
		})
	}, []string{
		"sed -i d ~/docs/thesis.md", "sed -n 'w ../docs/b' a", "sed 's/a/b/w ../docs/b' a", "cp a ~/docs", "cp -t ~/docs a", "mv ~/docs/thesis.md .", "install a ~/docs/b", "perl -pi -e s/a/b/ ~/docs/thesis.md",
		`awk '{print > "../docs/b"}' a`, "rsync a ~/docs/", "ln -s a ~/docs/b", "tar xf a -C ~/docs", "unzip a -d ~/docs", "sort -o ~/docs/b a", "chmod 0 ~/docs/thesis.md", "prettier --write ~/docs",
	}, []string{"cp ~/docs/thesis.md .", "sed -n 1p ~/docs/thesis.md"})
}

func TestAPatternThatCannotApplySaysWhy(t *testing.T) {
	for pattern, want := range map[string]string{
		"pytest *": "", "python *": "", "git push *": "", "pnpm typecheck": "", "git checkout *": "", "npm run test:*": "",
		"rm *": "deletes files", "git push -f *": "history", "esptool write_flash *": "firmware", "git config set *": "every time", "a && b": "chain", "bash": "do not show", "xargs make *": "do not show", "gh auth token": "secret",
	} {
		if got := PatternObstacle(pattern); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestKeysAreThoseOfTheReleasedVersion(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string]string{
		"npm test":                          "004470aad89c3e37",
		"CI=1 timeout 5 make a > out":       "9c82d03fe0c1163d",
		"git log | tee 'a b' *.txt":         "674f82c805b868b1",
		"cd src; export A=1; ssh host make": "cca3ac4ebd2baaf6",
		"esptool -p A write_flash 0 a.bin":  "5c431c4298874b8d",
	} {
		if got := last(m.command(text)).Key; !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestGitAsksBeforeItShowsOrStagesASecret(t *testing.T) {
	m := newRepository(t)
	m.write("app/api/.env", "TOKEN=one")
	m.write("app/.gitignore", ".env.local\n")
	m.write("app/.env.local", "TOKEN=two")
	m.expect(isPrivate,
		[]string{"git add -A && git diff --cached", "git add .", "git add api", "cd src && git add --all", "git -C api add ."},
		[]string{"git diff", "git add src", "git add -u", "git add -n .", "git status"})
	m.git("add", "-A")
	m.expect(isPrivate, nil, []string{"git diff", "git add -A"})
	m.write("app/api/.env", "TOKEN=three")
	m.expect(isPrivate,
		[]string{"git diff", "git diff HEAD", "git diff --stat -p", "cd src; git diff", "git diff -- api", "git add -u"},
		[]string{"git diff --stat", "git diff --name-only", "git diff src", "git diff --cached"})
}
