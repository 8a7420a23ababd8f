// Package chat keeps the user's chats with the assistant. It is on the person's
// side: it sets a chat's mode, and the assistant is given only the chat's session.
package chat

import (
	"cmp"
	"errors"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
)

const (
	mostSteps    = 100
	longestTitle = 80

	instructions = "Call tools without asking for leave in words: Byleave shows the user a card where one is needed. " +
		"When the user wants always to be asked about a tool, or never to have it used, call restrict. Answer in Markdown."
)

// Chats are those of whoever is signed in, in the active organization.
type Chats struct {
	Runner *assistant.Runner
	Desk   *gate.Desk
	Rules  *rules.Book
}

// Outgoing is a message to a chat. With no Text, the chat carries on after a failure.
type Outgoing struct {
	// Chat is empty for a new one, which takes Folder, Workspace and Mode. With no Mode, it takes that of new sessions.
	Chat      string `json:"chat"`
	Text      string `json:"text"`
	ModelID   string `json:"modelId"`
	Folder    string `json:"folder"`
	Workspace string `json:"workspace"`
	Mode      string `json:"mode"`
}

// Send starts the answer to a message, and returns the chat's id.
func (c Chats) Send(message Outgoing) (string, error) {
	if _, err := c.Runner.Models.Get(message.ModelID); err != nil {
		return "", err
	}
	open := c.resume
	if message.Chat == "" {
		open = func(string) (assistant.Job, error) { return c.begin(message) }
	}
	job, err := open(message.Chat)
	if job.Conversation.ModelID = message.ModelID; err == nil {
		err = c.Runner.Start(job, message.Text)
	}
	if err != nil && message.Chat == "" && job.Session != nil {
		job.Session.End()
	}
	return job.Conversation.ID, err
}

// begin returns the job of a chat that its first message will create.
func (c Chats) begin(first Outgoing) (job assistant.Job, err error) {
	state := c.Rules.Current()
	job = c.job(store.Conversation{ID: uuid.NewString(), Title: titleOf(first.Text), Workspace: first.Workspace, Mode: cmp.Or(c.Rules.OwnMode(first.Folder), c.Rules.DefaultMode(state))})
	if job.Conversation.Folder, err = c.Rules.WorkPlace(first.Folder, first.Workspace); err != nil {
		return job, err
	}
	if err = c.host(&job); err != nil || first.Mode == "" {
		return job, cmp.Or(err, state.SettingsError())
	}
	mode, err := c.Rules.PermittedMode(action.Mode(first.Mode))
	if err == nil && mode != job.Conversation.Mode {
		job.Conversation.Mode, err = mode, c.Desk.SetSessionMode(job.Session.ID(), mode)
	}
	return job, err
}

// resume returns the job of a chat that exists, with its session.
func (c Chats) resume(id string) (assistant.Job, error) {
	job, err := c.Open(id)
	if err == nil {
		err = c.host(&job)
	}
	return job, err
}

func (c Chats) host(job *assistant.Job) (err error) {
	id := job.Conversation.ID
	job.Session, err = c.Desk.Host(job.Who, job.Caller(), gate.Hosting{
		Mode: job.Conversation.Mode, OfProject: job.Conversation.Mode == c.Rules.OwnMode(job.Conversation.Folder),
		SaveMode: func(tx *store.Tx, mode action.Mode) { tx.SetChatMode(id, mode) },
	})
	return err
}

// SetMode changes the mode that a chat keeps, for its later actions.
func (c Chats) SetMode(id string, mode action.Mode) error {
	job, err := c.resume(id)
	if err != nil {
		return err
	}
	return c.Desk.SetSessionMode(job.Session.ID(), mode)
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
	job, err := c.resume(id)
	if err != nil {
		return err
	}
	c.Runner.Stop(id)
	job.Session.End()
	return c.Runner.Save(func(tx *store.Tx) { tx.RemoveChat(id) })
}
