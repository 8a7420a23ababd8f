package rpc_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/rpc"
)

func TestPayloadsPassUnchanged(t *testing.T) {
	for _, line := range []string{
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"z": 1.10, "a":[1e400,"\u00e9<>"]}}`,
		`{"jsonrpc":"2.0","id":"a","result":{"unknown":18446744073709551617,"lone":"\ud83d"}}`,
		`{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"no","data":{"n":9007199254740993}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
	} {
		message, err := rpc.Decode([]byte(line))
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if got := string(rpc.AppendMessage(nil, message)); got != line {
			t.Errorf("got  %s\nwant %s", got, line)
		}
	}
}

func TestARequestThatCouldBeReadTwoWaysIsRefused(t *testing.T) {
	for params, want := range map[string]string{
		`"params":{"arguments":{"a":{"k":1,"k":2}}}`: `"k" is repeated`,
		`"params":{"a":1,"\u0061":2}`:                `"a" is repeated`,
		`"params":{},"Params":{}`:                    `"Params" could be read as "params"`,
		`"params":{"a":"` + "\xff" + `"}`:            "not valid JSON",
		`"params":{}}{`:                              "not valid JSON",
	} {
		_, err := rpc.Decode([]byte(`{"jsonrpc":"2.0","id":7,"method":"tools/call",` + params + `}`))
		var malformed *rpc.Malformed
		if !errors.As(err, &malformed) || !strings.Contains(err.Error(), want) || malformed.ID.Raw() != int64(7) {
			t.Errorf("%s: got %#v", params, err)
		}
	}
}

func TestNoLineBreakReachesTheOtherEnd(t *testing.T) {
	got := rpc.AppendMessage(nil, &jsonrpc.Request{Method: "m", Params: []byte("{\"a\":\r{\"b\":1}\n}")})
	if bytes.ContainsAny(got, "\r\n") || !json.Valid(got) {
		t.Errorf("got %q", got)
	}
}

func TestAStreamSurvivesBadLines(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	huge := `{"jsonrpc":"2.0","id":1,"method":"x","params":"` + strings.Repeat("x", rpc.LargestMessage+200_000) + "\"}\n"
	stream := rpc.NewStream(strings.NewReader("junk\n\r\n"+huge+"\ufeff"+ping+"\r\n"), io.Discard, nil)
	for _, want := range []string{"not valid JSON", "limit of 64 MiB", ping, "EOF"} {
		message, err := stream.Read(t.Context())
		got := ""
		if err != nil {
			got = err.Error()
		} else {
			got = string(rpc.AppendMessage(nil, message))
		}
		if !strings.Contains(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func FuzzADecodedRequestMeansWhatItDoesToTheStandardReader(f *testing.F) {
	f.Add([]byte(` {"jsonrpc":"2.0", "id" : "a","method":"m\u0041","params" : {"a":[1,{"b":null}], "c":"\""}}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"error":{"code":1,"data":[]}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		message, err := rpc.Decode(line)
		if err != nil {
			return
		}
		if again := rpc.AppendMessage(nil, message); !json.Valid(again) {
			t.Fatalf("re-sent as %s", again)
		}
		request, ok := message.(*jsonrpc.Request)
		if !ok {
			return
		}
		var standard struct {
			Method string
			Params json.RawMessage
		}
		if err := json.Unmarshal(line, &standard); err != nil || standard.Method != request.Method || !bytes.Equal(standard.Params, request.Params) {
			t.Errorf("we read %q %s; encoding/json read %q %s, %v", request.Method, request.Params, standard.Method, standard.Params, err)
		}
	})
}
