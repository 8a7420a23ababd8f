package agent

import (
	"cmp"
	"path/filepath"
	"strings"

	"byleave/backend/action"
)

// identifySender tells who is running Claude Code's hook: other agents load or import its settings, and send their own input.
// Their variables prove nothing, since an agent inherits those of the one that started it.
func (t *toolCall) identifySender(payload object) {
	has := func(key string) bool { return payload[key] != nil }
	switch {
	case t.agent != Claude:
	case has("cursor_version") || has("conversation_id"):
		t.agent, t.Caller.Agent = cursor, "Cursor"
	case optional[string](t, payload, "hook_event_name") == "BeforeTool":
		t.agent, t.Caller.Agent = Gemini, Gemini.Name()
	case has("turn_id") && has("model") && !has("prompt_id"):
		t.agent, t.Caller.Agent = Codex, Codex.Name()
	case has("timestamp") && !has("transcript_path") && !has("tool_use_id"):
		t.agent, t.Caller.Agent = copilot, "Copilot CLI"
	case has("timestamp") && !has("prompt_id"):
		t.agent, t.Caller.Agent = stranger, "Another agent"
	}
}

// placeCursor finds the session and the project. Cursor starts the hook in a folder of its own.
func (t *toolCall) placeCursor(payload object) {
	t.Caller.Session = cmp.Or(optional[string](t, payload, "conversation_id"), t.Caller.Session)
	root := t.project
	if roots := optional[[]string](t, payload, "workspace_roots"); len(roots) > 0 {
		// On Windows a root is spelled /C:/folder.
		if root = roots[0]; filepath.VolumeName(strings.TrimPrefix(root, "/")) != "" {
			root = strings.TrimPrefix(root, "/")
		}
	}
	t.Caller.Folder = cmp.Or(root, t.cwd)
	t.cwd = cmp.Or(optional[string](t, payload, "cwd"), t.Caller.Folder)
}

// readGuest reads the tools of Cursor, Copilot CLI and VS Code, which differ less in their names than in their arguments'.
func (t *toolCall) readGuest(payload object) {
	path := t.given("file_path", "filePath", "path")
	switch t.tool {
	case "Shell", "Bash", "run_in_terminal":
		t.command(systemShell(), t.text(t.given("working_directory", "cwd")))
	case "Read", "read_file":
		t.read(path)
	case "Grep":
		t.search(path, "glob")
	case "Glob", "LS", "list_dir":
		t.list(path)
	case "Write", "Edit", "StrReplace", "create_file", "replace_string_in_file":
		t.guestEdit(path)
	case "Delete":
		t.files(action.File{Op: action.OpDelete, Path: t.required(path)})
	case "WebFetch":
		t.fetch(t.required("url"))
	case "Task", "TodoWrite", "AskUserQuestion", "manage_todo_list":
		t.bookkeeping()
	default:
		if tool, isMCP := strings.CutPrefix(t.tool, "MCP:"); isMCP {
			t.callTool(cmp.Or(optional[string](t, payload, "mcp_server_name"), "MCP"), tool, nil)
		} else {
			t.prefixedMCP("")
		}
	}
	// None of them says whether it checks calls by itself.
	t.keepsPrompt, t.checksItself = t.agent == stranger || t.leavesLimits(), true
}

func (t *toolCall) guestEdit(path string) {
	old, content := t.given("old_string", "old_str", "oldString"), t.given("content", "contents", "file_text")
	switch {
	case t.input["patch"] != nil:
		t.patch("patch")
	case t.input[old] != nil:
		t.replace(path, old, t.given("new_string", "new_str", "newString"), "replace_all")
	case t.input[content] != nil:
		t.files(action.File{Op: action.OpWrite, Path: t.required(path), New: t.text(content)})
	default:
		t.unknown()
	}
}

// given returns the first of an argument's names that the call uses, or else the first.
func (t *toolCall) given(keys ...string) string {
	for _, key := range keys {
		if t.input[key] != nil {
			return key
		}
	}
	return keys[0]
}
