//go:build bench

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"byleave/backend/acceptance/rig"
)

var soakFor, _ = time.ParseDuration(os.Getenv("SOAK"))

// BenchmarkSoak gives the app a mixed load, and prints what its process holds twelve times along the way.
func BenchmarkSoak(b *testing.B) {
	if soakFor == 0 {
		b.Skip("set SOAK to how long it should run, such as 1h")
	}
	m, echoServer := newMachine(b)
	m.Start().AddConnector("echo", "--", echoServer)
	address, key := openHTTP(m)
	rig.Must(b, m.Close())
	newScreen(b, m)
	app := m.Daemon(m.App())
	m.AwaitGate()
	stdio, http := overStdio(b, "stdio", m.Command("mcp", "echo")), overHTTP(b, "HTTP", address+"/echo", key)
	gate := &process.Process{Pid: int32(app.Process.Pid)}
	for began, round, report := time.Now(), 0, 1; report <= 12; round++ {
		for range 20 {
			stdio.echo(100)
			http.echo(2000)
		}
		stdio.echo(200_000)
		feed(b, m.Command("hook", "claude"), hookInput(m, fmt.Sprint(round), "Bash", map[string]string{"command": fmt.Sprint("git log -n ", round)}), `"allow"`)
		if round%4 == 0 {
			passing, card := m.Agent("echo"), m.Byleave("run", "--", "touch", fmt.Sprint(round))
			passing.Succeeds(passing.Call("get_echo", `{}`))
			passing.Leave()
			time.Sleep(200 * time.Millisecond)
			card.Kill()
		}
		time.Sleep(500 * time.Millisecond)
		if time.Since(began) > soakFor/12*time.Duration(report) {
			report++
			own, err := gate.MemoryInfo()
			rig.Must(b, err)
			files, err := gate.NumFDs()
			rig.Must(b, err)
			all, _ := usage(b, app.Process.Pid)
			fmt.Printf("%6s  %6d rounds  app %d MB, %d open files  with WebKit and servers %.0f MB\n", time.Since(began).Round(time.Second), round, own.RSS>>20, files, all)
		}
	}
}
