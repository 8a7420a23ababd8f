package document

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax edits tables, however they are written: under a header, inline, or with dotted keys.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (Object, error) {
	root := Object{}
	err := toml.Unmarshal([]byte(text), &root)
	if err == nil {
		return root, nil
	}
	line := 1
	if located := (*toml.DecodeError)(nil); errors.As(err, &located) {
		line, _ = located.Position()
	}
	return nil, syntaxError{line, "this is not valid TOML (" + strings.TrimPrefix(err.Error(), "toml: ") + ")"}
}

// spanKind is what a piece of TOML text is.
type spanKind uint8

const (
	// section is a header with the lines under it, up to the end of the last one that sets something.
	section spanKind = iota
	// line is a key and its value, up to the end of their line.
	line
	// member is a key and its value in an inline table.
	member
)

// span is the text that defines a path.
type span struct {
	kind       spanKind
	path       Path
	start, end int
	// depth is how many of the path's keys come from the surrounding table.
	depth int
	// closer is the offset of the closing brace, if the value is an inline table.
	closer int
}

func spansOf(text string) (spans []span) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table Path
	open := -1
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			first := len(spans)
			spans = appendPair(spans, table, expression)
			spans[first].kind, spans[first].end = line, lineEnd(text, spans[first].end)
			if open >= 0 {
				spans[open].end = spans[first].end
			}
			continue
		}
		var keyStart int
		table, keyStart = keysOf(expression)
		open = len(spans)
		spans = append(spans, span{kind: section, path: table, start: strings.LastIndexByte(text[:keyStart], '\n') + 1, end: lineEnd(text, keyStart)})
	}
	return spans
}

func appendPair(spans []span, table Path, pair *unstable.Node) []span {
	keys, _ := keysOf(pair)
	s := span{kind: member, path: table.To(keys...), depth: len(table), start: int(pair.Raw.Offset), end: int(pair.Raw.Offset + pair.Raw.Length)}
	if pair.Value().Kind != unstable.InlineTable {
		return append(spans, s)
	}
	s.closer = s.end - 1
	spans = append(spans, s)
	for members := pair.Value().Children(); members.Next(); {
		spans = appendPair(spans, s.path, members.Node())
	}
	return spans
}

func keysOf(node *unstable.Node) (path Path, offset int) {
	for keys := node.Key(); keys.Next(); {
		path, offset = append(path, string(keys.Node().Data)), int(keys.Node().Raw.Offset)
	}
	return path, offset
}

// lineEnd returns the offset of the line break after an offset, or of the end.
func lineEnd(text string, offset int) int {
	if i := strings.IndexAny(text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(text)
}

// defining returns the outermost spans that define a path or anything below it.
func defining(text string, path Path) (found []span) {
	for _, s := range spansOf(text) {
		if s.path.within(path) && (found == nil || s.start >= found[len(found)-1].end) {
			found = append(found, s)
		}
	}
	return found
}

// pairs returns a "key = value" line for each of an object's keys.
func pairs(object any) string {
	var lines strings.Builder
	_ = toml.NewEncoder(&lines).SetTablesInline(true).Encode(object) // a bad value fails the edit's own check
	return strings.TrimRight(lines.String(), "\n")
}

func dotted(path Path) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = strings.TrimSuffix(pairs(Object{key: 0}), " = 0")
	}
	return strings.Join(keys, ".")
}

func pair(keys Path, value any) string {
	return dotted(keys) + strings.TrimPrefix(pairs(Object{"k": value}), "k")
}

func sectionText(text string, path Path, value any) string {
	return strings.ReplaceAll("["+dotted(path)+"]\n"+pairs(value), "\n", newlineOf(text))
}

// insert adds a table: at the end of the file, unless it belongs inside an inline table.
func (tomlSyntax) insert(text string, path Path, _ int, value any) string {
	spans := spansOf(text)
	for i, s := range slices.Backward(spans) {
		if s.closer == 0 || !path.within(s.path) {
			continue
		}
		added, end := pair(path[len(s.path):], value), 0
		for _, inner := range spans[i+1:] {
			if inner.start < s.closer {
				end = max(end, inner.end)
			}
		}
		if end == 0 {
			return text[:s.closer] + added + text[s.closer:]
		}
		return text[:end] + ", " + added + text[end:]
	}
	newline := newlineOf(text)
	if text == "" {
		return sectionText(text, path, value) + newline
	}
	end := backOverSpace(text, len(text))
	end = lineEnd(text, end)
	return text[:end] + newline + newline + sectionText(text, path, value) + text[end:]
}

func (tomlSyntax) source(text string, path Path) string {
	var source string
	end := -1
	spans := spansOf(text)
	for _, s := range defining(text, path) {
		// What lies between two pieces is kept if it is only space and comments.
		if end >= 0 && !slices.ContainsFunc(spans, func(other span) bool { return other.start >= end && other.start < s.start }) {
			source += text[end:s.start]
		} else if end >= 0 {
			source += newlineOf(text)
		}
		source, end = source+text[s.start:s.end], s.end
	}
	return source
}

func (tomlSyntax) render(text string, path Path, value any) string {
	if found := defining(text, path); found != nil && found[0].kind != section {
		return pair(path[found[0].depth:], value)
	}
	return sectionText(text, path, value)
}

func (t tomlSyntax) replace(text string, path Path, source string) string {
	found := defining(text, path)
	if found == nil {
		return text
	}
	first, last := found[0], found[len(found)-1]
	if text[first.start:last.end] == t.source(text, path) {
		return text[:first.start] + source + text[last.end:]
	}
	text = cut(text, found[1:])
	return text[:first.start] + source + text[first.end:]
}

func (tomlSyntax) remove(text string, path Path) string { return cut(text, defining(text, path)) }

// cut removes spans, each with the space or the comma that parts it from its neighbour.
func cut(text string, spans []span) string {
	for _, s := range slices.Backward(spans) {
		start := backOverSpace(text, s.start)
		switch head, rest := text[:start], text[s.end:]; {
		case start == 0:
			text = strings.TrimLeft(rest, space)
		case s.kind != member:
			text = text[:lineEnd(text, start)] + rest
		case strings.HasSuffix(head, ","):
			text = head[:start-1] + rest
		default:
			text = text[:s.start] + strings.TrimPrefix(strings.TrimLeft(rest, " \t"), ",")
		}
	}
	return text
}
