package connector_test

import (
	"fmt"
	"strings"
	"testing"

	"byleave/backend/connector"
)

const server = `"My Notes": {"command": "npx", "args": ["-y", "notes"], "env": {"PORT": 8080}}`

func TestPastedJSONReadsTheSameInEveryUsualForm(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for _, pasted := range []string{
		`{"mcpServers": {` + server + `}}`,
		"\ufeff{\r\n// mine\r\n\"MCPServers\": {" + server + ",},\r\n}\r\n",
		"```json\n{\"servers\": {" + server + "}}\n```",
		`{"mcp": {"servers": {` + server + `}}}`,
		`"mcpServers": {` + server + `}`,
		server + `,`,
	} {
		got, err := connector.ReadServers(pasted)
		if err != nil || len(got) != 1 || fmt.Sprint(got[0].Name, got[0].Launch.Command, got[0].Launch.Env) != "my-notes[npx -y notes] map[PORT:8080]" {
			t.Errorf("%s: got %+v, %v", pasted, got, err)
		}
	}
}

func TestAMistakeInPastedJSONIsNamed(t *testing.T) {
	for pasted, want := range map[string]string{
		"{\n\"a\": {\"command\" \"x\"}}":                       "line 2",
		`{"mcpServers": {}}`:                                   "names no server",
		`{"a": {}}`:                                            "“a”: a connector needs either",
		`{"a": {"command": "x", "args": "y"}}`:                 `a list of "args"`,
		`{"a": {"command": "x", "command": "y"}}`:              "is repeated",
		`{"a": {"command": "x", "env": {"K": "${input:k}"}}}`:  "replace ${input:k}",
		`{"a": {"type": "sse", "url": "https://example.com"}}`: "old SSE transport",
		strings.Repeat(" ", 2<<20):                             "limit of 1 MiB",
	} {
		if _, err := connector.ReadServers(pasted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", pasted, err, want)
		}
	}
}

func TestATypedCommandIsSplitAsAShellWould(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	launch, err := connector.ReadReach(` KEY=v uvx 'a b' ~/notes "$HOME/x" `)
	if got := fmt.Sprintf("%q %v", launch.Command, launch.Env); got != `["uvx" "a b" "/home/me/notes" "/home/me/x"] map[KEY:v]` || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for _, typed := range []string{"a | b", "a $(b)", "a --key $KEY", "a 'b"} {
		if launch, err := connector.ReadReach(typed); err == nil {
			t.Errorf("%s was read as %q", typed, launch.Command)
		}
	}
}

func FuzzAPastedServerHasACommandOrAnAddress(f *testing.F) {
	f.Add(`{"mcpServers": {` + server + `, "b": {"url": "https://example.com", "headers": {"A": "b"}}}}`)
	f.Fuzz(func(t *testing.T, pasted string) {
		proposals, _ := connector.ReadServers(pasted)
		for _, p := range proposals {
			if (len(p.Launch.Command) > 0) == (p.Launch.URL != "") {
				t.Errorf("got %+v", p)
			}
		}
	})
}
