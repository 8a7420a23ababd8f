package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/rpc"

	"byleave/backend/acceptance/rig"
)

// askingServer has one write, which asks the user a question before it acts. It counts how often it acted.
func askingServer(t *testing.T, stateless bool) (url string, acted *atomic.Int32) {
	acted = &atomic.Int32{}
	versions := rpc.Handshakes
	if stateless {
		versions = []string{rpc.Stateless}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "asking", Version: "1"}, &mcp.ServerOptions{SupportedProtocolVersions: versions})
	schema := object{"type": "object", "properties": object{"region": object{"type": "string", "x-mcp-header": "Region"}}}
	server.AddTool(&mcp.Tool{Name: "create_item", InputSchema: schema}, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, ok := call.Params.InputResponses["name"].(*mcp.ElicitResult)
		if !ok {
			question := &mcp.ElicitParams{Message: "Its name?", RequestedSchema: object{"type": "object", "properties": object{"name": object{"type": "string"}}}}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"name": question}, RequestState: "asked"}, nil
		}
		acted.Add(1)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint("made ", answer.Content["name"])}}}, nil
	})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
	t.Cleanup(listener.Close)
	return listener.URL, acted
}

func TestOneApprovalCoversEveryRoundInAnyMixOfRevisions(t *testing.T) {
	for _, clientVersion := range []string{rpc.Stateless, rpc.Handshakes[0]} {
		for _, stateless := range []bool{true, false} {
			for _, way := range []string{"stdio", "HTTP"} {
				t.Run(fmt.Sprintf("%s over %s, stateless server %v", clientVersion, way, stateless), func(t *testing.T) {
					url, acted := askingServer(t, stateless)
					m := rig.New(t).Start()
					m.AddConnector("items", "--url", url)
					var transport mcp.Transport = &mcp.CommandTransport{Command: m.Command("mcp")}
					if way == "HTTP" {
						transport = &mcp.StreamableClientTransport{Endpoint: keyedGateway(m) + "/mcp"}
					}
					var changed atomic.Bool
					session, err := mcp.NewClient(&mcp.Implementation{Name: "sdk", Version: "1"}, &mcp.ClientOptions{
						ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
							return &mcp.ElicitResult{Action: "accept", Content: object{"name": "gate"}}, nil
						},
						ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed.Store(true) },
					}).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: clientVersion})
					rig.Must(t, err)
					defer session.Close()
					if got := session.InitializeResult().ProtocolVersion; got != clientVersion {
						t.Fatalf("the session is in %s", got)
					}
					_, err = session.ListTools(t.Context(), nil)
					rig.Must(t, err)

					outcome := make(chan string)
					go func() {
						result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "items__create_item", Arguments: object{"region": "Zürich"}})
						outcome <- fmt.Sprint(string(rpc.Encode(result)), err)
					}()
					m.Answer(once)
					rig.Contains(t, <-outcome, "made gate")
					if acted.Load() != 1 {
						t.Errorf("the server acted %d times", acted.Load())
					}
					m.Byleave("restrict", "items", "deny").Exits(0)
					rig.Eventually(t, "news of the change", changed.Load)
				})
			}
		}
	}
}

const statelessMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`

func TestARoundCannotBeUsedForAnythingElse(t *testing.T) {
	url, acted := askingServer(t, true)
	m := rig.New(t).Start()
	m.AddConnector("items", "--url", url)
	agent := m.Connect("items")
	call := func(arguments, more string) int {
		return agent.Send("tools/call", `{"name":"create_item","arguments":`+arguments+`,`+more+statelessMeta+`}`)
	}
	const again = `"requestState":"asked","inputResponses":{"name":{"action":"accept","content":{"name":"x"}}},`
	begin := func() {
		first := call(`{"region":"a"}`, "")
		m.Answer(once)
		rig.Contains(t, agent.Reply(first).Raw, "input_required")
	}
	asks := func(id int) {
		m.Answer(deny)
		agent.Fails(id, "denied")
	}
	asks(call(`{"region":"a"}`, again))
	begin()
	asks(call(`{"region":"b"}`, again))
	agent.Succeeds(call(`{"region":"a"}`, again))
	asks(call(`{"region":"a"}`, again))

	begin()
	m.Byleave("restrict", "items", "deny").Exits(0)
	agent.Fails(call(`{"region":"a"}`, again), "denies this")
	if acted.Load() != 1 {
		t.Errorf("the server acted %d times", acted.Load())
	}
}

func TestAStatelessAgentReachesAServerThatDiesWithoutAHandshake(t *testing.T) {
	m := withEcho(t, "-touchy")
	agent := m.Connect("echo")
	rig.Contains(t, agent.Do("server/discover", `{`+statelessMeta+`}`).Raw, `"supportedVersions":["2026-07-28"`, `"name":"echo"`)
	rig.Contains(t, agent.Do("tools/call", `{"name":"get_echo","arguments":{},`+statelessMeta+`}`).Raw, `"resultType":"complete"`)
	agent.Fails(agent.Send("tools/list", `{`+strings.Replace(statelessMeta, "2026", "2099", 1)+`}`), "unsupported protocol version")
}
