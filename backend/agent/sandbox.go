package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"byleave/backend/action"
)

// OwnSandbox reports whether the agent's own sandbox is known to hold the call's command.
// If it is not, an obstacle says why Byleave's could not hold it either.
func (c *Call) OwnSandbox() (holds bool, obstacle string) {
	switch {
	case c.shellInput == nil || len(c.Actions)+len(c.Carried) != 1:
	case c.agent == Claude:
		return c.claudeSandbox()
	case c.agent == Gemini, c.agent == OpenCode, c.agent == Codex && c.codexSandbox == "danger-full-access":
		return false, ""
	case c.agent == Codex && (c.codexSandbox == "read-only" || c.codexSandbox == "workspace-write"):
		return true, ""
	case c.agent == Codex:
		return false, "Codex's record does not say which sandbox it uses"
	}
	return false, "this agent's call cannot be sent into the sandbox"
}

// claudeSandbox goes by the settings files. With no means to start its sandbox, Claude Code runs commands without one.
func (c *Call) claudeSandbox() (holds bool, obstacle string) {
	home, _ := os.UserHomeDir() // its settings are then not found
	user := filepath.Join(home, ".claude")
	if projects := filepath.Dir(filepath.Dir(c.transcript)); filepath.Base(projects) == "projects" {
		user = filepath.Dir(projects)
	}
	managed := map[bool]string{true: "/Library/Application Support/ClaudeCode", false: "/etc/claude-code"}[runtime.GOOS == "darwin"]
	project := filepath.Join(c.Caller.Folder, ".claude")
	var settings struct {
		Sandbox struct {
			Enabled  bool     `json:"enabled"`
			Required bool     `json:"failIfUnavailable"`
			Excluded []string `json:"excludedCommands"`
		} `json:"sandbox"`
	}
	var excluded []string
	for _, file := range []string{user + "/settings.json", project + "/settings.json", project + "/settings.local.json", managed + "/managed-settings.json"} {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := os.ReadFile(file)
		if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &settings) != nil {
			return false, ""
		}
		excluded = append(excluded, settings.Sandbox.Excluded...)
	}
	installed := func(name string) bool { _, err := exec.LookPath(name); return err == nil }
	if !settings.Sandbox.Enabled || !settings.Sandbox.Required && runtime.GOOS == "linux" && (!installed("bwrap") || !installed("socat")) {
		return false, ""
	}
	if slices.ContainsFunc(excluded, func(pattern string) bool {
		return strings.Contains(c.Actions[0].Command, pattern[:strings.IndexAny(pattern+" ", " :*")])
	}) {
		return false, "Claude Code's settings may run it outside its own sandbox"
	}
	return true, ""
}

// KeepsFolder reports whether the agent's next command starts where this one ends.
func (c *Call) KeepsFolder() bool { return c.agent == Claude }

// Rewrite is Allow for a call whose command is to be replaced.
func (c *Call) Rewrite(command string, u action.Unvouched) string {
	type fields = map[string]any
	input := maps.Clone(c.shellInput)
	input["command"], _ = json.Marshal(command) // any string can be encoded
	specific := fields{"hookEventName": "PreToolUse", "updatedInput": input}
	answer := fields{"hookSpecificOutput": specific}
	switch {
	case c.agent == OpenCode:
		answer = fields{"command": command, "keepsPrompt": !c.SkipsOwnCheck(u)}
	case c.agent == Gemini:
		answer = fields{"decision": "allow", "hookSpecificOutput": fields{"hookEventName": "BeforeTool", "tool_input": input}}
	case c.agent == Codex, c.SkipsOwnCheck(u): // Codex takes a new input only with an allow, which skips none of its checks
		specific["permissionDecision"] = "allow"
	}
	text, _ := json.Marshal(answer) // it was read from JSON
	return string(text)
}

// nameCommand lets the agent's prompt about a command be matched with the call that the gate judged.
func (t *toolCall) nameCommand(turn string) {
	if t.commandReceipt = digest(t.Caller.Session, turn, t.tool, t.text("command")); t.Event == Prompts {
		t.Receipt = t.commandReceipt
	}
}

// WaivePrompt lets the gate's yes stand for the agent's own prompt about leaving its sandbox.
func (c *Call) WaivePrompt() {
	if len(c.Actions) == 1 && c.Actions[0].LeavesSandbox && c.shellInput != nil && !c.plans {
		c.keepsPrompt, c.Receipt = false, cmp.Or(c.Receipt, c.commandReceipt)
	}
}
