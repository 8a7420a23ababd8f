package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"

	"byleave/backend/assistant"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

type openAIAPI struct {
	completions openai.ChatCompletionService
	models      openai.ModelService
}

func dialOpenAI(e assistant.Endpoint) *openAIAPI {
	options := []option.RequestOption{option.WithBaseURL(e.Address), option.WithHTTPClient(client)}
	if e.Key != "" {
		options = append(options, option.WithAPIKey(e.Key))
	}
	return &openAIAPI{openai.NewChatCompletionService(options...), openai.NewModelService(options...)}
}

func (o *openAIAPI) Models(ctx context.Context) (models []store.Model, _ error) {
	page, err := o.models.List(ctx)
	if err != nil {
		return nil, openAIError(err)
	}
	for _, m := range page.Data[:min(len(page.Data), mostModels)] {
		// OpenRouter adds this field.
		models = append(models, store.Model{Name: m.ID, InputLimit: rpc.Peek([]byte(m.RawJSON()), "context_length").Int()})
	}
	return models, nil
}

// partialCall is a tool call as it arrives.
type partialCall struct {
	id, name  string
	arguments strings.Builder
}

func (o *openAIAPI) Stream(ctx context.Context, request *assistant.Request, heard func(string)) (reply assistant.Reply, _ error) {
	stream := o.completions.NewStreaming(ctx, openAIParams(request))
	defer stream.Close()
	var calls []*partialCall
	byIndex := map[int64]*partialCall{}
	var reason string
	for stream.Next() {
		for _, choice := range stream.Current().Choices {
			heard(choice.Delta.Content + choice.Delta.Refusal)
			reason = cmp.Or(choice.FinishReason, reason)
			for _, delta := range choice.Delta.ToolCalls {
				call := byIndex[delta.Index]
				// Some endpoints give every call the index 0, and tell them apart by id.
				if call == nil || delta.ID != "" && delta.ID != call.id && delta.Function.Name != "" {
					call = &partialCall{id: delta.ID}
					calls, byIndex[delta.Index] = append(calls, call), call
				}
				call.name = cmp.Or(call.name, delta.Function.Name)
				call.arguments.WriteString(delta.Function.Arguments)
			}
		}
	}
	if err := stream.Err(); err != nil || reason == "" {
		return reply, cmp.Or(openAIError(err), assistant.ErrBrokenStream)
	}
	reply.Cut = reason == "length" || reason == "content_filter" || reason == "error"
	for _, call := range calls {
		reply.Calls = append(reply.Calls, store.Message{Tool: call.name, Arguments: call.arguments.String()})
	}
	return reply, nil
}

func openAIParams(request *assistant.Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: request.Model.Name, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(request.System)}}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(param.Override[openai.FunctionDefinitionParam](
			rpc.Encode(map[string]any{"name": tool.Name, "description": tool.Description, "parameters": sentSchema(tool.InputSchema)}),
		)))
	}
	for _, turn := range request.Turns {
		if turn.FromUser {
			params.Messages = append(params.Messages, openai.UserMessage(turn.Text))
			continue
		}
		said := openai.AssistantMessage(turn.Text)
		params.Messages = append(params.Messages, said)
		for _, call := range turn.Calls {
			said.OfAssistant.ToolCalls = append(said.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
				OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
					ID:       assistant.CallID(&call),
					Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Tool, Arguments: string(sentArguments(&call))},
				},
			})
			params.Messages = append(params.Messages, openai.ToolMessage(call.Text, assistant.CallID(&call)))
		}
	}
	return params
}

func openAIError(err error) error {
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		return refusal(failure.StatusCode, failure.RawJSON())
	}
	return err
}
