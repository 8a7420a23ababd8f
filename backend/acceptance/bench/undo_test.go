//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
)

// BenchmarkRestorePoints times whole hook calls, so a point's cost includes the program's start, the verdict and the log.
func BenchmarkRestorePoints(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			m, _ := newMachine(b)
			for i := range files {
				m.Write(fmt.Sprintf("part%d/package%d/file%d.go", i/1000, i/20, i), fmt.Sprintf("package p\n\nconst n = %d\n", i))
			}
			git := func(args ...string) {
				rig.Must(b, exec.Command("git", append([]string{"-C", m.Project, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...).Run())
			}
			// Git trusts a file's date only if it is a second older than the index. The threshold packs, as a clone would.
			time.Sleep(1100 * time.Millisecond)
			git("-c", "core.bigFileThreshold=1", "add", "-A")
			git("-c", "gc.auto=0", "commit", "-qm", "all")
			m.Serve("--mode", "bypass")
			hook := func(tool string, arguments map[string]string) func() {
				input := hookInput(m, "bench", tool, arguments)
				return func() { feed(b, m.Command("hook", "claude"), input, `"allow"`) }
			}
			command, began := hook("Bash", map[string]string{"command": "make"}), time.Now()
			command()
			fmt.Printf("first point, %d files: %.0f ms\n", files, since(began))
			compare(fmt.Sprint("point, ", files, " files"), "ms", 31,
				timed("git status", func() { git("status") }),
				timed("hook for a command", command),
				timed("for an edit", hook("Edit", map[string]string{"file_path": m.Path("part0/package0/file0.go"), "old_string": "0", "new_string": "1"})),
				timed("for a read", hook("Bash", map[string]string{"command": "ls"})))
			for _, row := range m.Log() {
				if points := row.Points.List(); row.Class != "read" && (len(points) != 1 || points[0].ID == 0) {
					b.Fatalf("row %d has the points %v", row.Seq, points)
				}
			}
		})
	}
}
