//go:build bench

package bench

import (
	"fmt"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/assistant/provider"
	"byleave/backend/store"
)

func BenchmarkChats(b *testing.B) {
	var open, search []contender
	for _, messages := range []int{500, 5000} {
		m, _ := newMachine(b)
		a, err := m.Start().StartAssistant(provider.Dial)
		rig.Must(b, err)
		job := assistant.Job{Who: m.Gate.Who(), Conversation: store.Conversation{ID: "long", Title: "A long chat", Mode: action.ModeManual}}
		rig.Must(b, a.Runner.Save(func(tx *store.Tx) {
			tx.BeginRun(job.Who, &job.Conversation)
			for i := range messages {
				tx.AddMessage(job.Conversation.ID, &store.Message{Seq: int64(i + 1), Role: store.FromUser, Text: prose(600)})
			}
		}))
		name := fmt.Sprint(messages, " messages")
		open = append(open, timed(name, func() {
			_, err := a.Runner.Transcript(job.Conversation.ID, -60)
			rig.Must(b, err)
		}))
		search = append(search, timed(name, func() {
			_, err := a.Chats.Find("", "absent", 50)
			rig.Must(b, err)
		}))
	}
	compare("chat, last page", "ms", 30, open...)
	compare("chat, search with no match", "ms", 30, search...)
}
