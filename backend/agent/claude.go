package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"byleave/backend/action"
)

func (t *toolCall) readClaude(payload object) {
	// The payload's folder follows the shell's cd.
	t.Caller.Folder = cmp.Or(t.project, t.cwd)
	switch t.tool {
	case "Bash":
		t.command("", "")
		t.nameCommand(optional[string](t, payload, "prompt_id"))
	case "PowerShell":
		t.command(action.PowerShell, "")
	case "Monitor":
		t.claudeMonitor()
	case "Read":
		t.read("file_path")
	case "Write":
		t.write("file_path")
	case "Edit":
		t.replace("file_path", "old_string", "new_string", "replace_all")
	case "MultiEdit":
		t.claudeMultiEdit()
	case "NotebookEdit":
		heading := "@@ " + cmp.Or(t.text("edit_mode"), "replace") + " cell " + t.text("cell_id") + "\n"
		t.files(action.File{Op: action.OpReplace, Path: t.required("notebook_path"), Patch: heading + added(t.text("new_source"))})
	case "Glob", "LS":
		t.list("path")
	case "Grep":
		t.search("path", "glob")
	case "LSP":
		t.read("filePath")
	case "WebFetch":
		t.Caller.Purpose = t.text("prompt")
		t.fetch(t.required("url"))
	case "ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool":
		t.mcpResources()
	case "Agent", "Task":
		// An isolated subagent gets a new worktree, or runs on another machine and out of the hook's sight.
		if t.text("isolation") != "" {
			t.other()
		} else {
			t.bookkeeping()
		}
	case "Workflow":
		// Its script only starts subagents, whose calls reach the hook in their turn.
		t.other()
	case "TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "TaskOutput", "TaskStop", "BashOutput", "KillShell",
		"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ToolSearch", "Skill", "ListAgents", "ReportFindings", "StructuredOutput",
		"ScheduleWakeup", "CronList", "RefreshMcpTools", "ReadNotifications", "ProposeSkills", "ProposeGoal":
		t.bookkeeping()
	default:
		t.prefixedMCP(optional[string](t, optional[object](t, payload, "mcp_server"), "name"))
	}
	mode := optional[string](t, payload, "permission_mode")
	t.plans, t.transcript = mode == "plan", optional[string](t, payload, "transcript_path")
	t.keepsPrompt = t.plans || t.leavesLimits()
	// In these modes it asks a person or nobody. In auto, dontAsk and any that is new, it decides by itself.
	t.checksItself = !slices.Contains([]string{"", "default", "manual", "acceptEdits", "bypassPermissions"}, mode)
}

func (t *toolCall) claudeMonitor() {
	socket := optional[string](t, optional[object](t, t.input, "ws"), "url")
	if socket != "" {
		t.fetch(socket)
	}
	if socket == "" || t.text("command") != "" {
		t.command("", "")
	}
}

func (t *toolCall) claudeMultiEdit() {
	path := t.required("file_path")
	var files []action.File
	for _, edit := range optional[[]object](t, t.input, "edits") {
		files = append(files, action.File{
			Op: action.OpReplace, Path: path, All: optional[bool](t, edit, "replace_all"),
			Old: optional[string](t, edit, "old_string"), New: optional[string](t, edit, "new_string"),
		})
	}
	if files == nil {
		t.fail("MultiEdit has no edits")
	}
	t.files(files...)
}

// leavesLimits reports whether the call goes beyond the sandbox or the
// project. A hook's allow would skip the prompt that guards those limits too.
func (t *toolCall) leavesLimits() bool {
	outside := func(file action.File) bool {
		inside, err := filepath.Rel(resolve(t.Caller.Folder), resolve(t.absolute(file.Path)))
		return err != nil || !filepath.IsLocal(inside) || action.ExpandHome(file.Path, "") != file.Path
	}
	return slices.ContainsFunc(slices.Concat(t.Actions, t.Carried), func(a action.Action) bool {
		return a.LeavesSandbox || slices.ContainsFunc(a.Files, outside)
	})
}

// resolve follows the links in as much of a path as exists. It returns "" for a link to nothing.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if _, err := os.Lstat(path); err == nil || parent == path {
		return ""
	}
	if parent = resolve(parent); parent == "" {
		return ""
	}
	return filepath.Join(parent, filepath.Base(path))
}
