// Package provider speaks to models through their makers' SDKs. It builds the
// SDKs' services and never their clients, which read keys and addresses from the environment.
package provider

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"

	"byleave/backend/assistant"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// Dial returns the provider for an endpoint.
func Dial(e assistant.Endpoint) assistant.Provider {
	if e.Provider == assistant.Anthropic {
		return dialAnthropic(e)
	}
	return dialOpenAI(e)
}

// client follows no redirect, which could carry the key to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// mostModels bounds a list that an endpoint pages without end.
const mostModels = 2000

// sentArguments returns a call's arguments for the history. Endpoints reject a conversation that holds broken ones.
func sentArguments(call *store.Message) json.RawMessage {
	if arguments := json.RawMessage(call.Arguments); assistant.CheckArguments(arguments) == nil {
		return arguments
	}
	return json.RawMessage(`{}`)
}

// sentSchema gives a schema the type and properties that endpoints insist on, and
// drops the alternatives that they reject at its top. The server still checks those.
func sentSchema(schema json.RawMessage) json.RawMessage {
	members := rpc.ObjectOf(schema).Without("oneOf", "anyOf", "allOf").With("type", rpc.Encode("object"))
	if members.Get("properties") == nil {
		members = members.With("properties", json.RawMessage(`{}`))
	}
	return members.JSON()
}

func refusal(status int, body string) error {
	return &assistant.EndpointError{Status: status, Message: cmp.Or(gjson.Get(body, "error.message").Str, gjson.Get(body, "message").Str, gjson.Parse(body).Str)}
}
