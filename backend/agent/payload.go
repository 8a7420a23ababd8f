package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// object is a JSON object. A struct would not do, because encoding/json would
// match "Command" to its field "command", which the agent does not.
type object map[string]json.RawMessage

// toolCall is a Call while it is being read.
type toolCall struct {
	Call
	// project is the folder that Claude Code was started in.
	project string
	cwd     string
	tool    string
	// arguments is the tool's input as it was sent, and input the same taken apart.
	arguments json.RawMessage
	input     object
	// err is the first failure. Once it is set, nothing else matters.
	err error
}

func (t *toolCall) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
}

func (t *toolCall) object(what string, raw []byte) object {
	o, err := readObject(raw)
	if err != nil {
		t.fail("%s: %w", what, err)
	}
	return o
}

func readObject(raw []byte) (object, error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(raw, []byte("\ufeff"))))
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return nil, errors.New("expected a JSON object")
	}
	o := object{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		if _, repeated := o[key]; repeated {
			return nil, fmt.Errorf("the key %.100q is repeated", key)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		o[key] = value
	}
	if _, err := decoder.Token(); err != nil {
		return nil, errors.New("the object does not end")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the object")
	}
	return o, nil
}

// optional returns a field, or the zero value if it is absent or null.
func optional[T any](t *toolCall, o object, key string) (value T) {
	if raw, given := o[key]; given && json.Unmarshal(raw, &value) != nil {
		t.fail("%s has the wrong type", key)
	}
	return value
}

// text returns one of the tool's arguments, which may be absent.
func (t *toolCall) text(key string) string { return optional[string](t, t.input, key) }

// required returns an argument that must not be empty.
func (t *toolCall) required(key string) string {
	value := t.text(key)
	if value == "" {
		t.fail("%.100s has no %s", t.tool, key)
	}
	return value
}

// flag returns a switch among the arguments. Agents also accept one that the model wrote as text.
func (t *toolCall) flag(key string) bool {
	raw, given := t.input[key]
	return given && string(raw) != "false" && string(raw) != `"false"` && string(raw) != "null"
}

func (t *toolCall) setFolder(folder string) {
	t.cwd = cmp.Or(folder, t.Caller.Folder)
	t.Caller.Folder = t.cwd
}

func (t *toolCall) setTool(name string, arguments json.RawMessage) {
	if name == "" {
		t.fail("it names no tool")
	}
	if arguments == nil || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	t.tool, t.arguments, t.input = name, arguments, t.object("the tool's input", arguments)
}

func (t *toolCall) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.cwd, path)
}

// readCommandHook reads the envelope that Claude Code, Codex and Gemini CLI share.
func (t *toolCall) readCommandHook(payload object) {
	t.identifySender(payload)
	t.Caller.Session = optional[string](t, payload, "session_id")
	_ = json.Unmarshal(payload["transcript_path"], &t.Caller.Transcript) // it only names the session
	t.setFolder(optional[string](t, payload, "cwd"))
	if t.agent == cursor {
		t.placeCursor(payload)
	}
	// Editors that load Claude Code's settings spell its events with a small first letter.
	switch event := optional[string](t, payload, "hook_event_name"); strings.ToLower(event) {
	case "pretooluse", "beforetool":
	case "permissionrequest":
		t.Event = Prompts
	case "sessionend":
		t.Event = Ends
		return
	case "stop", "afteragent":
		t.Event = Rests
		return
	case "sessionstart", "userpromptsubmit", "posttooluse", "aftertool", "notification", "subagentstop":
		t.Event = Passes
		return
	default:
		t.fail("%.100q is not an event that it knows", event)
	}
	arguments := payload["tool_input"]
	if t.agent == copilot && bytes.HasPrefix(arguments, []byte(`"`)) {
		// It sends a patch as bare text.
		arguments = fmt.Appendf(nil, `{"patch":%s}`, arguments)
	}
	t.setTool(optional[string](t, payload, "tool_name"), arguments)
	switch t.agent {
	case Claude:
		t.readClaude(payload)
	case Codex:
		t.readCodex(payload)
	case Gemini:
		t.readGemini(payload)
	default:
		t.readGuest(payload)
	}
}
