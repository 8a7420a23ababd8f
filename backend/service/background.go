package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"byleave/backend/present"
	"byleave/backend/store"
	"byleave/backend/watch"
)

const (
	// upkeepAfter lets a burst of decisions pass before the log is indexed and exported.
	upkeepAfter = time.Second
	// idleUpkeepEvery applies retention while nothing is happening.
	idleUpkeepEvery = 6 * time.Hour
	retryUpkeepIn   = time.Minute
)

func (s *Service) startBackground(rulesChanged *watch.Signal) {
	var end context.CancelFunc
	s.life, end = context.WithCancel(context.Background())
	changed, unwatch := rulesChanged.Listen()
	var running sync.WaitGroup
	running.Go(func() { s.Policies.follow(s.life, changed) })
	running.Go(func() { s.keepLog(s.life) })
	s.undo = append(s.undo, func() error {
		end()
		// Nothing may wait for an unlock dialog that nobody answers.
		s.vault.Close()
		running.Wait()
		unwatch()
		return nil
	})
}

// keepLog looks after the log until ctx ends: a moment after it grows, and now and then.
func (s *Service) keepLog(ctx context.Context) {
	for pause := upkeepAfter; ; {
		var grew <-chan struct{}
		if pause > upkeepAfter {
			grew = s.store.Untended()
		}
		select {
		case <-ctx.Done():
			return
		case <-grew:
			pause = upkeepAfter
			continue
		case <-time.After(pause):
		}
		done, err := s.TendLog(ctx)
		switch {
		case err != nil:
			pause = retryUpkeepIn
		case done:
			pause = idleUpkeepEvery
		default:
			pause = upkeepAfter
		}
	}
}

// TendLog indexes the log, exports it for the organization, and applies retention. It reports whether all is indexed.
func (s *Service) TendLog(ctx context.Context) (done bool, err error) {
	s.upkeepMu.Lock()
	defer s.upkeepMu.Unlock()
	done, err = s.store.IndexLog(ctx)
	// Rows that are owed to an organization are kept until it has them.
	if err = errors.Join(err, s.exportForOrganization()); err == nil {
		err = s.applyRetention(ctx)
	}
	s.upkeepProblem.Store(&err)
	s.store.Grown.Notify()
	return done, err
}

func (s *Service) applyRetention(ctx context.Context) error {
	days, err := s.Desk.Retention()
	if days == 0 {
		return err
	}
	removed, err := s.store.PruneLog(ctx, time.Now().AddDate(0, 0, -days).UnixMilli())
	if removed == 0 {
		return err
	}
	entry := s.Gate.Governance().Changed("Byleave", "Removed "+present.Count(int(removed), "row")+" older than "+present.Count(days, "day")+" from the log")
	return errors.Join(err, s.store.Update(func(tx *store.Tx) { tx.Log(entry) }))
}

// LogProblem returns what last went wrong in looking after the log, if it still does.
func (s *Service) LogProblem() error {
	if problem := s.upkeepProblem.Load(); problem != nil {
		return *problem
	}
	return nil
}

// AwaitActivity returns once the log has changed, or ctx has ended.
func (s *Service) AwaitActivity(ctx context.Context, after int64) int64 {
	grown, stop := s.store.Grown.Listen()
	defer stop()
	if s.store.LastSeq() == after {
		select {
		case <-grown:
		case <-ctx.Done():
		case <-s.life.Done():
		}
	}
	return s.store.LastSeq()
}
