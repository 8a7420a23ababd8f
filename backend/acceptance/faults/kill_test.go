package faults

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"byleave/backend/audit"
	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/store"

	"byleave/backend/acceptance/rig"
)

const (
	greeting  = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"x","version":"1"}}`
	handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":` + greeting + "}\n"
)

var callName = regexp.MustCompile(`call-\d+-\d+`)

// survivor is what must be found after every kill.
type survivor struct {
	*rig.Machine
	user           string
	choices, rules []string
	logged         map[string]bool
	lastRow        int64
}

func TestAKilledGateLosesNothingThatItConfirmed(t *testing.T) {
	s := &survivor{Machine: rig.New(t).Start(), logged: map[string]bool{}}
	s.AddConnector("echo", "--", s.Bin+"/echoserver", "-heard", s.Home+"/heard")
	s.user = s.Rules.Current().User.Name
	random := rand.New(rand.NewPCG(8, 1))
	upTo := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }
	signOutsCutShort := 0
	for round := range 160 {
		rig.Must(t, s.Close())
		said := s.runUntilKilled(round, upTo(80*time.Millisecond), upTo(8*time.Millisecond))
		s.Start()
		if strings.Contains(said, "leaving\n") && !strings.Contains(said, "left\n") {
			signOutsCutShort++
		}
		if s.check(said); t.Failed() {
			t.Fatalf("in round %d, the gate said:\n%s", round, said)
		}
	}
	_, err := s.Activity.Verify()
	rig.Must(t, err)
	t.Logf("%d calls, %d rules, %d sign-outs cut short", len(s.logged), len(s.rules), signOutsCutShort)
	if len(s.logged) == 0 || len(s.rules) == 0 || signOutsCutShort == 0 {
		t.Error("the kills missed the work")
	}
}

// runUntilKilled returns what the gate confirmed. In every fourth round, the kill follows the start of a sign-out.
func (s *survivor) runUntilKilled(round int, busyFor, leavingFor time.Duration) string {
	gate := exec.Command(s.Bin+"/busygate", "-folder", s.Data, "-round", fmt.Sprint("r", round))
	signsOut := round%4 == 3
	if gate.Dir, gate.Stderr = s.Project, os.Stderr; signsOut {
		gate.Args = append(gate.Args, "-sign-out-after", busyFor.String())
	}
	output, err := gate.StdoutPipe()
	rig.Must(s.T, err)
	rig.Must(s.T, gate.Start())
	lines, said := bufio.NewReader(output), ""
	await := func(word string) {
		for !strings.HasSuffix(said, word+"\n") {
			line, err := lines.ReadString('\n')
			rig.Must(s.T, err)
			said += line
		}
	}
	await("up")

	calls := handshake
	for i := range 60 {
		calls += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"name":"call-%d-%d"}}}`+"\n",
			i, [...]string{"get_echo", "create_item", "delete_item"}[i%3], round, i)
	}
	mcp := s.Command("mcp", "echo")
	input, err := mcp.StdinPipe()
	rig.Must(s.T, err)
	agent := rig.Spawn(s.T, mcp)
	go func() {
		for line := range strings.Lines(calls) {
			_, _ = io.WriteString(input, line) // the agent goes with the gate
			time.Sleep(time.Millisecond)
		}
	}()
	if signsOut {
		await("leaving")
		busyFor = leavingFor
	}
	time.Sleep(busyFor)
	rig.Must(s.T, gate.Process.Kill())
	rest, _ := io.ReadAll(lines)
	_ = gate.Wait() // it reports the kill
	agent.Kill()
	return said + string(rest)
}

func (s *survivor) check(said string) {
	for line := range strings.Lines(said) {
		switch kind, text, _ := strings.Cut(strings.TrimSpace(line), " "); kind {
		case "choice":
			s.choices = append(s.choices, text)
		case "rule":
			s.rules = append(s.rules, text)
		}
	}
	signedOut := s.Gate.Who().User == ""
	if signedOut && !strings.Contains(said, "leaving\n") || !signedOut && strings.Contains(said, "left\n") {
		s.T.Errorf("signed out: %v", signedOut)
	}
	if signedOut {
		rig.Must(s.T, s.SignIn(s.user, ""))
		s.choices = nil
	}
	choices, err := s.Rules.Choices("", math.MaxInt32)
	rig.Must(s.T, err)
	if signedOut && len(choices) > 0 {
		s.T.Errorf("%d choices outlived a sign-out", len(choices))
	}
	keeps(s.T, choices, func(c store.Choice) string { return c.Label }, s.choices)
	keeps(s.T, s.Rules.Restrictions(), func(r judge.Rule) string { return r.Pattern }, s.rules)

	s.lastRow, err = s.Activity.Each(client.Filter{After: s.lastRow, Connector: "echo", Result: "allowed"}, func(e *audit.Entry) error {
		s.logged[callName.FindString(e.Detail)] = true
		return nil
	})
	rig.Must(s.T, err)
	heard, err := os.ReadFile(s.Home + "/heard")
	rig.Must(s.T, err)
	ran := map[string]bool{}
	for line := range strings.Lines(string(heard)) {
		if at := strings.Index(line, "call-"); at >= 0 {
			call := callName.FindString(line[at:])
			if !s.logged[call] || ran[call] {
				s.T.Errorf("%s reached the server. Logged: %v. Twice: %v", call, s.logged[call], ran[call])
			}
			ran[call] = true
		}
	}
}

func keeps[T any](t testing.TB, stored []T, name func(T) string, confirmed []string) {
	t.Helper()
	found := map[string]bool{}
	for _, one := range stored {
		found[name(one)] = true
	}
	for _, want := range confirmed {
		if !found[want] {
			t.Errorf("%q was confirmed, and is gone", want)
		}
	}
}

func TestAGateKilledWhileItMigratesStartsAgain(t *testing.T) {
	m := rig.New(t)
	random := rand.New(rand.NewPCG(8, 2))
	for round := range 40 {
		m.Data = fmt.Sprint(m.Home, "/data", round)
		gate := rig.Spawn(t, exec.Command(m.Bin+"/busygate", "-folder", m.Data))
		for deadline := time.Now().Add(rig.Patience); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
			if _, err := os.Stat(m.Data + "/" + store.FileName); err == nil {
				break
			}
		}
		time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
		gate.Kill()
		if _, err := m.Start().Activity.Verify(); err != nil || m.Gate.Who().User == "" {
			t.Fatalf("round %d: %v, %+v", round, err, m.Gate.Status())
		}
	}
}
