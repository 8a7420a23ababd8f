package service

import (
	"context"
	"os"
	"sync"

	"byleave/backend/assistant"
	"byleave/backend/chat"
	"byleave/backend/routine"
	"byleave/backend/watch"
)

// Assistant is the chat and the routines.
type Assistant struct {
	Runner   *assistant.Runner
	Chats    chat.Chats
	Routines *routine.Routines
}

// StartAssistant starts the chat and the routines. They stop when the service closes.
func (s *Service) StartAssistant(dial assistant.Dial) (*Assistant, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	runner := &assistant.Runner{
		Store: s.store, Gate: s.Gate, Connectors: s.Connectors, Home: home, Changed: s.Changed, Streamed: &watch.Signal{},
		Models: &assistant.Models{Store: s.store, Gate: s.Gate, Vault: s.vault, Commit: s.Rules.Commit, Dial: dial},
	}
	if err := runner.Open(); err != nil {
		return nil, err
	}
	a := &Assistant{
		Runner: runner, Chats: chat.Chats{Runner: runner, Desk: s.Desk, Rules: s.Rules},
		Routines: &routine.Routines{Runner: runner, Desk: s.Desk, Rules: s.Rules},
	}
	ctx, stop := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { a.Routines.Follow(ctx) })
	s.closers = append(s.closers, func() error {
		stop()
		following.Wait()
		runner.Close()
		return nil
	})
	return a, nil
}
