//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/rpc"
)

// feed runs a program on some input, and checks what it prints.
func feed(t testing.TB, cmd *exec.Cmd, input, want string) {
	var output bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &output, &output
	if err := cmd.Run(); err != nil || !strings.Contains(output.String(), want) {
		t.Errorf("%v: %v: %.300s", cmd.Args, err, &output)
	}
}

func hookInput(m *rig.Machine, session, tool string, arguments map[string]string) string {
	return string(rpc.Encode(map[string]any{
		"session_id": session, "cwd": m.Project, "permission_mode": "default", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments,
	}))
}

func BenchmarkHook(b *testing.B) {
	floors, err := rig.Build("bench", "-ldflags=-s -w", "./backend/acceptance/bench/testdata/empty")
	rig.Must(b, err)
	m, _ := newMachine(b)
	m.Serve()
	for _, command := range []string{"git status", "rg -n 'func main' src | head -20 && git log --oneline -5"} {
		input := hookInput(m, "bench", "Bash", map[string]string{"command": command})
		compare(fmt.Sprintf("hook, %.27s", command), "ms", 1000,
			timed("empty program", func() { feed(b, exec.Command(filepath.Join(floors, "empty")), input, "") }),
			timed("hook", func() { feed(b, m.Command("hook", "claude"), input, `"allow"`) }))
	}
}

func BenchmarkLongScripts(b *testing.B) {
	m, _ := newMachine(b)
	m.Serve()
	var contenders []contender
	for _, lines := range []int{300, 3000} {
		var script strings.Builder
		for i := range lines {
			fmt.Fprintf(&script, "grep -n 'step %d' src/file%[1]d.go | sort > out/%[1]d.txt\n", i)
		}
		input := string(rpc.Encode(map[string]string{"command": script.String()}))
		contenders = append(contenders, timed(fmt.Sprint(lines, " lines"), func() { feed(b, m.Command("check", "--json"), input, `"verdict":"ask"`) }))
	}
	compare("check", "ms", 10, contenders...)
}

// numberedLines returns a file of about a size, in which every hundredth line holds a word.
func numberedLines(size int, word string) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		if i%100 == 0 {
			text.WriteString(word)
		}
		fmt.Fprintln(&text, i, prose(50))
	}
	return text.String()
}

func BenchmarkDiffs(b *testing.B) {
	m, _ := newMachine(b)
	m.Start()
	var contenders []contender
	for _, size := range []int{100_000, 1_000_000} {
		name := fmt.Sprint(size/1000, " KB")
		m.Write(name, numberedLines(size, "old"))
		input := hookInput(m, "bench", "Write", map[string]string{"file_path": m.Path(name), "content": numberedLines(size, "new")})
		contenders = append(contenders, timed(name, func() {
			changed, stop := m.Changed.Listen()
			defer stop()
			go func() {
				for range changed {
					for _, card := range m.Desk.Cards() {
						_ = m.Reply(card, action.AnswerOnce) // the hook's output shows whether it was taken
					}
				}
			}()
			feed(b, m.Command("hook", "claude"), input, `"allow"`)
		}))
	}
	compare("edit: hook, card and answer", "ms", 10, contenders...)
}
