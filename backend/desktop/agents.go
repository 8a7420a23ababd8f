package desktop

import (
	"context"

	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/setup"
)

// Agents is the screen that wires agents to the gate.
type Agents struct{ app *App }

// LastHeard says when each agent last asked, in Unix milliseconds.
func (s *Agents) LastHeard() map[string]int64 { return s.app.service.Gate.LastHeard() }

func onMachine[T any](do func(*setup.Installation) (T, error)) (T, error) {
	machine, err := setup.Here()
	if err != nil {
		return *new(T), err
	}
	return do(machine)
}

// Doctor checks each agent's wiring, as `byleave doctor` does.
func (s *Agents) Doctor() (setup.Report, error) {
	return onMachine(func(m *setup.Installation) (setup.Report, error) { return m.Doctor(""), nil })
}

// Unwired lists the installed agents, if none of them is wired.
func (s *Agents) Unwired() ([]setup.Agent, error) {
	return onMachine((*setup.Installation).AllUnwired)
}

// Preview says what a request would change.
func (s *Agents) Preview(request setup.Request) (setup.Plan, error) {
	return onMachine(func(m *setup.Installation) (setup.Plan, error) { return m.Preview(request) })
}

// Apply wires or unwires an agent.
func (s *Agents) Apply(request setup.Request) (setup.Result, error) {
	return onMachine(func(m *setup.Installation) (setup.Result, error) {
		return m.Apply(request, ownGateway{s.app.service.Connectors})
	})
}

// StartsAtLogin reports whether the app starts when the user logs in.
func (s *Agents) StartsAtLogin() (bool, error) {
	return onMachine(func(m *setup.Installation) (bool, error) { return m.StartsAtLogin(), nil })
}

// SetStartAtLogin has the app start when the user logs in, or not.
func (s *Agents) SetStartAtLogin(on bool) error {
	machine, err := setup.Here()
	if err != nil {
		return err
	}
	return machine.SetStartAtLogin(on)
}

// ownGateway changes connectors for the person, who needs no card.
type ownGateway struct{ connectors *connector.Manager }

func (g ownGateway) Has(name string) bool {
	_, err := g.connectors.Get(name)
	return err == nil
}

func (g ownGateway) Add(name string, launch client.Launch) error {
	_, err := g.connectors.Add(context.Background(), connector.Proposal{Name: name, Launch: launch, Everywhere: true})
	return err
}

func (g ownGateway) Remove(name string) error {
	if !g.Has(name) {
		return nil
	}
	return g.connectors.Remove(name)
}
