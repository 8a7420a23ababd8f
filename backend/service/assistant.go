package service

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/chat"
	"byleave/backend/classify/place"
	"byleave/backend/present"
	"byleave/backend/routine"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Assistant is the chat and the routines, with what only the person may do to them.
type Assistant struct {
	Runner   *assistant.Runner
	Chats    chat.Chats
	Routines *routine.Routines

	service *Service
	// modeMu keeps a message from restoring a mode that has just been changed.
	modeMu sync.Mutex
}

// StartAssistant starts the chat and the routines. They stop when the service closes.
func (s *Service) StartAssistant(dial assistant.Dial) (*Assistant, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	runner := &assistant.Runner{
		Store: s.store, Gate: s.Gate, Connectors: s.Connectors, Home: home, Changed: s.Changed, Streamed: &watch.Signal{},
		Models: &assistant.Models{Store: s.store, Gate: s.Gate, Vault: s.vault, Changed: s.Changed, Dial: dial},
	}
	if err := runner.Open(); err != nil {
		return nil, err
	}
	a := &Assistant{Runner: runner, Chats: chat.Chats{Runner: runner}, Routines: &routine.Routines{Runner: runner}, service: s}
	ctx, stop := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { a.Routines.Follow(ctx) })
	s.undo = append(s.undo, func() error {
		stop()
		following.Wait()
		runner.Close()
		return nil
	})
	return a, nil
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
func (a *Assistant) Send(message Outgoing) (string, error) {
	a.modeMu.Lock()
	defer a.modeMu.Unlock()
	if _, err := a.Runner.Models.Get(message.ModelID); err != nil {
		return "", err
	}
	job, err := a.chatOf(message)
	if err != nil {
		return "", err
	}
	job.Conversation.ModelID = message.ModelID
	a.resume(&job)
	if err = a.Runner.Start(job, message.Text); err != nil && message.Chat == "" {
		a.service.Gate.EndSession(new(job.Caller()))
	}
	return job.Conversation.ID, err
}

func (a *Assistant) chatOf(message Outgoing) (assistant.Job, error) {
	if message.Chat != "" {
		return a.Chats.Open(message.Chat)
	}
	folder, err := a.placeOf(message.Folder, message.Workspace)
	if err != nil {
		return assistant.Job{}, err
	}
	mode, err := a.service.Desk.DefaultMode()
	if message.Mode != "" {
		mode, err = a.service.Gate.PermittedMode(action.Mode(message.Mode))
	}
	return a.Chats.New(message.Text, folder, message.Workspace, mode), err
}

// placeOf checks a workspace and a typed folder, either of which may be empty, and returns the folder's path.
func (a *Assistant) placeOf(typed, workspace string) (string, error) {
	if workspace != "" && !slices.Contains(a.service.Standing().Workspaces, workspace) {
		return "", fmt.Errorf("there is no workspace named %s", present.Brief(workspace, 100))
	}
	if strings.TrimSpace(typed) == "" {
		return "", nil
	}
	folder := a.service.Desk.Folder(typed)
	if !place.IsDir(folder) {
		return "", fmt.Errorf("there is no folder at %s", present.EscapeLine(folder))
	}
	return folder, nil
}

func (a *Assistant) resume(job *assistant.Job) {
	id := job.Conversation.ID
	a.service.Desk.Resume(new(job.Caller()), job.Conversation.Mode, func(mode action.Mode) error {
		return a.Runner.Save(func(tx *store.Tx) { tx.SetChatMode(id, mode) })
	})
}

// SetChatMode changes the mode that a chat keeps, for its later actions.
func (a *Assistant) SetChatMode(id string, picked action.Mode) error {
	a.modeMu.Lock()
	defer a.modeMu.Unlock()
	job, err := a.Chats.Open(id)
	if err == nil {
		job.Conversation.Mode, err = a.service.Gate.PermittedMode(picked)
	}
	if err == nil {
		err = a.Runner.Save(func(tx *store.Tx) { tx.SetChatMode(id, job.Conversation.Mode) })
	}
	if err == nil {
		a.resume(&job)
	}
	return err
}

// SaveRoutine checks where a routine works, and stores it.
func (a *Assistant) SaveRoutine(r store.Routine, confirmed bool) (id string, err error) {
	if r.Folder, err = a.placeOf(r.Folder, r.Workspace); err != nil {
		return "", err
	}
	return a.Routines.Save(r, confirmed)
}
