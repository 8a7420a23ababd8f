package connector

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"encoding/json/jsontext"

	"byleave/backend/rpc"
)

// This file says when two definitions of a tool mean the same.

var schemaKeys = []string{"inputSchema", "outputSchema"}

// essenceOf writes out what tells a model how to use a tool, with each schema as form leaves it.
func essenceOf(definition rpc.Object, form func(json.RawMessage) json.RawMessage) string {
	var essence strings.Builder
	fmt.Fprintf(&essence, "%s\n", strings.TrimSpace(definition.Text("title")+"\n"+definition.Text("description")))
	for _, key := range schemaKeys {
		if schema := form(definition.Get(key)).Clone(); schema.Indent(jsontext.ReorderRawObjects(true), jsontext.WithIndent("  ")) == nil {
			fmt.Fprintf(&essence, "%s: %s\n", key, schema)
		}
	}
	return essence.String()
}

func digestOf(name, essence string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(name+"\x00"+essence)))
}

// canonical gives one spelling to schemas that differ only in escapes, in how a number is written, or in an order that means nothing.
func canonical(schema json.RawMessage) json.RawMessage {
	value := schema.Clone()
	if value.Format(jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true)) != nil {
		return schema
	}
	return sortSets(value)
}

// sortSets sorts the lists that JSON Schema reads as sets. It follows keywords
// alone, since order does count within data such as a default or a constant.
func sortSets(schema json.RawMessage) json.RawMessage {
	if schema[0] == '[' {
		return eachItem(schema, sortSets)
	}
	return eachMember(schema, func(keyword string, value json.RawMessage) json.RawMessage {
		switch keyword {
		case "required", "enum", "type":
			return sorted(value)
		case "anyOf", "oneOf", "allOf":
			return sorted(sortSets(value))
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependentRequired", "dependencies":
			return eachMember(value, func(_ string, inner json.RawMessage) json.RawMessage { return sorted(sortSets(inner)) })
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
			"propertyNames", "not", "if", "then", "else", "contentSchema":
			return sortSets(value)
		}
		return value
	})
}

func eachMember(value json.RawMessage, change func(key string, value json.RawMessage) json.RawMessage) json.RawMessage {
	members := rpc.ObjectOf(value)
	if members == nil {
		return value
	}
	for i, member := range members {
		members[i].Value = change(member.Key, member.Value)
	}
	return members.JSON()
}

func eachItem(list json.RawMessage, change func(json.RawMessage) json.RawMessage) json.RawMessage {
	items := rpc.Items(list)
	for i, item := range items {
		items[i] = change(item)
	}
	return rpc.Array(items)
}

func sorted(value json.RawMessage) json.RawMessage {
	if value[0] != '[' {
		return value
	}
	return rpc.Array(slices.SortedFunc(slices.Values(rpc.Items(value)), func(a, b json.RawMessage) int { return bytes.Compare(a, b) }))
}

// literalEssence keeps the server's spelling and order of lists. Older data folders and policies hold it, or its digest.
func (t *Tool) literalEssence() string {
	return essenceOf(rpc.ObjectOf(t.Raw), func(schema json.RawMessage) json.RawMessage { return schema })
}

// means reports whether two definitions, of which the first may be missing, mean the same.
func (t *Tool) means(other *Tool) bool { return t != nil && t.digest == other.digest }

// hasDigest reports whether a digest in an organization's review is of this definition.
func (t *Tool) hasDigest(digest string) bool {
	return t != nil && !t.withheld() && (digest == t.digest || digest == t.literalDigest())
}

// parseAccepted reads what is stored of the accepted definition: nothing, its
// JSON, or its literal essence, which alone ends in a line break.
func parseAccepted(stored string, latest *Tool) (*Tool, error) {
	switch {
	case stored == "":
		return nil, nil
	case stored == string(latest.Raw):
		return latest, nil
	case !strings.HasSuffix(stored, "\n"):
		return parseTool(json.RawMessage(stored))
	case stored == latest.literalEssence():
		return latest, nil
	}
	definition := rpc.Object{{Key: "name", Value: rpc.Encode(latest.Name)}}
	for _, key := range slices.Backward(schemaKeys) {
		if i := strings.LastIndex(stored, "\n"+key+": "); i >= 0 {
			if schema := jsontext.Value(stored[i+len(key)+len("\n: "):]); schema.Compact() == nil && schema.IsValid() {
				definition, stored = definition.With(key, schema), stored[:i]
			}
		}
	}
	return parseTool(definition.With("description", rpc.Encode(strings.TrimSpace(stored))).JSON())
}
