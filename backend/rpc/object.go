// Package rpc carries MCP's JSON-RPC messages without decoding what is in them,
// so that arguments and results leave exactly as they came.
package rpc

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Object is one level of a JSON object, in order, with each value's bytes untouched.
type Object []Member

// Member is a key and its value.
type Member struct {
	Key   string
	Value json.RawMessage
}

// Peek reads a path from valid JSON without copying it. The JSON must not change afterwards.
func Peek(raw json.RawMessage, path string) gjson.Result {
	return gjson.Get(view(raw), path)
}

func view(raw []byte) string { return unsafe.String(unsafe.SliceData(raw), len(raw)) }

// ObjectOf splits valid JSON into its members. Anything but an object has none.
func ObjectOf(raw json.RawMessage) Object {
	var members Object
	// ForEach counts offsets from the start of the object.
	raw = raw[len(raw)-len(strings.TrimLeft(view(raw), " \t\r\n")):]
	if value := gjson.Parse(view(raw)); value.IsObject() {
		members = make(Object, 0, 4)
		value.ForEach(func(key, value gjson.Result) bool {
			end := value.Index + len(value.Raw)
			members = append(members, Member{key.Str, raw[value.Index:end:end]})
			return true
		})
	}
	return members
}

// Get returns a member's value, or nil.
func (o Object) Get(key string) json.RawMessage {
	for _, m := range o {
		if m.Key == key {
			return m.Value
		}
	}
	return nil
}

// Text returns a member's value if it is a string, and otherwise "".
func (o Object) Text(key string) string { return gjson.ParseBytes(o.Get(key)).Str }

// With returns a copy in which key has this value.
func (o Object) With(key string, value json.RawMessage) Object {
	o = slices.Clone(o)
	if i := slices.IndexFunc(o, func(m Member) bool { return m.Key == key }); i >= 0 {
		o[i].Value = value
		return o
	}
	return append(o, Member{key, value})
}

// Without returns a copy that lacks these keys.
func (o Object) Without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(keys, m.Key) })
}

// JSON joins the members again.
func (o Object) JSON() json.RawMessage {
	size := 2
	for _, m := range o {
		size += len(m.Key) + len(m.Value) + 4
	}
	out := append(make([]byte, 0, size), '{')
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(appendText(out, m.Key), ':'), m.Value...)
	}
	return append(out, '}')
}

// Unambiguous fails if a key is one of known in another letter case. Some
// readers ignore case, and would act on a value that the gate had not judged.
func (o Object) Unambiguous(known ...string) error {
	for _, m := range o {
		for _, key := range known {
			if m.Key != key && strings.EqualFold(m.Key, key) {
				return fmt.Errorf("the key %q could be read as %q", m.Key, key)
			}
		}
	}
	return nil
}

// Array joins values into a JSON array.
func Array(values []json.RawMessage) json.RawMessage {
	out := []byte{'['}
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, value...)
	}
	return append(out, ']')
}

// Items splits a valid JSON array into its values. Anything else has none.
func Items(raw json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	_ = json.Unmarshal(raw, &items) // fails only for what is not an array
	return items
}

// Encode returns the JSON of plain data, which cannot fail to encode.
func Encode(value any) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}
