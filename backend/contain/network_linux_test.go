package contain_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"testing"
	"time"

	"byleave/backend/contain/fence"
	"byleave/backend/contain/network"
)

func (w *world) listen(kind, address string) string {
	listener, err := net.Listen(kind, address)
	check(w, err)
	w.Cleanup(func() { _ = listener.Close() })
	go answer(listener, "original")
	return listener.Addr().String()
}

// answering lets downloads through, and gives every other destination the same answer.
func (w *world) answering(err error) {
	w.command.Ask = func(_ context.Context, d network.Destination) error {
		if d.Download {
			return nil
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.asked = append(w.asked, d)
		return err
	}
}

func (w *world) wasAsked(want string) {
	w.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := fmt.Sprint(w.asked); got != "["+want+"]" {
		w.Errorf("asked about %s, want %s", got, want)
	}
	w.asked = nil
}

func TestSocketsOutsideAreOutOfReach(t *testing.T) {
	w := newWorld(t, "~/data/x")
	for _, name := range []string{"T/agent", "~/bus", "in-project"} {
		w.cannot(fence.IsForeign, "dial unix "+w.listen("unix", w.path(name)))
	}
	datagrams, err := net.ListenPacket("unixgram", w.path("T/log"))
	check(t, err)
	defer datagrams.Close()
	w.can("symlink T/agent link")
	w.cannot("", "dial unix link", "dial unix "+w.listen("unix", w.path("~/data/byleave.sock")), "dial unix "+w.listen("unix", "@byleave-"+strconv.Itoa(os.Getpid())),
		"dial unixgram T/log", "remove T/agent", "rename T/agent T/mine", "link T/agent T/mine")
}

func TestTheSessionsServersCanBeReached(t *testing.T) {
	w := newWorld(t)
	w.answering(errors.New("no"))
	for _, at := range [][2]string{{"unix", "T/own"}, {"unix", "relative"}, {"unix", "@own"}, {"tcp", "127.0.0.1:0"}, {"tcp", ":0"}} {
		server, output := w.start(w.probe("serve " + at[0] + " " + at[1]))
		address := firstLine(t, output)
		if _, port, err := net.SplitHostPort(address); err == nil {
			address = "localhost:" + port
		}
		if said, _ := w.run(w.probe("dial " + at[0] + " " + address)); said != "inside" {
			t.Errorf("from the next command, %s said %q", address, said)
		}
		if at[0] != "tcp" {
			continue
		}
		browser, err := net.Dial("tcp", address)
		check(t, err)
		if said, _ := io.ReadAll(browser); string(said) != "inside" {
			t.Errorf("from outside, %s said %q", address, said)
		}
		_ = browser.Close()
		newWorld(t).cannot("nobody could be asked", "dial tcp "+address)
		server.Signal(9)
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if listener, err := net.Listen("tcp", address); err == nil {
				_ = listener.Close()
				break
			} else if time.Now().After(deadline) {
				t.Fatal("the port was not given back:", err)
			}
		}
		w.cannot("", "dial tcp "+address)
	}
	w.wasAsked("")
}

func TestOtherDestinationsWaitForAnAnswer(t *testing.T) {
	w := newWorld(t)
	outside := w.listen("tcp", "127.0.0.1:0")
	w.answering(errors.New("the user said no"))
	w.cannot("the user said no", "dial tcp "+outside, "dial tcp service.invalid:22")
	w.wasAsked(outside + " service.invalid:22")
	// The C library resolves names in its own way.
	w.prints("{ : < /dev/tcp/Other.invalid/80; } 2>/dev/null || echo stopped", "stopped\n")
	w.wasAsked("other.invalid:80")

	w.answering(nil)
	_, port, _ := net.SplitHostPort(outside)
	w.prints("cat < /dev/tcp/127.0.0.1/"+port+"; cat < /dev/tcp/localhost/"+port, "originaloriginal")
	w.wasAsked(outside)

	w.command.Ask = func(context.Context, network.Destination) error { time.Sleep(3500 * time.Millisecond); return nil }
	w.prints("cat < /dev/tcp/127.0.0.1/"+port, "original")
}

func TestAQuestionEndsWithItsCommand(t *testing.T) {
	w := newWorld(t)
	asking := make(chan context.Context)
	w.command.Ask = func(ctx context.Context, _ network.Destination) error { asking <- ctx; <-ctx.Done(); return ctx.Err() }
	process, _ := w.start(w.probe("dial tcp service.invalid:22"))
	ctx := <-asking
	process.Signal(9)
	select {
	case <-ctx.Done():
	case <-time.After(time.Minute):
		t.Error("the question outlived the command")
	}
}

func TestRegistriesAreOpenForDownloadsOnly(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		w := newWorld(t)
		elsewhere := w.listen("tcp", "127.0.0.1:0")
		registry := start(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPut {
				t.Error("an upload arrived")
			} else if r.URL.Path == "/moved" {
				http.Redirect(out, r, "http://"+elsewhere, http.StatusFound)
			}
		}))
		defer registry.Close()
		if registry.TLS != nil {
			w.put("~/company.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw})))
			w.command.Env = append(w.command.Env, "NODE_EXTRA_CA_CERTS="+w.path("~/company.crt"))
		}
		w.answering(errors.New("no"))
		w.put(".npmrc", "registry="+registry.URL)
		w.cannot("connecting to", "http GET "+registry.URL+"/left-pad")
		w.put("~/.npmrc", "registry="+registry.URL)
		w.can("http GET "+registry.URL+"/left-pad", "http POST "+registry.URL+"/-/npm/v1/security/advisories/bulk")
		w.cannot("sending PUT to", "http PUT "+registry.URL+"/left-pad")
		w.cannot("connecting to "+elsewhere, "http GET "+registry.URL+"/moved")
	}
}
