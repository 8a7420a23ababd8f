// Package setup wires agents to the gate, unwires them, and checks the wiring.
// Start at [Installation.Preview], [Installation.Apply] and [Installation.Doctor].
//
// All three work from one description of a wired agent, in wire.go: a preview
// shows what it would change, and the doctor reports that it would change anything.
package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"

	"byleave/backend/account"
	"byleave/backend/client"
)

// Installation is this user's computer.
type Installation struct {
	home, data string
	// program is the byleave command, by the path that agents are given.
	program string
	keeper  keeper
}

// Here returns the machine that this program runs on, with the data folder that it would use.
func Here() (*Installation, error) {
	home, homeErr := os.UserHomeDir()
	data, dataErr := client.Home()
	program, programErr := client.Sibling("byleave")
	if err := errors.Join(homeErr, dataErr, programErr); err != nil {
		return nil, err
	}
	// A package manager's link outlives the versioned folder that it points into.
	if link, err := exec.LookPath("byleave"); err == nil && filepath.IsAbs(link) && sameFile(link, program) {
		program = link
	}
	return &Installation{home: home, data: data, program: program, keeper: keeper{filepath.Join(data, "backups"), account.NewVault(data)}}, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// movedData returns the data folder if agents must be told of it, and otherwise "".
func (m *Installation) movedData() string {
	if m.data == filepath.Join(m.home, ".byleave") {
		return ""
	}
	return m.data
}

// Job is what to do to an agent's settings.
type Job string

// The jobs.
const (
	Wire Job = "wire"
	// Undo removes what Wire added, and puts back the servers that it moved.
	Undo Job = "undo"
	// Restore puts each file back as it was before Byleave last changed it.
	Restore Job = "restore"
)

// Request is one job for one agent.
type Request struct {
	Agent string `json:"agent"`
	Job   Job    `json:"job"`
	// Move names the MCP servers that Wire moves behind the gateway.
	Move []string `json:"move"`
}

// Plan is what a request would do. Its text is safe to show, and holds no secret.
type Plan struct {
	Changes []Change `json:"changes"`
	// Servers are the agent's own MCP servers.
	Servers []Server `json:"servers"`
}

// Change is a change to one file.
type Change struct {
	Path string `json:"path"`
	// Note says what the diff cannot, such as that the file is new.
	Note string `json:"note"`
	Diff string `json:"diff"`
}

// Result is what a request did, beyond its plan. Its text is safe to show.
type Result struct {
	Changed bool     `json:"changed"`
	Notes   []string `json:"notes"`
	// Failures say which servers stayed where they were, and why.
	Failures []string `json:"failures"`
}

// Preview says what a request would change. It changes nothing.
func (m *Installation) Preview(r Request) (Plan, error) {
	d, err := m.draftOf(r)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Changes: []Change{}, Servers: d.servers}
	for _, f := range d.changed() {
		plan.Changes = append(plan.Changes, f.change(m))
	}
	return plan, nil
}

// Apply carries out a request, on the files as they are now. If any of them
// cannot be read or changed, none is. The gateway is needed only to move servers.
func (m *Installation) Apply(r Request, gateway Gateway) (Result, error) {
	result := Result{Notes: []string{}, Failures: []string{}}
	if err := os.MkdirAll(m.data, 0o700); err != nil {
		return result, err
	}
	lock := flock.New(filepath.Join(m.data, "setup.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return result, err
	} else if !locked {
		return result, errors.New("another set-up is under way")
	}
	defer lock.Close()

	d, err := m.draftOf(r)
	if err == nil && len(r.Move) > 0 {
		if r.Move, err = d.addConnectors(gateway, &result); err == nil {
			// That may have waited on a person, while the agent went on saving its settings.
			d, err = m.draftOf(r)
		}
	}
	if err == nil {
		err = d.save(r.Job, &result)
	}
	if err == nil && r.Job == Undo {
		err = d.forget(gateway, &result)
	}
	return result, err
}

func (m *Installation) draftOf(r Request) (*draft, error) {
	t, err := m.target(r.Agent)
	if err != nil {
		return nil, err
	}
	d := m.newDraft(t)
	switch r.Job {
	case Wire:
		d.wire()
		d.noteLayouts()
		d.moveServers(r.Move)
	case Undo:
		d.returnServers()
		d.unwire()
		d.restoreLayouts()
	case Restore:
		d.restoreBackups()
	default:
		d.fail(fmt.Errorf("%q is not a job", r.Job))
	}
	for _, f := range d.changed() {
		d.fail(f.checkWritable())
	}
	return d, d.failure()
}
