// Package document edits a settings file in JSON or TOML as text, so that
// comments, order, spacing and line endings stay as their owner left them.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Object is a JSON object or a TOML table.
type Object = map[string]any

// Path leads to a value. An array's element is named by its index.
type Path []string

// To returns the path of something below p.
func (p Path) To(keys ...string) Path { return slices.Concat(p, keys) }

func (p Path) within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

func (p Path) split() (parent Path, key string) { return p[:len(p)-1], p[len(p)-1] }

// syntax is one file format. Its edits take text that decodes, and return the new text.
type syntax interface {
	decode(text string) (Object, error)
	// insert adds a value that is absent, whose nearest present container is at path[:depth].
	insert(text string, path Path, depth int, value any) string
	// source returns the text of a value that is present, and render other text that replace can put there.
	source(text string, path Path) string
	render(text string, path Path, value any) string
	replace(text string, path Path, source string) string
	remove(text string, path Path) string
}

// syntaxError is a fault at a line.
type syntaxError struct {
	line  int
	cause string
}

func (e syntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.cause) }

const byteOrderMark = "\ufeff"

// Document is a settings file. After a failed edit it stays as it was, and [Document.Err] says why.
type Document struct {
	name       string
	syntax     syntax
	mark, text string
	root       Object
	err        error
}

// Parse reads the text of the file called name, as TOML if the name says so and otherwise as JSON with comments.
func Parse(name, text string) (*Document, error) {
	d := &Document{name: name, syntax: jsonSyntax{}}
	if filepath.Ext(name) == ".toml" {
		d.syntax = tomlSyntax{}
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, fmt.Errorf("%s, line 1: the file is saved as UTF-16; save it as UTF-8", name)
	}
	d.text = strings.TrimPrefix(text, byteOrderMark)
	d.mark = text[:len(text)-len(d.text)]
	var err error
	if d.root, err = d.syntax.decode(d.text); err != nil {
		return nil, fmt.Errorf("%s, %w", name, err)
	}
	return d, nil
}

// String returns the file's text.
func (d *Document) String() string { return d.mark + d.text }

// Err returns the first failure of an edit.
func (d *Document) Err() error { return d.err }

// Get returns the value at a path, or nil.
func (d *Document) Get(path Path) any {
	value, _ := find(d.root, path)
	return value
}

// find returns the value at a path, and how many of the path's keys are present.
func find(value any, path Path) (_ any, depth int) {
	for depth, key := range path {
		present := false
		switch container := value.(type) {
		case Object:
			value, present = container[key]
		case []any:
			i, err := strconv.Atoi(key)
			if present = err == nil && i >= 0 && i < len(container); present {
				value = container[i]
			}
		}
		if !present {
			return nil, depth
		}
	}
	return value, len(path)
}

// Same reports whether two values would be written the same.
func Same(a, b any) bool { return Compact(a) == Compact(b) }

// Compact writes a value as JSON, with its keys in order and no space.
func Compact(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value) // TOML has numbers that JSON lacks
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Set gives a path a value, and makes the objects that lead to it.
func (d *Document) Set(path Path, value any) {
	old, depth := find(d.root, path)
	if depth == len(path) {
		if !Same(old, value) {
			d.edit(path, d.syntax.replace(d.text, path, d.syntax.render(d.text, path, value)))
		}
	} else if _, isObject := d.Get(path[:depth]).(Object); isObject {
		d.edit(path, d.syntax.insert(d.text, path, depth, value))
	} else {
		d.wrongType(path[:depth], "an object")
	}
}

// Append adds a value to the end of a JSON array, which it makes if need be.
func (d *Document) Append(path Path, value any) {
	old, depth := find(d.root, path)
	if list, isList := old.([]any); isList {
		d.edit(path, d.syntax.insert(d.text, path.To(strconv.Itoa(len(list))), len(path), value))
	} else if old == nil || depth < len(path) {
		d.Set(path, []any{value})
	} else {
		d.wrongType(path, "a list")
	}
}

// Delete removes a value, and then the containers that this leaves empty.
func (d *Document) Delete(path Path) {
	if _, depth := find(d.root, path); depth < len(path) {
		return
	}
	parent, _ := path.split()
	d.edit(parent, d.syntax.remove(d.text, path))
	if left := Compact(d.Get(parent)); d.err == nil && len(parent) > 0 && (left == "{}" || left == "[]") {
		if !strings.ContainsAny(d.Source(parent), "/#") { // a comment would go with it
			d.Delete(parent)
		}
	}
}

// Source returns a value as it is written, for [Document.Restore].
func (d *Document) Source(path Path) string {
	if _, depth := find(d.root, path); depth < len(path) {
		return ""
	}
	return d.syntax.source(d.text, path)
}

// Restore puts back what Source returned, in place of the present value.
func (d *Document) Restore(path Path, source string) {
	if _, depth := find(d.root, path); depth == len(path) {
		d.edit(path, d.syntax.replace(d.text, path, source))
	}
}

// edit takes new text if it parses, and means the same as the old everywhere but at a path.
func (d *Document) edit(path Path, text string) {
	if d.err != nil {
		return
	}
	root, err := d.syntax.decode(text)
	if err == nil && !Same(without(d.root, path), without(root, path)) {
		err = errors.New("other settings would change too")
	}
	if err != nil {
		d.err = fmt.Errorf("%s: %s is written in a way that Byleave cannot change safely (%w)", d.name, strings.Join(path, "."), err)
		return
	}
	d.text, d.root = text, root
}

// without returns a copy of a value that lacks a path, and the containers that held only that.
func without(value any, path Path) any {
	object, isObject := value.(Object)
	if len(path) == 0 || !isObject {
		return nil
	}
	rest := Object{}
	for key, inner := range object {
		if key == path[0] {
			if inner = without(inner, path[1:]); inner == nil {
				continue
			}
		}
		rest[key] = inner
	}
	if len(rest) == 0 {
		return nil
	}
	return rest
}

func (d *Document) wrongType(path Path, wanted string) {
	if d.err == nil {
		before, _, _ := strings.Cut(d.text, path[len(path)-1])
		d.err = fmt.Errorf("%s, line %d: %s should be %s", d.name, lineAfter(before), strings.Join(path, "."), wanted)
	}
}

// nested returns a value inside objects with the given keys, the outermost first.
func nested(keys Path, value any) any {
	for _, key := range slices.Backward(keys) {
		value = Object{key: value}
	}
	return value
}

func lineAfter(text string) int { return strings.Count(text, "\n") + 1 }

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

const space = " \t\r\n"

// backOverSpace returns the offset at which the white space before an offset starts.
func backOverSpace(text string, offset int) int { return len(strings.TrimRight(text[:offset], space)) }
