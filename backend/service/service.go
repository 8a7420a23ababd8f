// Package service assembles one gate for either front, the window or the
// terminal. It owns signing in and out, and switching organization.
package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/gateway"
	"byleave/backend/httpside"
	"byleave/backend/org"
	"byleave/backend/rewind"
	"byleave/backend/rules"
	"byleave/backend/socket"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// ErrRunning is returned when another gate has the data folder.
var ErrRunning = errors.New("another Byleave is already running")

// Front is where a person answers.
type Front string

// The fronts.
const (
	Window   Front = "window"
	Terminal Front = "terminal"
	// NoFront refuses whatever would ask.
	NoFront Front = "none"
)

// Options configure a service.
type Options struct {
	// Folder is the data folder.
	Folder string
	Front  Front
	// Mode, if set, is the mode of new sessions whatever the settings say.
	Mode action.Mode
	// Show brings the window forward at a page.
	Show func(page string)
}

// Service is a running gate, as the person's side sees it.
type Service struct {
	Gate           *gate.Gate
	Desk           *gate.Desk
	Rules          *rules.Book
	Activity       audit.Reader
	LogKeeper      *audit.Keeper
	Rewinder       *rewind.Rewinder
	Connectors     *connector.Manager
	HTTP           *httpside.Side
	Policies       *org.Policies
	Administration *org.Administration
	// Changed fires when anything that the person sees changes.
	Changed *watch.Signal

	store     *store.Store
	vault     *account.Vault
	providers *org.Providers
	// life ends when the service closes.
	life context.Context
	// closers holds what Close must do, last first.
	closers []func() error
}

// Start opens a data folder and begins answering on its socket.
func Start(opts Options) (_ *Service, err error) {
	s := &Service{Changed: &watch.Signal{}, vault: account.NewVault(opts.Folder)}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if err := s.claim(opts.Folder); err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	device, err := account.DeviceID()
	if err != nil {
		return nil, err
	}
	if s.store, err = store.Open(opts.Folder); err != nil {
		return nil, err
	}
	s.closers = append(s.closers, s.store.Close)
	if err := account.EnsureFirstUser(s.store); err != nil {
		return nil, err
	}
	log, err := audit.Open(s.store, opts.Folder)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, log.Close)
	rulesChanged := &watch.Signal{}
	s.Rules, err = rules.Open(rules.Options{
		Store: s.store, Log: log, Device: device, Home: home, DataDir: opts.Folder, Mode: opts.Mode, Changed: s.Changed, RulesChanged: rulesChanged,
	})
	if err != nil {
		return nil, err
	}
	s.Gate, s.Desk = gate.New(gate.Options{
		Store: s.store, Rules: s.Rules, Log: log, Home: home, DataDir: opts.Folder, Unattended: opts.Front == NoFront, Changed: s.Changed,
	})
	s.Rules.TestSandbox = s.Gate.TestSandbox
	s.Activity, s.LogKeeper = log.Reader(s.Gate.Who), &audit.Keeper{Log: log, Duty: s.Rules.LogDuty}
	s.Rewinder = &rewind.Rewinder{Gate: s.Gate, Desk: s.Desk, Rules: s.Rules, Log: log, Home: home, Changed: s.Changed}
	s.Connectors = connector.NewManager(connector.Options{
		Store: s.store, Gate: s.Gate, Rules: s.Rules, Vault: s.vault, Changed: s.Changed, ToolsChanged: rulesChanged,
	})
	s.closers = append(s.closers, func() error { s.Connectors.Close(); return nil })
	s.providers = &org.Providers{Book: s.Rules, Store: s.store, Vault: s.vault, SignOut: s.signOut}
	s.Policies = &org.Policies{Book: s.Rules, Store: s.store, Providers: s.providers, Changed: s.Changed}
	s.Administration = &org.Administration{Book: s.Rules, Store: s.store, Vault: s.vault, Installed: s.Connectors.Installed}
	s.Rules.AfterGovern = s.Connectors.Reload
	if err := s.Rules.Settle(); err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() error { s.Desk.Close(); return nil })
	s.startBackground(rulesChanged)
	return s, s.listen(opts, &gateway.Gateway{Gate: s.Gate, Connectors: s.Connectors, ToolsChanged: rulesChanged})
}

func (s *Service) startBackground(rulesChanged *watch.Signal) {
	var end context.CancelFunc
	s.life, end = context.WithCancel(context.Background())
	changed, unwatch := rulesChanged.Listen()
	var running sync.WaitGroup
	running.Go(func() { s.Policies.Follow(s.life, changed) })
	running.Go(func() { s.LogKeeper.Run(s.life) })
	running.Go(func() { s.Rewinder.Tend(s.life) })
	s.closers = append(s.closers, func() error {
		end()
		// Nothing may wait for an unlock dialog that nobody answers.
		s.vault.Close()
		running.Wait()
		unwatch()
		return nil
	})
}

// claim makes the data folder private, and takes its lock.
func (s *Service) claim(folder string) error {
	unusable := func(err error) error { return fmt.Errorf("cannot use the data folder %s: %w", folder, err) }
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return unusable(err)
	}
	if err := makePrivate(folder); err != nil {
		return unusable(err)
	}
	lock := flock.New(filepath.Join(folder, "byleave.lock"))
	// A gate that was killed while it started a server holds the lock a moment longer, through that child.
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w with the data folder %s", ErrRunning, folder)
	} else if err != nil {
		return unusable(err)
	}
	s.closers = append(s.closers, lock.Unlock)
	return nil
}

func (s *Service) listen(opts Options, mcp *gateway.Gateway) (err error) {
	if s.HTTP, err = httpside.Start(s.store, s.Rules, mcp, s.Changed); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { s.HTTP.Close(); return nil })
	listener, err := socket.Listen(opts.Folder)
	if err != nil {
		return err
	}
	server := &socket.Server{Gate: s.Gate, Log: s.Activity, Gateway: mcp, Connectors: s.Connectors, Undoer: s.Rewinder, Front: string(opts.Front), Show: opts.Show, DataDir: opts.Folder}
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(ctx, listener) })
	s.closers = append(s.closers, func() error {
		// Cards end first, so that their callers hear why.
		s.Desk.Close()
		stop()
		serving.Wait()
		return nil
	})
	return nil
}

// Close cancels waiting cards, stops the connectors and releases the data folder.
func (s *Service) Close() error {
	var errs []error
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer())
	}
	s.closers = nil
	return errors.Join(errs...)
}
