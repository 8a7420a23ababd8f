package classify

import (
	"fmt"
	"strings"
	"testing"

	"byleave/backend/action"
)

func BenchmarkAction(b *testing.B) {
	m := newMachine(b)
	m.fill("app/images", 12_000)
	for i := range 1000 {
		m.fill(fmt.Sprintf("app/tree/%d/%d", i/30, i), 10)
	}
	megabyte := strings.Repeat("a line of about thirty-two bytes", 1<<15)
	lines := strings.Repeat("print(value, 'thirty-two bytes')\n", 1<<15)
	described := toolAction("create_issue", `{"project":"APP","summary":"Fix the login page","labels":["bug"]}`)
	described.Tool.Description = "Create a new issue in a project. Returns the key of the issue."
	for _, c := range []struct {
		name string
		action.Action
	}{
		{"git status", commandAction("git status")},
		{"pipeline", commandAction("git log --oneline -n 20 | grep -i fix | head -5")},
		{"search", commandAction("rg -n TODO src")},
		{"glob of 12,000", commandAction("wc -c images/*.png")},
		{"search of 12,000", commandAction("rg x images")},
		{"search of 1,000 folders", commandAction("rg x tree")},
		{"file read", fileAction(action.OpRead, "src/main.go")},
		{"file write", fileAction(action.OpWrite, "src/main.go")},
		{"tool call", described},
		{"1 MB argument", toolAction("create_page", `{"content":"`+megabyte+`"}`)},
		{"1 MB here-document", commandAction("cat > a <<'EOF'\n" + lines + "EOF")},
		{"1 MB of code", commandAction("python - <<'EOF'\n" + lines + "EOF")},
		{"1000 stages", commandAction("pwd" + strings.Repeat(" | cat", 999))},
	} {
		c.Cwd = m.Project
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Action(&c.Action, m.Env); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
