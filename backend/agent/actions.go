package agent

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"byleave/backend/action"
)

func (t *toolCall) add(a action.Action) {
	if a.Cwd == "" {
		a.Cwd = t.cwd
	}
	t.Actions = append(t.Actions, a)
}

// bookkeeping marks a tool that only keeps the agent's own notes, talks to the
// person, or starts a subagent whose calls reach the hook in their turn.
func (t *toolCall) bookkeeping() { t.Event = Passes }

// systemShell is the shell of agents that follow the operating system.
func systemShell() action.Shell {
	if runtime.GOOS == "windows" {
		return action.PowerShell
	}
	return ""
}

func (t *toolCall) command(shell action.Shell, folder string) {
	t.Caller.Purpose = t.text("description")
	if slices.Contains([]string{"Bash", "Monitor", "run_shell_command", "bash"}, t.tool) {
		t.shellInput = t.input
	}
	t.add(action.Action{
		Kind: action.KindCommand, Command: t.required("command"), Shell: shell, Cwd: t.absolute(folder),
		LeavesSandbox: t.flag("dangerouslyDisableSandbox") || t.flag("additional_permissions") || t.flag("required_permissions") ||
			t.flag("with_escalated_permissions") || leavesCodexSandbox(t.text("sandbox_permissions")),
	})
}

func (t *toolCall) files(files ...action.File) {
	kind := action.KindRead
	if len(files) > 0 && files[0].Op.Changes() {
		kind = action.KindEdit
	}
	t.add(action.Action{Kind: kind, Files: files})
}

func (t *toolCall) read(pathKey string) {
	t.files(action.File{Op: action.OpRead, Path: t.required(pathKey)})
}

func (t *toolCall) write(pathKey string) {
	t.files(action.File{Op: action.OpWrite, Path: t.required(pathKey), New: t.text("content")})
}

func (t *toolCall) replace(pathKey, oldKey, newKey, allKey string) {
	t.files(action.File{Op: action.OpReplace, Path: t.required(pathKey), Old: t.text(oldKey), New: t.text(newKey), All: t.flag(allKey)})
}

func (t *toolCall) search(pathKey, globKey string) {
	t.files(action.File{Op: action.OpSearch, Path: t.text(pathKey), Glob: t.text(globKey)})
}

// list lists a folder, or the names in it that a pattern matches.
func (t *toolCall) list(pathKey string) {
	folder, _ := splitGlob(t.text("pattern"))
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(t.text(pathKey), folder)
	}
	t.files(action.File{Op: action.OpList, Path: folder})
}

// splitGlob parts a pattern into the path before its first wildcard, and the rest.
func splitGlob(pattern string) (fixed, glob string) {
	wildcard := strings.IndexAny(pattern, "*?[{")
	if wildcard < 0 {
		return pattern, ""
	}
	cut := strings.LastIndexByte(pattern[:wildcard], '/') + 1
	return pattern[:cut], pattern[cut:]
}

func (t *toolCall) patch(key string) {
	files, err := readPatch(t.required(key))
	if err != nil {
		t.fail("%w", err)
	}
	t.files(files...)
}

// fetch respells an address as the agents' URL parser does, to which
// https://a.test\@b.test is on a.test and tabs and line breaks are nothing.
func (t *toolCall) fetch(address string) {
	t.add(action.Action{Kind: action.KindFetch, URL: strings.Map(func(r rune) rune {
		switch r {
		case '\\':
			return '/'
		case '\t', '\n', '\r':
			return -1
		}
		return r
	}, address)})
}

func (t *toolCall) callTool(server, tool string, readOnly *bool) {
	t.add(action.Action{
		Kind: action.KindTool, Connector: string(t.agent) + ":" + server, Arguments: t.arguments,
		Tool: action.Tool{Name: tool, Hints: action.Hints{ReadOnly: readOnly}},
	})
}

func (t *toolCall) mcp(server, tool string) {
	t.ServerAndTool = server + "_" + tool
	t.callTool(server, tool, nil)
}

// mcpResources lists or reads an MCP server's resources.
func (t *toolCall) mcpResources() { t.callTool(t.Caller.Agent, t.tool, new(true)) }

// other is any other of the agent's own tools. It is at least a write, whatever its name suggests.
func (t *toolCall) other() { t.callTool(t.Caller.Agent, t.tool, new(false)) }

// prefixedMCP reads a tool named mcp__server__tool. The server's own name may be unknown.
func (t *toolCall) prefixedMCP(server string) {
	rest, isMCP := strings.CutPrefix(t.tool, "mcp__")
	if tool, found := strings.CutPrefix(rest, action.InToolName(server)+"__"); isMCP && found && server != "" {
		t.mcp(server, tool)
	} else if server, tool, found := strings.Cut(rest, "__"); isMCP && found {
		t.mcp(server, tool)
	} else {
		t.unknown()
	}
}

// added returns text as the added lines of a diff.
func added(text string) string {
	var diff strings.Builder
	for line := range strings.Lines(text) {
		diff.WriteString("+" + line)
	}
	return diff.String()
}
