package org

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"byleave/backend/action"
	"byleave/backend/judge"
)

// Machine is the root-owned file whose restrictions bind every organization on a device.
type Machine struct {
	// Source, if set, enrols the device in an organization.
	Source
	NoPersonal     bool          `toml:"forbid_personal"`
	ForbiddenModes []action.Mode `toml:"forbidden_modes"`
	// SignIn, if set, takes the place of the enrolled organization's own.
	SignIn SignIn `toml:"sign_in"`
	Restrictions

	// Fault is set, and nothing else, if there is a file that cannot be trusted or read.
	Fault error `toml:"-"`
}

// Enrolled reports whether the file enrols the device.
func (m *Machine) Enrolled() bool { return m.Source != Source{} }

func (m *Machine) check() error {
	if m.Enrolled() {
		if err := m.Source.check(); err != nil {
			return err
		}
	} else if m.NoPersonal || m.SignIn.Issuer != "" {
		return errors.New("forbid_personal and sign_in need a policy and a public_key")
	}
	_, err := m.Compile(anyHome, nil)
	return errors.Join(err, checkModes(m.ForbiddenModes), m.SignIn.check())
}

// Compile returns the machine's restrictions, ready to match.
func (m *Machine) Compile(home string, links judge.Links) ([]judge.Rule, error) {
	return compile(m.rules("", judge.SourceMachine), home, links)
}

// ParseMachine reads and checks the text of a machine file.
func ParseMachine(data []byte) (*Machine, error) {
	m := &Machine{}
	return m, decode(data, m)
}

// MachineFile follows the machine file as it changes. The zero value is ready, and safe for concurrent use.
type MachineFile struct {
	mu      sync.Mutex
	info    fs.FileInfo
	machine *Machine
}

var noMachine = &Machine{}

// Current returns what the file says now. While that stays the same, so does the pointer.
func (f *MachineFile) Current() *Machine {
	path, trial := machinePath(), false
	info, err := os.Stat(path)
	// A file to try out counts only where there is no real one, so it cannot lift anything.
	if other := os.Getenv("BYLEAVE_MACHINE_FILE"); other != "" && errors.Is(err, fs.ErrNotExist) {
		path, trial = other, true
		info, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return noMachine
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	last := f.machine
	if err == nil && last != nil && last.Fault == nil && os.SameFile(f.info, info) &&
		info.ModTime().Equal(f.info.ModTime()) && info.Size() == f.info.Size() && info.Mode() == f.info.Mode() {
		return last
	}
	next := readMachine(path, trial)
	if last == nil || last.Fault == nil || next.Fault == nil || last.Fault.Error() != next.Fault.Error() {
		f.machine = next
	}
	f.info = info
	return f.machine
}

func readMachine(path string, trial bool) *Machine {
	data, err := ReadFile(path)
	if err == nil {
		err = checkTrusted(path, trial)
	}
	var m *Machine
	if err == nil {
		m, err = ParseMachine(data)
	}
	if err != nil {
		return &Machine{Fault: fmt.Errorf("the machine file %s cannot be used: %w", path, err)}
	}
	return m
}
