package agent

import (
	"strings"

	"byleave/backend/action"
)

// readOpenCode reads what Byleave's plugin sends: the two arguments of
// tool.execute.before as input and output, and beside them what it knows of the process.
func (t *toolCall) readOpenCode(payload object) {
	input := t.object("input", payload["input"])
	t.Caller.Session = optional[string](t, input, "sessionID")
	// OpenCode does not say when it quits, so its sessions share its life.
	t.Caller.Process = optional[int](t, payload, "pid")
	t.setFolder(optional[string](t, payload, "directory"))
	if optional[bool](t, payload, "ended") {
		t.Event = Ends
		return
	}
	if optional[bool](t, payload, "idle") {
		t.Event = Rests
		return
	}
	t.setTool(optional[string](t, input, "tool"), t.object("output", payload["output"])["args"])
	switch t.tool {
	case "bash":
		t.command(systemShell(), t.text("workdir"))
		// An older plugin would run the command as it is.
		if !optional[bool](t, payload, "rewrites") {
			t.shellInput = nil
		}
	case "read", "lsp":
		t.read("filePath")
	case "write":
		t.write("filePath")
	case "edit":
		t.replace("filePath", "oldString", "newString", "replaceAll")
	case "apply_patch", "patch":
		t.patch("patchText")
	case "glob", "list":
		t.list("path")
	case "grep":
		t.search("path", "include")
	case "webfetch":
		t.fetch(t.required("url"))
	case "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		t.mcpResources()
	case "todowrite", "todoread", "question", "skill", "task", "plan_enter", "plan_exit", "invalid":
		t.bookkeeping()
	default:
		t.openCodeMCP(optional[[]string](t, payload, "servers"))
	}
}

// openCodeMCP reads a tool named server_tool. Only the list of servers shows where
// the one name ends; with no list, it is taken to end at the first underscore.
func (t *toolCall) openCodeMCP(servers []string) {
	if first, _, _ := strings.Cut(t.tool, "_"); servers == nil {
		servers = []string{first}
	}
	var server, tool string
	for _, name := range servers {
		if rest, found := strings.CutPrefix(t.tool, action.InToolName(name)+"_"); found && rest != "" && len(name) > len(server) {
			server, tool = name, rest
		}
	}
	if server == "" {
		t.unknown()
	} else {
		t.mcp(server, tool)
	}
}
