package agent

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

func (t *toolCall) readGemini(payload object) {
	if origin := optional[object](t, payload, "mcp_context"); origin != nil {
		t.mcp(optional[string](t, origin, "server_name"), optional[string](t, origin, "tool_name"))
		return
	}
	switch t.tool {
	case "run_shell_command":
		t.command(systemShell(), t.text("dir_path"))
	case "read_file":
		t.read("file_path")
	case "read_many_files":
		t.geminiReadMany()
	case "write_file":
		t.write("file_path")
	case "replace":
		t.geminiReplace()
	case "glob", "list_directory":
		t.list("dir_path")
	case "grep_search", "search_file_content":
		t.search("dir_path", "include_pattern")
	case "web_fetch":
		t.geminiFetch()
	case "list_mcp_resources", "read_mcp_resource":
		t.mcpResources()
	case "write_todos", "update_topic", "ask_user", "enter_plan_mode", "exit_plan_mode", "activate_skill", "invoke_agent", "complete_task",
		"get_internal_docs", "list_background_processes", "read_background_output", "tracker_create_task", "tracker_update_task",
		"tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize":
		t.bookkeeping()
	default:
		t.unknown()
	}
	for i := range t.Actions {
		t.Actions[i].Files = withGeminiSpellings(t.Actions[i].Files)
	}
}

// withGeminiSpellings adds the other files that Gemini CLI may take a path for:
// it drops a leading @ or file://, and decodes percent signs.
func withGeminiSpellings(files []action.File) (all []action.File) {
	for _, file := range files {
		spellings := []string{file.Path}
		if rest, found := strings.CutPrefix(file.Path, "@"); found {
			spellings = append(spellings, strings.TrimLeft(rest, `/\`))
		} else if rest, found := strings.CutPrefix(file.Path, "file://"); found {
			spellings = append(spellings, strings.TrimPrefix(rest, "localhost"))
		}
		for _, spelling := range spellings {
			if decoded, err := url.PathUnescape(spelling); err == nil && decoded != spelling {
				spellings = append(spellings, decoded)
			}
		}
		for _, file.Path = range spellings {
			all = append(all, file)
		}
	}
	return all
}

func (t *toolCall) geminiReadMany() {
	var files []action.File
	for _, pattern := range optional[[]string](t, t.input, "include") {
		if fixed, glob := splitGlob(pattern); glob == "" {
			files = append(files, action.File{Op: action.OpRead, Path: fixed})
		} else {
			files = append(files, action.File{Op: action.OpSearch, Path: fixed, Glob: glob})
		}
	}
	if files == nil {
		t.fail("read_many_files has no include")
	}
	t.files(files...)
}

func (t *toolCall) geminiReplace() {
	t.Caller.Purpose = t.text("instruction")
	t.replace("file_path", "old_string", "new_string", "allow_multiple")
	// Gemini CLI would search the project for a file whose path ends that way, and edit one that nobody was shown.
	if file := t.Actions[0].Files[0]; file.Old != "" && !filepath.IsAbs(file.Path) {
		if _, err := os.Stat(t.absolute(file.Path)); err != nil {
			t.fail("there is no file %.200q in %s; give its whole path", file.Path, t.cwd)
		}
	}
}

// geminiFetch judges each address in the prompt. One that it cannot make out leaves the call an ordinary write.
func (t *toolCall) geminiFetch() {
	t.Caller.Purpose = t.text("prompt")
	var addresses []string
	unclear := false
	for _, word := range append(strings.FieldsFunc(t.Caller.Purpose, isSpace), t.text("url")) {
		scheme, _, isAddress := strings.Cut(strings.ToLower(word), "://")
		switch {
		case !isAddress || slices.Contains(addresses, word):
		case scheme == "http" || scheme == "https":
			addresses = append(addresses, word)
			t.fetch(word)
		default:
			unclear = true
		}
	}
	if unclear || addresses == nil {
		t.other()
	}
}
