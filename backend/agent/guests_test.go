package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/action"
)

func TestOtherAgentsAtClaudeCodesHookAreReadAsThemselves(t *testing.T) {
	envelopes := map[string]string{
		"Cursor":        `"hook_event_name":"preToolUse","cursor_version":"3","conversation_id":"one","cwd":"","workspace_roots":["/home/user/project"]`,
		"Copilot CLI":   `"hook_event_name":"PreToolUse","timestamp":"now","session_id":"one","cwd":"/home/user/project"`,
		"Another agent": `"hook_event_name":"PreToolUse","timestamp":"now","tool_use_id":"1","session_id":"one","cwd":"/home/user/project"`,
	}
	for _, c := range [][4]string{
		{"Cursor", "Shell", `{"command":"ls","working_directory":"sub"}`, "asks command ls in /home/user/project/sub"},
		{"Cursor", "Shell", `{"command":"ls","cwd":"","required_permissions":["all"]}`, "asks command ls unsandboxed"},
		{"Cursor", "Write", `{"file_path":"a","content":"x"}`, "asks edit write:a x"},
		{"Cursor", "Write", `{"file_path":"a","old_string":"1","new_string":"2"}`, "asks edit replace:a 1 2"},
		{"Cursor", "Delete", `{"file_path":"a"}`, "asks edit delete:a"},
		{"Cursor", "Grep", `{"pattern":"x","file_path":".env"}`, "asks read search:.env"},
		{"Cursor", "MCP:get_issue", `{}`, "asks tool cursor:MCP get_issue"},
		{"Cursor", "Shell", `{}`, "it could not read what Cursor sent: Shell has no command"},
		{"Copilot CLI", "Read", `{"path":"a"}`, "asks read read:a"},
		{"Copilot CLI", "Write", `{"path":"a","file_text":"x"}`, "asks edit write:a x"},
		{"Copilot CLI", "Edit", `{"path":"a","old_str":"1","new_str":"2"}`, "asks edit replace:a 1 2"},
		{"Copilot CLI", "Edit", `"*** Begin Patch\n*** Delete File: a\n*** End Patch\n"`, "asks edit delete:a"},
		{"Another agent", "run_in_terminal", `{"command":"rm x"}`, "asks command rm x"},
		{"Another agent", "replace_string_in_file", `{"filePath":"a","oldString":"1","newString":"2"}`, "asks edit replace:a 1 2"},
		{"Another agent", "Execute", `{"command":"rm x"}`, "asks tool other:Another agent Execute readOnly=false carrying command rm x"},
	} {
		sender, tool, input, want := c[0], c[1], c[2], c[3]
		call, err := Claude.Read(fmt.Appendf(nil, `{%s,"tool_name":%q,"tool_input":%s}`, envelopes[sender], tool, input), "/home/user/.claude", "")
		if err != nil && err.Error() != want {
			t.Errorf("%v: %v", c, err)
		} else if err == nil && (describe(call) != want || call.Caller != action.Caller{Agent: sender, Session: "one", Folder: "/home/user/project"}) {
			t.Errorf("%v is %q from %+v", c, describe(call), call.Caller)
		}
	}
}

func TestCodexsRecordTellsWhatItsHookLeavesOut(t *testing.T) {
	const turn = `{"type":"turn_context","payload":{"cwd":"/home/user/project","approvals_reviewer":"user"}}`
	direct := func(id, arguments string) string {
		return fmt.Sprintf(`{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":%q,"call_id":%q}}`, arguments, id)
	}
	script := func(text string) string {
		return fmt.Sprintf(`{"type":"response_item","payload":{"type":"custom_tool_call","call_id":"0","name":"exec","input":%q}}`, text)
	}
	const escalated = `{"cmd":"ls","sandbox_permissions":"require_escalated"}`
	for _, c := range []struct {
		lines []string
		want  string
	}{
		{[]string{turn, direct("1", escalated), direct("2", `{}`)}, "asks command ls unsandboxed"},
		{[]string{turn, script(escalated), direct("1", `{}`), direct("2", escalated)}, "asks command ls"},
		{[]string{turn, direct("1", `{"workdir":"sub"}`)}, "asks command ls in /home/user/project/sub"},
		{[]string{strings.Repeat("x", 2*rolloutTail), script(escalated), `{"type":"function_call",`}, "asks command ls unsandboxed"},
		{[]string{script(escalated), script("ls")}, "asks command ls"},
	} {
		record := filepath.Join(t.TempDir(), "rollout.jsonl")
		if err := os.WriteFile(record, []byte(strings.Join(c.lines, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		input := fmt.Appendf(nil, `{"hook_event_name":"PreToolUse","transcript_path":%q,"tool_use_id":"1","tool_name":"Bash","tool_input":{"command":"ls"}}`, record)
		call, err := Codex.Read(input, "/home/user/project", "")
		if err != nil {
			t.Fatal(err)
		}
		if skips := call.SkipsOwnCheck(action.Unvouched{Change: true}); describe(call) != c.want || skips != (c.lines[0] == turn) {
			t.Errorf("%.200q gives %q, and skips its check: %v", c.lines, describe(call), skips)
		}
	}
}

func FuzzAnyRolloutCanBeRead(f *testing.F) {
	f.Add([]byte("\n\n{\"payload\":{\"type\":\"function_call\",\"call_id\":\"1\",\"arguments\":\"{\\\"workdir\\\":\\\"a\\\"}\"}}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		folder, leaves := rollout(text).command("1")
		if after, stillLeaves := rollout(append(text, "\n{\n"...)).command("1"); after != folder || stillLeaves != leaves {
			t.Errorf("a half-written line changed %q %v to %q %v", folder, leaves, after, stillLeaves)
		}
	})
}
