//go:build agents && linux

package agents

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// step is a tool call for the model to make. Its input is text for a free-form tool.
type step struct {
	tool  string
	input any
}

// model is a language model that makes its steps one to a turn, and then says that it is done.
type model struct {
	url   string
	steps []step

	mu sync.Mutex
	// told holds what the client said of each step that has been made.
	told []string
}

// protocol is one provider's way of talking to a model.
type protocol struct {
	// results finds the results of tool calls in a request.
	results string
	// events are the streamed reply: a call or, with no step, some text.
	events func(id string, s *step) []object
}

var protocols = map[string]protocol{
	"/messages":              {`messages.#.content.#(type=="tool_result")#|@flatten`, anthropicEvents},
	"/responses":             {`input.#(type%"*_call_output")#`, responsesEvents},
	"/chat/completions":      {`messages.#(role=="tool")#`, chatEvents},
	":streamGenerateContent": {`contents.#.parts.#.functionResponse|@flatten`, geminiEvents},
}

func newModel(t testing.TB, steps []step) *model {
	m := &model{steps: steps}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	for suffix, p := range protocols {
		if !strings.HasSuffix(r.URL.Path, suffix) {
			continue
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range p.events(m.next(p, gjson.ParseBytes(body))) {
			if name, named := event["type"]; named {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
		return
	}
	http.NotFound(w, r)
}

// next picks the step that follows the results in a request. A request with no tools is for a title or the like.
func (m *model) next(p protocol, request gjson.Result) (id string, s *step) {
	if len(request.Get(`[tools,input.#.tools]|@flatten:{"deep":true}`).Array()) == 0 {
		return "aside", nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.told = nil
	for _, result := range request.Get(p.results).Array() {
		m.told = append(m.told, result.Raw)
	}
	if made := len(m.told); made < len(m.steps) {
		return fmt.Sprint("call_", made), &m.steps[made]
	}
	return "end", nil
}

func (m *model) results() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.told
}

func anthropicEvents(id string, s *step) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if s != nil {
		block, stop = object{"type": "tool_use", "id": id, "name": s.tool, "input": object{}}, "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": encode(s.input)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responsesEvents(id string, s *step) []object {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": "done"}}}
	if s != nil {
		item = object{"type": "function_call", "call_id": id, "name": s.tool, "arguments": encode(s.input)}
		if text, isFreeForm := s.input.(string); isFreeForm {
			item = object{"type": "custom_tool_call", "call_id": id, "name": s.tool, "input": text}
		} else if namespace, name, found := strings.Cut(s.tool, "/"); found {
			item["namespace"], item["name"] = namespace, name
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

func chatEvents(id string, s *step) []object {
	delta, finish := object{"content": "done"}, "stop"
	if s != nil {
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": s.tool, "arguments": encode(s.input)}}
		delta, finish = object{"tool_calls": []object{call}}, "tool_calls"
	}
	return []object{{"id": id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}}
}

func geminiEvents(id string, s *step) []object {
	part := object{"text": "done"}
	if s != nil {
		part = object{"functionCall": object{"id": id, "name": s.tool, "args": s.input}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
