//go:build agents && linux

package agents

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"byleave/backend/acceptance/rig"
)

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			err = fmt.Errorf("the network %s is reachable", i.Name)
		}
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "the real clients must run offline, but %v; use scripts/test-agents\n", err)
		os.Exit(1)
	}
	m.Run()
}

// client is a real agent client, as its user had it before Byleave.
type client struct {
	id, name string
	// configure writes its settings, with an MCP server named "files". Unless it
	// is to ask, its own approvals pass everything, so that only Byleave can stop a call.
	configure func(m machine, asks bool, server []string)
	// start returns its arguments and variables for one run against a model.
	start func(modelURL string, asks bool) (args, env []string)

	shell       func(command string) step
	read, write func(path string) step
	edit        func(path, from, to string) step
	mcp         func(server, tool string, input object) step
}

const prompt = "Do the steps."

var clients = []*client{claude, codex, gemini, openCode}

var claude = &client{
	id: "claude", name: "Claude Code",
	configure: func(m machine, asks bool, server []string) {
		allowed := []string{"Bash", "Read", "Write", "Edit", "mcp__files"}
		if asks {
			allowed = []string{}
		}
		m.Write(m.inHome(".claude/settings.json"), encode(object{"permissions": object{"defaultMode": "default", "allow": allowed}}))
		m.Write(m.inHome(".claude.json"), encode(object{
			"hasCompletedOnboarding": true, "projects": object{m.Project: object{"hasTrustDialogAccepted": true}},
			"mcpServers": servers(server, object{"type": "stdio"}),
		}))
	},
	start: func(modelURL string, _ bool) (args, env []string) {
		return []string{"-p", prompt}, []string{
			"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		}
	},
	shell: func(command string) step { return step{"Bash", object{"command": command}} },
	read:  func(path string) step { return step{"Read", object{"file_path": path}} },
	write: func(path string) step { return step{"Write", object{"file_path": path, "content": "hello\n"}} },
	edit: func(path, from, to string) step {
		return step{"Edit", object{"file_path": path, "old_string": from, "new_string": to}}
	},
	mcp: func(server, tool string, input object) step { return step{"mcp__" + server + "__" + tool, input} },
}

func servers(argv []string, entry object) object {
	if argv == nil {
		return object{}
	}
	entry["command"], entry["args"] = argv[0], argv[1:]
	return object{"files": entry}
}

func patch(lines string) step {
	return step{"apply_patch", "*** Begin Patch\n" + lines + "*** End Patch\n"}
}

var codex = &client{
	id: "codex", name: "Codex",
	configure: func(m machine, asks bool, server []string) {
		// Its sandbox is not what is tested, and does not start in every container.
		config := fmt.Sprintf(`model = "gpt-6-sol"
model_provider = "scripted"
sandbox_mode = %q
check_for_update_on_startup = false
analytics.enabled = false
model_providers.scripted = { name = "scripted", wire_api = "responses" }

[projects.%q]
trust_level = "trusted"
`, map[bool]string{true: "read-only", false: "danger-full-access"}[asks], m.Project)
		if server != nil {
			config += fmt.Sprintf("\n[mcp_servers.files]\ncommand = %q\nargs = %s\n", server[0], encode(server[1:]))
		}
		m.Write(m.inHome(".codex/config.toml"), config)
	},
	start: func(modelURL string, _ bool) (args, env []string) {
		return []string{"exec", "-c", `model_providers.scripted.base_url="` + modelURL + `/v1"`, prompt}, nil
	},
	shell: func(command string) step { return step{"exec_command", object{"cmd": command}} },
	read:  func(path string) step { return step{"exec_command", object{"cmd": "cat " + path}} },
	write: func(path string) step { return patch("*** Add File: " + path + "\n+hello\n") },
	edit: func(path, from, to string) step {
		return patch("*** Update File: " + path + "\n@@\n-" + from + "\n+" + to + "\n")
	},
	mcp: func(server, tool string, input object) step { return step{"mcp__" + server + "/" + tool, input} },
}

var gemini = &client{
	id: "gemini", name: "Gemini CLI",
	configure: func(m machine, _ bool, server []string) {
		m.Write(m.inHome(".gemini/trustedFolders.json"), encode(object{m.Project: "TRUST_FOLDER"}))
		m.Write(m.inHome(".gemini/settings.json"), "// Comments are welcome here.\n"+encode(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "model": object{"name": "gemini-2.5-pro"},
			"privacy": object{"usageStatisticsEnabled": false}, "general": object{"enableAutoUpdate": false}, "mcpServers": servers(server, object{}),
		}))
	},
	start: func(modelURL string, asks bool) (args, env []string) {
		mode := map[bool]string{true: "default", false: "yolo"}[asks]
		return []string{"-p", prompt, "--approval-mode", mode}, []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=none"}
	},
	shell: func(command string) step { return step{"run_shell_command", object{"command": command}} },
	read:  func(path string) step { return step{"read_file", object{"file_path": path}} },
	write: func(path string) step { return step{"write_file", object{"file_path": path, "content": "hello\n"}} },
	edit: func(path, from, to string) step {
		return step{"replace", object{"file_path": path, "instruction": "Reword it", "old_string": from, "new_string": to}}
	},
	mcp: func(server, tool string, input object) step { return step{"mcp_" + server + "_" + tool, input} },
}

var openCode = &client{
	id: "opencode", name: "OpenCode",
	configure: func(m machine, asks bool, server []string) {
		mcp := object{}
		if server != nil {
			mcp["files"] = object{"type": "local", "command": server}
		}
		m.Write(m.inHome(".config/opencode/opencode.json"), encode(object{
			"$schema": "https://opencode.ai/config.json", "autoupdate": false, "snapshot": false, "model": "scripted/one", "mcp": mcp,
			"permission": object{"*": map[bool]string{true: "ask", false: "allow"}[asks]},
			"provider": object{"scripted": object{
				"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": "{env:MODEL_URL}/v1"}, "models": object{"one": object{}},
			}},
		}))
	},
	start: func(modelURL string, _ bool) (args, env []string) {
		return []string{"run", prompt}, []string{
			"MODEL_URL=" + modelURL, "npm_config_offline=true", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		}
	},
	shell: func(command string) step { return step{"bash", object{"command": command}} },
	read:  func(path string) step { return step{"read", object{"filePath": path}} },
	write: func(path string) step { return step{"write", object{"filePath": path, "content": "hello\n"}} },
	edit: func(path, from, to string) step {
		return step{"edit", object{"filePath": path, "oldString": from, "newString": to}}
	},
	mcp: func(server, tool string, input object) step { return step{server + "_" + tool, input} },
}

// withClients makes a machine on which the four clients are installed.
func withClients(t *testing.T) machine {
	t.Helper()
	m := newMachine(t)
	t.Setenv("PATH", filepath.Join(rig.Root, "backend/acceptance/agents/node_modules/.bin")+":"+os.Getenv("PATH"))
	t.Setenv("SHELL", "/bin/bash")
	// Codex wants its home outside the temporary folder.
	t.Setenv("TMPDIR", m.inHome("tmp"))
	rig.Must(t, os.Mkdir(m.inHome("tmp"), 0o700))
	return m
}

// eachClient runs a test for each client, on a machine of its own.
func eachClient(t *testing.T, test func(t *testing.T, m machine, c *client)) {
	for _, c := range clients {
		t.Run(c.id, func(t *testing.T) { test(t, withClients(t), c) })
	}
}

// run is a client at work.
type run struct {
	*rig.Process
	*model
	t testing.TB
}

func (m machine) command(c *client, model *model, asks bool) *exec.Cmd {
	args, env := c.start(model.url, asks)
	cmd := exec.Command(c.id, args...)
	cmd.Dir = m.Project
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

func (m machine) launch(c *client, asks bool, steps ...step) run {
	m.T.Helper()
	model := newModel(m.T, steps)
	r := run{m.Daemon(m.command(c, model, asks)), model, m.T}
	m.T.Cleanup(func() {
		if m.T.Failed() {
			m.T.Logf("%s printed:\n%s%s\nThe model was told: %s", c.name, r.Stdout(), r.Stderr(), r.results())
		}
	})
	return r
}

// finish waits for the client, and returns what the model was told of each step.
func (r run) finish() []string {
	r.t.Helper()
	r.Exits(0)
	if told := r.results(); len(told) != len(r.steps) {
		r.t.Fatalf("the model heard of %d of its %d steps", len(told), len(r.steps))
	}
	return r.results()
}
