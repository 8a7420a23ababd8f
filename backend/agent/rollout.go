package agent

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
)

// rollout is the end of the record that Codex keeps of a session, a JSON object to a line.
// It holds what the hook's input leaves out, and a call is written there before its hook runs.
type rollout []byte

const rolloutTail = 1 << 20

// readRollout returns nothing if the file cannot be read. Codex's own prompt guards its sandbox either way.
func readRollout(path string) rollout {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail := make([]byte, min(info.Size(), rolloutTail))
	n, _ := file.ReadAt(tail, info.Size()-int64(len(tail))) // whole lines still count
	return tail[:n]
}

// record is a line's payload: a turn's settings, or a call.
type record struct {
	Cwd string `json:"cwd"`
	// Reviewer is "user" unless Codex has a model answer its prompts.
	Reviewer string                `json:"approvals_reviewer"`
	Sandbox  struct{ Type string } `json:"sandbox_policy"`

	Call      string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Input     string `json:"input"`
}

// last returns the latest record of a type that is wanted. Text inside a record cannot pass for its type, as its quotes are escaped.
func (r rollout) last(kind string, wanted func(*record) bool) record {
	for marker := []byte(`"type":"` + kind + `"`); len(r) > 0; {
		start := bytes.LastIndexByte(r, '\n')
		var line struct{ Payload record }
		if text := r[start+1:]; bytes.Contains(text, marker) && json.Unmarshal(text, &line) == nil && wanted(&line.Payload) {
			return line.Payload
		}
		r = r[:max(start, 0)]
	}
	return record{}
}

func (r rollout) turn() record { return r.last("turn_context", func(*record) bool { return true }) }

// command returns the folder that a command names, and whether it asks to leave the sandbox.
func (r rollout) command(id string) (folder string, leavesSandbox bool) {
	if call := r.last("function_call", func(c *record) bool { return c.Call == id }); call.Arguments != "" {
		var arguments struct {
			Folder      string `json:"workdir"`
			Permissions string `json:"sandbox_permissions"`
		}
		_ = json.Unmarshal([]byte(call.Arguments), &arguments) // Codex would not have run the hook for arguments that it cannot read
		return arguments.Folder, leavesCodexSandbox(arguments.Permissions)
	}
	// A script's calls have no records of their own, so each answers for the whole script.
	script := r.last("custom_tool_call", func(c *record) bool { return c.Name == "exec" }).Input
	return "", strings.Contains(script, "require_escalated") || strings.Contains(script, "with_additional_permissions")
}

func leavesCodexSandbox(permissions string) bool {
	return permissions != "" && permissions != "use_default"
}
