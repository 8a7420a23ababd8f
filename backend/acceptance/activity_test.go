package acceptance

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

func summaries(m *rig.Machine, filter client.Filter) (found []string) {
	m.T.Helper()
	rows, err := m.Activity.Latest(filter, 50)
	rig.Must(m.T, err)
	for _, row := range rows {
		found = append(found, row.Summary)
	}
	return found
}

func tend(m *rig.Machine) {
	m.T.Helper()
	rig.Eventually(m.T, "the log's upkeep", func() bool {
		done, err := m.LogKeeper.Tend(m.T.Context())
		rig.Must(m.T, err)
		return done
	})
}

// withPast starts a gate whose log holds n rows, an hour apart and ending now.
func withPast(t *testing.T, n int) *rig.Machine {
	t.Helper()
	m := rig.New(t).Start()
	who := m.Gate.Who()
	rig.Must(t, m.Close())
	db, err := store.Open(m.Data)
	rig.Must(t, err)
	log, err := audit.Open(db, m.Data)
	rig.Must(t, err)
	rows := make([]audit.Decision, n)
	for i := range rows {
		rows[i].Entry = &audit.Entry{
			ID: fmt.Sprint(i), Time: audit.Millis(time.Now().Add(time.Duration(i+1-n)*time.Hour + time.Minute).UnixMilli()), UserID: who.User, Digest: []byte{},
			Agent: fmt.Sprint("Agent ", i/10), Summary: fmt.Sprintf("cat Notes-%d.txt", i), Result: "allowed",
		}
	}
	rig.Must(t, errors.Join(db.Update(func(tx *store.Tx) { log.Write(tx, rows...) }), log.Close(), db.Close()))
	return m.Start()
}

func TestASearchFindsTheSameRowsBeforeAndAfterIndexing(t *testing.T) {
	m := withPast(t, 1500)
	for range 2 {
		for filter, want := range map[client.Filter]int{
			{Text: "notes-7.TXT"}: 1, {Text: "cat notes-14"}: 50, {Text: `"notes-7.txt" OR *`}: 0, {Text: "%"}: 0,
			{Agent: "agent 3"}: 10, {Agent: "Agent 3", Text: "notes-31"}: 1, {Result: "denied"}: 0,
			{Since: time.Now().Add(-150 * time.Minute).UnixMilli()}: 3,
		} {
			if got := summaries(m, filter); len(got) != want {
				t.Errorf("%+v finds %d rows, want %d", filter, len(got), want)
			}
		}
		tend(m)
	}
}

func TestRetentionKeepsTheChainVerifiable(t *testing.T) {
	m := withPast(t, 100)
	tend(m)
	rig.Must(t, m.Rules.SetRetention(1))
	tend(m)
	if kept := summaries(m, client.Filter{Text: "notes"}); len(kept) != 25 || len(summaries(m, client.Filter{Text: "Removed 75 rows"})) != 1 {
		t.Errorf("kept %v", kept)
	}
	rig.Contains(t, m.Start().Byleave("log", "verify").Exits(0).Stdout(), "27 rows")
	execSQL(m, `DELETE FROM log WHERE seq = 76`)
	rig.Contains(t, m.Byleave("log", "verify").Exits(1).Stderr(), "row 76")
}

func TestALogCutShortWhileTheGateWasClosedShows(t *testing.T) {
	m := withPast(t, 5)
	rig.Must(t, m.Close())
	execSQL(m, `DELETE FROM log WHERE seq > 3`)
	for range 2 {
		ask(m.Start(), "ls").ends(action.Allowed)
		rig.Contains(t, m.Byleave("log", "verify").Exits(1).Stderr(), "row 4")
	}
}

func TestChangesAndOutcomesAreLogged(t *testing.T) {
	m := withEcho(t)
	agent := m.Agent("echo")
	agent.Succeeds(agent.Call("get_echo", `{}`))
	agent.Fails(agent.Call("get_echo", `{"result":{"isError":true,"content":[]}}`))
	rig.Must(t, m.Rules.Restrict(store.ByPerson, rule(judge.Deny, judge.TargetCommand, "git push")))
	rig.Must(t, m.Rules.SetDefaultMode(action.ModePlan))
	rig.Must(t, m.Connectors.Remove("echo"))
	rig.Must(t, m.CreateOrganization("Acme"))
	rig.Contains(t, strings.Join(summaries(m, client.Filter{Result: "changed"}), "\n"), "git push", "Plan", "Removed the connector echo", "Acme")
	tend(m)
	var outcomes []string
	for _, row := range m.Log()[1:] {
		outcomes = append(outcomes, row.Outcome)
	}
	if !slices.Equal(outcomes, []string{"succeeded", "failed"}) {
		t.Errorf("outcomes: %q", outcomes)
	}
}

func TestTheLogCommandFollowsFiltersAndWritesInertCSV(t *testing.T) {
	m := rig.New(t).Start()
	follower := m.Byleave("log", "--follow", "--agent", "codex")
	request(m, action.Caller{Agent: "=cmd|' /C calc'!A0", Folder: m.Project}, command("echo a;@b")).asks(m)
	ask(m, "git status").ends(action.Allowed)
	rig.Eventually(t, "the new row", func() bool { return strings.Contains(follower.Stdout(), "git status") })
	if strings.Contains(follower.Stdout(), "echo") {
		t.Errorf("the filter let through:\n%s", follower.Stdout())
	}
	table, err := csv.NewReader(strings.NewReader(m.Byleave("log", "--csv", "--result", "denied", "--since", "1h").Exits(0).Stdout())).ReadAll()
	if err != nil || len(table) != 2 || table[1][3] != "'=cmd|' /C calc'!A0" || table[1][7] != "echo a;'@b" {
		t.Errorf("got %q, %v", table, err)
	}
}

func TestAnOrganizationGetsItsOwnRowsOnceAndNoOthers(t *testing.T) {
	m := rig.New(t).Start()
	ask(m, "ls personal").ends(action.Allowed)
	join(m, publish(m, 1, fmt.Sprintf("export_folder = %q", m.Home+"/audit")))
	ask(m, "ls work").ends(action.Allowed)
	if _, err := m.LogKeeper.Tend(t.Context()); err == nil || m.LogKeeper.Problem() == nil {
		t.Error("a missing folder went unreported")
	}
	rig.Must(t, os.Mkdir(m.Home+"/audit", 0o700))
	tend(m)
	tend(m)
	files, _ := filepath.Glob(m.Home + "/audit/*.jsonl")
	if len(files) != 1 || m.LogKeeper.Problem() != nil {
		t.Fatalf("files: %v, problem: %v", files, m.LogKeeper.Problem())
	}
	if copied, _ := os.ReadFile(files[0]); strings.Count(string(copied), `"summary":"ls work"`) != 1 || strings.Contains(string(copied), "personal") {
		t.Errorf("copied:\n%s", copied)
	}
}
