package acceptance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

const (
	deny    = action.AnswerDeny
	once    = action.AnswerOnce
	session = action.AnswerSession
	project = action.AnswerProject
	always  = action.AnswerAlways
)

// pending is a request that the gate may not have answered yet.
type pending struct {
	t       testing.TB
	outcome chan gate.Outcome
	leave   context.CancelFunc
}

func caller(m *rig.Machine) action.Caller {
	return action.Caller{Agent: "Codex", Session: "one", Folder: m.Project}
}

func request(m *rig.Machine, who action.Caller, a action.Action) pending {
	ctx, leave := context.WithCancel(m.T.Context())
	p := pending{m.T, make(chan gate.Outcome, 1), leave}
	a.Cwd = who.Folder
	g := m.Gate
	go func() { p.outcome <- g.Ask(ctx, &gate.Request{Caller: who, Action: a}) }()
	return p
}

func command(text string) action.Action {
	return action.Action{Kind: action.KindCommand, Command: text}
}

func ask(m *rig.Machine, text string) pending { return request(m, caller(m), command(text)) }

func (p pending) ends(want action.Result, saying ...string) {
	p.t.Helper()
	select {
	case got := <-p.outcome:
		if got.Result != want {
			p.t.Fatalf("got %+v, want %s", got, want)
		}
		rig.Contains(p.t, got.Message, saying...)
	case <-time.After(rig.Patience):
		p.t.Fatalf("still waiting; want %s", want)
	}
}

// asks checks that the request has a card, and denies it.
func (p pending) asks(m *rig.Machine) {
	p.t.Helper()
	m.Answer(deny)
	p.ends(action.Denied)
}

// allow asks for a command and gives its card an answer.
func allow(m *rig.Machine, text string, answer action.Answer) {
	m.T.Helper()
	p := ask(m, text)
	m.Answer(answer)
	p.ends(action.Allowed)
}

func rule(effect judge.Effect, target judge.Target, pattern string) judge.Rule {
	return judge.Rule{Source: judge.SourceUser, Effect: effect, Target: target, Pattern: pattern}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnAnswerMustNameWhatWasShown(t *testing.T) {
	m := rig.New(t).Start()
	first, _ := ask(m, "make one"), m.Cards(1)
	ask(m, "make two")
	cards := m.Cards(2)
	wantError(t, m.Desk.Answer(gate.Reply{ID: cards[0].ID, Digest: cards[1].Digest, Answer: once}), gate.ErrChanged)
	wantError(t, m.Desk.Answer(gate.Reply{ID: cards[0].ID, Answer: once}), gate.ErrChanged)
	wantError(t, m.Desk.Answer(gate.Reply{ID: "other", Digest: cards[0].Digest, Answer: once}), gate.ErrEnded)
	m.Cards(2)
	rig.Must(t, m.Reply(cards[0], once))
	first.ends(action.Allowed)
}

func TestAnAnswerThatIsNotOfferedIsRejected(t *testing.T) {
	m := rig.New(t).Start()
	for _, text := range []string{"rm x", "npm run $X", "echo x >> ~/.bashrc", "if then"} {
		p := ask(m, text)
		card := m.Cards(1)[0]
		for _, forged := range []action.Answer{always, project, session, "", "yes"} {
			wantError(t, m.Reply(card, forged), gate.ErrNotOffered)
		}
		p.asks(m)
	}
	if choices, _ := m.Rules.Choices("", 10); len(choices) > 0 {
		t.Errorf("remembered %v", choices)
	}
}

func TestTheFirstAnswerWins(t *testing.T) {
	m := rig.New(t).Start()
	for i := range 30 {
		text := fmt.Sprint("make target", i, "x")
		p := ask(m, text)
		card := m.Cards(1)[0]
		var winners atomic.Int32
		var racers sync.WaitGroup
		for _, answer := range []action.Answer{deny, always, once, always} {
			racers.Go(func() {
				if m.Reply(card, answer) == nil {
					winners.Add(1)
				}
			})
		}
		racers.Wait()
		outcome := <-p.outcome
		choices, _ := m.Rules.Choices(text, 10)
		if winners.Load() != 1 || (len(choices) == 1) != (outcome.Answer == always) {
			t.Fatalf("%d answers won, %s was told, and %d choices were stored", winners.Load(), outcome.Answer, len(choices))
		}
	}
	if rows := len(m.Log()); rows != 30 {
		t.Errorf("%d log rows for 30 requests", rows)
	}
}

func TestACardExpires(t *testing.T) {
	m := rig.New(t).Start()
	m.Write(m.Data+"/byleave.toml", `card_timeout = "1s"`)
	p := ask(m, "make")
	card := m.Cards(1)[0]
	p.ends(action.Expired, "expired")
	wantError(t, m.Reply(card, once), gate.ErrEnded)
}

func TestACardEndsBeforeTheCallersDeadline(t *testing.T) {
	m := rig.New(t).Start()
	who := caller(m)
	who.Deadline = time.Now().Add(time.Minute)
	request(m, who, command("make"))
	if card := m.Cards(1)[0]; card.ExpiresAt >= who.Deadline.UnixMilli() {
		t.Errorf("it expires %d ms after the deadline", card.ExpiresAt-who.Deadline.UnixMilli())
	}
}

func TestACardIsWithdrawnWhenItsCallerLeaves(t *testing.T) {
	m := rig.New(t).Start()
	run := m.Byleave("run", "--", "touch", "late")
	card := m.Cards(1)[0]
	run.Kill()
	m.Cards(0)
	wantError(t, m.Reply(card, always), gate.ErrEnded)
	m.Exists("late", false)
	if log := m.Log(); len(log) != 1 || log[0].Result != "cancelled" {
		t.Errorf("the log holds %+v", log)
	}
}

func TestNoCardBlocksAnotherRequest(t *testing.T) {
	m := rig.New(t).Start()
	var waiting []pending
	for i := range 50 {
		waiting = append(waiting, ask(m, fmt.Sprint("make ", i)))
		m.Cards(i + 1)
	}
	ask(m, "git status").ends(action.Allowed)
	rig.Must(t, m.Reply(m.Cards(50)[49], once))
	waiting[49].ends(action.Allowed)
	m.Cards(49)
}

func TestPastTheLimitASessionIsRefusedAndOthersAreServed(t *testing.T) {
	m := rig.New(t).Start()
	for i := range 1000 {
		ask(m, fmt.Sprint("make ", i))
	}
	m.Cards(1000)
	ask(m, "make more").ends(action.Refused, "Too many requests")
	request(m, action.Caller{Agent: "Gemini CLI", Folder: m.Project}, command("make"))
	m.Cards(1001)
}

func TestANewChoiceOrRuleSettlesTheCardsThatItCovers(t *testing.T) {
	m := rig.New(t).Start()
	first, _ := ask(m, "npm test"), m.Cards(1)
	twin, chain, push, build := ask(m, "npm test"), ask(m, "ls && npm test"), ask(m, "git push origin"), ask(m, "make all")
	rig.Must(t, m.Reply(m.Cards(5)[0], always))
	for _, p := range []pending{first, twin, chain} {
		p.ends(action.Allowed)
	}
	rig.Must(t, m.Rules.Restrict(store.ByPerson, rule(judge.Deny, judge.TargetCommand, "git push")))
	push.ends(action.Refused, "Your rule for git push denies this")

	before := m.Cards(1)[0]
	rig.Must(t, m.Rules.Restrict(store.ByPerson, rule(judge.Ask, judge.TargetCommand, "make")))
	wantError(t, m.Reply(before, always), gate.ErrChanged)
	wantError(t, m.Reply(m.Cards(1)[0], always), gate.ErrNotOffered)
	m.Answer(once)
	build.ends(action.Allowed)
}

func TestARequestIsJudgedAgainAtRelease(t *testing.T) {
	t.Run("the project turned to Plan", func(t *testing.T) {
		m := rig.New(t).Start()
		p := ask(m, "make")
		card := m.Cards(1)[0]
		m.Write("byleave.toml", `permission_mode = "plan"`)
		wantError(t, m.Reply(card, once), gate.ErrEnded)
		p.ends(action.Refused, "Plan")
	})
	edit := action.Action{Kind: action.KindEdit, Files: []action.File{{Path: "notes", Op: action.OpWrite, New: "new\n"}}}
	t.Run("the path became a link", func(t *testing.T) {
		m := rig.New(t).Start()
		request(m, caller(m), edit)
		card := m.Cards(1)[0]
		rig.Must(t, os.Symlink(m.Home+"/.bashrc", m.Path("notes")))
		wantError(t, m.Reply(card, once), gate.ErrChanged)
		rig.Contains(t, m.Cards(1)[0].Reason, "Guarded")
	})
	t.Run("the file changed under the diff", func(t *testing.T) {
		m := rig.New(t).Start()
		m.Write("notes", "old\n")
		request(m, caller(m), edit)
		card := m.Cards(1)[0]
		m.Write("notes", "an hour's work\n")
		wantError(t, m.Reply(card, once), gate.ErrChanged)
		rig.Contains(t, m.Cards(1)[0].Subject.Diffs[0].Text, "-an hour's work")
	})
}

func TestShuttingDownCancelsWaitingCards(t *testing.T) {
	m := rig.New(t).Start()
	run := m.Byleave("run", "--", "touch", "x")
	m.Cards(1)
	rig.Must(t, m.Close())
	rig.Contains(t, run.Exits(77).Stderr(), "shut down")
	m.Exists("x", false)
}
