package present

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"encoding/json/jsontext"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
)

// Subject is an action laid out for a card. Nothing in it is cut or redacted.
type Subject struct {
	Kind      action.Kind `json:"kind"`
	Connector string      `json:"connector"`
	Tool      string      `json:"tool"`
	// Description is the provider's account of the tool.
	Description string  `json:"description"`
	Command     string  `json:"command"`
	Fields      []Field `json:"fields"`
	// Exact is a tool call's arguments as they will be sent, but for spacing.
	Exact string `json:"exact"`
	Diffs []Diff `json:"diffs"`

	digest [sha256.Size]byte
}

// Field is a labelled value.
type Field struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// NewSubject lays out an action. read is called for the files that an edit would change.
func NewSubject(a *action.Action, read Reader) *Subject {
	const descriptionLimit = 400
	s := &Subject{
		Kind: a.Kind, Connector: EscapeLine(a.Connector), Tool: EscapeLine(a.Tool.Name), Command: Escape(a.Command),
		Description: EscapeLine(Clip(strings.Join(strings.Fields(a.Tool.Description), " "), descriptionLimit)),
		Fields:      []Field{}, Diffs: []Diff{},
	}
	switch a.Kind {
	case action.KindCommand:
		s.add("Folder", a.Cwd)
		s.add("Shell", string(a.Shell))
	case action.KindRead:
		for _, file := range a.Files {
			s.add(capitalize(fileVerbs[file.Op]), absolute(a.Cwd, file.Path))
			s.add("Matching", file.Glob)
		}
	case action.KindEdit:
		s.Diffs = diffs(a, read)
	case action.KindConnect:
		s.add("Folder", a.Cwd)
	case action.KindUndo:
		s.add("Folder", a.Cwd)
		s.add("Back to before", fmt.Sprintf("Row %d: %s", a.Undo.Seq, a.Undo.Before))
		s.add("Note", a.Undo.Note)
		s.add("Files", strings.Join(a.Undo.Changes, "\n"))
		s.add("Left as they are", strings.Join(a.Undo.Staying, "\n"))
	case action.KindTool, action.KindFetch:
	}
	s.add("Address", a.URL)
	if len(a.Arguments) > 0 {
		s.addArguments(a.Arguments)
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(s) // strings always encode, and a hash takes any write
	// The shown form is ambiguous where a real backslash looks like an escape.
	hash.Write(a.Arguments)
	hash.Write([]byte(a.Command))
	hash.Sum(s.digest[:0])
	return s
}

func (s *Subject) add(label, value string) {
	if value != "" {
		s.Fields = append(s.Fields, Field{label, Escape(value)})
	}
}

func (s *Subject) addArguments(raw []byte) {
	s.Exact = Escape(indented(raw))
	arguments := gjson.ParseBytes(raw)
	if !arguments.IsObject() {
		s.add("Arguments", arguments.Raw)
		return
	}
	arguments.ForEach(func(key, value gjson.Result) bool {
		text := value.Raw
		switch {
		case value.Type == gjson.String:
			text = cmp.Or(value.Str, `""`)
		case value.Type == gjson.JSON && len(text) > 60:
			text = indented([]byte(text))
		}
		label := cmp.Or(capitalize(strings.Join(splitName(key.Str), " ")), key.Raw)
		s.Fields = append(s.Fields, Field{EscapeLine(label), Escape(text)})
		return true
	})
}

// indented spaces JSON out. Numbers, escapes and the order of keys stay as they are.
func indented(raw []byte) string {
	// Indentation grows with the square of the depth, so deep documents stay compact.
	const deepest = 32
	decoder := jsontext.NewDecoder(strings.NewReader(string(raw)))
	for _, err := decoder.ReadToken(); err == nil; _, err = decoder.ReadToken() {
		if decoder.StackDepth() > deepest {
			return string(raw)
		}
	}
	value := jsontext.Value(raw).Clone()
	if value.Indent(jsontext.WithIndent("  ")) != nil {
		return string(raw)
	}
	return string(value)
}
