package gate_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
)

// stall takes a lease on a file, so that opening it hangs in the kernel as on a dead mount.
// It returns a test of whether an open is hanging now.
func stall(w *gatetest.World, name, text string) (hanging func() bool) {
	w.Write(name, text)
	file, err := os.Open(w.Path(name))
	w.Must(err)
	w.T.Cleanup(func() { w.Must(file.Close()) })
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		w.T.Skip("this file system has no leases: ", err)
	}
	return func() bool {
		lease, err := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0)
		w.Must(err)
		return lease != unix.F_WRLCK
	}
}

func TestALookThatHangsHoldsUpNothingElse(t *testing.T) {
	for name, hang := range map[string]func(*gatetest.World, *gatetest.Pending) *gatetest.Pending{
		"on arrival": func(w *gatetest.World, _ *gatetest.Pending) *gatetest.Pending {
			return w.Send(w.Command("mount", "ls"))
		},
		"after a new choice": func(w *gatetest.World, p *gatetest.Pending) *gatetest.Pending {
			w.Answer(action.AnswerAlways, w.Command("app", "cargo build"))
			return p
		},
		"after its own allow": func(_ *gatetest.World, p *gatetest.Pending) *gatetest.Pending {
			go func() { _ = p.Reply(action.AnswerOnce) }() // it ends with the gate
			return p
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.New(t)
			w.Repository("mount")
			waiting := w.Ask(w.Command("mount", "cargo build"))
			hanging := stall(w, "mount/byleave.toml", `permission_mode = "manual"`)
			stuck := hang(w, waiting)
			w.Until("the look to hang", hanging)

			if got := w.Ask(w.Command("app", "ls")).Outcome(); got.Result != action.Allowed {
				t.Errorf("a read elsewhere got %+v", got)
			}
			w.Answer(action.AnswerAlways, w.Command("app", "cargo test"))
			w.Must(w.Book.SetDefaultMode(action.ModeAskAll))
			if status := w.Gate.Status(); status.Waiting != 1 || len(w.Desk.Sessions()) != 2 || stuck.Ended() {
				t.Errorf("%d cards wait, and the stuck request has ended: %t", status.Waiting, stuck.Ended())
			}
			w.Desk.Close()
			if got := stuck.Outcome(); got.Result != action.Cancelled {
				t.Errorf("the stuck request got %+v", got)
			}
		})
	}
}

func TestADenyDoesNotWaitForALook(t *testing.T) {
	w := gatetest.New(t)
	p := w.Ask(w.Command("app", "cargo build"))
	hanging := stall(w, "app/byleave.toml", `permission_mode = "manual"`)
	allowed := make(chan error)
	go func() { allowed <- p.Reply(action.AnswerAlways) }()
	w.Until("the look to hang", hanging)
	w.Must(p.Reply(action.AnswerDeny))
	if err, got := <-allowed, p.Outcome(); err == nil || got.Result != action.Denied {
		t.Errorf("the allow got %v, and the caller %+v", err, got)
	}
}

func TestWhatCannotBeLookedAtAsksOnce(t *testing.T) {
	w := withPay(t)
	gate.SetLookPatience(t, 20*time.Millisecond)
	stall(w, "app/byleave.toml", `permission_mode = "plan"`)
	for _, req := range []*gate.Request{
		w.Command("app", "touch x"), write(w, "app", "app/x"), call(w, "app", "jira", "create_issue"),
		w.Act("app", action.Action{Kind: action.KindFetch, URL: "https://example.com"}),
	} {
		if got := w.Expect("ask", req); !strings.Contains(got.Reason, "does not answer") || slices.ContainsFunc(got.Answers, action.Answer.Remembers) {
			t.Errorf("%s offers %v: %s", req.Action.Kind, got.Answers, got.Reason)
		}
	}
}
