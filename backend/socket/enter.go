package socket

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"byleave/backend/client"
	"byleave/backend/contain"
	"byleave/backend/gate"
	"byleave/backend/present"
)

const (
	// ticketLife allows for an agent's own prompt.
	ticketLife = time.Hour
	// The statuses that shells give for a program that cannot be run or found.
	cannotRun = "126"
	notFound  = "127"
)

// tickets stand for the contained commands that have been allowed, and have not run yet.
type tickets struct{ open sync.Map }

type ticket struct {
	allowed gate.Outcome
	expiry  *time.Timer
}

func (t *tickets) issue(allowed gate.Outcome) string {
	name := rand.Text()
	t.open.Store(name, ticket{allowed, time.AfterFunc(ticketLife, func() { t.open.Delete(name) })})
	return name
}

func (t *tickets) take(name string) (gate.Outcome, bool) {
	found, open := t.open.LoadAndDelete(name)
	if !open {
		return gate.Outcome{}, false
	}
	found.(ticket).expiry.Stop()
	return found.(ticket).allowed, true
}

// enter runs a ticket's command, and returns the last reply.
func (x *exchange) enter(line []byte) (word, text string) {
	running, err := x.start(line)
	if err != nil {
		return client.EntryFailed, present.Escape(err.Error())
	}
	go func() {
		for number, err := x.reader.ReadByte(); err == nil; number, err = x.reader.ReadByte() {
			running.Signal(syscall.Signal(number))
		}
		// A caller that was killed takes its command with it.
		running.Signal(syscall.SIGKILL)
	}()
	result, err := running.Wait()
	tell := func(word, text string) {
		if text != "" {
			_ = client.TellHook(x.conn, word, text) // the last reply fails too
		}
	}
	tell(client.EntryNote, result.Note)
	tell(client.EntryFolder, result.Folder)
	switch {
	case errors.Is(err, contain.ErrEnded):
		return client.EntryFailed, "the command was ended: " + err.Error()
	case err != nil:
		tell(client.EntryNote, "byleave: "+present.Escape(err.Error()))
		return client.EntryExit, map[bool]string{true: notFound, false: cannotRun}[errors.Is(err, fs.ErrNotExist)]
	case result.Signal != 0:
		return client.EntrySignal, strconv.Itoa(int(result.Signal))
	}
	return client.EntryExit, strconv.Itoa(result.Status)
}

func (x *exchange) start(line []byte) (*gate.Running, error) {
	entry, err := client.ReadEntry(line)
	if err != nil {
		return nil, err
	}
	allowed, open := x.tickets.take(entry.Ticket)
	if !open {
		return nil, errors.New("this stands for a command that has run already, or whose approval has lapsed; give the command itself again")
	}
	if err := client.TellHook(x.conn, client.EntryReady, ""); err != nil {
		return nil, err
	}
	streams, err := client.TakeFiles(x.conn, 3, false)
	if err != nil {
		return nil, err
	}
	for _, stream := range streams {
		defer stream.Close()
	}
	return x.Gate.Start(allowed, gate.Launch{Argv: entry.Argv, Env: entry.Env, Dir: entry.Dir, Umask: entry.Umask, Stdio: [3]*os.File(streams)})
}
