package acceptance

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"byleave/backend/action"

	"byleave/backend/acceptance/rig"
)

func execSQL(m *rig.Machine, statement string) {
	m.T.Helper()
	db, err := sql.Open("sqlite3", m.Data+"/byleave.db")
	rig.Must(m.T, err)
	defer db.Close()
	_, err = db.Exec(statement)
	rig.Must(m.T, err)
}

func TestEveryDecisionIsLoggedWithWhoMadeIt(t *testing.T) {
	m := rig.New(t).Start()
	ask(m, "ls").ends(action.Allowed)
	allow(m, "make", always)
	ask(m, "make").ends(action.Allowed)
	ask(m, "rm "+strings.Repeat("\x1b[2J ", 10_000)).asks(m)
	m.Byleave("check", "--", "rm", "x").Exits(0)

	var got []string
	for _, e := range m.Log() {
		got = append(got, fmt.Sprint(e.Agent, " ", e.Class, " ", e.Result, " ", e.DecidedBy, " ", e.Line, " ", e.Answer))
		if len(e.Detail) > 5000 || strings.Contains(e.Detail+e.Summary, "\x1b") || len(e.Digest) != sha256.Size {
			t.Errorf("row %d is not bounded, escaped and digested", e.Seq)
		}
	}
	want := "Codex read allowed mode 9 |Codex write allowed person 9 always|Codex write allowed choice 7 |Codex destructive denied person 4 deny"
	if strings.Join(got, "|") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, "|"), want)
	}
}

func TestNoLogRowNoAction(t *testing.T) {
	m := rig.New(t).Start()
	waiting := ask(m, "make")
	card := m.Cards(1)[0]
	execSQL(m, `CREATE TRIGGER failing BEFORE INSERT ON log BEGIN SELECT RAISE(FAIL, 'disk trouble'); END`)
	ask(m, "ls").ends(action.Refused, "could not write to its log", "disk trouble")
	if err := m.Reply(card, always); err == nil {
		t.Fatal("the answer was taken")
	}
	if choices, _ := m.Rules.Choices("", 1); len(choices) > 0 {
		t.Error("the choice was stored without its log row")
	}

	execSQL(m, `DROP TRIGGER failing`)
	m.Answer(once)
	waiting.ends(action.Allowed)
	rig.Contains(t, m.Byleave("log", "verify").Exits(0).Stdout(), "1 row")
}

func TestTamperingWithTheLogShows(t *testing.T) {
	for statement, want := range map[string]string{
		`UPDATE log SET result = 'denied' WHERE seq = 2`: "row 2 of the log was changed",
		`DELETE FROM log WHERE seq = 2`:                  "row 2 of the log is missing",
		`DELETE FROM log WHERE seq = 3`:                  "row 3 of the log is missing",
		`UPDATE log SET seq = 9 WHERE seq = 1; UPDATE log SET seq = 1 WHERE seq = 2; UPDATE log SET seq = 2 WHERE seq = 9`: "row 1 of the log was changed or moved",
	} {
		m := rig.New(t).Start()
		for range 3 {
			ask(m, "ls").ends(action.Allowed)
		}
		execSQL(m, statement)
		rig.Contains(t, m.Byleave("log", "verify").Exits(1).Stderr(), want)
	}
}

func TestTheDigestCoversWhatTheRowLeavesOut(t *testing.T) {
	m := rig.New(t).Start()
	long := "echo " + strings.Repeat("x ", 5000)
	ask(m, long+"a").ends(action.Allowed)
	ask(m, long+"b").ends(action.Allowed)
	if rows := m.Log(); rows[0].Detail != rows[1].Detail || bytes.Equal(rows[0].Digest, rows[1].Digest) {
		t.Errorf("got the digests %s and %s", rows[0].Digest, rows[1].Digest)
	}
}

func TestWhatAgentsAskAfterASignOutIsNotShownToTheNextUser(t *testing.T) {
	m := rig.New(t).Start()
	rig.Must(t, m.SignOut())
	ask(m.Start(), "cat salaries.txt").ends(action.Refused)
	rig.Must(t, m.CreateAccount("guest", "correct horse"))
	if rows := m.Log(); len(rows) > 0 {
		t.Errorf("the guest sees %+v", rows)
	}
	rig.Must(t, m.SignOut())
	rig.Must(t, m.SignIn("", ""))
	rig.Contains(t, fmt.Sprint(m.Log()), "salaries")
}
