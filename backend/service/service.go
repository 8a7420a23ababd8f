// Package service assembles one gate for either front, the window or the
// terminal. It owns signing in and out, and switching organization.
package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/gate"
	"byleave/backend/gateway"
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
	Connectors     *connector.Manager
	HTTP           *HTTPSide
	Policies       *Policies
	Administration Administration
	// Changed fires when anything that the person sees changes.
	Changed *watch.Signal

	store *store.Store
	vault *account.Vault
	// life ends when the service closes.
	life context.Context
	// tokensMu guards a provider's tokens, and is taken before identityMu. cancelSignIn ends the sign-in under way.
	tokensMu     sync.Mutex
	cancelSignIn atomic.Pointer[context.CancelFunc]
	// identityMu orders changes of who is signed in, and of policies.
	identityMu sync.Mutex
	// upkeepMu admits one TendLog at a time. upkeepProblem is how the last one ended.
	upkeepMu      sync.Mutex
	upkeepProblem atomic.Pointer[error]
	// undo holds what Close must do, last first.
	undo []func() error
}

// Start opens a data folder and begins answering on its socket.
func Start(opts Options) (_ *Service, err error) {
	s := &Service{Changed: &watch.Signal{}, vault: account.NewVault(opts.Folder)}
	s.Policies, s.Administration = &Policies{service: s}, Administration{s}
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
	s.undo = append(s.undo, s.store.Close)
	if err := account.EnsureFirstUser(s.store); err != nil {
		return nil, err
	}
	toolsChanged := &watch.Signal{}
	s.Gate, s.Desk, err = gate.New(gate.Options{
		Store: s.store, Device: device, Home: home, DataDir: opts.Folder, Mode: opts.Mode,
		Unattended: opts.Front == NoFront, Changed: s.Changed, RulesChanged: toolsChanged,
	})
	if err != nil {
		return nil, err
	}
	s.Connectors = connector.NewManager(connector.Options{
		Store: s.store, Gate: s.Gate, Vault: s.vault, Changed: s.Changed, ToolsChanged: toolsChanged,
	})
	s.undo = append(s.undo, func() error { s.Connectors.Close(); return nil })
	if err := s.settleLocked(); err != nil {
		return nil, err
	}
	s.startBackground(toolsChanged)
	return s, s.listen(opts, &gateway.Gateway{Gate: s.Gate, Connectors: s.Connectors, ToolsChanged: toolsChanged})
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
	s.undo = append(s.undo, lock.Unlock)
	return nil
}

func (s *Service) listen(opts Options, mcp *gateway.Gateway) error {
	if err := s.startHTTP(mcp); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { s.HTTP.close(); return nil })
	listener, err := socket.Listen(opts.Folder)
	if err != nil {
		return err
	}
	server := &socket.Server{Gate: s.Gate, Gateway: mcp, Connectors: s.Connectors, Front: string(opts.Front), Show: opts.Show}
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(ctx, listener) })
	s.undo = append(s.undo, func() error {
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
	for i := len(s.undo) - 1; i >= 0; i-- {
		errs = append(errs, s.undo[i]())
	}
	s.undo = nil
	return errors.Join(errs...)
}
