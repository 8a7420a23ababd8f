// Package chat keeps the user's chats with the assistant. It cannot set a
// session's mode: like any caller, it can only ask.
package chat

import (
	"errors"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	mostSteps    = 100
	longestTitle = 80

	instructions = "Call tools without asking for leave in words: Byleave shows the user a card where one is needed. " +
		"When the user wants always to be asked about a tool, or never to have it used, call restrict. Answer in Markdown."
)

// Chats are those of whoever is signed in, in the active organization.
type Chats struct{ Runner *assistant.Runner }

// New returns the job of a chat that its first message will create.
func (c Chats) New(firstMessage, folder, workspace string, mode action.Mode) assistant.Job {
	return c.job(store.Conversation{ID: uuid.NewString(), Title: titleOf(firstMessage), Folder: folder, Workspace: workspace, Mode: mode})
}

// Open returns the job of a chat that exists.
func (c Chats) Open(id string) (job assistant.Job, err error) {
	job = c.job(store.Conversation{})
	job.Conversation, err = c.Runner.Store.Conversation(job.Who, id)
	if job.Conversation.RoutineID != "" {
		return assistant.Job{}, errors.New("that is a routine's run, not a chat")
	}
	return job, err
}

func (c Chats) job(chat store.Conversation) assistant.Job {
	return assistant.Job{Who: c.Runner.Who(), Conversation: chat, Agent: "Chat", Instructions: instructions, Steps: mostSteps}
}

func titleOf(text string) string {
	return present.EscapeLine(present.Clip(strings.Join(strings.Fields(text), " "), longestTitle))
}

// Find returns a workspace's chats that hold some text, newest first.
func (c Chats) Find(workspace, text string, limit int) ([]store.Conversation, error) {
	return c.Runner.Store.Chats(c.Runner.Who(), workspace, strings.TrimSpace(text), limit)
}

// Rename gives a chat another title.
func (c Chats) Rename(id, title string) error {
	if _, err := c.Open(id); err != nil {
		return err
	}
	if title = titleOf(title); title == "" {
		return errors.New("a chat needs a title")
	}
	return c.Runner.Save(func(tx *store.Tx) { tx.RenameChat(id, title) })
}

// Delete stops a chat, ends its session and erases it.
func (c Chats) Delete(id string) error {
	job, err := c.Open(id)
	if err != nil {
		return err
	}
	c.Runner.Stop(id)
	c.Runner.Gate.EndSession(new(job.Caller()))
	return c.Runner.Save(func(tx *store.Tx) { tx.RemoveChat(id) })
}
