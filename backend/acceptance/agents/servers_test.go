//go:build linux

package agents

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

const secret = "hunter2"

// guardedServer starts only if its secret reaches it.
func (m machine) guardedServer() string {
	return encode([]string{"-c", `test "$(printenv PIN | rev)" = 2retnuh && exec "$0" "$1"`, rig.Installed(m.T, "mcp-server-filesystem"), m.Project})
}

func TestServersMoveBehindTheGatewayAndBack(t *testing.T) {
	m := newMachine(t)
	m.StartBus()
	m.StartKeyring()
	m.Start()
	cursor, codex := m.inHome(".cursor/mcp.json"), m.inHome(".codex/config.toml")
	m.Write(cursor, fmt.Sprintf(`{"mcpServers": {
  // The one I use
  "My Files": {"command": "sh", /* why not */ "args": %s, "env": {"PIN": %q}},
  "here": {"command": "server", "args": ["."]},
  "old": {"type": "sse", "url": "http://127.0.0.1:1/"},
  "picky": {"command": "server", "envFile": ".env"},
  "vague": {"command": "server", "env": {"KEY": "${env:KEY}"}}
}}`, m.guardedServer(), secret))
	m.Write(codex, fmt.Sprintf("[mcp_servers.my-files]\ncommand = 'sh' # why not\nargs = %s\n\n[mcp_servers.my-files.env]\nPIN = %q\n", m.guardedServer(), secret))
	before := m.snapshot()

	move := m.Byleave("setup", "--yes", "--move")
	t.Log("two agents with the same server share one connector, and one card")
	m.Answer(action.AnswerOnce)
	said := move.Exits(0).Stdout()
	rig.Contains(t, said, "Moved My Files behind the gateway, as the connector my-files", "encrypted because",
		"here stays where it is: it depends on the folder", "old stays where it is: the gateway speaks only",
		"picky stays where it is: it sets envFile", "vague stays where it is: it has variables")
	if strings.Contains(said+m.read(cursor)+m.read(codex), secret) || m.Stored([]byte(secret)) {
		t.Errorf("the secret is still to be seen:\n%s", said)
	}
	rig.Contains(t, m.read(codex), "args = ['mcp', 'my-files']")
	rig.Contains(t, m.Start().Agent("my-files").Tools(), " list_directory ")
	m.Byleave("doctor").Exits(0)

	rig.Contains(t, m.setUp("--undo"), "The connector my-files is still in Byleave")
	m.unchangedSince(before)
	t.Log("moving again needs no new connector")
	m.setUp("cursor", "--move")
}

func TestARemoteServerMovesWithItsHeaders(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "docs"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search"}, func(context.Context, *mcp.CallToolRequest, object) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "found"}}}, nil, nil
	})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		return map[string]*mcp.Server{secret: server}[r.Header.Get("X-Pin")]
	}, nil))
	t.Cleanup(listener.Close)
	m := newMachine(t)
	m.StartBus()
	m.StartKeyring()
	m.Start()
	settings := m.inHome(".config/Code/User/mcp.json")
	m.Write(settings, encode(object{"servers": object{"docs": object{"type": "http", "url": listener.URL, "headers": object{"X-Pin": secret}}}}))
	before := m.snapshot()

	move := m.feed("y\ny\ny\n", "setup", "vscode")
	m.Answer(action.AnswerOnce)
	if said := move.Exits(0).Stdout(); strings.Contains(said+m.read(settings), secret) || m.Stored([]byte(secret)) {
		t.Errorf("the secret is still to be seen:\n%s", said)
	}
	agent := m.Agent("docs")
	rig.Contains(t, agent.Succeeds(agent.Call("search", object{})), "found")
	m.setUp("--undo")
	m.unchangedSince(before)
}

func TestAServerStaysIfItsConnectorIsNotAdded(t *testing.T) {
	m := newMachine(t)
	cursor := m.inHome(".cursor/mcp.json")
	m.Write(cursor, fmt.Sprintf(`{"mcpServers": {"files": {"command": "sh", "args": %s, "env": {"PIN": %q}}, "plain": {"command": "false"}}}`, m.guardedServer(), secret))
	t.Log("wiring needs neither a gate nor a keyring")
	rig.Contains(t, m.setUp(), "Kept no copy of ~/.cursor/mcp.json", "byleave setup cursor --move")
	wired := m.snapshot()
	rig.Contains(t, m.Byleave("setup", "--yes", "--move").Exits(1).Stderr(), "files stays where it is: secrets need the OS keyring", "not running")

	m.Start()
	move := m.Byleave("setup", "--yes", "--move")
	m.deny("")
	rig.Contains(t, move.Exits(1).Stderr(), "plain stays where it is", "denied")
	move = m.Byleave("setup", "--yes", "--move")
	m.Answer(action.AnswerOnce)
	rig.Contains(t, move.Exits(1).Stderr(), "plain stays where it is")
	m.unchangedSince(wired)
	if m.Stored([]byte(secret)) {
		t.Error("the data folder holds the secret")
	}
}
