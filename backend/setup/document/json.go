package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonSyntax is JSON with comments and trailing commas. A file with no value counts as an empty object.
type jsonSyntax struct{}

// parseJSON adds a line break, without which hujson rejects a comment on the last line.
func parseJSON(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

func holdsNoValue(text string) bool { return hujson.Extra(text + "\n").IsValid() }

func (jsonSyntax) decode(text string) (Object, error) {
	if holdsNoValue(text) {
		return Object{}, nil
	}
	tree, err := parseJSON(text)
	if err != nil {
		var line, column int
		place, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		_, _ = fmt.Sscanf(place, "line %d, column %d", &line, &column) // the cause is worth giving without them
		// The literal that hujson quotes may be a secret.
		cause, _, _ = strings.Cut(cause, ": ")
		return nil, syntaxError{min(max(line, 1), lineAfter(strings.TrimRight(text, space))), "this is not valid JSON (" + cause + ")"}
	}
	start := tree.StartOffset
	tree.Minimize()
	decoder := json.NewDecoder(bytes.NewReader(tree.Pack()))
	decoder.UseNumber()
	var root Object
	if err := decoder.Decode(&root); err != nil || root == nil {
		return nil, syntaxError{lineAfter(text[:start]), "the file should hold one JSON object"}
	}
	return root, nil
}

// item is a member of an object or an element of an array.
type item struct {
	key   string
	start int
	value *hujson.Value
}

func itemsOf(container *hujson.Value) (items []item) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			member := &c.Members[i]
			items = append(items, item{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, &member.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{strconv.Itoa(i), c.Elements[i].StartOffset, &c.Elements[i]})
		}
	}
	return items
}

// indexOf finds a key. Where one is repeated, agents read the last.
func indexOf(items []item, key string) int {
	for i, it := range slices.Backward(items) {
		if it.key == key {
			return i
		}
	}
	return -1
}

// locate returns the node at a path that is present.
func locate(text string, path Path) *hujson.Value {
	tree, _ := parseJSON(text) // it has been decoded
	node := &tree
	for _, key := range path {
		items := itemsOf(node)
		node = items[indexOf(items, key)].value
	}
	return node
}

// commaAfter returns the offset of the comma that follows an item, or -1.
func commaAfter(text string, it item) int {
	if offset := it.value.EndOffset + len(it.value.AfterExtra); text[offset] == ',' {
		return offset
	}
	return -1
}

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentStep returns the file's indentation for one level.
func indentStep(text string) string {
	if items := itemsOf(locate(text, nil)); items != nil {
		return cmp.Or(indentAt(text, items[0].start), "  ")
	}
	return "  "
}

func indented(text, indent string, value any) string {
	var lines bytes.Buffer
	_ = json.Indent(&lines, []byte(Compact(value)), indent, indentStep(text)) // Compact wrote it
	return strings.ReplaceAll(lines.String(), "\n", newlineOf(text))
}

func (jsonSyntax) insert(text string, path Path, depth int, value any) string {
	newline := newlineOf(text)
	if holdsNoValue(text) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newline
		}
		text += "{}" + newline
	}
	container := locate(text, path[:depth])
	items, closer := itemsOf(container), container.EndOffset-1
	// After any comment, which belongs to what is already there.
	end := backOverSpace(text, closer)
	name := ""
	if container.Value.Kind() == '{' {
		name = Compact(path[depth]) + ": "
	}
	value = nested(path[depth+1:], value)
	outer := indentAt(text, container.StartOffset)
	if items == nil {
		indent := outer + indentStep(text)
		return text[:end] + newline + indent + name + indented(text, indent, value) + newline + outer + text[closer:]
	}
	last := items[len(items)-1]
	added := " " + name + Compact(value)
	if strings.Contains(text[container.StartOffset:last.start]+text[last.value.EndOffset:closer], "\n") {
		indent := indentAt(text, last.start)
		added = newline + indent + name + indented(text, indent, value)
	}
	if commaAfter(text, last) >= 0 {
		return text[:end] + added + "," + text[end:]
	}
	return text[:last.value.EndOffset] + "," + text[last.value.EndOffset:end] + added + text[end:]
}

func (jsonSyntax) source(text string, path Path) string {
	node := locate(text, path)
	return text[node.StartOffset:node.EndOffset]
}

func (jsonSyntax) render(text string, path Path, value any) string {
	return indented(text, indentAt(text, locate(text, path).StartOffset), value)
}

func (jsonSyntax) replace(text string, path Path, source string) string {
	node := locate(text, path)
	return text[:node.StartOffset] + source + text[node.EndOffset:]
}

func (jsonSyntax) remove(text string, path Path) string {
	parent, key := path.split()
	container := locate(text, parent)
	items := itemsOf(container)
	i := indexOf(items, key)
	start, end, comma := backOverSpace(text, items[i].start), items[i].value.EndOffset, commaAfter(text, items[i])
	rest := text[end:]
	if comma >= 0 {
		rest = text[end:comma] + text[comma+1:]
	}
	// The line break before the item may be what ends a comment.
	if line, _, _ := strings.Cut(rest, "\n"); strings.Trim(line, space) != "" && strings.Contains(text[start:items[i].start], "\n") {
		start, rest = items[i].start, strings.TrimLeft(rest, " ")
	}
	head := text[:start]
	if comma < 0 && i > 0 {
		before := commaAfter(text, items[i-1])
		head = head[:before] + head[before+1:]
	}
	if len(items) == 1 && start == container.StartOffset+1 && strings.IndexAny(strings.TrimLeft(rest, space), "]}") == 0 {
		rest = strings.TrimLeft(rest, space)
	}
	return head + rest
}
