package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// call is one tool call on its way through the gate.
type call struct {
	*Runner
	job    *Job
	caller action.Caller
	claim  func() error
	// outcome is the gate's last word on it, if it got that far.
	outcome gate.Outcome
}

// Call makes a call if the gate allows it, and sets the message's status and result.
// claim, if set, is called once the call is allowed. If it fails, nothing is sent.
func (r *Runner) Call(ctx context.Context, job *Job, m *store.Message, claim func() error) {
	c := &call{Runner: r, job: job, caller: job.Caller(), claim: claim}
	c.caller.Call = strconv.FormatInt(m.Seq, 10)
	text, err := c.dispatch(ctx, m.Tool, json.RawMessage(m.Arguments))
	switch allowed := c.outcome.Result == action.Allowed; {
	case c.outcome.Result != "" && !allowed:
		m.Status, text = string(c.outcome.Result), c.outcome.Message
	case err == nil:
		m.Status, text = store.Done, cmp.Or(text, "It gave no output.")
	case ctx.Err() != nil && allowed:
		m.Status, text = store.Stopped, fmt.Sprintf("%s\nIt was interrupted because %v. It may have had some effect.", text, context.Cause(ctx))
	case ctx.Err() != nil:
		m.Status, text = string(action.Cancelled), fmt.Sprintf("It was cancelled because %v, so it did not run.", context.Cause(ctx))
	default:
		m.Status, text = store.Failed, text+"\nError: "+err.Error()
	}
	m.Text = clip(strings.TrimLeft(text, "\n"), longestResult)
}

// CheckArguments fails for anything but a JSON object that every reader reads alike.
func CheckArguments(arguments json.RawMessage) error {
	if err := rpc.Strict(arguments); err != nil {
		return fmt.Errorf("the arguments are not valid JSON, so nothing ran: %w", err)
	}
	if !gjson.ParseBytes(arguments).IsObject() {
		return errors.New("the arguments are not a JSON object, so nothing ran")
	}
	return nil
}

func (c *call) dispatch(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := CheckArguments(arguments); err != nil {
		// The gate refuses it, and so logs it.
		c.judge(ctx, &gate.Request{Caller: c.caller, Action: action.Action{Kind: action.KindTool, Tool: action.Tool{Name: name}}, Fault: err})
		return "", err
	}
	if name == suggestTool {
		return "The suggestions were shown.", nil
	}
	if tool := localTools[name]; tool != nil && c.caller.Folder != "" {
		return c.local(ctx, tool, arguments)
	}
	if result := connector.CallOwnTool(c.Connectors, c.caller, name, rpc.ObjectOf(arguments)); result != nil {
		return resultText(result)
	}
	server, own, err := connector.SplitName(c.Connectors, name)
	if err != nil {
		return "", fmt.Errorf("there is no tool named %s", name)
	}
	link, done := c.links.use(server, c.job)
	defer done()
	result, err := link.CallTool(ctx, c.judge, c.caller, rpc.Object{{Key: "name", Value: rpc.Encode(own)}, {Key: "arguments", Value: arguments}})
	if err != nil {
		return "", err
	}
	return resultText(result)
}

func (c *call) local(ctx context.Context, tool *localTool, raw json.RawMessage) (string, error) {
	for name := range tool.parameters {
		if !strings.HasSuffix(name, "?") && rpc.Peek(raw, name).Type != gjson.String {
			return "", fmt.Errorf("the argument %s must be given, as a string, so nothing ran", name)
		}
	}
	var arguments localArguments
	if err := json.Unmarshal(raw, &arguments); err != nil {
		return "", fmt.Errorf("an argument has the wrong type, so nothing ran: %w", err)
	}
	c.caller.Purpose = arguments.Purpose
	defer func() { c.Gate.Finished(c.outcome) }()
	return tool.run(c, ctx, &arguments)
}

// ask returns nil only if the gate allows an action in the project folder.
func (c *call) ask(ctx context.Context, a action.Action) error {
	a.Cwd = c.caller.Folder
	if outcome := c.judge(ctx, &gate.Request{Caller: c.caller, Action: a, Sandbox: gate.Containable}); outcome.Result != action.Allowed {
		return errors.New(outcome.Message)
	}
	return ctx.Err()
}

// judge is the one place where the assistant asks the gate.
func (c *call) judge(ctx context.Context, request *gate.Request) gate.Outcome {
	request.Session, request.Finishes = c.job.Session, true
	outcome := c.Gate.Ask(ctx, request)
	if outcome.Result == action.Allowed && c.claim != nil {
		if err := c.claim(); err != nil {
			outcome = gate.Outcome{Result: action.Refused, Message: "It did not run, because Byleave could not record it: " + err.Error()}
		}
	}
	c.outcome = outcome
	return outcome
}

// resultText turns an MCP result into text, which is all that every model reads.
func resultText(raw json.RawMessage) (string, error) {
	var parts []string
	for _, item := range rpc.Peek(raw, "content").Array() {
		text := cmp.Or(item.Get("text").Str, item.Get("resource.text").Str, item.Get("uri").Str)
		if kind := item.Get("type").Str; text == "" && kind != "text" {
			text = "[" + kind + " content, which is not passed on]"
		}
		parts = append(parts, text)
	}
	text := cmp.Or(strings.Join(parts, "\n"), rpc.Peek(raw, "structuredContent").Raw)
	if rpc.Peek(raw, "isError").Bool() {
		return "", errors.New(text)
	}
	return text, nil
}
