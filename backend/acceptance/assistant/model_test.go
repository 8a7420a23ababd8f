package assistant

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/assistant"
	"byleave/backend/assistant/provider"
	"byleave/backend/chat"
	"byleave/backend/rpc"
	"byleave/backend/service"
	"byleave/backend/store"
)

// call is a tool's name and its arguments, which need not be JSON.
type call [2]string

func command(text string) call {
	return call{"run_command", `{"command":` + string(rpc.Encode(text)) + `}`}
}

// machine has an assistant whose model makes the queued calls, and then says OK.
type machine struct {
	*rig.Machine
	*service.Assistant
	format, model string

	mu      sync.Mutex
	queue   [][]call
	body    []byte
	headers http.Header
}

func newMachine(t *testing.T, format string) *machine {
	t.Helper()
	m := &machine{Machine: rig.New(t), format: format}
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID"} {
		t.Setenv(name, "from-the-environment")
	}
	endpoint := httptest.NewServer(m)
	t.Cleanup(endpoint.Close)
	m.restart()
	var err error
	m.model, err = m.Runner.Models.Add(t.Context(), assistant.Endpoint{Provider: format, Address: endpoint.URL}, store.Model{Name: "scripted"})
	rig.Must(t, err)
	return m
}

func (m *machine) restart() {
	var err error
	m.Assistant, err = m.Start().StartAssistant(provider.Dial)
	rig.Must(m.T, err)
}

func (m *machine) script(calls ...call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue = append(m.queue, calls)
}

func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.body, _ = io.ReadAll(r.Body)
	m.headers = r.Header
	var calls []call
	if len(m.queue) > 0 {
		calls, m.queue = m.queue[0], m.queue[1:]
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if m.format == assistant.OpenAI {
		const chunk = "data: {\"choices\":[%s]}\n\n"
		fmt.Fprintf(w, chunk, `{"delta":{"content":"OK"}}`)
		for i, c := range calls {
			// Every call has the index 0, as from some local servers.
			fmt.Fprintf(w, chunk, fmt.Sprintf(`{"delta":{"tool_calls":[{"index":0,"id":"%d","function":{"name":%q,"arguments":%s}}]}}`, i, c[0], rpc.Encode(c[1])))
		}
		fmt.Fprintf(w, chunk, `{"delta":{},"finish_reason":"stop"}`)
		return
	}
	event := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", kind, fmt.Sprintf(format, args...))
	}
	event("content_block_start", `"index":0,"content_block":{"type":"thinking"}`)
	event("content_block_delta", `"index":0,"delta":{"type":"signature_delta","signature":"sealed"}`)
	event("content_block_start", `"index":1,"content_block":{"type":"text","text":"OK"}`)
	for i, c := range calls {
		event("content_block_start", `"index":%d,"content_block":{"type":"tool_use","name":%q,"input":{}}`, i+2, c[0])
		event("content_block_delta", `"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, i+2, rpc.Encode(c[1]))
	}
	event("message_delta", `"delta":{"stop_reason":"end_turn"}`)
}

// chat starts a chat in the project whose model makes these calls.
func (m *machine) chat(mode string, calls ...call) string {
	m.T.Helper()
	m.script(calls...)
	id, err := m.Chats.Send(chat.Outgoing{Text: "Go", ModelID: m.model, Folder: m.Project, Mode: mode})
	rig.Must(m.T, err)
	return id
}

// ended waits for a run to end, and returns its messages of one role.
func (m *machine) ended(id, role string) (messages []store.Message) {
	m.T.Helper()
	rig.Eventually(m.T, "the run to end", func() bool {
		transcript, err := m.Runner.Transcript(id, -1)
		return err == nil && transcript.Conversation.Status != store.Running
	})
	all, err := m.Runner.Store.Messages(id, 1000)
	rig.Must(m.T, err)
	for _, message := range all {
		if message.Role == role {
			messages = append(messages, message)
		}
	}
	return messages
}
