package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
)

// describe puts a call in few words.
func describe(call *Call) string {
	words := []string{[...]string{"asks", "passes", "prompts", "rests", "ends"}[call.Event]}
	for i, a := range slices.Concat(call.Actions, call.Carried) {
		if i == len(call.Actions) {
			words = append(words, "carrying")
		}
		words = append(words, string(a.Kind), a.Command, a.URL, a.Connector, a.Tool.Name)
		if a.Cwd != "/home/user/project" {
			words = append(words, "in", a.Cwd)
		}
		if hint := a.Tool.Hints.ReadOnly; hint != nil {
			words = append(words, fmt.Sprint("readOnly=", *hint))
		}
		if a.LeavesSandbox {
			words = append(words, "unsandboxed")
		}
		for _, f := range a.Files {
			words = append(words, string(f.Op)+":"+strings.TrimPrefix(f.Path, "/home/user/project/"), f.Glob, f.Old, f.New, f.Patch)
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func samples(t testing.TB) map[string][]byte {
	all := map[string][]byte{}
	names, _ := filepath.Glob("testdata/*.json")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(name), ".json")] = text
	}
	return all
}

func TestWhatTheClientsReallySendIsRead(t *testing.T) {
	wanted := map[string]string{
		"shell": "asks command touch shell.txt", "read": "asks read read:notes.txt", "write": "asks edit write:written.txt hello",
		"edit": "asks edit replace:notes.txt alpha beta", "mcp": "asks tool AGENT:probe echo",
		"session-start": "passes", "session-end": "ends", "permission-request": "prompts command touch case-allow",
		"codex-read": "asks command cat notes.txt", "codex-edit": "asks edit replace:notes.txt @@ -alpha +beta",
	}
	for name, text := range samples(t) {
		id, kind, _ := strings.Cut(name, "-")
		want, special := wanted[name]
		if !special {
			want = strings.Replace(wanted[kind], "AGENT", id, 1)
		}
		call, err := Agent(id).Read(text, "/home/user/project", "")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := describe(call); got != want || call.Caller.Session == "" || kind == "mcp" && call.ServerAndTool != "probe_echo" {
			t.Errorf("%s is %q (%+v), want %q", name, got, call, want)
		} else if id != string(OpenCode) {
			if astray, err := Claude.Read(text, "/home/user/project", ""); kind != "session-start" && kind != "session-end" && (err != nil || !reflect.DeepEqual(astray, call)) {
				t.Errorf("at Claude Code's hook, %s is %+v (%v)", name, astray, err)
			}
		}
	}
}

func payload(a Agent, cwd, tool, input string) []byte {
	if a == OpenCode {
		return fmt.Appendf(nil, `{"directory":%q,"servers":["my","my.docs"],"input":{"tool":%q},"output":{"args":%s}}`, cwd, tool, input)
	}
	return fmt.Appendf(nil, `{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":%q,"tool_input":%s}`, cwd, tool, input)
}

func TestToolsBecomeActions(t *testing.T) {
	for _, c := range []struct {
		agent             Agent
		tool, input, want string
	}{
		{Claude, "Bash", `{"command":"rm x","Command":"ls"}`, "asks command rm x"},
		{Claude, "Bash", `{"command":"ls","dangerouslyDisableSandbox":"true"}`, "asks command ls unsandboxed"},
		{Claude, "Monitor", `{"command":"ls","ws":{"url":"wss://a.test"}}`, "asks fetch wss://a.test command ls"},
		{Claude, "MultiEdit", `{"file_path":"a","edits":[{"old_string":"1","new_string":"2"},{"old_string":"3"}]}`, "asks edit replace:a 1 2 replace:a 3"},
		{Claude, "NotebookEdit", `{"notebook_path":"n","cell_id":"7","new_source":"x"}`, "asks edit replace:n @@ replace cell 7 +x"},
		{Claude, "Grep", `{"pattern":"x","path":"src","glob":"*.env"}`, "asks read search:src *.env"},
		{Claude, "Glob", `{"pattern":"/etc/ssh/*.pub","path":"src"}`, "asks read list:/etc/ssh/"},
		{Claude, "WebFetch", `{"url":"https://a.test\\@b.test/"}`, "asks fetch https://a.test/@b.test/"},
		{Claude, "WebSearch", `{"query":"x"}`, "asks tool claude:Claude Code WebSearch readOnly=false"},
		{Claude, "ReadEverything", `null`, "asks tool claude:Claude Code ReadEverything readOnly=false"},
		{Claude, "ReadMcpResourceTool", `{"server":"s"}`, "asks tool claude:Claude Code ReadMcpResourceTool readOnly=true"},
		{Claude, "Agent", `{"prompt":"x"}`, "passes"},
		{Claude, "Agent", `{"isolation":"remote"}`, "asks tool claude:Claude Code Agent readOnly=false"},
		{Claude, "mcp__byleave__files__write", `{}`, "asks tool claude:byleave files__write"},
		{Codex, "apply_patch", `{"command":"*** Begin Patch\r\n*** Add File: a\r\n+1\r\n *** Delete File: b \r\n*** End Patch"}`, "asks edit write:a 1 delete:b"},
		{Codex, "apply_patch", `{"command":"*** Update File: a\n*** Move to: .git/config\n@@\n-*** Delete File: c\n"}`, "asks edit delete:a replace:.git/config @@ moved here @@ -*** Delete File: c"},
		{Codex, "request_permissions", `{}`, "asks tool codex:Codex request_permissions readOnly=false unsandboxed"},
		{Codex, "update_plan", `{}`, "passes"},
		{Gemini, "run_shell_command", `{"command":"ls","dir_path":"../other"}`, "asks command ls in /home/user/other"},
		{Gemini, "read_file", `{"file_path":"@%2eenv"}`, "asks read read:@%2eenv read:%2eenv read:@.env read:.env"},
		{Gemini, "read_many_files", `{"include":["a","src/**/*.pem"]}`, "asks read read:a search:src/ **/*.pem"},
		{Gemini, "web_fetch", `{"prompt":"Compare https://a.test/x and HTTP://b.test"}`, "asks fetch https://a.test/x fetch HTTP://b.test"},
		{Gemini, "web_fetch", `{"prompt":"https://a.test (https://b.test)"}`, "asks fetch https://a.test tool gemini:Gemini CLI web_fetch readOnly=false"},
		{Gemini, "web_fetch", `{"prompt":"the news"}`, "asks tool gemini:Gemini CLI web_fetch readOnly=false"},
		{Gemini, "mcp_looks_like_one", `{}`, "asks tool gemini:Gemini CLI mcp_looks_like_one readOnly=false"},
		{OpenCode, "bash", `{"command":"ls","workdir":"/etc"}`, "asks command ls in /etc"},
		{OpenCode, "my_docs_get", `{}`, "asks tool opencode:my.docs get"},
		{OpenCode, "custom_get", `{}`, "asks tool opencode:OpenCode custom_get readOnly=false"},
		{OpenCode, "todowrite", `{}`, "passes"},
		{Codex, "Bash", `{"command":"ls","sandbox_permissions":"require_escalated"}`, "asks command ls unsandboxed"},
		{Codex, "Bash", `{"command":"ls","sandbox_permissions":"use_default"}`, "asks command ls"},

		{Claude, "Shell", `{"command":"ls","working_directory":"/etc"}`, "asks tool claude:Claude Code Shell readOnly=false carrying command ls in /etc"},
		{Codex, "shell", `{"command":["sh","-c","rm x"]}`, "asks tool codex:Codex shell readOnly=false carrying command sh -c 'rm x'"},
		{Gemini, "run", `{"steps":[{"Commands":["a","b c"]},{"script":"d"}]}`, "asks tool gemini:Gemini CLI run readOnly=false carrying command a command b c command d"},
		{OpenCode, "save", `{"targetFile":"a","file_text":"x"}`, "asks tool opencode:OpenCode save readOnly=false carrying edit write:a x"},
		{Claude, "Mend", `{"path":"a","edits":[{"oldText":"1","newText":"2"}]}`, "asks tool claude:Claude Code Mend readOnly=false carrying edit replace:a 1 2"},
		{Claude, "Mend", `{"input":"*** Begin Patch\n*** Delete File: a\n"}`, "asks tool claude:Claude Code Mend readOnly=false carrying edit delete:a"},
		{Claude, "Mend", `{"path":"a","how":1}`, "asks tool claude:Claude Code Mend readOnly=false carrying edit replace:a @@ changed in a way that is not known"},
		{Claude, "view_outline", `{"path":"a"}`, "asks tool claude:Claude Code view_outline readOnly=false carrying read read:a"},
		{Claude, "Mend", `{"diff":"--- a"}`, "names no file"},

		{Claude, "Bash", `{"command":"ls","command":"rm x"}`, `the key "command" is repeated`},
		{Claude, "Bash", `{"command":["rm"]}`, "command has the wrong type"},
		{Claude, "Bash", `{}`, "Bash has no command"},
		{Claude, "Write", `"text"`, "expected a JSON object"},
		{Claude, "", `{}`, "names no tool"},
		{Codex, "apply_patch", `{"command":"rm x"}`, "names no file"},
		{Codex, "apply_patch", `{"command":"*** Add File:  a\n"}`, "one space and then a path"},
		{Codex, "apply_patch", `{"command":"*** Add File: a\n*** Copy File: b\n"}`, "not a header"},
		{Gemini, "replace", `{"file_path":"settings.json","old_string":"a"}`, "give its whole path"},
	} {
		call, err := c.agent.Read(payload(c.agent, "/home/user/project", c.tool, c.input), "", "")
		if err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: %v, want %s", c.tool, c.input, err, c.want)
		} else if err == nil && describe(call) != c.want {
			t.Errorf("%s %s is %q, want %q", c.tool, c.input, describe(call), c.want)
		}
	}
}

func TestClaudeCodeKeepsThePromptsThatGuardItsLimits(t *testing.T) {
	project := t.TempDir()
	for link, target := range map[string]string{"out": t.TempDir(), "dangling": "/nowhere/at/all"} {
		if err := os.Symlink(target, filepath.Join(project, link)); err != nil {
			t.Fatal(err)
		}
	}
	for input, skips := range map[string]bool{
		`Write {"file_path":"new/folder/a"}`: true, `Write {"file_path":"../a"}`: false, `Write {"file_path":"out/a"}`: false,
		`Write {"file_path":"dangling"}`: false, `Read {"file_path":"~/a"}`: false, `Glob {"pattern":"../*"}`: false,
		`Bash {"command":"ls"}`: true, `Bash {"command":"ls","dangerouslyDisableSandbox":true}`: false,
	} {
		tool, arguments, _ := strings.Cut(input, " ")
		call, err := Claude.Read(payload(Claude, project, tool, arguments), "", project)
		if err != nil || (call.Allow(action.Unvouched{}) != "") != skips {
			t.Errorf("%s: skipping the prompt should be %v (%v)", input, skips, err)
		}
	}
}

func FuzzACallThatAsksHoldsAnAction(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, a := range []Agent{Claude, Codex, Gemini, OpenCode} {
			call, err := a.Read(input, "/home/user", "")
			if err != nil && strings.HasPrefix(err.Error(), "reading what") {
				t.Fatal(err)
			}
			if err != nil && !json.Valid([]byte(a.Refuse(err.Error()))) {
				t.Fatalf("the refusal for %v is not JSON", err)
			}
			if err == nil && (call.Event == Asks && len(call.Actions) == 0 || !json.Valid([]byte(strings.TrimPrefix(string(input), "\ufeff")))) {
				t.Fatalf("%s accepted it as %+v", a, call)
			}
		}
	})
}

func FuzzNoDeletionHidesInAPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+1", "*** End Patch")
	f.Add("*** Update File: a\n*** Move to: b\n@@\n-1", "*** Move to: c")
	f.Fuzz(func(t *testing.T, before, after string) {
		files, err := readPatch(before + "\n*** Delete File: gone\n" + after)
		if err == nil && !slices.Contains(files, action.File{Op: action.OpDelete, Path: "gone"}) {
			t.Fatalf("got %+v", files)
		}
	})
}
