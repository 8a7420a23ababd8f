package contained

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/client"
)

func TestACommandRunsAtOnceAndTheLogSaysWhatWasStopped(t *testing.T) {
	m := started(t)
	t.Setenv("GITHUB_TOKEN", "hidden")
	m.Write("../.ssh/id_ed25519", "hidden")
	ran := m.run(`echo made > made; echo "[$GITHUB_TOKEN]"; cat ~/.ssh/id_ed25519; echo > ../escaped; echo > .mcp.json; exit 7`).Exits(7)
	if ran.Stdout() != "[]\n" {
		t.Errorf("it printed %q", ran.Stdout())
	}
	rig.Contains(t, ran.Stderr(), "id_ed25519, which is private", "escaped, which is outside the project", ".mcp.json, which is guarded", "byleave run --outside -- CMD")
	m.Exists("made", true)
	m.Exists("../escaped", false)
	m.Exists(".mcp.json", false)
	rig.Eventually(t, "the command's outcome", func() bool { return m.logged("command")[0].Outcome == audit.Failed })
	if command, stops := m.logged("command")[0], m.logged(audit.KindStop); !command.Contained || len(stops) != 3 || stops[0].Session != command.Session {
		t.Errorf("the log has %+v and %+v", command, stops)
	}
	rig.Contains(t, m.Byleave("log").Exits(0).Stdout(), "(mode, contained)", "(sandbox)")
	m.Byleave("log", "verify").Exits(0)
}

func TestWhatAContainedCommandChangedCanBeUndone(t *testing.T) {
	m := started(t)
	m.Write("notes", "original")
	m.do(m.opaque("rm notes")).Exits(0)
	m.Exists("notes", false)
	undo := m.Byleave("undo")
	m.Answer(action.AnswerOnce)
	undo.Exits(0)
	m.Exists("notes", true)
}

func TestInputArgumentsAndSignalsPass(t *testing.T) {
	m := started(t)
	cmd := m.Command("run", "--", "tee", "it's $a\nfile")
	cmd.Stdin = strings.NewReader("typed")
	rig.Contains(t, rig.Spawn(t, cmd).Exits(0).Stdout(), "typed")
	m.Exists("it's $a\nfile", true)
	m.Byleave("run", "--", "no-such-program").Exits(127)

	sleeper := m.run(`trap 'exit 9' INT; echo up; sleep 600`)
	rig.Eventually(t, "the command", func() bool { return sleeper.Stdout() != "" })
	rig.Must(t, sleeper.Process.Signal(syscall.SIGINT))
	sleeper.Exits(9)
}

func TestASearchNeedsNoCard(t *testing.T) {
	m := started(t)
	m.Write(".env", "KEY=hidden")
	m.Write("plain", "KEY=shown")
	if said := m.Byleave("run", "--", "grep", "-rh", "KEY=", ".").Exits(0).Stdout(); said != "KEY=shown\n" {
		t.Errorf("it found %q", said)
	}
	rig.Contains(t, m.do("grep -rh KEY= .; "+m.opaque("cat .env")).Exits(0).Stderr(), ".env, which is private, and reads as empty")
}

func TestSettingsThatHoldAPasswordDoNotBreakABuild(t *testing.T) {
	m := started(t)
	for _, name := range []string{"compose.yml", "dist/config.json", "dist/.env", "untracked.yml", ".env"} {
		m.Write(name, "password: \"kX9mQ2vL7pR4wZ8n\"\n")
	}
	m.Write(".gitignore", "dist\n")
	m.Output("git", "-C", m.Project, "add", "compose.yml", ".env")
	m.run("cat compose.yml untracked.yml .env > dist/config.json && sed -i s/k/c/ compose.yml && git checkout compose.yml && rm -r dist").Exits(0)
	rig.Contains(t, m.run("echo > untracked.yml; echo > .env").Exits(1).Stderr(), "untracked.yml, which is private", ".env, which is private")
}

func TestLeavingTheSandboxTakesOneCardEachTime(t *testing.T) {
	m := started(t)
	for _, answer := range []action.Answer{action.AnswerDeny, action.AnswerOnce, action.AnswerDeny} {
		rig.Must(t, os.RemoveAll(m.Path("../escaped")))
		run := m.Byleave(append([]string{"run", "--outside", "--"}, strings.Fields(m.opaque("echo > ../escaped"))...)...)
		if card := m.Answer(answer); card.Offered(action.AnswerSession) {
			t.Error("it could be remembered")
		}
		run.Exits(map[action.Answer]int{action.AnswerDeny: 77}[answer])
		m.Exists("../escaped", answer == action.AnswerOnce)
	}
	rig.Contains(t, m.run(m.Bin+"/byleave run --outside -- touch ../escaped").Exits(77).Stderr(), "this is inside the sandbox")
	m.run(m.Bin + "/byleave status").Exits(69)
}

func TestAnOutwardCommandAsksAndRunsOutside(t *testing.T) {
	m := started(t)
	m.Output("git", "init", "-q", "--bare", m.Home+"/remote")
	m.Output("git", "-C", m.Project, "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty", "-m", "first")
	push := m.Byleave("run", "--", "git", "push", "../remote", "HEAD:main")
	m.Answer(action.AnswerOnce)
	push.Exits(0)
	m.Exists("../remote/refs/heads/main", true)
	if m.Log()[0].Contained {
		t.Error("the log says that it was contained")
	}
}

func TestABareRequestIsNeverToldYes(t *testing.T) {
	m := started(t)
	conn, err := client.Dial(m.Data)
	rig.Must(t, err)
	defer conn.Close()
	go conn.Do(&client.Request{Op: client.OpAsk, Caller: action.Caller{Agent: "Script", Folder: m.Project}, //nolint:errcheck // the card is the answer
		Action: action.Action{Kind: action.KindCommand, Command: "make", Cwd: m.Project}}, func() {})
	rig.Contains(t, m.Answer(action.AnswerDeny).Reason, "cannot be contained")
}

func TestWithoutBubblewrapNothingRunsUnasked(t *testing.T) {
	for why, script := range map[string]string{"not installed": "", "uid map": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"} {
		t.Run(why, func(t *testing.T) {
			m := started(t)
			touch, err := exec.LookPath("touch")
			rig.Must(t, err)
			t.Setenv("PATH", m.Home)
			if script != "" {
				rig.Must(t, os.WriteFile(m.Home+"/bwrap", []byte(script), 0o700))
			}
			run := m.Byleave("run", "--", touch, "made")
			rig.Contains(t, m.Answer(action.AnswerDeny).Reason, "cannot be contained", why)
			run.Exits(77)
			m.Exists("made", false)
			if err := m.Rules.SetDefaultMode(action.ModeContained); err == nil {
				t.Error("the mode could be picked")
			}
			report, _ := m.Command("doctor", "--json").Output() // its status is about the agents
			rig.Contains(t, gjson.GetBytes(report, "sandboxProblem").Str, why)
		})
	}
}

func TestTheDoctorRunsTheSelfTest(t *testing.T) {
	report, _ := started(t).Command("doctor").Output() // its status is about the agents
	rig.Contains(t, string(report), "The sandbox passed its self-test")
}

func TestCommandsAndTheirJobsEndWithTheGate(t *testing.T) {
	m := newMachine(t)
	gate := m.Serve()
	rig.Must(t, syscall.Mkfifo(m.Path("alive"), 0o600))
	run := m.run(`setsid sleep 600 > alive & echo up; wait`)
	watcher := rig.Spawn(t, exec.Command("cat", m.Path("alive")))
	rig.Eventually(t, "the command", func() bool { return run.Stdout() != "" })
	gate.Kill()
	rig.Contains(t, run.Exits(69).Stderr(), "the Byleave gate stopped")
	watcher.Exits(0)
	rig.Contains(t, m.run("echo > made").Exits(69).Stderr(), "not running")
	m.Exists("made", false)
}
