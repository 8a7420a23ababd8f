package tool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"encoding/json/jsontext"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

const (
	// MaxDepth is how deeply arguments may nest.
	MaxDepth = 64
	// maxShortBytes is the longest value that can be a path, an address or a verb.
	maxShortBytes = 4096
	// maxSelectorWords tells "delete_item" from a sentence.
	maxSelectorWords = 6
)

// Call is what one call of a tool does.
type Call struct {
	program.Effect
	// Lines are shell commands among the arguments, which the caller must judge.
	Lines []string
	// Operations are those that a dispatching tool is told to carry out, sorted.
	Operations []string
}

type scanner struct {
	Call
	definition Definition
	decoder    *jsontext.Decoder
	input      bytes.Buffer
	// extra are the words of an "args" list, which belong to the command beside it.
	extra []string
	paths []string
	// encodings counts the strings of JSON that are open.
	encodings int
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Judge reads a call's arguments. It fails on JSON that is invalid, repeats a key or nests too deeply.
func Judge(t action.Tool, arguments []byte) (Call, error) {
	s := &scanner{definition: Read(t)}
	s.Class, s.Why = s.definition.Class, s.definition.Why
	if len(arguments) == 0 {
		return s.Call, nil
	}
	s.input = *bytes.NewBuffer(arguments) // the decoder reads a Buffer in place
	s.decoder = decoders.Get().(*jsontext.Decoder)
	s.decoder.Reset(&s.input)
	defer decoders.Put(s.decoder)
	err := s.value("")
	if err == nil {
		if _, end := s.decoder.ReadToken(); !errors.Is(end, io.EOF) {
			err = errors.New("text follows the end")
		}
	}
	if err != nil {
		return Call{}, fmt.Errorf("the arguments cannot be read: %w", err)
	}
	if len(s.Lines) == 1 && len(s.extra) > 0 {
		s.Lines[0] += " " + quote(s.extra)
	}
	s.Operations = operations(s.definition.words, arguments)
	acting := s.definition
	for _, name := range s.Operations {
		operation := verb.Split(name)
		if class := verb.OfName(operation).Class; class == action.Destructive {
			s.Raise(class, whyArguments)
		} else if class == action.Write {
			s.Raise(class, whyChanges)
		}
		if len(s.Operations) == 1 && s.Class == action.Destructive {
			acting.words = operation
		}
	}
	role := acting.pathRole(s.Class)
	for _, name := range s.paths {
		s.Files = append(s.Files, program.File{Name: name, Role: role})
	}
	return s.Call, nil
}

// value reads the next value, which stands under the given key.
func (s *scanner) value(key string) error {
	if s.decoder.StackDepth() > MaxDepth {
		return fmt.Errorf("they nest more than %d levels deep", MaxDepth)
	}
	switch s.decoder.PeekKind() {
	case '{':
		s.noteSwitch(key, true)
		return s.members(func() error {
			name, err := s.decoder.ReadToken()
			if err != nil {
				return err
			}
			return s.value(name.String())
		})
	case '[':
		return s.list(key)
	default:
		return s.scalar(key)
	}
}

func (s *scanner) scalar(key string) error {
	raw, err := s.decoder.ReadValue()
	if err != nil {
		return err
	}
	switch raw[0] {
	case 't', '1':
		s.noteSwitch(key, false)
	case '"':
		s.noteString(key, raw)
	}
	return nil
}

// members reads an object or a list, calling read for each member.
func (s *scanner) members(read func() error) error {
	_, err := s.decoder.ReadToken()
	for err == nil && s.decoder.PeekKind() != '}' && s.decoder.PeekKind() != ']' {
		err = read()
	}
	if err == nil {
		_, err = s.decoder.ReadToken()
	}
	return err
}

func (s *scanner) list(key string) error {
	folded := foldKey(key)
	isArgv, isExtra := commandKeys.Has(folded) && folded != "commands", folded == "args" || folded == "arguments"
	var words []string
	err := s.members(func() error {
		if folded == "delete" || folded == "deletes" {
			s.noteSwitch("delete", true)
		}
		if !isArgv && !isExtra || s.decoder.PeekKind() != '"' {
			return s.value(key)
		}
		word, err := s.decoder.ReadToken()
		if err == nil {
			words = append(words, word.String())
		}
		return err
	})
	if isArgv && len(words) > 0 {
		s.Lines = append(s.Lines, quote(words))
	} else if len(words) > 0 {
		s.extra = append(s.extra, words...)
		s.noteSelector(words[0])
		for _, word := range words {
			s.noteAddress(folded, word)
		}
	}
	return err
}

// foldKey gives "http_method" and "httpMethod" one spelling.
func foldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// quote joins words into shell text that means exactly those words.
func quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
