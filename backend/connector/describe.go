package connector

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/shell"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// This file reads the ways in which people describe a connector.

const largestPaste = 1 << 20

// ReadReach reads what a person typed: an address, or a command line as a shell would split it.
func ReadReach(typed string) (client.Launch, error) {
	typed = strings.TrimSpace(typed)
	if lower := strings.ToLower(typed); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
		return client.Launch{URL: typed}, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return client.Launch{}, err
	}
	var unset error
	words, err := shell.Fields(typed, func(name string) string {
		if name == "HOME" {
			return home
		}
		if strings.Contains(typed, "$"+name) || strings.Contains(typed, "${"+name) {
			unset = fmt.Errorf("$%s has no value here; write the value itself", name)
		}
		return ""
	})
	if err != nil {
		return client.Launch{}, fmt.Errorf("the command must be one program with its arguments: %w", err)
	}
	launch := client.Launch{Folder: home, Env: map[string]string{}}
	for len(words) > 0 && variableSetting.MatchString(words[0]) {
		name, value, _ := strings.Cut(words[0], "=")
		launch.Env[name], words = value, words[1:]
	}
	launch.Command = words
	return launch, unset
}

var (
	variableSetting = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	placeholder     = regexp.MustCompile(`\$\{[^}]*\}`)
	notInName       = regexp.MustCompile(`[^a-z0-9]+`)
)

// serverEntry is one server in the JSON that agents and providers share.
type serverEntry struct {
	Type, Command, Cwd      string
	URL, ServerURL, HTTPURL string
	Args                    []string
	Env, Headers            map[string]any
	OAuth                   json.RawMessage
}

// ReadServers reads pasted mcpServers JSON, whole or as the fragment that a README shows.
func ReadServers(pasted string) ([]Proposal, error) {
	if len(pasted) > largestPaste {
		return nil, fmt.Errorf("the text is larger than the limit of %d MiB", largestPaste>>20)
	}
	pasted = strings.TrimSpace(strings.TrimPrefix(pasted, "\ufeff"))
	if fenced, ok := strings.CutPrefix(pasted, "```"); ok {
		// The line stays, so that line numbers do.
		pasted = strings.TrimSuffix(strings.TrimLeft(fenced, "jsonc"), "```")
	}
	if strings.HasPrefix(strings.TrimSpace(pasted), `"`) {
		pasted = "{" + pasted + "\n}"
	}
	raw, err := hujson.Standardize([]byte(pasted + "\n"))
	if err != nil {
		return nil, fmt.Errorf("that is not JSON: %s", present.Brief(strings.TrimPrefix(err.Error(), "hujson: "), 200))
	}
	if err := rpc.Strict(raw); err != nil {
		return nil, err
	}
	servers := rpc.ObjectOf(raw)
	for _, wrapper := range []string{"mcp", "mcpServers", "servers"} {
		if i := slices.IndexFunc(servers, func(m rpc.Member) bool { return strings.EqualFold(m.Key, wrapper) }); i >= 0 {
			servers = rpc.ObjectOf(servers[i].Value)
		}
	}
	if len(servers) == 0 {
		return nil, errors.New(`it names no server; expected {"mcpServers": {"name": {"command": …}}}`)
	}
	proposals := make([]Proposal, len(servers))
	for i, server := range servers {
		name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(server.Key), "-"), "-")
		if action.CheckConnectorName(server.Key) == nil {
			name = server.Key
		}
		proposals[i].Name = strings.TrimRight(name[:min(len(name), action.LongestConnectorName)], "-_")
		if proposals[i].Launch, err = readEntry(server.Value); err != nil {
			return nil, fmt.Errorf("the server “%s”: %w", present.Brief(server.Key, 100), err)
		}
	}
	return proposals, nil
}

func readEntry(raw json.RawMessage) (launch client.Launch, err error) {
	var entry serverEntry
	if err := json.Unmarshal(raw, &entry); err != nil {
		return launch, errors.New(`expected "command" with a list of "args", or "url"`)
	}
	if found := placeholder.Find(raw); found != nil {
		return launch, fmt.Errorf("replace %s with its value", present.Brief(string(found), 100))
	}
	if strings.EqualFold(entry.Type, "sse") {
		return launch, errors.New("it uses the old SSE transport; ask its provider for the Streamable HTTP address")
	}
	launch = client.Launch{URL: strings.TrimSpace(cmp.Or(entry.HTTPURL, entry.URL, entry.ServerURL)), Env: texts(entry.Env), Headers: texts(entry.Headers)}
	oauth := rpc.ObjectOf(entry.OAuth)
	launch.ClientID, launch.ClientSecret = oauth.Text("clientId"), oauth.Text("clientSecret")
	if entry.Command != "" {
		launch.Command, launch.Folder = append([]string{strings.TrimSpace(entry.Command)}, entry.Args...), entry.Cwd
		if launch.Folder == "" {
			launch.Folder, err = os.UserHomeDir()
		}
	}
	return launch, errors.Join(err, checkLaunch(&launch))
}

func texts(values map[string]any) map[string]string {
	converted := map[string]string{}
	for name, value := range values {
		if text, ok := value.(string); ok {
			converted[name] = text
		} else if value != nil {
			converted[name] = string(rpc.Encode(value))
		}
	}
	return converted
}
