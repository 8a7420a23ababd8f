// Package classify says what an action does, without running anything.
package classify

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
)

const maxPathBytes = 4096

// Env is what classification needs to know about the machine and the session.
type Env struct {
	Home    string
	DataDir string
	Project string
}

// Action takes an action apart.
func Action(a *action.Action, env Env) ([]action.Part, error) {
	var parts []action.Part
	switch a.Kind {
	case action.KindTool:
		parts = append(parts, action.Part{Kind: a.Kind, Class: ToolClass(a.Tool), Text: a.Tool.Name, Why: "calls a tool",
			Connector: a.Connector, Tool: a.Tool.Name, Key: action.ToolKey(a.Connector, a.Tool.Name)})
	case action.KindCommand:
		parts = commandParts(a.Command)
	case action.KindRead, action.KindEdit:
		for _, f := range a.Files {
			parts = append(parts, filePart(a, f, env))
		}
	case action.KindFetch:
		u, err := url.Parse(a.URL)
		if err != nil {
			return nil, err
		}
		host := strings.ToLower(u.Hostname())
		parts = append(parts, action.Part{Kind: a.Kind, Class: action.Write, Text: a.URL, Why: "uses the network", Key: "fetch\x00" + host, Hosts: []string{host}})
	case action.KindConnect:
		parts = append(parts, action.Part{Kind: a.Kind, Class: action.Write, Text: a.Connector, Why: "adds a connector", Guarded: "adds a connector"})
	}
	if len(parts) == 0 {
		return nil, errors.New("the action is empty")
	}
	for i := range parts {
		if a.LeavesSandbox {
			parts[i].Guarded = "asks to leave the agent's sandbox"
		}
		if parts[i].Class == action.Destructive {
			parts[i].Key = ""
		}
	}
	return parts, nil
}

func filePart(a *action.Action, f action.File, env Env) action.Part {
	given := filepath.Clean(f.Path)
	if !filepath.IsAbs(given) {
		given = filepath.Join(a.Cwd, given)
	}
	path := action.Path{Given: given, Resolved: resolve(given)}
	part := action.Part{Kind: a.Kind, Class: action.Read, Text: given, Why: "reads a file", Paths: []action.Path{path}}
	if a.Kind == action.KindEdit {
		part.Class, part.Why = action.Write, "changes a file"
		part.ProjectEdit = env.Project != "" && strings.HasPrefix(path.Resolved, env.Project+string(filepath.Separator))
	}
	if f.Op == action.OpDelete {
		part.Class, part.Why = action.Destructive, "deletes a file"
	}
	part.Key = string(a.Kind) + "\x00" + path.Resolved
	return part
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// ToolClass is a tool's class before any arguments are seen.
func ToolClass(t action.Tool) action.Class {
	has := func(verbs string) bool {
		return slices.ContainsFunc(strings.Split(strings.ToLower(t.Name), "_"), func(w string) bool { return slices.Contains(strings.Fields(verbs), w) })
	}
	switch {
	case t.Hints.Destructive != nil && *t.Hints.Destructive, has("delete remove archive revoke drop purge"):
		return action.Destructive
	case t.Hints.ReadOnly != nil && !*t.Hints.ReadOnly, has("create update write edit send add set move"):
		return action.Write
	case t.Hints.ReadOnly != nil, has("get list read search"):
		return action.Read
	}
	return action.Write
}

var everyday = map[string]action.Class{
	"ls": action.Read, "cat": action.Read, "pwd": action.Read, "echo": action.Read, "head": action.Read, "grep": action.Read,
	"git status": action.Read, "git log": action.Read, "git diff": action.Read,
	"rm": action.Destructive, "rmdir": action.Destructive, "git clean": action.Destructive, "git push -f": action.Destructive,
}

func commandParts(text string) (parts []action.Part) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return []action.Part{{Kind: action.KindCommand, Class: action.Destructive, Text: text, Why: "cannot be parsed"}}
	}
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		if !ok && len(stmt.Redirs) == 0 {
			continue
		}
		part := action.Part{Kind: action.KindCommand, Class: action.Write, Text: text, Why: "runs a program", Key: "command\x00" + text}
		if ok && len(call.Assigns)+len(stmt.Redirs) == 0 {
			part.Text = text[call.Pos().Offset():call.End().Offset()]
			part.Key = "command\x00" + part.Text
			part.Words = strings.Fields(part.Text)
			part.Spellings = [][]string{part.Words}
			for n := range min(3, len(part.Words)) {
				if class, known := everyday[strings.Join(part.Words[:n+1], " ")]; known {
					part.Class = class
				}
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// Words parses a user's command pattern into literal words.
func Words(pattern string) ([]string, error) {
	if strings.ContainsAny(pattern, "|&;<>`$") {
		return nil, fmt.Errorf("%q is more than one plain command", pattern)
	}
	return strings.Fields(pattern), nil
}
