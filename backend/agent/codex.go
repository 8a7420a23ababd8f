package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"path/filepath"
)

func (t *toolCall) readCodex(payload object) {
	rollout := readRollout(optional[string](t, payload, "transcript_path"))
	turn := rollout.turn()
	t.TerminalFolder, t.checksItself = cmp.Or(turn.Cwd, t.cwd), turn.Reviewer != "user"
	switch t.tool {
	case "Bash":
		folder, leavesSandbox := rollout.command(optional[string](t, payload, "tool_use_id"))
		if folder != "" && !filepath.IsAbs(folder) {
			// The input's own folder may or may not be that one already.
			if folder = filepath.Join(turn.Cwd, folder); turn.Cwd == "" {
				folder = ""
			}
		}
		t.command(systemShell(), folder)
		t.Actions[0].LeavesSandbox = t.Actions[0].LeavesSandbox || leavesSandbox
		t.codexSandbox = turn.Sandbox.Type
		t.nameCommand(optional[string](t, payload, "turn_id"))
	case "apply_patch":
		t.patch("command")
	case "view_image":
		t.read("path")
	case "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		t.mcpResources()
	case "request_permissions":
		t.other()
		t.Actions[0].LeavesSandbox = true
	// Codex joins a tool's namespace to its name with nothing between.
	case "update_plan", "request_user_input", "request_user_input_async", "tool_search", "wait", "clocksleep", "clockcurr_time",
		"get_goal", "create_goal", "update_goal", "list_agent_models", "spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent",
		"collaborationspawn_agent", "collaborationfollowup_task", "collaborationsend_message", "collaborationinterrupt_agent",
		"collaborationlist_agents", "collaborationwait_agent":
		t.bookkeeping()
	default:
		t.prefixedMCP("")
	}
	// Only an MCP tool's prompt is skipped as a rule. For a command or a patch, Codex's prompt is the way out of its sandbox.
	if t.ServerAndTool != "" {
		t.Receipt = digest(t.Caller.Session, optional[string](t, payload, "turn_id"), t.tool, t.input)
	}
}

func digest(values ...any) string {
	hash := fnv.New128a()
	_ = json.NewEncoder(hash).Encode(values) // they were read from JSON, and a hash takes any write
	return fmt.Sprintf("%x", hash.Sum(nil))
}
