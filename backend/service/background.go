package service

import (
	"context"
	"sync"

	"byleave/backend/watch"
)

func (s *Service) startBackground(rulesChanged *watch.Signal) {
	var end context.CancelFunc
	s.life, end = context.WithCancel(context.Background())
	changed, unwatch := rulesChanged.Listen()
	var following sync.WaitGroup
	following.Go(func() { s.Policies.follow(s.life, changed) })
	s.undo = append(s.undo, func() error {
		end()
		following.Wait()
		unwatch()
		return nil
	})
}
