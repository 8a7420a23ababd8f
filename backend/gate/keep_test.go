package gate_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/classify/place"
	"byleave/backend/gate"
	"byleave/backend/internal/gatetest"
	"byleave/backend/undo"
)

func bypassing(t *testing.T) *gatetest.World {
	w := gatetest.New(t)
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	w.Write("app/notes", "mine")
	return w
}

// pointsOf returns the restore points of a request that runs unasked.
func pointsOf(w *gatetest.World, req *gate.Request) []audit.Point {
	w.T.Helper()
	if p := w.Ask(req); p.Card != nil || p.Outcome().Result != action.Allowed {
		w.T.Fatalf("%+v did not run unasked", req.Action)
	}
	rows := w.Rows()
	return rows[len(rows)-1].Points.List()
}

func TestAPointIsOfWhatTheActionMayChange(t *testing.T) {
	w := bypassing(t)
	keeper, err := w.Desk.Points()
	w.Must(err)
	project, err := keeper.Project(w.Gate.Who().User, w.App)
	w.Must(err)
	if got := pointsOf(w, w.Command("app", "cat notes")); got != nil {
		t.Errorf("a read has %v", got)
	}
	w.Until("the session's start to save the project", func() bool {
		all, _ := project.Points(t.Context())
		return len(all) > 0
	})
	for want, req := range map[string]*gate.Request{
		"":      w.Command("app", "make"),
		"notes": w.Act("app", action.Action{Kind: action.KindEdit, Files: []action.File{{Path: "notes", Op: action.OpWrite, New: "x"}}}),
	} {
		logged := pointsOf(w, req)
		all, err := project.Points(t.Context())
		w.Must(err)
		i := slices.IndexFunc(all, func(p undo.Point) bool { return int64(p.ID) == logged[0].ID })
		if len(logged) != 1 || i < 0 || strings.Join(all[i].Paths, ",") != want {
			t.Errorf("the row has %v, of the points %+v; want one of %q", logged, all, want)
		}
	}
}

func TestWithUndoOffWhatCountedOnItAsks(t *testing.T) {
	w := bypassing(t)
	w.Expect("run", w.Command("app", "echo x > notes"))
	w.Must(w.Book.SetUndo(w.App, false))
	if rows := w.Rows(); !strings.Contains(rows[len(rows)-1].Summary, "Switched Undo off") {
		t.Error("the switch was not logged")
	}
	w.Start()
	if got := pointsOf(w, w.Command("app", "make")); len(got) != 1 || got[0].ID != 0 || !strings.Contains(got[0].Unkept, "switched off") {
		t.Errorf("got %v", got)
	}
	p := w.Ask(w.Command("app", "echo x > notes"))
	if p.Card == nil || !strings.Contains(p.Card.Reason, "switched off") {
		t.Fatalf("the card is %+v", p.Card)
	}
	w.Must(w.Book.SetUndo(w.App, true))
	if got := p.Outcome(); got.Result != action.Allowed {
		t.Error(got.Message)
	}
}

// breakPoints leaves the store of restore points unable to hold the user's.
func breakPoints(w *gatetest.World) {
	pointsOf(w, w.Command("app", "make"))
	w.Stop()
	users, _ := filepath.Glob(filepath.Join(w.Data, gate.PointsFolder, "*", "*"))
	user := filepath.Dir(users[0])
	w.Must(errors.Join(os.RemoveAll(user), os.WriteFile(user, nil, 0o600)))
	w.Start()
}

func TestAnAllowThatCountedOnUndoDoesNotOutliveAFailedPoint(t *testing.T) {
	w := bypassing(t)
	breakPoints(w)
	if p := w.Ask(w.Command("app", "echo x > notes")); p.Card == nil || !strings.Contains(p.Card.Reason, "could not be undone") {
		t.Fatalf("a file would be replaced with no copy; the card is %+v", p.Card)
	}

	p := w.Ask(w.Command("app", "rm notes"))
	if strings.Contains(p.Card.Reason, "could not be undone") {
		t.Fatal("the failure was foreseen, so this shows nothing")
	}
	if err := p.Reply(action.AnswerOnce); !errors.Is(err, gate.ErrChanged) || p.Ended() {
		t.Fatalf("got %v", err)
	}
	if p.Card = w.Desk.Cards()[1]; !strings.Contains(p.Card.Reason, "could not be undone") {
		t.Errorf("the card says %q", p.Card.Reason)
	}
	w.Must(p.Reply(action.AnswerOnce))
	if got := rowOf(w, p).Points.List(); p.Outcome().Result != action.Allowed || got[0].Unkept == "" {
		t.Errorf("the row has %v", got)
	}
}

// stallPoints holds up the project's points until the function that it returns is called.
func stallPoints(w *gatetest.World) (release func()) {
	ctx := w.T.Context()
	keeper, err := w.Desk.Points()
	w.Must(err)
	project, err := keeper.Project(w.Gate.Who().User, w.App)
	w.Must(err)
	point, err := project.Keep(ctx, undo.Label{})
	w.Must(err)
	w.Write("app/new", "")
	plan, err := project.Plan(ctx, point.ID)
	w.Must(err)
	held, released := make(chan struct{}), make(chan struct{})
	plan.Begin = func(undo.ID, []undo.Change) error {
		close(held)
		select {
		case <-released:
		case <-ctx.Done():
		}
		return errors.New("released")
	}
	go func() { _, _ = project.Apply(ctx, plan, undo.Label{}) }()
	<-held
	return func() { close(released) }
}

func TestAStalledPointHangsNobody(t *testing.T) {
	for name, end := range map[string]func(*gatetest.World, *gatetest.Pending){
		"leaving":  func(_ *gatetest.World, p *gatetest.Pending) { p.Leave() },
		"deny":     func(w *gatetest.World, p *gatetest.Pending) { w.Must(p.Reply(action.AnswerDeny)) },
		"sign-out": func(w *gatetest.World, _ *gatetest.Pending) { w.SignOut() },
	} {
		t.Run(name, func(t *testing.T) {
			w := bypassing(t)
			stallPoints(w)
			p, answered := w.Ask(w.Command("app", "rm notes")), make(chan error)
			go func() { answered <- p.Reply(action.AnswerOnce) }()
			w.Until("the request to wait for its point", gate.AwaitsPoint)
			w.Repository("other")
			pointsOf(w, w.Command("other", "make"))
			pointsOf(w, w.Command("app", "ls"))
			end(w, p)
			if err := <-answered; err == nil || p.Outcome().Result == action.Allowed {
				t.Errorf("the allow got %v, and the request was %s", err, p.Outcome().Result)
			}
		})
	}
}

func TestARuleThatComesDuringAPointApplies(t *testing.T) {
	w := bypassing(t)
	release := stallPoints(w)
	p := w.Send(w.Command("app", "make"))
	w.Until("the request to wait for its point", gate.AwaitsPoint)
	w.Restrict("deny", "command", "make")
	release()
	if got := p.Outcome().Result; got != action.Refused {
		t.Errorf("it was %s", got)
	}
}

func TestAPointThatMakesNoProgressCountsAsFailed(t *testing.T) {
	w := bypassing(t)
	stallPoints(w)
	gate.ShortenKeepPatience(t)
	if p := w.Ask(w.Command("app", "echo x > notes")); p.Card == nil || !strings.Contains(p.Card.Reason, "could not be undone") {
		t.Errorf("the card is %+v", p.Card)
	}
}

// evidenceOf waits for the only card's evidence.
func evidenceOf(w *gatetest.World, want string) {
	w.T.Helper()
	w.Until("the card to say "+want, func() bool { return strings.Contains(w.Desk.Cards()[0].Evidence.Summary, want) })
}

func TestACardSaysWhatUndoCouldBringBack(t *testing.T) {
	w := bypassing(t)
	w.Git("-C", "app", "add", ".")
	w.Git("-C", "app", "commit", "-qm", "first")
	w.Git("-C", "app", "worktree", "add", "-q", "../tree")
	w.Write("app/data/rows", "1")
	w.Write("app/data/.env", "KEY=1")
	w.Write("loose", "in no project")
	for _, c := range [][3]string{
		{"app", "rm notes", "Undo can bring it back"},
		{"tree", "rm notes", "Undo can bring it back"},
		{"app", "rm -r data", "Undo cannot bring 1 of them back"},
		{"app", "rm ../loose", "Undo cannot bring it back"},
	} {
		p := w.Ask(w.Command(c[0], c[1]))
		evidenceOf(w, c[2])
		w.Must(p.Reply(action.AnswerDeny))
	}
	w.Ask(w.Command("tree", "rm notes"))
	evidenceOf(w, "Undo can bring it back")
	w.Must(w.Book.SetUndo(w.App, false))
	evidenceOf(w, "Undo cannot bring it back: Undo is switched off")
}

func TestAnAllowDoesNotOutliveThePromiseOfOneFile(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"grown":      func(path string) error { return os.Truncate(path, place.LargestRestorable+1) },
		"unreadable": func(path string) error { return os.Chmod(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "unreadable" && os.Geteuid() < 1 {
				t.Skip("this user can read any file")
			}
			w := bypassing(t)
			release := stallPoints(w)
			p, answered := w.Ask(w.Command("app", "rm notes")), make(chan error)
			evidenceOf(w, "Undo can bring it back")
			go func() { answered <- p.Reply(action.AnswerOnce) }()
			w.Until("the request to wait for its point", gate.AwaitsPoint)
			w.Must(spoil(w.Path("app/notes")))
			release()
			if err := <-answered; !errors.Is(err, gate.ErrChanged) {
				t.Fatalf("got %v", err)
			}
			evidenceOf(w, "Undo cannot bring it back")
		})
	}
}

func TestACardSaysSoWhereThereAreNeverPoints(t *testing.T) {
	w := gatetest.New(t)
	w.Write("scratch/notes", "mine")
	t.Setenv("TMPDIR", w.Path("scratch"))
	edit := action.Action{Kind: action.KindEdit, Files: []action.File{{Path: "new", Op: action.OpWrite, New: "x"}}}
	if card := w.Ask(w.Act("scratch", edit)).Card; !strings.Contains(card.Reason, "could not be undone") {
		t.Errorf("the card says %q", card.Reason)
	}
}

func TestACardSaysWhetherCommitsAndStashesCanComeBack(t *testing.T) {
	w := bypassing(t)
	for _, step := range []string{
		"commit -qm one --allow-empty", "checkout -qb idea", "commit -qm two --allow-empty", "checkout -q -", "add .", "stash -q",
		"worktree add -q ../tree", "clone -q --bare . ../bare", "-C ../bare worktree add -q ../apart",
	} {
		w.Git(strings.Fields("-C app " + step)...)
	}
	for _, c := range [][3]string{
		{"app", "git branch -D idea", "Undo can bring the commit back"},
		{"tree", "git branch -D idea", "Undo can bring the commit back"},
		{"apart", "git branch -D idea", "Undo cannot bring the commit back"},
		{"app", "git stash clear", "Undo can bring the stashed changes back"},
		{"app", "rm -rf .git", "Undo can bring the commits back"},
	} {
		p := w.Ask(w.Command(c[0], c[1]))
		evidenceOf(w, c[2])
		w.Must(p.Reply(action.AnswerDeny))
		p.Outcome()
	}
	p := w.Ask(w.Command("app", "git branch -D idea"))
	evidenceOf(w, "Undo can bring the commit back")
	w.Must(p.Reply(action.AnswerOnce))
	if got := p.Outcome(); got.Result != action.Allowed {
		t.Errorf("the promise was not kept: %s", got.Message)
	}
}
