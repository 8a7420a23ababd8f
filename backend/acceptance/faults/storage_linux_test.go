package faults

import (
	"bytes"
	"database/sql"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"byleave/backend/judge"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

func TestWhileTheDiskTakesNoMoreNothingRuns(t *testing.T) {
	m := rig.New(t)
	gate := m.Serve("--mode", "bypass")
	limitFiles := func(size uint64) {
		rig.Must(t, unix.Prlimit(gate.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFiles(0)
	rig.Contains(t, m.Byleave("run", "--", "touch", "x").Exits(77).Stderr(), "could not write to its log", "file too large")
	m.Exists("x", false)

	limitFiles(unix.RLIM_INFINITY)
	m.Byleave("run", "--", "touch", "x").Exits(0)
	rig.Contains(t, m.Byleave("log", "verify").Exits(0).Stdout(), "1 row")
}

func TestWhileTheDatabaseIsLockedNothingRuns(t *testing.T) {
	m := rig.New(t)
	m.Serve("--mode", "bypass")
	db, err := sql.Open("sqlite3", m.Data+"/byleave.db?_txlock=exclusive")
	rig.Must(t, err)
	defer db.Close()
	lock, err := db.Begin()
	rig.Must(t, err)
	rig.Contains(t, m.Byleave("run", "--", "touch", "x").Exits(77).Stderr(), "database is locked")
	m.Exists("x", false)

	rig.Must(t, lock.Rollback())
	m.Byleave("run", "--", "touch", "x").Exits(0)
	m.Byleave("log", "verify").Exits(0)
}

func TestADamagedDatabaseIsKeptAndNeverReplaced(t *testing.T) {
	const pageSize = 4096
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return []byte{} },
		"cut short": func(whole []byte) []byte { return whole[:len(whole)/2] },
		"the page of a Deny zeroed": func(whole []byte) []byte {
			broken := bytes.Clone(whole)
			for page := 0; page < len(broken); page += pageSize {
				if bytes.Contains(broken[page:page+pageSize], []byte("touch forbidden")) {
					clear(broken[page : page+pageSize])
				}
			}
			return broken
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := rig.New(t).Start()
			rig.Must(t, m.Rules.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: judge.Deny, Target: judge.TargetCommand, Pattern: "touch forbidden"}))
			rig.Must(t, m.Close())
			path := m.Data + "/byleave.db"
			whole, err := os.ReadFile(path)
			rig.Must(t, err)
			m.Write(path, string(damage(whole)))

			rig.Contains(t, m.Byleave("serve").Exits(1).Stderr(), path, "left as it is")
			if kept, _ := os.ReadFile(path); !bytes.Equal(kept, damage(whole)) {
				t.Error("the file was changed")
			}

			m.Write(path, string(whole))
			m.Serve("--mode", "bypass")
			rig.Contains(t, m.Byleave("run", "--", "touch", "forbidden").Exits(77).Stderr(), "Your rule")
		})
	}
}

func TestWithoutItsKeyringAConnectorWaitsForIt(t *testing.T) {
	m := rig.New(t)
	m.StartBus()
	keyring := m.StartKeyring()
	m.Start().AddConnector("echo", "--env", "TOKEN=hunter2", "--", m.Bin+"/echoserver")
	rig.Must(t, m.Close())
	// The bus starts another in its place, which is locked, and has no display to ask on.
	keyring.Stop()

	m.Serve()
	agent := m.Connect("echo")
	agent.Fails(agent.Send("initialize", greeting), "keyring, which is missing or locked")
	m.Byleave("run", "--", "ls").Exits(0)

	m.StartKeyring()
	rig.Contains(t, agent.Initialize(`{}`).Succeeds(agent.Call("get_echo", `{"variable":"TOKEN"}`)), "hunter2")
}
