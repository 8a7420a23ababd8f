package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/agent"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/setup/document"
)

// Server is one of an agent's own MCP servers.
type Server struct {
	Name string `json:"name"`
	// Label is the name as it may be shown.
	Label string `json:"label"`
	// Obstacle says why it cannot be moved behind the gateway, if it cannot.
	Obstacle string `json:"obstacle"`
}

// move is a server on its way behind the gateway.
type move struct {
	server, connector string
	launch            client.Launch
	// source is its entry, as it was written.
	source string
}

// The keys of a server's entry that Byleave understands. Any other might restrict the server or sign in to it.
var (
	launchKeys = []string{"type", "command", "args", "cwd", "env", "environment", "url", "httpUrl", "headers", "http_headers"}
	// agentKeys are about the agent's side, and stay in the entry.
	agentKeys = []string{
		"enabled", "disabled", "required", "description", "trust", "timeout", "tool_timeout_sec", "startup_timeout_sec", "startup_timeout_ms",
		"default_tools_approval_mode", "alwaysLoad", "gallery", "version",
	}
)

var (
	placeholder       = regexp.MustCompile(`\$\{|\{(env|file):`)
	geminiPlaceholder = regexp.MustCompile(`\$\w`)
	relativePath      = regexp.MustCompile(`(^|=)\.\.?($|[/\\])`)
	nameSeparators    = regexp.MustCompile(`[^a-z0-9]{2,}|[^a-z0-9_]`)
)

// moveServers lists the agent's own servers, and points the entries of the chosen ones at the gateway.
func (d *draft) moveServers(chosen []string) {
	settings, at := d.server()
	entries, _ := settings.Get(at).(object)
	taken := map[string]bool{gatewayName: true}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if leadsToGateway(entries[name]) {
			continue
		}
		entry, _ := entries[name].(object)
		// The gateway knows a hooked call as its own by the entry's name, so the connector must be named alike.
		m := move{server: name, connector: strings.Trim(nameSeparators.ReplaceAllString(strings.ToLower(name), "-"), "-_"), source: settings.Source(at.To(name))}
		var err error
		if m.launch, err = d.launchOf(entry); err == nil && (m.connector == "" || len(m.connector) > action.LongestConnectorName || taken[m.connector]) {
			err = fmt.Errorf("a connector needs a name of its own, of up to %d letters and digits", action.LongestConnectorName)
		}
		server := Server{Name: name, Label: present.Brief(name, 100)}
		if err != nil {
			server.Obstacle = present.Brief(err.Error(), 300)
		}
		d.servers, taken[m.connector] = append(d.servers, server), taken[m.connector] || err == nil
		if err == nil && slices.Contains(chosen, name) {
			kept := maps.Clone(entry)
			maps.DeleteFunc(kept, func(key string, _ any) bool { return slices.Contains(launchKeys, key) })
			settings.Set(at.To(name), d.gatewayEntry(kept, m.connector))
			d.moving, d.record.Moved[name] = append(d.moving, m), m.connector
		}
	}
	if len(d.moving) > 0 {
		d.wireGateway()
	}
}

// launchOf returns how to reach a server as the agent would, or else why that cannot be done.
func (d *draft) launchOf(entry object) (launch client.Launch, err error) {
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if !slices.Contains(launchKeys, key) && !slices.Contains(agentKeys, key) {
			return launch, fmt.Errorf("it sets %s, which the gateway would not honour", key)
		}
	}
	launch = client.Launch{Command: commandOf(entry), Folder: textOf(entry, "cwd"), URL: textOf(entry, "httpUrl", "url")}
	var envErr, headersErr error
	launch.Env, envErr = textsOf(entry[d.envKey()])
	launch.Headers, headersErr = textsOf(entry["headers"], entry["http_headers"])
	written := document.Compact(entry)
	switch {
	case entry["enabled"] == false || entry["disabled"] == true:
		return launch, errors.New("it is switched off")
	case placeholder.MatchString(written) || d.hook == agent.Gemini && geminiPlaceholder.MatchString(written):
		return launch, fmt.Errorf("it has variables that only %s can fill in", d.name)
	case !slices.Contains([]string{"", "stdio", "local", "http", "streamable-http", "remote"}, textOf(entry, "type")), strings.HasSuffix(launch.URL, "/sse"):
		return launch, errors.New("the gateway speaks only stdio and Streamable HTTP")
	case (launch.Command == nil) == (launch.URL == ""):
		return launch, errors.New("it does not have just one command or address")
	case envErr != nil || headersErr != nil:
		return launch, cmp.Or(envErr, headersErr)
	case launch.URL != "":
		return launch, nil
	case !filepath.IsAbs(launch.Folder) && (launch.Folder != "" || dependsOnFolder(launch.Command)):
		return launch, errors.New("it depends on the folder that the agent is started in")
	}
	launch.Folder = cmp.Or(launch.Folder, d.home)
	return launch, nil
}

func dependsOnFolder(argv []string) bool {
	return !filepath.IsAbs(argv[0]) && filepath.Base(argv[0]) != argv[0] || slices.ContainsFunc(argv, relativePath.MatchString)
}

func textsOf(tables ...any) (map[string]string, error) {
	texts := map[string]string{}
	for _, table := range tables {
		values, _ := table.(object)
		for name, value := range values {
			text, isText := value.(string)
			if !isText {
				return nil, fmt.Errorf("the value of %s is not text", name)
			}
			texts[name] = text
		}
	}
	return texts, nil
}

// withProgramFound notes where this PATH finds a launch's program, which the gate's may not.
func withProgramFound(launch client.Launch) client.Launch {
	if launch.Command != nil {
		if program, err := exec.LookPath(launch.Command[0]); err == nil && program != launch.Command[0] {
			launch.Found = filepath.Dir(program)
		}
	}
	return launch
}
