//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
)

// containedMachine has a committed project of 1,000 files, and a gate in Contained.
func containedMachine(b *testing.B) *rig.Machine {
	m, _ := newMachine(b)
	for i := range 1000 {
		m.Write(fmt.Sprintf("src/%d/%d.txt", i/20, i), fmt.Sprint(i, prose(2000)))
	}
	m.Output("sh", "-c", `cd "$0" && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm first`, m.Project)
	m.Serve("--mode", "contained")
	return m
}

func inProject(m *rig.Machine, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = m.Project
	return cmd
}

// BenchmarkContainedStart includes the srt of @anthropic-ai/sandbox-runtime if SRT names it.
func BenchmarkContainedStart(b *testing.B) {
	peer := os.Getenv("SRT")
	m := containedMachine(b)
	// Each run changes a file, so that the next restore point has something to save.
	const job = "echo more >> notes; echo done"
	contenders := []contender{
		timed("bubblewrap", func() {
			feed(b, inProject(m, "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", m.Project, m.Project, "--unshare-all", "sh", "-c", job), "", "done")
		}),
		timed("byleave run", func() { feed(b, m.Command("run", "--", "sh", "-c", job), "", "done") }),
		timed("hook and shell", func() {
			hook := m.Command("hook", "claude")
			hook.Stdin = strings.NewReader(hookInput(m, "bench", "Bash", map[string]string{"command": job}))
			answer, err := hook.Output()
			rig.Must(b, err)
			feed(b, inProject(m, "bash", "-c", gjson.GetBytes(answer, "hookSpecificOutput.updatedInput.command").Str), "", "done")
		}),
	}
	if peer != "" {
		m.Write("../.srt-settings.json", `{"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []}}`)
		contenders = append(contenders, timed("srt", func() { feed(b, inProject(m, peer, "-c", job), "", "done") }))
	}
	compare("a contained command, to its end", "ms", 20, contenders...)
	for _, entry := range m.Log() {
		if !entry.Contained || len(entry.Points.List()) == 0 {
			b.Fatalf("a command lacked its sandbox or its restore point: %+v", entry)
		}
	}
}

func BenchmarkContainedSuites(b *testing.B) {
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	rig.Must(b, err)
	m := containedMachine(b)
	for i, name := range []string{"GOCACHE", "GOMODCACHE"} {
		b.Setenv(name, strings.Split(string(caches), "\n")[i])
	}
	// The suites are this repository's own. The first mostly computes, and the second makes and removes thousands of files.
	m.Output("sh", "-c", `cd "$0" && git ls-files -z | xargs -0 cp --parents -t "$1"`, rig.Root, m.Project)
	for _, suite := range []string{"./backend/judge", "./backend/classify"} {
		argv := []string{"go", "test", "-trimpath", "-count", "1", suite}
		compare("go test "+suite, "ms", 5,
			timed("outside", func() { feed(b, inProject(m, argv...), "", "ok") }),
			timed("contained", func() { feed(b, m.Command(append([]string{"run", "--"}, argv...)...), "", "ok") }))
	}
}
