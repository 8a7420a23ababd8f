package rig

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
)

// AddConnector proposes a connector as `byleave connector add NAME ARGS…`, and allows it.
func (m *Machine) AddConnector(name string, args ...string) {
	m.T.Helper()
	add := m.Byleave(append([]string{"connector", "add", name}, args...)...)
	m.Answer(action.AnswerOnce)
	add.Exits(0)
}

// Agent speaks MCP to `byleave mcp` line by line, so that a test controls every byte.
type Agent struct {
	*Process
	t     testing.TB
	input io.WriteCloser

	mu     sync.Mutex
	lastID int
	heard  []gjson.Result
}

// Connect starts `byleave mcp ARGS…` with no handshake.
func (m *Machine) Connect(args ...string) *Agent {
	m.T.Helper()
	cmd := m.Command(append([]string{"mcp"}, args...)...)
	input, err := cmd.StdinPipe()
	Must(m.T, err)
	replies, theirs, err := os.Pipe()
	Must(m.T, err)
	defer theirs.Close()
	cmd.Stdout = theirs
	a := &Agent{Process: Spawn(m.T, cmd), t: m.T, input: input}
	go func() {
		defer replies.Close()
		for reader := bufio.NewReader(replies); ; {
			line, err := reader.ReadString('\n')
			if err != nil {
				return
			}
			a.mu.Lock()
			a.heard = append(a.heard, gjson.Parse(line))
			a.mu.Unlock()
		}
	}()
	return a
}

// Agent starts `byleave mcp ARGS…` and shakes hands as Claude Code.
func (m *Machine) Agent(args ...string) *Agent {
	m.T.Helper()
	return m.Connect(args...).Initialize(`{}`)
}

// Initialize shakes hands with the given capabilities.
func (a *Agent) Initialize(capabilities string) *Agent {
	a.t.Helper()
	reply := a.Do("initialize", `{"protocolVersion":"2025-11-25","capabilities":`+capabilities+`,"clientInfo":{"name":"claude-code","version":"1"}}`)
	if !reply.Get("result").Exists() {
		a.t.Fatalf("initialize: %s", reply.Raw)
	}
	a.Line(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return a
}

// Line sends one line.
func (a *Agent) Line(line string) {
	a.t.Helper()
	_, err := io.WriteString(a.input, line+"\n")
	Must(a.t, err)
}

// Leave closes the agent's end.
func (a *Agent) Leave() { Must(a.t, a.input.Close()) }

// Send sends a request, and returns its id.
func (a *Agent) Send(method, params string) int {
	a.t.Helper()
	a.lastID++
	a.Line(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, a.lastID, method, params))
	return a.lastID
}

// Call sends a tool call, and returns its id.
func (a *Agent) Call(tool string, arguments any) int {
	a.t.Helper()
	raw, ok := arguments.(string)
	if !ok {
		encoded, err := json.Marshal(arguments)
		Must(a.t, err)
		raw = string(encoded)
	}
	return a.Send("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, raw))
}

// Take waits for a message that passes a test, and removes it from those heard.
func (a *Agent) Take(what string, matches func(gjson.Result) bool) (message gjson.Result) {
	a.t.Helper()
	Eventually(a.t, what, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		i := slices.IndexFunc(a.heard, matches)
		if i >= 0 {
			message, a.heard = a.heard[i], slices.Delete(slices.Clone(a.heard), i, i+1)
		}
		return i >= 0
	})
	return message
}

// Untaken returns the messages that no Take has claimed.
func (a *Agent) Untaken() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return fmt.Sprint(a.heard)
}

// Hears waits for a notification or request.
func (a *Agent) Hears(method string) gjson.Result {
	a.t.Helper()
	return a.Take(method, func(m gjson.Result) bool { return m.Get("method").Str == method })
}

// Reply waits for the reply to a request.
func (a *Agent) Reply(id int) gjson.Result {
	a.t.Helper()
	return a.Take(fmt.Sprint("reply ", id), func(m gjson.Result) bool { return m.Get("id").Int() == int64(id) && !m.Get("method").Exists() })
}

// Do sends a request and waits for its reply.
func (a *Agent) Do(method, params string) gjson.Result {
	a.t.Helper()
	return a.Reply(a.Send(method, params))
}

// Succeeds returns the text of a call's result, and fails the test if it is an error.
func (a *Agent) Succeeds(id int) string {
	a.t.Helper()
	reply := a.Reply(id)
	if reply.Get("error").Exists() || reply.Get("result.isError").Bool() {
		a.t.Fatalf("the call failed: %s", reply.Raw)
	}
	return reply.Get("result.content.0.text").Str
}

// Fails checks that a call ends in an error that holds each of the parts.
func (a *Agent) Fails(id int, parts ...string) {
	a.t.Helper()
	reply := a.Reply(id)
	if !reply.Get("error").Exists() && !reply.Get("result.isError").Bool() {
		a.t.Fatalf("the call succeeded: %s", reply.Raw)
	}
	Contains(a.t, reply.Get("error.message").Str+reply.Get("result.content.0.text").Str, parts...)
}

// Tools returns the names of the tools on offer, with a space on each side of each.
func (a *Agent) Tools() string {
	a.t.Helper()
	var names []string
	for _, name := range a.Do("tools/list", `{}`).Get("result.tools.#.name").Array() {
		names = append(names, name.Str)
	}
	return " " + strings.Join(names, " ") + " "
}
