package rewind

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/watch"
)

type world struct {
	*gatetest.World
	t *testing.T
}

func newWorld(t *testing.T) world {
	w := world{gatetest.New(t), t}
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	w.Write("app/a.txt", "one\n")
	w.Write("app/b.txt", "two\n")
	return w
}

func (w world) rewinder() *Rewinder {
	return &Rewinder{Gate: w.Gate, Desk: w.Desk, Rules: w.Book, Log: w.Log, Home: w.Home, Changed: &watch.Signal{}}
}

// allow returns once a request is allowed, with a card or without.
func (w world) allow(req *gate.Request) gate.Outcome {
	w.t.Helper()
	p := w.Ask(req)
	if p.Card != nil {
		w.Must(p.Reply(action.AnswerOnce))
	}
	if outcome := p.Outcome(); outcome.Result != action.Allowed {
		w.t.Fatal(outcome.Message)
	}
	return p.Outcome()
}

// run has an agent's session run a command in a folder and report its end. It returns the row.
func (w world) run(agent, folder, command string) int64 {
	w.t.Helper()
	req := w.Command(folder, command)
	req.Caller.Agent, req.Finishes = agent, true
	outcome := w.allow(req)
	shell := exec.Command("sh", "-ec", command)
	shell.Dir, shell.Env = w.Path(folder), []string{"HOME=" + w.Home, "PATH=" + os.Getenv("PATH")}
	w.Must(shell.Run())
	w.Gate.Finished(outcome)
	return w.lastRow()
}

func (w world) lastRow() int64 {
	rows := w.Rows()
	return rows[len(rows)-1].Seq
}

func (w world) preview(seq int64, files ...string) *Preview {
	w.t.Helper()
	preview, err := w.rewinder().Preview(w.t.Context(), Order{Seq: seq, Keys: KeysOf(files...)})
	w.Must(err)
	return preview
}

func (w world) undo(seq int64, files ...string) *Result {
	w.t.Helper()
	result, err := w.rewinder().Undo(w.t.Context(), w.preview(seq, files...).Order)
	w.Must(err)
	return result
}

// propose does as byleave undo in a folder, and allows the card.
func (w world) propose(folder string, seq int64) (*Result, error) {
	result, _, err := w.rewinder().Propose(w.t.Context(), action.Caller{Agent: "Shell", Folder: w.Path(folder)}, seq, func() {
		card := w.Desk.Cards()[0]
		go func() {
			if err := w.Desk.Answer(gate.Reply{ID: card.ID, Digest: card.Digest, Answer: action.AnswerOnce}); err != nil {
				w.t.Error(err)
			}
		}()
	})
	return result, err
}

// holds checks a file's text. "" stands for no file.
func (w world) holds(name, want string) {
	w.t.Helper()
	if got, _ := os.ReadFile(w.Path(name)); string(got) != want {
		w.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (w world) lists(got []string, want ...string) {
	w.t.Helper()
	if !slices.Equal(got, want) {
		w.t.Errorf("got %q, want %q", got, want)
	}
}

func (w world) fails(err error, want string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		w.t.Errorf("got %v, want an error with %q", err, want)
	}
}
