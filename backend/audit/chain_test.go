package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/internal/gatetest"
	"byleave/backend/store"
)

// withRows has a log of three reads.
func withRows(t *testing.T) *gatetest.World {
	w := gatetest.New(t)
	for _, text := range []string{"ls", "git status", "pwd"} {
		w.Ask(w.Command("app", text)).Outcome()
	}
	return w
}

// expectBroken tampers with the log, and expects Verify to name a row, before and after a restart and a further row.
func expectBroken(w *gatetest.World, statement string, row int) {
	w.T.Helper()
	w.Must(w.Store.Update(func(tx *store.Tx) { tx.Exec(statement) }))
	for range 2 {
		if _, err := w.Log.Verify(); err == nil || !strings.Contains(err.Error(), fmt.Sprint("row ", row, " ")) {
			w.T.Errorf("after %s: got %v", statement, err)
		}
		w.Start()
		w.Ask(w.Command("app", "ls")).Outcome()
	}
}

func TestTheChainCoversEveryColumnInBothVersions(t *testing.T) {
	for version, open := range map[int]func(*testing.T) *gatetest.World{1: func(t *testing.T) *gatetest.World { return gatetest.Released(t) }, 2: withRows} {
		w := open(t)
		w.Ask(w.Command("app", "ls")).Outcome()
		var stored int
		w.Must(w.Store.Row(`SELECT version FROM log WHERE seq = 2`).Scan(&stored))
		if rows, err := w.Log.Verify(); err != nil || rows != w.Log.LastSeq() || stored != version {
			t.Fatalf("version %d: %d rows, row 2 of version %d, %v", version, rows, stored, err)
		}
		columns, err := store.All(w.Store, func(c *[2]string) []any { return []any{&c[0], &c[1]} }, `SELECT name, type FROM pragma_table_info('log') WHERE name != 'seq'`)
		w.Must(err)
		w.Must(w.Store.Update(func(tx *store.Tx) { tx.Exec(`CREATE TABLE original AS SELECT * FROM log`) }))
		for _, column := range columns {
			other := map[string]string{"TEXT": column[0] + ` || 'x'`, "INTEGER": `3 - ` + column[0], "BLOB": `x'00'`}[column[1]]
			w.Must(w.Store.Update(func(tx *store.Tx) {
				tx.Exec(`REPLACE INTO log SELECT * FROM original`)
				tx.Exec(`UPDATE log SET ` + column[0] + ` = ` + other + ` WHERE seq = 2`)
			}))
			if _, err := w.Log.Verify(); err == nil || !strings.Contains(err.Error(), "row 2 ") {
				t.Errorf("version %d, with another %s: got %v", version, column[0], err)
			}
		}
	}
}

func TestARowCannotGoOrPassForAnOlderVersion(t *testing.T) {
	expectBroken(withRows(t), `UPDATE log SET version = 1, session = '', folder = '', mode = '', parts = '' WHERE seq = 2`, 2)
	expectBroken(withRows(t), `UPDATE log SET summary = summary || detail, detail = '' WHERE seq = 2`, 2)
	for row := 1; row <= 3; row++ {
		expectBroken(withRows(t), fmt.Sprint(`DELETE FROM log WHERE seq = `, row), row)
	}
}

func TestTheChainGoesOnAfterOldRowsAreRemoved(t *testing.T) {
	w := gatetest.Released(t)
	old := w.Log.LastSeq()
	_, err := w.Log.Index(t.Context())
	w.Must(err)
	removed, err := w.Log.Prune(t.Context(), int64(w.Rows()[old-1].Time)+1)
	w.Must(err)
	w.Start()
	w.Ask(w.Command("app", "ls")).Outcome()
	if rows, err := w.Log.Verify(); err != nil || removed != old || rows != w.Log.LastSeq()-old {
		t.Errorf("%d of %d rows were removed, and %d are left: %v", removed, old, rows, err)
	}
}

func TestAUserReadsOnlyTheirOwnRows(t *testing.T) {
	w := withRows(t)
	reader := w.Log.Reader(w.Gate.Who)
	count := func(f client.Filter) (n int, err error) {
		_, err = reader.Each(f, func(*audit.Entry) error { n++; return nil })
		return n, err
	}
	session := client.Filter{Session: w.Desk.Sessions()[0].ID}
	if n, err := count(session); n != 3 || err != nil {
		t.Errorf("the session has %d rows: %v", n, err)
	}
	w.SignOut()
	w.Ask(w.Command("app", "cat diary")).Outcome()
	if _, err := count(client.Filter{}); err == nil {
		t.Error("the log was read while signed out")
	}
	w.NewAccount()
	if n, err := count(client.Filter{Agent: "Codex"}); n != 0 || err != nil {
		t.Errorf("a new account sees %d rows: %v", n, err)
	}
}
