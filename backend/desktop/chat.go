package desktop

import (
	"context"
	"errors"
	"net/url"

	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/chat"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Chat is the chat screen, and the transcripts that routines show too.
type Chat struct{ app *App }

// Find lists a workspace's chats that hold some text.
func (c *Chat) Find(workspace, text string, limit int) ([]store.Conversation, error) {
	return c.app.assistant.Chats.Find(workspace, text, limit)
}

// Transcript returns the end of a chat, or of a routine's run.
func (c *Chat) Transcript(id string, from int) (assistant.Transcript, error) {
	transcript, err := c.app.assistant.Runner.Transcript(id, from)
	for i, message := range transcript.Messages {
		if message.Role != store.FromUser {
			transcript.Messages[i].Text = present.Escape(message.Text)
		}
	}
	return transcript, err
}

// Call returns a call with its arguments and result, made safe to show.
func (c *Chat) Call(id string, seq int64) (store.Message, error) {
	call, err := c.app.assistant.Runner.Message(id, seq)
	call.Arguments, call.Text = present.Escape(call.Arguments), present.Escape(call.Text)
	return call, err
}

// Draft returns the reply that is arriving. The event "streamed" says when to ask again.
func (c *Chat) Draft(id string) assistant.Draft {
	draft := c.app.assistant.Runner.Draft(id)
	draft.Text = present.Escape(draft.Text)
	return draft
}

// Send sends a message, and returns its chat's id.
func (c *Chat) Send(message chat.Outgoing) (string, error) {
	return c.app.assistant.Chats.Send(message)
}

// Stop ends the run of a chat or a routine.
func (c *Chat) Stop(id string) { c.app.assistant.Runner.Stop(id) }

// ProjectMode returns the mode of a new chat in a folder, if its project has one of its own.
func (c *Chat) ProjectMode(folder string) string { return string(c.app.service.Rules.OwnMode(folder)) }

// SetMode changes a chat's mode.
func (c *Chat) SetMode(id, mode string) error {
	return c.app.assistant.Chats.SetMode(id, action.Mode(mode))
}

// Rename gives a chat another title.
func (c *Chat) Rename(id, title string) error { return c.app.assistant.Chats.Rename(id, title) }

// Delete erases a chat.
func (c *Chat) Delete(id string) error { return c.app.assistant.Chats.Delete(id) }

// OpenLink opens a link that the person clicked. A model wrote it, so it may only be a web page.
func (c *Chat) OpenLink(address string) error {
	link, err := url.Parse(address)
	if err != nil || link.Scheme != "https" && link.Scheme != "http" {
		return errors.New("only web links can be opened")
	}
	c.app.shell.OpenBrowser(link.String())
	return nil
}

// Models is the set-up of language models.
type Models struct{ app *App }

// List returns the user's models.
func (m *Models) List() ([]store.Model, error) { return m.app.assistant.Runner.Models.List() }

// Offered asks an endpoint for its models.
func (m *Models) Offered(endpoint assistant.Endpoint) ([]store.Model, error) {
	return m.app.assistant.Runner.Models.Offered(context.Background(), endpoint)
}

// Add tests a model, saves it and returns its id.
func (m *Models) Add(endpoint assistant.Endpoint, model store.Model) (string, error) {
	return m.app.assistant.Runner.Models.Add(context.Background(), endpoint, model)
}

// Remove forgets a model and its key.
func (m *Models) Remove(id string) error { return m.app.assistant.Runner.Models.Remove(id) }
