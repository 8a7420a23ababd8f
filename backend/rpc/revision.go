package rpc

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"encoding/json/jsontext"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Stateless is the revision of MCP that has no handshake: each request says who
// sends it, and a server asks for input through its result.
const Stateless = "2026-07-28"

// Handshakes are the revisions that start with "initialize", newest first.
var Handshakes = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// Meta returns the _meta of params or of a result.
func (o Object) Meta() Object { return ObjectOf(o.Get("_meta")) }

// WithMeta returns a copy with this _meta, or with none if it is empty.
func (o Object) WithMeta(meta Object) Object {
	if len(meta) == 0 {
		return o.Without("_meta")
	}
	return o.With("_meta", meta.JSON())
}

// IsStateless reports whether params claim a revision that has no handshake.
func (o Object) IsStateless() bool {
	version := o.Meta().Text(mcp.MetaKeyProtocolVersion)
	return version != "" && !slices.Contains(Handshakes, version)
}

// NeedsInput reports whether a result asks for the request to be sent again.
func NeedsInput(result json.RawMessage) bool {
	return Peek(result, "resultType").Str == "input_required"
}

// Fingerprint is the same for arguments however they were serialized. Numbers stay exact.
func Fingerprint(arguments json.RawMessage) [sha256.Size]byte {
	value := arguments.Clone()
	if value.Format(jsontext.ReorderRawObjects(true)) != nil || string(value) == "null" {
		value = jsontext.Value("{}")
	}
	return sha256.Sum256(value)
}

// The HTTP headers of MCP.
const (
	HeaderSession = "Mcp-Session-Id"
	HeaderVersion = "Mcp-Protocol-Version"
	headerParam   = "Mcp-Param-"
)

// MirrorHeaders returns the headers in which a stateless request repeats parts
// of its body. schema is the tool's input schema, for a tool call.
func MirrorHeaders(method string, params Object, schema json.RawMessage) http.Header {
	headers := http.Header{"Mcp-Method": {method}}
	switch method {
	case "tools/call", "prompts/get":
		headers.Set("Mcp-Name", headerValue(params.Text("name")))
	case "resources/read":
		headers.Set("Mcp-Name", headerValue(params.Text("uri")))
	}
	mirrorArguments(headers, schema, params.Get("arguments"))
	return headers
}

func mirrorArguments(headers http.Header, schema, arguments json.RawMessage) {
	properties := ObjectOf(ObjectOf(schema).Get("properties"))
	if len(properties) == 0 {
		return
	}
	given := ObjectOf(arguments)
	for _, property := range properties {
		value := given.Get(property.Key)
		if value == nil || string(value) == "null" {
			continue
		}
		if name := ObjectOf(property.Value).Text("x-mcp-header"); name != "" {
			headers.Set(headerParam+name, headerValue(gjson.ParseBytes(value).String()))
		}
		mirrorArguments(headers, property.Value, value)
	}
}

const encodedStart, encodedEnd = "=?base64?", "?="

func headerValue(text string) string {
	if text != strings.TrimSpace(text) || strings.HasPrefix(text, encodedStart) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return encodedStart + base64.StdEncoding.EncodeToString([]byte(text)) + encodedEnd
	}
	return text
}

// SameHeaderValue reports whether two values of a mirror header mean the same text.
func SameHeaderValue(a, b string) bool {
	decode := func(value string) string {
		if inner, ok := strings.CutPrefix(value, encodedStart); ok && strings.HasSuffix(inner, encodedEnd) {
			if text, err := base64.StdEncoding.Strict().DecodeString(strings.TrimSuffix(inner, encodedEnd)); err == nil {
				return string(text)
			}
		}
		return value
	}
	return decode(a) == decode(b)
}
