package assistant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	// mostRecalled bounds the messages that are read for a run, so a long chat costs no more than this.
	mostRecalled = 2000
	// usualInput is assumed of a model that does not say, in tokens. One that takes less refuses, and is sent less.
	usualInput = 128_000
	// bytesPerToken is low, to leave room for the tools and the reply.
	bytesPerToken = 3

	longestResult = 32 << 10
	// shortestResult is the least that trimming leaves of a result: enough to say how the call ended.
	shortestResult = 400
)

func budgetOf(model store.Model) int {
	return int(cmp.Or(model.InputLimit, usualInput)) * bytesPerToken
}

// Redacted returns a call as it is stored. Only the run that made it knows its secrets.
func Redacted(call *store.Message) *store.Message {
	stored := *call
	stored.Arguments, stored.Text = present.RedactCall(call.Tool, call.Arguments, call.Text)
	return &stored
}

// turnsOf groups stored messages as the model sent them, starting at one of the user's.
func turnsOf(messages []store.Message) (turns []Turn) {
	for _, m := range messages {
		switch {
		case m.Role == store.FromUser || m.Role == store.FromModel && turns != nil:
			turns = append(turns, Turn{FromUser: m.Role == store.FromUser, Text: m.Text})
		case m.Role == store.Call && turns != nil:
			last := &turns[len(turns)-1]
			m.Text = cmp.Or(m.Text, "Its result was lost. It may or may not have taken effect.")
			last.Calls = append(last.Calls, m)
		}
	}
	return turns
}

func sizeOf(turns []Turn) (size int) {
	for _, turn := range turns {
		size += len(turn.Text)
		for _, call := range turn.Calls {
			size += len(call.Arguments) + len(call.Text)
		}
	}
	return size
}

// fit trims a conversation towards a budget: first its oldest exchanges, then the results of the
// last, oldest first. That exchange keeps all its calls, so the model knows what it has already done.
func fit(turns []Turn, budget int) (_ []Turn, whole bool) {
	size := sizeOf(turns)
	if size <= budget {
		return turns, true
	}
	start := 0
	for i := 1; i < len(turns) && size > budget; i++ {
		if turns[i].FromUser {
			size, start = size-sizeOf(turns[start:i]), i
		}
	}
	turns = slices.Clone(turns[start:])
	for i := 0; i < len(turns) && size > budget; i++ {
		turns[i].Calls = slices.Clone(turns[i].Calls)
		for j := range turns[i].Calls {
			call := &turns[i].Calls[j]
			shorter := clip(call.Text, max(shortestResult, len(call.Text)-(size-budget)))
			size, call.Text = size-len(call.Text)+len(shorter), shorter
		}
	}
	return turns, false
}

// clip keeps the start and the end of a text, within limit bytes.
func clip(text string, limit int) string {
	if len(text) > limit {
		const roomForNote = 50
		half := (limit - roomForNote) / 2
		text = text[:half] + gap(len(text)-2*half) + text[len(text)-half:]
	}
	return strings.ToValidUTF8(text, "?")
}

func gap(bytes int) string { return fmt.Sprintf("\n[… %d bytes left out …]\n", bytes) }
