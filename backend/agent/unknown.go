package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"byleave/backend/action"
)

// mostCarried bounds the questions that one call can raise.
const mostCarried = 100

// unknown is a tool of the agent's own that has no description here. What its arguments carry is judged as well.
func (t *toolCall) unknown() {
	t.other()
	var arguments any
	_ = json.Unmarshal(t.arguments, &arguments) // setTool has read them
	t.findCarried(arguments, "", carrier{folder: t.cwd})
}

// role is what an argument holds, going by its name.
type role uint8

const (
	noRole role = iota
	// commandRole is shell text or a list of words, and scriptRole text to run or a list of such.
	commandRole
	scriptRole
	folderRole
	pathRole
	contentRole
	oldRole
	newRole
	patchRole
)

func roleOf(key string) role {
	key = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(key), "_", ""), "-", "")
	endsIn := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(key, end) })
	}
	switch key {
	case "cwd", "workdir", "workingdir", "workingdirectory", "directory", "dirpath":
		return folderRole
	case "content", "contents", "filetext", "text":
		return contentRole
	case "oldstring", "oldstr", "oldtext":
		return oldRole
	case "newstring", "newstr", "newtext":
		return newRole
	case "patch", "patchtext", "diff":
		return patchRole
	case "script", "code", "bash", "shell":
		return scriptRole
	}
	switch {
	case endsIn("command", "cmd", "commandline", "cmdline", "argv"):
		return commandRole
	case endsIn("commands", "cmds"):
		return scriptRole
	case endsIn("path", "paths", "file", "files", "filename", "destination") && !endsIn("profile", "profiles"):
		return pathRole
	}
	return noRole
}

// carrier is what an object says of the values inside it.
type carrier struct{ folder, path string }

func (t *toolCall) findCarried(value any, key string, in carrier) {
	if len(t.Carried) > mostCarried {
		t.fail("%.100s carries too many commands and files; the limit is %d", t.tool, mostCarried)
		return
	}
	switch value := value.(type) {
	case string:
		t.carryText(value, roleOf(key), in)
	case []any:
		if words := textsOf(value); roleOf(key) == commandRole && len(words) > 0 {
			t.carryText(action.CommandLine(words), commandRole, in)
			return
		}
		for _, item := range value {
			t.findCarried(item, key, in)
		}
	case map[string]any:
		t.carryObject(value, in)
	}
}

func textsOf(list []any) (texts []string) {
	for _, item := range list {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

func (t *toolCall) carryObject(fields map[string]any, in carrier) {
	keys, texts, pathKey := slices.Sorted(maps.Keys(fields)), map[role]string{}, ""
	for _, key := range keys {
		if text, isText := fields[key].(string); isText {
			if texts[roleOf(key)] = text; roleOf(key) == pathRole {
				pathKey = key
			}
		}
	}
	if folder := texts[folderRole]; folder != "" {
		in.folder = t.absolute(folder)
	}
	in.path = cmp.Or(texts[pathRole], in.path)
	before := len(t.Carried)
	content, writes := texts[contentRole]
	if replacement, replaces := texts[newRole]; replaces && in.path != "" {
		t.carryFiles(in, action.File{Op: action.OpReplace, Path: in.path, Old: texts[oldRole], New: replacement})
	} else if writes && in.path != "" {
		t.carryFiles(in, action.File{Op: action.OpWrite, Path: in.path, New: content})
	}
	for _, key := range keys {
		if key != pathKey {
			t.findCarried(fields[key], key, in)
		}
	}
	// The path stands alone unless a change to it was found.
	changesPath := func(a action.Action) bool { return len(a.Files) > 0 && a.Files[0].Path == in.path }
	if pathKey != "" && !slices.ContainsFunc(t.Carried[before:], changesPath) {
		t.carryText(in.path, pathRole, in)
	}
}

func (t *toolCall) carryText(text string, r role, in carrier) {
	switch {
	case strings.TrimSpace(text) == "":
	case r == patchRole && in.path != "":
		t.carryFiles(in, action.File{Op: action.OpReplace, Path: in.path, Patch: text})
	case r == patchRole, strings.HasPrefix(strings.TrimSpace(text), "*** Begin Patch"):
		files, err := readPatch(text)
		if err != nil {
			t.fail("%.100s: %w", t.tool, err)
		}
		t.carryFiles(in, files...)
	case r == commandRole, r == scriptRole:
		t.Carried = append(t.Carried, action.Action{Kind: action.KindCommand, Command: text, Shell: systemShell(), Cwd: in.folder})
	case r == pathRole && onlyLooks(t.tool):
		t.Carried = append(t.Carried, action.Action{Kind: action.KindRead, Files: []action.File{{Op: action.OpRead, Path: text}}, Cwd: in.folder})
	case r == pathRole:
		t.carryFiles(in, action.File{Op: action.OpReplace, Path: text, Patch: "@@ changed in a way that is not known\n"})
	}
}

func (t *toolCall) carryFiles(in carrier, files ...action.File) {
	t.Carried = append(t.Carried, action.Action{Kind: action.KindEdit, Files: files, Cwd: in.folder})
}

// onlyLooks reports whether a tool's name opens with a verb that changes no file.
func onlyLooks(tool string) bool {
	return slices.ContainsFunc([]string{"read", "view", "get", "list", "grep", "glob", "show"}, func(verb string) bool {
		return strings.HasPrefix(strings.ToLower(tool), verb)
	})
}
