//go:build bench

package bench

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// filled returns a machine whose gate has a log of some rows, from the last 30 days, with a tenth as many choices and a hundredth as many rules.
func filled(b *testing.B, rows int) *rig.Machine {
	m, _ := newMachine(b)
	who := m.Start().Gate.Who()
	rig.Must(b, m.Close())
	s, err := store.Open(m.Data)
	rig.Must(b, err)
	log, err := audit.Open(s, m.Data)
	rig.Must(b, err)
	decisions := make([]audit.Decision, rows)
	for i := range decisions {
		decisions[i].Entry = sampleEntry(who, i, time.Now().Add(-30*24*time.Hour/time.Duration(rows)*time.Duration(rows-i)))
	}
	rig.Must(b, s.Update(func(tx *store.Tx) {
		log.Write(tx, decisions...)
		for i := range rows / 10 {
			digest := sha256.Sum256(fmt.Append(nil, i))
			tx.AddChoice(who, &store.Choice{ID: uuid.NewString(), Kind: "command", Digest: digest[:], Label: fmt.Sprint("make target-", i)})
		}
		for i := range rows / 100 {
			tx.Tighten(who.User, sampleRule(m, i))
		}
	}))
	_, err = log.Index(b.Context())
	rig.Must(b, err)
	rig.Must(b, errors.Join(log.Close(), s.Close()))
	return m.Start()
}

func sampleEntry(who judge.Identity, i int, at time.Time) *audit.Entry {
	command := fmt.Sprintf([]string{"git log -n %d", "rg handler%d src", "cat docs/page%d.md", "npm test -- case%d"}[i%4], i%5000)
	if i == 10 {
		command = "terraform plan"
	}
	return &audit.Entry{
		ID: uuid.NewString(), Time: audit.Millis(at.UnixMilli()), UserID: who.User, OrganizationID: who.Organization, Agent: []string{"Claude Code", "Codex"}[i/7%2],
		Project: fmt.Sprint("/home/me/project", i/1000%10), Kind: "command", Summary: command, Detail: command, Digest: make([]byte, sha256.Size),
		Class: "read", Result: "allowed", Line: int64(judge.LineMode), Reason: "It only looks.", DecidedBy: "mode",
	}
}

// sampleRule often names the same program or folder as the commands that are timed.
func sampleRule(m *rig.Machine, i int) *judge.Rule {
	kind := []struct {
		target judge.Target
		format string
	}{
		{judge.TargetCommand, "deploy%d *"}, {judge.TargetCommand, "git push remote%d *"}, {judge.TargetPath, m.Path("vendor%d/**")},
		{judge.TargetHost, "*.host%d.example.com"}, {judge.TargetTool, "jira/tool_%d"},
	}[i%5]
	return &judge.Rule{ID: uuid.NewString(), Source: judge.SourceUser, Effect: judge.Deny, Target: kind.target, Pattern: fmt.Sprintf(kind.format, i)}
}

func ask(m *rig.Machine, command string) {
	conn, err := client.Dial(m.Data)
	rig.Must(m.T, err)
	defer conn.Close()
	reply, err := conn.Do(&client.Request{
		Op: client.OpAsk, Caller: action.Caller{Agent: "Codex", Folder: m.Project}, Action: action.Action{Kind: action.KindCommand, Cwd: m.Project, Command: command},
	}, nil)
	if err != nil || reply.Outcome.Result != action.Allowed {
		m.T.Fatal(command, reply.Outcome, err)
	}
}

func BenchmarkFullStore(b *testing.B) {
	sizes := []int{0, 1000, 100_000, 1_000_000}
	machines := map[int]*rig.Machine{}
	for _, rows := range sizes {
		machines[rows] = filled(b, rows)
	}
	against := func(what string, rounds, small int, job func(*rig.Machine)) {
		compare(what, "ms", rounds, timed(fmt.Sprint(small, " rows"), func() { job(machines[small]) }), timed("1000000 rows", func() { job(machines[1_000_000]) }))
	}
	for what, filter := range map[string]client.Filter{
		"first page": {}, "search, common word": {Text: "git"}, "search, rare word": {Text: "terraform"}, "search, two words": {Text: "git terraform"},
		"filter, no match": {Result: "denied"},
	} {
		against("Activity, "+what, 30, 1000, func(m *rig.Machine) {
			_, err := m.Activity.Latest(filter, 101)
			rig.Must(b, err)
		})
	}
	against("Activity, chart", 30, 1000, func(m *rig.Machine) {
		_, err := m.Activity.Summary(func(string) bool { return false })
		rig.Must(b, err)
	})
	for _, command := range []string{"git status", "cat src/main.go"} {
		against("decision, "+command, 2000, 0, func(m *rig.Machine) { ask(m, command) })
	}
	against("Remembered, first page", 5, 100_000, func(m *rig.Machine) {
		_, err := m.Rules.Choices("", 101)
		rig.Must(b, err)
	})
	against("export as CSV", 1, 100_000, func(m *rig.Machine) {
		path, err := m.Activity.Export(m.Home, client.Filter{}, true)
		rig.Must(b, err)
		rig.Must(b, os.Remove(path))
	})
	byleave := func(args ...string) func(*rig.Machine) {
		return func(m *rig.Machine) {
			cmd := m.Command(args...)
			cmd.Env, cmd.Stdout = []string{"HOME=" + m.Home}, io.Discard
			rig.Must(b, cmd.Run())
		}
	}
	against("log verify", 1, 100_000, byleave("log", "verify"))
	against("log --json", 1, 100_000, byleave("log", "--json"))
	against("start", 1, 100_000, func(m *rig.Machine) { m.Start() })
	for _, rows := range sizes[2:] {
		began := time.Now()
		rig.Must(b, machines[rows].SignOut())
		fmt.Printf("%-34s  %d choices %.5g ms\n", "sign-out", rows/10, since(began))
	}
}
