package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"byleave/backend/assistant"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// The API needs a limit on each reply.
const (
	usualOutput   = 8192
	longestOutput = 32_000
)

type anthropicAPI struct {
	messages anthropic.MessageService
	models   anthropic.ModelService
}

func dialAnthropic(e assistant.Endpoint) *anthropicAPI {
	// The SDK adds the version to the path itself.
	options := []option.RequestOption{option.WithBaseURL(strings.TrimSuffix(e.Address, "/v1")), option.WithHTTPClient(client), option.WithAPIKey(e.Key)}
	return &anthropicAPI{anthropic.NewMessageService(options...), anthropic.NewModelService(options...)}
}

func (a *anthropicAPI) Models(ctx context.Context) (models []store.Model, _ error) {
	pages := a.models.ListAutoPaging(ctx, anthropic.ModelListParams{})
	for len(models) < mostModels && pages.Next() {
		m := pages.Current()
		models = append(models, store.Model{Name: m.ID, InputLimit: m.MaxInputTokens, OutputLimit: m.MaxTokens})
	}
	return models, anthropicError(pages.Err())
}

// block is a piece of a reply as it arrives. The SDK's accumulator cannot keep arguments that are not valid JSON.
type block struct {
	kind, name, start string
	body, signature   strings.Builder
}

func (a *anthropicAPI) Stream(ctx context.Context, request *assistant.Request, heard func(string)) (reply assistant.Reply, _ error) {
	stream := a.messages.NewStreaming(ctx, anthropicParams(request))
	defer stream.Close()
	var blocks []*block
	var reason anthropic.StopReason
	for stream.Next() {
		event := stream.Current()
		heard(event.ContentBlock.Text + event.Delta.Text)
		switch event.Type {
		case "content_block_start":
			blocks = append(blocks, &block{kind: event.ContentBlock.Type, name: event.ContentBlock.Name, start: event.ContentBlock.RawJSON()})
		case "content_block_delta":
			if event.Index < 0 || event.Index >= int64(len(blocks)) {
				return reply, errors.New("a part of it came out of order")
			}
			blocks[event.Index].body.WriteString(event.Delta.PartialJSON + event.Delta.Thinking)
			blocks[event.Index].signature.WriteString(event.Delta.Signature)
		case "message_delta":
			reason = cmp.Or(event.Delta.StopReason, reason)
		}
	}
	if err := stream.Err(); err != nil || reason == "" {
		return reply, cmp.Or(anthropicError(err), assistant.ErrBrokenStream)
	}
	reply.Cut = reason != anthropic.StopReasonEndTurn && reason != anthropic.StopReasonToolUse && reason != anthropic.StopReasonStopSequence
	for _, b := range blocks {
		switch b.kind {
		case "tool_use":
			reply.Calls = append(reply.Calls, store.Message{Tool: b.name, Arguments: cmp.Or(b.body.String(), rpc.Peek([]byte(b.start), "input").Raw)})
		case "thinking":
			reply.Thinking = append(reply.Thinking, rpc.Encode(map[string]string{"type": b.kind, "thinking": b.body.String(), "signature": b.signature.String()}))
		case "redacted_thinking":
			reply.Thinking = append(reply.Thinking, json.RawMessage(b.start))
		}
	}
	return reply, nil
}

func anthropicParams(request *assistant.Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{
		Model: request.Model.Name, MaxTokens: min(cmp.Or(request.Model.OutputLimit, usualOutput), longestOutput),
		System: []anthropic.TextBlockParam{{Text: request.System}},
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](sentSchema(tool.InputSchema)),
		}})
	}
	for _, turn := range request.Turns {
		if turn.FromUser {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(turn.Text)))
			continue
		}
		var said, results []anthropic.ContentBlockParamUnion
		for _, thought := range turn.Thinking {
			said = append(said, param.Override[anthropic.ContentBlockParamUnion](thought))
		}
		if strings.TrimSpace(turn.Text) != "" {
			said = append(said, anthropic.NewTextBlock(turn.Text))
		}
		for _, call := range turn.Calls {
			said = append(said, anthropic.NewToolUseBlock(assistant.CallID(&call), sentArguments(&call), call.Tool))
			results = append(results, anthropic.NewToolResultBlock(assistant.CallID(&call), call.Text, call.Status != store.Done))
		}
		params.Messages = append(params.Messages, anthropic.NewAssistantMessage(said...))
		if results != nil {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(results...))
		}
	}
	return params
}

func anthropicError(err error) error {
	failure, ok := errors.AsType[*anthropic.Error](err)
	if !ok {
		return err
	}
	if failure.StatusCode == http.StatusOK {
		return errors.New(rpc.Peek([]byte(failure.RawJSON()), "error.message").Str)
	}
	return refusal(failure.StatusCode, failure.RawJSON())
}
