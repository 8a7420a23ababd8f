package acceptance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/rpc"

	"byleave/backend/acceptance/rig"
)

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func serveHTTP(m *rig.Machine) (address, key string) {
	m.T.Helper()
	rig.Must(m.T, m.HTTP.SetPort(freePort(m.T)))
	key, err := m.HTTP.NewKey("Cursor", "")
	rig.Must(m.T, err)
	return m.HTTP.Status().Address, key
}

// keyedGateway turns the HTTP side on, behind a relay that adds a key for clients that cannot send one.
func keyedGateway(m *rig.Machine) string {
	address, key := serveHTTP(m)
	target, err := url.Parse(address)
	rig.Must(m.T, err)
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
			r.Out.Header.Set("Authorization", "Bearer "+key)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A server closes a request's body once the response begins. If the proxy is still
		// looking for the body's end by then, it drops its connection, and the stream with it.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	m.T.Cleanup(func() {
		relay.CloseClientConnections()
		relay.Close()
	})
	return relay.URL
}

// post returns a response's status and body as one text, and its session.
func post(ctx context.Context, address, body string, headers ...string) (text, session string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return err.Error(), ""
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error(), ""
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(content)), response.Header.Get(rpc.HeaderSession)
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`

func TestTheHTTPSideAdmitsOnlyThisMachineWithAKey(t *testing.T) {
	m := withEcho(t)
	if m.HTTP.Status().Address != "" {
		t.Fatal("the HTTP side is on from the start")
	}
	address, key := serveHTTP(m)
	m.Start()
	answers := func(want string, headers ...string) {
		t.Helper()
		got, _ := post(t.Context(), address, initialize, headers...)
		rig.Contains(t, got[:min(len(got), 200)], want)
	}
	auth := []string{"Authorization", "Bearer " + key}
	answers("200 ", auth...)
	answers("200 ", append(auth, "Origin", "http://localhost:3000")...)
	answers("401 ")
	answers("401 ", "Authorization", "Bearer "+key+"x")
	answers("403 ", append(auth, "Origin", "https://example.com")...)
	answers("403 ", append(auth, "Origin", "null")...)
	answers("403 ", append(auth, "Host", "localhost.example.com")...)
	if !strings.HasPrefix(address, "http://127.0.0.1:") || m.Stored([]byte(key)) {
		t.Errorf("it listens at %s, or the key is stored", address)
	}

	rig.Must(t, m.SignOut())
	rig.Must(t, m.CreateAccount("guest", "correct horse"))
	answers("401 ", auth...)
	rig.Must(t, m.HTTP.SetPort(0))
	answers("refused", auth...)
}

func TestOverHTTPACardEndsWithItsConnectionOrItsKey(t *testing.T) {
	m := withEcho(t)
	address, key := serveHTTP(m)
	address += "/echo"
	_, session := post(t.Context(), address, initialize, "Authorization", "Bearer "+key)
	call := func(ctx context.Context, arguments string) string {
		text, _ := post(ctx, address, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"create_item","arguments":`+arguments+`}}`,
			"Authorization", "Bearer "+key, rpc.HeaderSession, session)
		return text
	}
	rig.Contains(t, call(t.Context(), `{"a":1,"a":2}`), "is repeated")

	ctx, hangUp := context.WithCancel(t.Context())
	go call(ctx, `{}`)
	rig.Contains(t, m.Cards(1)[0].Title, "Cursor wants to")
	hangUp()
	m.Cards(0)

	other, err := m.HTTP.NewKey("Other", "")
	rig.Must(t, err)
	stolen, _ := post(t.Context(), address, `{"jsonrpc":"2.0","id":3,"method":"ping"}`, "Authorization", "Bearer "+other, rpc.HeaderSession, session)
	rig.Contains(t, stolen, "404 ")

	rig.Eventually(t, "the id to be free", func() bool { return len(m.Log()) == 3 })
	go call(t.Context(), `{}`)
	m.Cards(1)
	rig.Must(t, m.HTTP.RevokeKey(m.HTTP.Status().Keys[0].ID))
	m.Cards(0)
	rig.Contains(t, call(t.Context(), `{}`), "401 ")
	if strings.Contains(heard(m), "create_item") {
		t.Error("the call was sent")
	}
}

func TestAKeysCallsBelongToItsProject(t *testing.T) {
	m := withEcho(t)
	address, loose := serveHTTP(m)
	m.Write("src/main.go", "")
	m.Write(m.Home+"/other/file", "")
	tied, err := m.HTTP.NewKey("Tied", "~/app/src")
	rig.Must(t, err)
	elsewhere, err := m.HTTP.NewKey("Elsewhere", "~/other")
	rig.Must(t, err)
	m.Start()
	call := func(key string) <-chan string {
		reply := make(chan string, 1)
		go func() {
			_, session := post(t.Context(), address, initialize, "Authorization", "Bearer "+key)
			text, _ := post(t.Context(), address, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo__create_item","arguments":{"made":1}}}`,
				"Authorization", "Bearer "+key, rpc.HeaderSession, session)
			reply <- text
		}()
		return reply
	}
	const ran = `\"made\":1`

	first := call(tied)
	m.Answer(action.AnswerProject)
	rig.Contains(t, <-first, ran)
	rig.Contains(t, <-call(tied), ran)
	agent := m.Agent("echo")
	agent.Succeeds(agent.Call("create_item", `{}`))
	for key, hasProject := range map[string]bool{loose: false, elsewhere: true} {
		reply := call(key)
		if offered := m.Answer(deny).Offered(action.AnswerProject); offered != hasProject {
			t.Errorf("a project's answer is offered: %t, want %t", offered, hasProject)
		}
		rig.Contains(t, <-reply, "denied")
	}

	m.Write("byleave.toml", `permission_mode = "plan"`)
	rig.Contains(t, <-call(tied), "Plan")
}

func TestARemoteServerThatMisbehavesIsNamed(t *testing.T) {
	m := rig.New(t).Start()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another origin was followed") }))
	defer elsewhere.Close()
	for want, handler := range map[string]http.Handler{
		"HTTP 404 Not Found with something that is not MCP": http.NotFoundHandler(),
		"it redirects to":      http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect),
		"could not be reached": http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	} {
		server := httptest.NewServer(handler)
		add := m.Byleave("connector", "add", "far", "--url", server.URL)
		m.Answer(once)
		rig.Contains(t, add.Exits(1).Stderr(), "connector far", want)
		server.Close()
	}
	rig.Contains(t, m.Byleave("connector", "add", "far", "--url", "http://example.com/mcp").Exits(1).Stderr(), "must start with https://")
}
