package gate

import (
	"errors"
	"fmt"
	"slices"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/store"
)

// Governance is what the machine and the organizations lay down. It is replaced, never changed.
type Governance struct {
	store.State
	Machine *org.Machine
	// Policy is the active organization's, and empty if it has none.
	Policy *org.Policy
	// Policies holds each organization's that has one, by id.
	Policies map[string]*org.Policy
	Limits   judge.Limits
	// Obstacle, if set, is why everything is refused.
	Obstacle error
}

// Enrolled returns the organization that the machine file names, or nil while its policy has not arrived.
func (v *Governance) Enrolled() *store.Organization {
	i := slices.IndexFunc(v.Organizations, func(o store.Organization) bool {
		return v.Machine.Enrolled() && o.PublicKey == v.Machine.PublicKey && o.Address == v.Machine.Address
	})
	if i < 0 {
		return nil
	}
	return &v.Organizations[i]
}

// Permits fails for an organization that cannot be used on this device.
func (v *Governance) Permits(organizationID string) error {
	if enrolled := v.Enrolled(); v.Machine.NoPersonal && (enrolled == nil || enrolled.ID != organizationID) {
		name := "the organization that enrolled it"
		if enrolled != nil {
			name = enrolled.Name
		}
		return fmt.Errorf("this device can only be used in %s", name)
	}
	return nil
}

// OwnConnectors reports whether the user may have connectors of their own in the active organization.
func (v *Governance) OwnConnectors() bool {
	return !v.Policy.OnlyProvided || v.Organization.Role == store.Administrator
}

func (g *Gate) govern(state store.State) (*Governance, []judge.Rule, error) {
	v := &Governance{State: state, Machine: g.machine.Current(), Policies: map[string]*org.Policy{}}
	for _, o := range state.Organizations {
		if o.Policy != "" {
			parsed, err := org.Parse([]byte(o.Policy))
			if err != nil {
				return nil, nil, fmt.Errorf("the policy of %s: %w", o.Name, err)
			}
			v.Policies[o.ID] = parsed
		}
	}
	if v.Policy = v.Policies[state.Organization.ID]; v.Policy == nil {
		v.Policy = &org.Policy{}
	}
	v.Limits = judge.Limits{ForbiddenModes: slices.Concat(v.Machine.ForbiddenModes, v.Policy.ForbiddenModes), NoRemembering: v.Policy.NoRemembering}
	switch {
	case v.Machine.Fault != nil:
		v.Obstacle = v.Machine.Fault
	case v.Machine.Enrolled() && v.Enrolled() == nil:
		v.Obstacle = errors.New("this device is enrolled in an organization, and has not yet received a good policy from " + v.Machine.Address)
	default:
		v.Obstacle = v.Permits(state.Organization.ID)
	}
	ofMachine, machineErr := v.Machine.Compile(g.opts.Home)
	ofPolicy, policyErr := v.Policy.Compile(g.opts.Home)
	return v, append(ofMachine, ofPolicy...), errors.Join(machineErr, policyErr)
}

// workspacesOf returns the active organization's workspaces that hold a project.
// If none does and another organization's does, work there is refused.
func (v *Governance) workspacesOf(names []string, home string) ([]string, error) {
	if workspaces := v.Policy.WorkspacesOf(names, home); workspaces != nil {
		return workspaces, nil
	}
	enrolled := v.Enrolled()
	for _, o := range v.Organizations {
		binds := o.Role != "" || enrolled != nil && enrolled.ID == o.ID
		if p := v.Policies[o.ID]; binds && p != nil && p.WorkspacesOf(names, home) != nil {
			return nil, fmt.Errorf("this project belongs to %s; switch to that organization to work in it", o.Name)
		}
	}
	return nil, nil
}

// placement is where a session's project stands under one Governance.
type placement struct {
	under      *Governance
	workspaces []string
	obstacle   error
}

func (g *Gate) placeLocked(s *session) *placement {
	v := g.active.governance
	p := s.placement.Load()
	if p == nil || p.under != v {
		p = &placement{under: v}
		p.workspaces, p.obstacle = v.workspacesOf(s.projectNames, g.opts.Home)
		s.placement.Store(p)
	}
	return p
}

// Governance returns what now binds the gate.
func (g *Gate) Governance() *Governance {
	machine := g.machine.Current()
	g.mu.RLock()
	v := g.active.governance
	faulty := g.active.fault != nil
	g.mu.RUnlock()
	if v.Machine == machine || faulty {
		return v
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.loadRulesLocked()
	g.reconsiderLocked()
	return g.active.governance
}

// Denied returns a test of whether a tool is denied to a caller, by the rules as they now stand.
func (g *Gate) Denied(c action.Caller) func(connector, tool string) bool {
	g.mu.RLock()
	v, rules := g.active.governance, g.active.rules
	g.mu.RUnlock()
	workspaces := []string{c.Workspace}
	if c.Folder != "" && len(v.Policy.Workspaces) > 0 {
		project, _ := classify.Project(c.Folder, g.opts.Home)
		workspaces = append(workspaces, v.Policy.WorkspacesOf(org.Names(project), g.opts.Home)...)
	}
	return rules.In(workspaces).Denies
}

// Govern commits a change to organizations or their policies. It takes effect at
// once, on waiting cards too. Unlike Become, it must leave who is signed in, and where, alone.
func (d *Desk) Govern(what string, change func(*store.Tx)) error {
	g := d.g
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.commitLocked("", what, change); err != nil {
		return err
	}
	g.loadRulesLocked()
	g.reconsiderLocked()
	return g.active.fault
}

// PermittedMode reads a mode that the person has picked.
func (g *Gate) PermittedMode(picked action.Mode) (action.Mode, error) {
	mode, err := action.ParseMode(string(picked))
	if err == nil && slices.Contains(g.Governance().Limits.ForbiddenModes, mode) {
		return "", fmt.Errorf("your organization does not permit the mode %s", mode.Label())
	}
	return mode, err
}
