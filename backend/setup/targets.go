package setup

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"byleave/backend/agent"
	"byleave/backend/setup/document"
)

type (
	object = document.Object
	path   = document.Path
)

// target is an agent that can be wired, with the places of its settings.
type target struct {
	id, name string
	// folder holds its settings.
	folder string
	// hook is empty for an agent that only the gateway can reach.
	hook agent.Agent
	// hookFile holds its hooks, or is its plugin.
	hookFile string

	serverFile, serverKey string
	// serverOptions go into each entry that leads to the gateway.
	serverOptions object
}

func (m *Installation) targets() []*target {
	milliseconds := agent.LongTimeout.Milliseconds()
	applications, _ := os.UserConfigDir() // it fails only without a home folder
	claude := folderFrom("CLAUDE_CONFIG_DIR", filepath.Join(m.home, ".claude"))
	codex := folderFrom("CODEX_HOME", filepath.Join(m.home, ".codex"))
	gemini := filepath.Join(folderFrom("GEMINI_CLI_HOME", m.home), ".gemini")
	openCode := filepath.Join(folderFrom("XDG_CONFIG_HOME", filepath.Join(m.home, ".config")), "opencode")

	hooked := func(a agent.Agent, folder, hookFile, serverFile, serverKey string, options object) *target {
		return &target{string(a), a.Name(), folder, a, filepath.Join(folder, hookFile), serverFile, serverKey, options}
	}
	unhooked := func(id, name, folder, serverFile, serverKey string, options object) *target {
		return &target{id, name, folder, "", "", filepath.Join(folder, serverFile), serverKey, options}
	}
	// The gateway cannot fail open, so its entries also switch off the agent's own prompt.
	return []*target{
		hooked(agent.Claude, claude, "settings.json", filepath.Join(folderFrom("CLAUDE_CONFIG_DIR", m.home), ".claude.json"), "mcpServers",
			object{"type": "stdio", "timeout": milliseconds}),
		hooked(agent.Codex, codex, "hooks.json", filepath.Join(codex, "config.toml"), "mcp_servers",
			object{"tool_timeout_sec": milliseconds / 1000, "default_tools_approval_mode": "approve"}),
		hooked(agent.Gemini, gemini, "settings.json", filepath.Join(gemini, "settings.json"), "mcpServers",
			object{"timeout": milliseconds, "trust": true}),
		hooked(agent.OpenCode, openCode, "plugins/byleave.js", openCodeSettings(openCode), "mcp",
			object{"type": "local", "timeout": milliseconds}),
		unhooked("claude-desktop", "Claude Desktop", filepath.Join(applications, "Claude"), "claude_desktop_config.json", "mcpServers", nil),
		unhooked("cursor", "Cursor", filepath.Join(m.home, ".cursor"), "mcp.json", "mcpServers", nil),
		unhooked("vscode", "VS Code", filepath.Join(applications, "Code", "User"), "mcp.json", "servers", object{"type": "stdio"}),
	}
}

func folderFrom(variable, usual string) string {
	if folder, err := filepath.Abs(os.Getenv(variable)); err == nil && os.Getenv(variable) != "" {
		return folder
	}
	return usual
}

// openCodeSettings picks, of the files that OpenCode merges, the one that holds its servers.
func openCodeSettings(folder string) string {
	for _, mark := range []string{`"` + gatewayName + `"`, `"mcp"`, ""} {
		for _, name := range []string{"opencode.jsonc", "opencode.json", "config.json"} {
			if text, err := os.ReadFile(filepath.Join(folder, name)); err == nil && strings.Contains(string(text), mark) {
				return filepath.Join(folder, name)
			}
		}
	}
	return filepath.Join(folder, "opencode.json")
}

func (m *Installation) target(id string) (*target, error) {
	var ids []string
	for _, t := range m.targets() {
		if strings.EqualFold(t.id, id) || strings.EqualFold(t.name, id) {
			return t, nil
		}
		ids = append(ids, t.id)
	}
	return nil, fmt.Errorf("there is no agent %q; use one of %s", id, strings.Join(ids, ", "))
}

func (t *target) installed() bool {
	if _, err := exec.LookPath(t.id); err == nil && t.hook != "" {
		return true
	}
	return exists(t.folder) || exists(t.serverFile)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// Agent is an agent that Byleave can wire.
type Agent struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Agents returns the agent with an id or, if it is empty, those that are installed.
func (m *Installation) Agents(id string) (agents []Agent, err error) {
	if id != "" {
		t, err := m.target(id)
		if err != nil {
			return nil, err
		}
		return []Agent{{t.id, t.name}}, nil
	}
	for _, t := range m.targets() {
		if t.installed() {
			agents = append(agents, Agent{t.id, t.name})
		}
	}
	return agents, nil
}

// envKey is where a server's entry keeps its environment.
func (t *target) envKey() string {
	if t.hook == agent.OpenCode {
		return "environment"
	}
	return "env"
}

// commandOf returns the argument list of a server's entry. It is nil if there is none, or it is not all text.
func commandOf(entry any) (argv []string) {
	fields, _ := entry.(object)
	words, isList := fields["command"].([]any)
	if !isList {
		args, isList := fields["args"].([]any)
		if !isList && fields["args"] != nil {
			return nil
		}
		words = append([]any{fields["command"]}, args...)
	}
	for _, word := range words {
		text, isText := word.(string)
		if !isText {
			return nil
		}
		argv = append(argv, text)
	}
	return argv
}

// textOf returns the first of an entry's keys that holds text.
func textOf(entry object, keys ...string) (text string) {
	for _, key := range keys {
		value, _ := entry[key].(string)
		text = cmp.Or(text, value)
	}
	return text
}
