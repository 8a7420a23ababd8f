package connector

import (
	"encoding/json"
	"strings"

	"byleave/backend/action"
	"byleave/backend/rpc"
)

type object = map[string]any

func textArgument(description string) object {
	return object{"type": "string", "description": description}
}

var connectorArgument = textArgument("The connector's name: the part of a tool's name before __.")

// OwnTools are Byleave's own. They can only tighten, so they never wait.
var OwnTools = []json.RawMessage{
	rpc.Encode(object{
		"name": "restrict",
		"description": "Make Byleave ask the user every time before a tool runs, or deny it. Use this when the user says " +
			"“always ask before …” or “never …”, so that it becomes a rule. It can only tighten; the user lifts rules in Byleave.",
		"inputSchema": object{"type": "object", "required": []string{"connector", "effect"}, "properties": object{
			"connector": connectorArgument,
			"tool":      textArgument("The tool's name after __. Leave it out to restrict every tool of the connector."),
			"effect":    object{"type": "string", "enum": []string{"ask", "deny"}},
		}},
		"annotations": object{"readOnlyHint": false, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false},
	}),
	rpc.Encode(object{
		"name":        "permissions_link",
		"description": "Get a link to give the user, which opens a connector's permissions page in Byleave. Use this when they want to be asked less.",
		"inputSchema": object{"type": "object", "required": []string{"connector"}, "properties": object{"connector": connectorArgument}},
		"annotations": object{"readOnlyHint": true, "openWorldHint": false},
	}),
}

// CallOwnTool returns the result of one of those, or nil for any other name.
func CallOwnTool(connectors Directory, caller action.Caller, name string, arguments rpc.Object) json.RawMessage {
	target := arguments.Text("connector")
	var message string
	var err error
	switch name {
	case "restrict":
		if c, err := connectors.Get(target); err == nil && arguments.Text("tool") != "" {
			// A model knows the tool by its combined name, and may give all of that or its end.
			rest := strings.TrimPrefix(arguments.Text("tool"), c.Name()+Separator)
			target += "/" + c.OwnName(c.Name()+Separator+rest, rest)
		}
		message, err = connectors.Restrict(caller.Agent, target, arguments.Text("effect"))
	case "permissions_link":
		message, err = connectors.PermissionsLink(target)
	default:
		return nil
	}
	if err != nil {
		return Failure(err.Error())
	}
	return Success(message)
}
