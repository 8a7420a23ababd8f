package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// localTool works in the project folder.
type localTool struct {
	description string
	// parameters maps each name to its description. A name that ends in ? is optional.
	parameters map[string]string
	run        func(*call, context.Context, *localArguments) (string, error)
}

type localArguments struct {
	Command string `json:"command"`
	Purpose string `json:"purpose"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Pattern string `json:"pattern"`
	Content string `json:"content"`
	Old     string `json:"old"`
	New     string `json:"new"`
}

const (
	aboutPath    = "A path in the project folder."
	aboutPurpose = "One sentence for the user on why."
)

var localTools = map[string]*localTool{
	"run_command": {
		"Run a Bash command in the project folder. It gets no input, and it and all it starts end within ten minutes.",
		map[string]string{"command": "The command.", "purpose?": aboutPurpose}, (*call).runCommand,
	},
	"read_file":  {"Read a text file.", map[string]string{"path": aboutPath, "line?": "The line to start at, from 1."}, (*call).readFile},
	"list_files": {"List the names in a folder.", map[string]string{"path?": aboutPath}, (*call).listFiles},
	"search_files": {
		"Find lines in the files of a folder, leaving out hidden, ignored and private files.",
		map[string]string{"pattern": "A regular expression (RE2).", "path?": aboutPath}, (*call).searchFiles,
	},
	"write_file": {
		"Create a file, or replace all of it.",
		map[string]string{"path": aboutPath, "content": "The whole new text.", "purpose?": aboutPurpose}, (*call).writeFile,
	},
	"edit_file": {
		"Replace one piece of a file.",
		map[string]string{"path": aboutPath, "old": "The exact text, which must occur once.", "new": "What takes its place.", "purpose?": aboutPurpose}, (*call).editFile,
	},
}

func (t *localTool) schema() json.RawMessage {
	properties, required := map[string]any{}, []string{}
	for key, description := range t.parameters {
		name, optional := strings.CutSuffix(key, "?")
		kind := "string"
		if name == "line" {
			kind = "integer"
		}
		if properties[name] = map[string]string{"type": kind, "description": description}; !optional {
			required = append(required, name)
		}
	}
	slices.Sort(required)
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required}) // plain data always encodes
	return schema
}

// suggestTool is the model's own bookkeeping: it is no action, and never waits.
const suggestTool = "suggest_next_steps"

var suggestDefinition = action.Tool{
	Name:        suggestTool,
	Description: "After your answer, offer up to three short messages that the user might send next. It ends your turn.",
	InputSchema: json.RawMessage(`{"type":"object","required":["steps"],"properties":{"steps":{"type":"array","items":{"type":"string"}}}}`),
}

// Tools returns what a job's model may call, as the rules now stand.
func (r *Runner) Tools(ctx context.Context, job *Job) (tools []action.Tool) {
	for _, c := range r.Connectors.All() {
		known := c.KnownTools()
		if len(known) == 0 {
			listing, stop := context.WithTimeout(ctx, listPatience/10)
			link, done := r.links.use(c, job)
			known, _ = link.Tools(listing, false) // its own page says what is wrong
			done()
			stop()
		}
		names := connector.CombinedNames(c.Name(), known)
		for _, tool := range c.Usable(known, job.Caller()) {
			tools = append(tools, action.Tool{Name: names[tool.Name], Description: tool.Description, InputSchema: tool.InputSchema})
		}
	}
	if job.Conversation.Folder != "" {
		for _, name := range slices.Sorted(maps.Keys(localTools)) {
			tools = append(tools, action.Tool{Name: name, Description: localTools[name].description, InputSchema: localTools[name].schema()})
		}
	}
	for _, definition := range connector.OwnTools {
		own := rpc.ObjectOf(definition)
		tools = append(tools, action.Tool{Name: own.Text("name"), Description: own.Text("description"), InputSchema: own.Get("inputSchema")})
	}
	if !job.isRoutine() {
		tools = append(tools, suggestDefinition)
	}
	return tools
}

var notInNames = regexp.MustCompile(`[^\w-]`)

// wireName makes a name that the model invented fit to be sent back to it. Real names are unchanged.
func wireName(name string) string {
	name = notInNames.ReplaceAllString(name, "_")
	return cmp.Or(name[:min(len(name), 64)], "unnamed")
}

// summarize says in a line what a call is about. For suggestions, it is a line each.
func summarize(call *store.Message) string {
	const limit = 200
	arguments := rpc.ObjectOf([]byte(call.Arguments))
	switch {
	case call.Tool == suggestTool:
		var steps []string
		for _, step := range rpc.Peek([]byte(call.Arguments), "steps").Array() {
			if text := present.EscapeLine(present.Clip(strings.TrimSpace(step.Str), limit)); text != "" && len(steps) < 3 && !slices.Contains(steps, text) {
				steps = append(steps, text)
			}
		}
		return strings.Join(steps, "\n")
	case localTools[call.Tool] != nil:
		return present.Brief(cmp.Or(arguments.Text("command"), arguments.Text("pattern"), arguments.Text("path")), limit)
	case len(arguments) == 0:
		return ""
	}
	return present.Brief(call.Arguments, limit)
}
