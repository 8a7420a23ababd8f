// Package gatetest opens a real store, log, rule book and gate in a temporary
// home, with no socket and no programs to build. Only tests import it.
package gatetest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// World is a home folder with a running gate.
type World struct {
	T testing.TB
	// Home holds Data, the data folder, and App, a git repository.
	Home, Data, App string
	// Device and Mode are read at each start. Mode is that of `byleave serve --mode`.
	Device string
	Mode   action.Mode

	Store *store.Store
	Log   *audit.Log
	Book  *rules.Book
	Gate  *gate.Gate
	Desk  *gate.Desk
}

// New makes a world and starts its gate.
func New(t testing.TB) *World {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	w := &World{T: t, Home: home, Data: filepath.Join(home, ".byleave"), Device: "device"}
	w.Must(errors.Join(err, os.Mkdir(w.Data, 0o700)))
	w.App = w.Repository("app")
	w.Start()
	t.Cleanup(w.Stop)
	return w
}

// Start opens the data folder, after stopping any gate that has it.
func (w *World) Start() {
	w.T.Helper()
	w.Stop()
	db, err := store.Open(w.Data)
	w.Must(err)
	w.Must(account.EnsureFirstUser(db))
	w.Log, err = audit.Open(db, w.Data)
	w.Must(err)
	changed := &watch.Signal{}
	w.Book, err = rules.Open(rules.Options{Store: db, Log: w.Log, Device: w.Device, Home: w.Home, DataDir: w.Data, Mode: w.Mode, Changed: changed, RulesChanged: &watch.Signal{}})
	w.Must(err)
	w.Store = db
	w.Gate, w.Desk = gate.New(gate.Options{Store: db, Rules: w.Book, Log: w.Log, Home: w.Home, DataDir: w.Data, Changed: changed})
}

// Stop closes the gate and its store.
func (w *World) Stop() {
	if db := w.Store; db != nil {
		w.Store = nil
		w.Desk.Close()
		w.Must(errors.Join(w.Log.Close(), db.Close()))
	}
}

// Must ends the test if there is an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Until waits for a condition to hold.
func (w *World) Until(what string, holds func() bool) {
	w.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatal("gave up waiting for " + what)
		}
	}
}

// Path makes a path absolute, starting from the home folder.
func (w *World) Path(name string) string { return action.FromHome(name, w.Home) }

// Write saves a file, making its folders.
func (w *World) Write(name, text string) {
	w.T.Helper()
	w.Must(errors.Join(os.MkdirAll(filepath.Dir(w.Path(name)), 0o700), os.WriteFile(w.Path(name), []byte(text), 0o600)))
}

// Git runs git in the home folder, away from the machine's own settings.
func (w *World) Git(args ...string) {
	w.T.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	git.Dir, git.Env = w.Home, []string{"HOME=" + w.Home, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	if said, err := git.CombinedOutput(); err != nil {
		w.T.Fatalf("git %v: %v\n%s", args, err, said)
	}
}

// Repository makes one, and returns its path.
func (w *World) Repository(name string) string {
	w.T.Helper()
	w.Git("init", "-q", name)
	return w.Path(name)
}

// govern commits a change of accounts as the person.
func (w *World) govern(cause string, prepare func(*org.Governance) (account.Change, error)) {
	w.T.Helper()
	w.Must(w.Book.Govern(func(v *org.Governance) (store.Change, error) {
		write, err := prepare(v)
		return store.Change{By: store.ByPerson, Cause: cause, Write: write}, err
	}))
}

// SignOut signs out.
func (w *World) SignOut() {
	w.govern("the user signed out", func(*org.Governance) (account.Change, error) { return (*store.Tx).SignOut, nil })
}

// SignIn signs in to the first account.
func (w *World) SignIn() {
	w.govern("", func(*org.Governance) (account.Change, error) { return account.SignIn(w.Store, "", "") })
}

// NewAccount makes another account, and signs in to it.
func (w *World) NewAccount() {
	w.govern("", func(*org.Governance) (account.Change, error) {
		return account.Add(store.User{ID: "second", Name: "second"}), nil
	})
}

// Organize makes an organization with a policy, and switches to it.
func (w *World) Organize(name, policy string) {
	w.T.Helper()
	w.govern(org.Switched, func(v *org.Governance) (account.Change, error) { return account.CreateOrganization(&v.State, name) })
	w.govern("", func(v *org.Governance) (account.Change, error) {
		o := v.Organization
		o.Policy = "organization = '" + name + "'\nversion = 1\n" + policy
		return func(tx *store.Tx) { tx.SaveOrganization(&o) }, nil
	})
}

// Switch makes an organization the active one.
func (w *World) Switch(name string) {
	w.govern(org.Switched, func(v *org.Governance) (account.Change, error) {
		to, err := account.FindOrganization(v.Mine(), name)
		return func(tx *store.Tx) { tx.Switch(v.User.ID, to.ID) }, err
	})
}

// Restrict adds one of the user's own rules.
func (w *World) Restrict(effect judge.Effect, target judge.Target, pattern string) {
	w.T.Helper()
	w.Must(w.Book.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: effect, Target: target, Pattern: pattern}))
}

// Command is a request from the session that began in a folder.
func (w *World) Command(folder, text string) *gate.Request {
	return &gate.Request{
		Caller: action.Caller{Agent: "Codex", Session: folder, Folder: w.Path(folder)},
		Action: action.Action{Kind: action.KindCommand, Command: text, Cwd: w.Path(folder)},
	}
}

// Act is Command for any other action.
func (w *World) Act(folder string, a action.Action) *gate.Request {
	req := w.Command(folder, "")
	a.Cwd = req.Action.Cwd
	req.Action = a
	return req
}

// Expect fails the test unless the gate would run, ask or refuse, as wanted.
func (w *World) Expect(want string, req *gate.Request) client.Check {
	w.T.Helper()
	got := w.Gate.Check(w.T.Context(), req, "")
	if a := &req.Action; got.Verdict != want {
		w.T.Errorf("%s%s%v in %s: got %s, want %s: %s", a.Command, a.Tool.Name, a.Files, a.Cwd, got.Verdict, want, got.Reason)
	}
	return got
}

// Pending is a request that was sent.
type Pending struct {
	w *World
	// Card is nil if it ended without one.
	Card *present.Card
	// Leave withdraws it.
	Leave   context.CancelFunc
	ended   chan struct{}
	outcome gate.Outcome
}

// Send starts a request, and returns at once.
func (w *World) Send(req *gate.Request) *Pending {
	ctx, leave := context.WithCancel(context.Background())
	p, g := &Pending{w: w, Leave: leave, ended: make(chan struct{})}, w.Gate
	go func() {
		defer close(p.ended)
		p.outcome = g.Ask(ctx, req)
	}()
	w.T.Cleanup(func() { leave(); <-p.ended })
	return p
}

// Ask starts a request, and returns once it has a card or has ended.
func (w *World) Ask(req *gate.Request) *Pending {
	shown := make(chan *present.Card, 1)
	req.Caller.Call = uuid.NewString()
	req.OnWait = func() {
		for _, card := range w.Desk.Cards() {
			if card.Call == req.Caller.Call {
				shown <- card
			}
		}
	}
	p := w.Send(req)
	select {
	case p.Card = <-shown:
	case <-p.ended:
	}
	return p
}

// Reply answers the card as it was first shown.
func (p *Pending) Reply(answer action.Answer) error {
	if p.Card == nil {
		return errors.New("there was no card; the request was " + string(p.outcome.Result))
	}
	return p.w.Desk.Answer(gate.Reply{ID: p.Card.ID, Digest: p.Card.Digest, Answer: answer})
}

// Ended reports whether the caller has had its answer.
func (p *Pending) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Outcome waits for the request to end.
func (p *Pending) Outcome() gate.Outcome {
	p.w.T.Helper()
	p.w.Until("the request to end", p.Ended)
	return p.outcome
}

// Answer sends a request that must get a card, and answers that.
func (w *World) Answer(answer action.Answer, req *gate.Request) {
	w.T.Helper()
	p := w.Ask(req)
	w.Must(p.Reply(answer))
	p.Outcome()
}

// Rows returns the log of whoever is or was last signed in, oldest first.
func (w *World) Rows() (rows []audit.Entry) {
	w.T.Helper()
	_, err := w.Log.Each(w.Book.Latest().LogUser, client.Filter{}, func(e *audit.Entry) error {
		rows = append(rows, *e)
		return nil
	})
	w.Must(err)
	return rows
}
