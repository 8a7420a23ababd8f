package rpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"encoding/json/jsontext"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// Malformed is a message that could not be taken. The connection is still usable.
type Malformed struct {
	Cause error
	// ID and Method are what could be made out of it, for the reply and the log.
	ID     jsonrpc.ID
	Method string
}

func (m *Malformed) Error() string { return m.Cause.Error() }

// Errorf returns a JSON-RPC error.
func Errorf(code int64, format string, args ...any) error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Strict fails for anything but one JSON value that every reader would read
// alike: no key is repeated, and all text is valid Unicode.
func Strict(raw []byte) error {
	if jsontext.Value(raw).IsValid() {
		return nil
	}
	// Reading it again finds the cause.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw))
	if _, err := decoder.ReadValue(); err != nil {
		var syntax *jsontext.SyntacticError
		if errors.As(err, &syntax) && errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("the key %q is repeated, so two readers could disagree on its value", syntax.JSONPointer.LastToken())
		}
		return fmt.Errorf("it is not valid JSON: %w", err)
	}
	return errors.New("it is not valid JSON: more text follows the value")
}

// Decode reads one message. Its parts are slices of raw. Any error is a *Malformed.
func Decode(raw []byte) (jsonrpc.Message, error) {
	err := Strict(raw)
	// What a server says is passed on and not judged, so it need only be JSON.
	if err != nil && (Peek(raw, "method").Exists() || !jsontext.Value(raw).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))) {
		return nil, Salvage(raw, err)
	}
	members := ObjectOf(raw)
	if err := members.Unambiguous("id", "method", "params"); err != nil {
		return nil, Salvage(raw, err)
	}
	id := IDOf(members.Get("id"))
	switch method, failure := members.Text("method"), members.Get("error"); {
	case members.Text("jsonrpc") != "2.0":
	case method != "" && (id.IsValid() || members.Get("id") == nil):
		return &jsonrpc.Request{ID: id, Method: method, Params: members.Get("params")}, nil
	case failure != nil && string(failure) != "null":
		fields := ObjectOf(failure)
		return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{
			Code: gjson.ParseBytes(fields.Get("code")).Int(), Message: fields.Text("message"), Data: fields.Get("data"),
		}}, nil
	case id.IsValid() && members.Get("result") != nil:
		return &jsonrpc.Response{ID: id, Result: members.Get("result")}, nil
	}
	return nil, Salvage(raw, errors.New("it is not a JSON-RPC 2.0 message"))
}

// Salvage describes a message that cannot be taken, with whatever can be made out of it.
func Salvage(raw []byte, cause error) *Malformed {
	return &Malformed{Cause: cause, ID: IDOf([]byte(Peek(raw, "id").Raw)), Method: Peek(raw, "method").Str}
}

// IDOf reads a request id. It is not valid unless raw is a string or an integer.
func IDOf(raw json.RawMessage) (id jsonrpc.ID) {
	if value := gjson.ParseBytes(raw); value.Type == gjson.String {
		id, _ = jsonrpc.MakeID(value.Str)
	} else if _, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
		id, _ = jsonrpc.MakeID(json.Number(value.Raw))
	}
	return id
}

// AppendMessage appends a message's JSON, on one line.
func AppendMessage(out []byte, message jsonrpc.Message) []byte {
	out = append(out, `{"jsonrpc":"2.0"`...)
	switch m := message.(type) {
	case *jsonrpc.Request:
		if m.IsCall() {
			out = appendID(out, m.ID)
		}
		out = appendText(append(out, `,"method":`...), m.Method)
		if m.Params != nil {
			out = appendLine(append(out, `,"params":`...), m.Params)
		}
	case *jsonrpc.Response:
		out = appendID(out, m.ID)
		if m.Error == nil {
			out = appendLine(append(out, `,"result":`...), m.Result)
		} else {
			out = append(append(out, `,"error":`...), Encode(WireError(m.Error))...)
		}
	}
	return append(out, '}')
}

// WireError returns err as it is sent.
func WireError(err error) *jsonrpc.Error {
	wire := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	errors.As(err, &wire)
	return wire
}

func appendID(out []byte, id jsonrpc.ID) []byte {
	out = append(out, `,"id":`...)
	if number, ok := id.Raw().(int64); ok {
		return strconv.AppendInt(out, number, 10)
	}
	return append(out, Encode(id.Raw())...)
}

func appendText(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // invalid UTF-8 is replaced as well as reported
	return out
}

// appendLine appends JSON with its line breaks, which can only be spacing, made
// into spaces. Some servers end a message at a lone carriage return, and would
// take what follows as another that the gate never judged.
func appendLine(out []byte, raw json.RawMessage) []byte {
	start := len(out)
	out = append(out, raw...)
	for _, lineBreak := range []byte{'\n', '\r'} {
		for rest := out[start:]; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i:]
		}
	}
	return out
}
