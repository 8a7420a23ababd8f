package contained

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
)

// server starts one outside the sandbox, and returns its address and shell text that prints its page.
func (m machine) server() (address, visit string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the page") }))
	m.T.Cleanup(server.Close)
	address = server.Listener.Addr().String()
	return address, "exec 5<> /dev/tcp/" + strings.Replace(address, ":", "/", 1) + ` && printf 'GET / HTTP/1.0\r\nHost: ` + address + `\r\n\r\n' >&5 && cat <&5`
}

func TestAConnectionWaitsOnACard(t *testing.T) {
	m := started(t)
	address, visit := m.server()
	command := m.do(m.opaque(visit))
	rig.Contains(t, m.Answer(action.AnswerDeny).Title, "Claude Code wants to connect to "+address)
	rig.Contains(t, command.Exits(1).Stderr(), "connecting to "+address, "denied")
	if strings.Contains(command.Stderr(), "--outside") {
		t.Errorf("the agent is shown a way round the answer: %s", command.Stderr())
	}

	command = m.do(m.opaque(visit))
	m.Answer(action.AnswerSession)
	rig.Contains(t, command.Exits(0).Stdout(), "the page")
	m.do(m.opaque(visit)).Exits(0)
	if fetches := m.logged("fetch"); len(fetches) != 3 || fetches[0].Session != m.logged("command")[0].Session {
		t.Errorf("the log has %+v", fetches)
	}

	t.Log("the answer is for that port, and a card goes with its command")
	_, visit = m.server()
	command = m.run(visit)
	m.Cards(1)
	command.Kill()
	m.Cards(0)
}

func TestAnOrganizationsRulesHoldInside(t *testing.T) {
	m := started(t)
	address, visit := m.server()
	t.Setenv("npm_config_registry", "http://"+address)
	m.Write("billing/rates", "hidden")
	rig.Contains(t, m.run("cat billing/rates && "+visit).Exits(0).Stdout(), "hidden", "the page")

	m.Byleave("policy", "keygen", "acme.key").Exits(0)
	m.Write("acme.toml", "organization = \"Acme\"\nversion = 1\n[deny]\npaths = [\"**/billing/**\"]\nhosts = [\"127.0.0.1\"]")
	signed := m.Byleave("policy", "sign", "acme.toml", "--key", "acme.key", "--json").Exits(0).Stdout()
	invitation, err := m.Policies.Preview(t.Context(), gjson.Get(signed, "invitation").Str)
	rig.Must(t, err)
	rig.Must(t, m.Policies.Join(t.Context(), invitation.Source))
	ran := m.run("cat billing/rates; echo > billing/new; " + visit)
	rig.Eventually(t, "the command", func() bool { return strings.Contains(ran.Stderr(), "sandbox stopped") })
	rig.Contains(t, ran.Stderr(), "rates, which is under a rule", "organization")
	if m.Exists("billing/new", false); strings.Contains(ran.Stdout(), "hidden") || strings.Contains(ran.Stdout(), "the page") {
		t.Errorf("it printed %q", ran.Stdout())
	}
}
