package gate_test

import (
	"os"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/judge"
)

const payments = `
[[workspaces]]
name = "Payments"
projects = ["PROJECTS"]
deny = { commands = ["git push *"], paths = ["ledger.csv"], tools = ["jira/*"] }
`

// withPay has the repositories ~/code/pay and ~/code/blog, in Don't ask.
func withPay(t *testing.T) *gatetest.World {
	w := gatetest.New(t)
	w.Repository("code/pay")
	w.Repository("code/blog")
	w.Write("code/pay/src/main.go", "")
	w.Must(os.Symlink(w.Path("code/pay"), w.Path("code/shortcut")))
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	return w
}

func organizePayments(w *gatetest.World, projects string) {
	w.Organize("Acme", strings.Replace(payments, "PROJECTS", projects, 1))
}

// pushesInPay lists the ways in which a session that began in ~/code can push from ~/code/pay.
func pushesInPay(w *gatetest.World) (pushes []*gate.Request) {
	for _, text := range []string{
		"cd pay && git push", "cd pay; git push", "cd pay/src && git push", "(cd pay && git push)", "pushd pay && git push",
		"cd ~/code/pay && git push", "cd blog && cd ../pay && git push", "cd shortcut && git push", "bash -c 'cd pay && git push'",
		"git -C pay push", "git -C blog -C ../pay push", "cd blog && git -C ../pay push", "env -C pay git push",
		"git --git-dir=pay/.git push", "GIT_DIR=pay/.git git push", "export GIT_DIR=pay/.git; git push",
	} {
		pushes = append(pushes, w.Command("code", text))
	}
	for _, cwd := range []string{"code/pay", "code/pay/src", "code/shortcut"} {
		push := w.Command("code", "git push")
		push.Action.Cwd = w.Path(cwd)
		pushes = append(pushes, push)
	}
	return append(pushes, w.Command("code/pay", "cd ../blog && git push"))
}

func write(w *gatetest.World, session, file string) *gate.Request {
	return w.Act(session, action.Action{Kind: action.KindEdit, Files: []action.File{{Path: w.Path(file), Op: action.OpWrite, New: "text"}}})
}

func call(w *gatetest.World, session, connector, tool string) *gate.Request {
	return w.Act(session, action.Action{Kind: action.KindTool, Connector: connector, Tool: action.Tool{Name: tool}, Arguments: []byte(`{}`)})
}

func TestACommandThatRunsInFoundFoldersAsksWhereAWorkspaceMayBindIt(t *testing.T) {
	w := withPay(t)
	organizePayments(w, "~/code/pay")
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	w.Expect("ask", w.Command("code", `find . -name .git -execdir git push \;`))
	w.Expect("ask", w.Command("code/blog", "git submodule foreach git push"))
	w.Expect("run", w.Command("code", `find . -name .git -execdir git status \;`))
}

func TestAProjectIsBoundWhereverTheSessionBegan(t *testing.T) {
	for name, c := range map[string]struct {
		bind   func(*gatetest.World)
		saying string
	}{
		"a workspace's folder":   {func(w *gatetest.World) { organizePayments(w, "~/code/pay") }, "workspace"},
		"a workspace's wildcard": {func(w *gatetest.World) { organizePayments(w, "~/code/p*") }, "workspace"},
		"a workspace's link":     {func(w *gatetest.World) { organizePayments(w, "~/code/shortcut") }, "workspace"},
		"a workspace's remote": {func(w *gatetest.World) {
			w.Git("-C", "code/pay", "remote", "add", "origin", "git@example.com:Acme/pay.git")
			organizePayments(w, "https://example.com/acme/*")
		}, "workspace"},
		"its own settings": {func(w *gatetest.World) { w.Write("code/pay/byleave.toml", `permission_mode = "plan"`) }, "Plan"},
		"broken settings":  {func(w *gatetest.World) { w.Write("code/pay/byleave.toml", `permission_mode = plan`) }, "byleave.toml"},
		"another organization": {func(w *gatetest.World) {
			organizePayments(w, "~/code/pay")
			w.Switch("Personal")
		}, "Acme"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withPay(t)
			c.bind(w)
			for _, req := range append(pushesInPay(w),
				write(w, "code", "code/pay/ledger.csv"), write(w, "app", "code/shortcut/new/ledger.csv"), call(w, "code/pay", "jira", "create_issue"),
				w.Command("code", "echo 1 > pay/ledger.csv"), w.Command("code/blog", "touch ../pay/ledger.csv"),
			) {
				if got := w.Expect("refuse", req); got.Verdict == "refuse" && !strings.Contains(got.Reason, c.saying) {
					t.Errorf("%s: %q does not name %s", req.Action.Command, got.Reason, c.saying)
				}
			}
			w.Expect("run", w.Command("code", "cd blog && git push"))
			w.Expect("run", write(w, "code", "code/blog/ledger.csv"))
			w.Expect("run", call(w, "code/blog", "jira", "create_issue"))
			w.Expect("run", w.Command("code/blog", "cat ../pay/src/main.go"))
		})
	}
}

func TestALinkedWorktreeIsBoundLikeItsRepository(t *testing.T) {
	for name, bind := range map[string]func(*gatetest.World){
		"a workspace":      func(w *gatetest.World) { organizePayments(w, "~/code/pay") },
		"its own settings": func(w *gatetest.World) { w.Write("code/pay/byleave.toml", `permission_mode = "plan"`) },
	} {
		t.Run(name, func(t *testing.T) {
			w := withPay(t)
			w.Git("-C", "code/pay", "commit", "--allow-empty", "-m", "first")
			w.Git("-C", "code/pay", "worktree", "add", w.Path("fix"))
			bind(w)
			w.Expect("refuse", w.Command("fix", "git push"))
			w.Expect("refuse", w.Command("app", "git -C ../fix push"))
		})
	}
}

func TestAWorkspaceCanBeAFolderInsideARepository(t *testing.T) {
	w := withPay(t)
	organizePayments(w, "~/code/pay/src")
	w.Expect("refuse", w.Command("code/pay/src", "git push"))
	w.Expect("refuse", w.Command("code/pay", "cd src && git push"))
	w.Expect("refuse", write(w, "code/pay", "code/pay/src/ledger.csv"))
	w.Expect("run", write(w, "code/pay", "code/pay/ledger.csv"))
}

func TestAnUnknownFolderMayBeAWorkspaces(t *testing.T) {
	w := withPay(t)
	organizePayments(w, "~/code/pay")
	w.Expect("ask", w.Command("code", `cd "$(cat where)" && git push`))
	w.Expect("ask", w.Command("code", `git -C "$REPO" push`))
	w.Expect("run", w.Command("code", `cd "$(cat where)" && git status`))
	if got := w.Gate.Check(t.Context(), w.Command("code", `for d in *; do git -C "$d" push; done`), ""); got.Verdict == "run" {
		t.Errorf("a push from each folder runs: %s", got.Reason)
	}
}

func TestAProjectsSettingsOnlyTighten(t *testing.T) {
	w := gatetest.New(t)
	w.Write("app/byleave.toml", `permission_mode = "bypass"`)
	w.Expect("ask", w.Command("app", "pytest"))
}

func TestWhatAProjectAllowsStaysInIt(t *testing.T) {
	for name, allow := range map[string]func(*gatetest.World){
		"a pattern": func(w *gatetest.World) { w.Must(w.Book.AllowPattern("code/pay", "cargo build *")) },
		"a choice":  func(w *gatetest.World) { w.Answer(action.AnswerProject, w.Command("code", "cd pay && cargo build")) },
		"its mode":  func(w *gatetest.World) { w.Must(w.Book.SetProjectMode("code/pay", action.ModeBypass)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := withPay(t)
			w.Repository("code/pay/vendored")
			w.Must(w.Book.SetDefaultMode(action.ModeManual))
			allow(w)
			w.Expect("run", w.Command("code/pay", "cargo build"))
			w.Expect("ask", w.Command("code/blog", "cargo build"))
			for _, text := range []string{
				"cd ../blog && cargo build", "cd && cargo build", "cd vendored && cargo build", `cd "$X" && cargo build`, "env -C ../blog cargo build",
				"cargo build > ../blog/out", "cd ../blog || true; cargo build", "cargo build && cd ../blog && cargo build",
			} {
				w.Expect("ask", w.Command("code/pay", text))
			}
			moved := w.Command("code/pay", "cargo build")
			moved.Action.Cwd = w.Path("code/blog")
			w.Expect("ask", moved)
			w.Expect("ask", write(w, "code/pay", "code/blog/new.txt"))
		})
	}
}

func TestAPatternDoesNotFollowAFolderOption(t *testing.T) {
	w := withPay(t)
	w.Must(w.Book.SetDefaultMode(action.ModeManual))
	for pattern, text := range map[string]string{
		"git *": "git -C DIR commit -m x", "make *": "make -C DIR all", "npm *": "npm --prefix DIR install", "go *": "go -C DIR generate",
	} {
		w.Must(w.Book.AllowPattern("code/pay", pattern))
		w.Expect("run", w.Command("code/pay", strings.Replace(text, "DIR", "src", 1)))
		w.Expect("ask", w.Command("code/pay", strings.Replace(text, "DIR", "../blog", 1)))
	}
}

func TestADenyKnowsOtherSpellings(t *testing.T) {
	w := withPay(t)
	w.Restrict(judge.Deny, judge.TargetCommand, "rm -rf")
	w.Restrict(judge.Deny, judge.TargetTool, "jira/*")
	for _, text := range []string{"rm -Rf x", "rm -fR x", "rm -R -f x", "rm --recursive --force x", "sudo /bin/rm x -Rf"} {
		w.Expect("refuse", w.Command("app", text))
	}
	w.Expect("ask", w.Command("app", "rm -f x"))
	for _, connector := range []string{"jira", "claude:jira", "codex:Jira", "claude:claude_ai_Jira", "claude:plugin_my_tools_jira"} {
		w.Expect("refuse", call(w, "app", connector, "search"))
		if !w.Gate.Denied(action.Caller{})(connector, "search") {
			t.Errorf("%s is still listed", connector)
		}
	}
	for _, connector := range []string{"claude:jiraffe", "claude:not_jira", "claude:plugin_jira_wiki"} {
		w.Expect("run", call(w, "app", connector, "search"))
	}

	w.Restrict(judge.Deny, judge.TargetCommand, "cp -R")
	w.Restrict(judge.Deny, judge.TargetTool, "claude:wiki/*")
	w.Expect("refuse", w.Command("app", "cp -r a b"))
	w.Expect("refuse", call(w, "app", "claude:wiki", "search"))
	w.Expect("run", call(w, "app", "wiki", "search"))
}
