//go:build bench

package bench

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
)

const inFlight = 16

// peer is the address of another gateway that is serving the echo server. It is read before a machine clears the environment.
var peer = os.Getenv("PEER")

// openHTTP turns on the HTTP side of the gate inside the benchmark.
func openHTTP(m *rig.Machine) (address, key string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(m.T, err)
	rig.Must(m.T, free.Close())
	rig.Must(m.T, m.HTTP.SetPort(free.Addr().(*net.TCPAddr).Port))
	key, err = m.HTTP.NewKey("bench", "")
	rig.Must(m.T, err)
	return m.HTTP.Status().Address, key
}

// moveOut replaces the gate inside the benchmark with one in a process of its own.
func moveOut(m *rig.Machine) {
	rig.Must(m.T, m.Close())
	m.Serve()
}

func BenchmarkCalls(b *testing.B) {
	m, echoServer := newMachine(b)
	m.Start().AddConnector("echo", "--", echoServer)
	address, key := openHTTP(m)
	moveOut(m)
	clients := []*mcpClient{
		overStdio(b, "direct", exec.Command(echoServer)), overStdio(b, "stdio", m.Command("mcp", "echo")), overHTTP(b, "HTTP", address+"/echo", key),
	}
	if peer != "" {
		clients = append(clients, overHTTP(b, "peer", peer, ""))
	}
	each := func(try func(*mcpClient) float64) (contenders []contender) {
		for _, c := range clients {
			contenders = append(contenders, contender{c.name, func() float64 { return try(c) }})
		}
		return contenders
	}
	for _, size := range []int{100, 10_000, 1_000_000} {
		compare(fmt.Sprintf("call, %d B", size), "ms", min(3000, 60_000_000/size), each(func(c *mcpClient) float64 { return c.echo(size) })...)
	}
	compare("calls, 16 in flight, 100 B", "/s", 5, each(burst)...)
}

// burst returns how many calls a second a client completes.
func burst(c *mcpClient) float64 {
	var done atomic.Int64
	var callers sync.WaitGroup
	began := time.Now()
	for range inFlight {
		callers.Go(func() {
			for ; time.Since(began) < time.Second; done.Add(1) {
				c.echo(100)
			}
		})
	}
	callers.Wait()
	return float64(done.Load()) / time.Since(began).Seconds()
}

func BenchmarkToolLists(b *testing.B) {
	var contenders []contender
	for _, connectors := range []int{2, 20} {
		const toolsEach = 100
		m, echoServer := newMachine(b)
		var tools []string
		for i := range toolsEach {
			tools = append(tools, fmt.Sprintf(`{"name":"get_item_%d","description":%q,"inputSchema":{"type":"object","properties":{"id":{"type":"string","description":%q}}}}`,
				i, "Returns an item. "+prose(300), prose(200)))
		}
		m.Write("tools.json", "["+strings.Join(tools, ",")+"]")
		m.Start()
		for i := range connectors {
			m.AddConnector(fmt.Sprint("echo", i), "--", echoServer, "-tools", m.Path("tools.json"), "-page", fmt.Sprint(toolsEach))
		}
		moveOut(m)
		agent := overStdio(b, "", m.Command("mcp"))
		contenders = append(contenders, contender{fmt.Sprintf("%d tools", connectors*toolsEach), func() float64 {
			r, took := agent.request("tools/list", `{}`)
			if len(r.Result.Tools) < connectors*toolsEach {
				b.Errorf("only %d tools are listed", len(r.Result.Tools))
			}
			return took
		}})
	}
	compare("tools/list", "ms", 20, contenders...)
}
