package acceptance

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/rpc"

	"byleave/backend/acceptance/rig"
)

var runSuffix = regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*`)

// conformance runs the official server suite, and returns each check's status and details.
func conformance(m *rig.Machine, url, revision string) map[string]gjson.Result {
	m.T.Helper()
	results := m.T.TempDir()
	// It exits 1 if any check fails, as some do for the server itself.
	output, _ := exec.Command("node", rig.Installed(m.T, "conformance"), "server", "--url", url, "--requirements", revision, "--output-dir", results).CombinedOutput()
	files, err := filepath.Glob(results + "/*/checks.json")
	if len(files) == 0 {
		m.T.Fatalf("the suite did not run: %v\n%s", err, output)
	}
	checks := map[string]gjson.Result{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		rig.Must(m.T, err)
		for _, check := range gjson.ParseBytes(data).Array() {
			name := runSuffix.ReplaceAllString(filepath.Base(filepath.Dir(file)), "") + ": " + check.Get("id").Str
			if checks[name].Get("status").Str != "FAILURE" {
				checks[name] = check
			}
		}
	}
	return checks
}

func TestTheGatewayPassesEveryConformanceCheckThatItsServerPasses(t *testing.T) {
	for _, revision := range []string{rpc.Handshakes[0], rpc.Stateless} {
		t.Run(revision, func(t *testing.T) {
			m := rig.New(t).Start()
			m.Write(m.Data+"/byleave.toml", `permission_mode = "bypass"`)
			address := fmt.Sprint("127.0.0.1:", freePort(t))
			rig.Spawn(t, exec.Command(m.Bin+"/everything-server", "-http", address, fmt.Sprint("-stateless=", revision == rpc.Stateless)))
			rig.Eventually(t, "the server", func() bool {
				conn, err := net.Dial("tcp", address)
				return err == nil && conn.Close() == nil
			})
			direct := conformance(m, "http://"+address+"/mcp", revision)

			m.AddConnector("local", "--", m.Bin+"/everything-server")
			m.AddConnector("remote", "--url", "http://"+address+"/mcp")
			gateway := keyedGateway(m)
			acceptNewTools(m)
			for _, name := range []string{"local", "remote"} {
				gated, passed := conformance(m, gateway+"/mcp/"+name, revision), 0
				for id, check := range direct {
					if check.Get("status").Str != "SUCCESS" {
						continue
					}
					if passed++; gated[id].Get("status").Str != "SUCCESS" {
						t.Errorf("%s, %s: %s %s", name, id, gated[id].Get("status"), gated[id].Get("errorMessage"))
					}
				}
				if t.Logf("%s: %d checks pass directly", name, passed); passed < 50 {
					t.Error("too few for the suite to have run")
				}
			}
		})
	}
}

// acceptNewTools plays an owner who accepts every tool that appears, since the suite makes its server add some.
func acceptNewTools(m *rig.Machine) {
	changed, stop := m.Changed.Listen()
	m.T.Cleanup(stop)
	go func() {
		for range changed {
			for _, review := range m.Connectors.Reviews() {
				_ = m.Connectors.Settle(review.Connector, review.Digest, true) // if it changed again, there is another review
			}
		}
	}()
}
