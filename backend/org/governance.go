package org

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// Governance is what the machine and the organizations lay down. It is replaced, never changed.
type Governance struct {
	store.State
	Machine *Machine
	// Policy is the active organization's, and empty if it has none.
	Policy *Policy
	// Policies holds each organization's that has one, by id.
	Policies map[string]*Policy
}

// Book is where changes of accounts and policies are committed.
type Book interface {
	Governance() *Governance
	// Govern commits what prepare returns, unless that writes nothing. It may call prepare more than once.
	Govern(prepare func(*Governance) (store.Change, error)) error
	// Folder makes what a person typed into an absolute path.
	Folder(typed string) string
}

// Switched is the cause of a change that makes another organization the active one.
const Switched = "the user switched organization"

// Govern reads the stored policies.
func Govern(state store.State, machine *Machine) (*Governance, error) {
	v := &Governance{State: state, Machine: machine, Policies: map[string]*Policy{}}
	for _, o := range state.Organizations {
		if o.Policy != "" {
			parsed, err := Parse([]byte(o.Policy))
			if err != nil {
				return nil, fmt.Errorf("the policy of %s: %w", o.Name, err)
			}
			v.Policies[o.ID] = parsed
		}
	}
	v.Policy = cmp.Or(v.Policies[state.Organization.ID], &Policy{})
	return v, nil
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

func (v *Governance) isEnrolled(organizationID string) bool {
	enrolled := v.Enrolled()
	return enrolled != nil && enrolled.ID == organizationID
}

// Provider returns an organization's sign-in provider, which is zero if it has none.
func (v *Governance) Provider(organizationID string) SignIn {
	if v.isEnrolled(organizationID) && v.Machine.SignIn.Issuer != "" {
		return v.Machine.SignIn
	}
	return cmp.Or(v.Policies[organizationID], &Policy{}).SignIn
}

// RequireUser fails while nobody is signed in.
func (v *Governance) RequireUser() error {
	if v.User.ID == "" {
		return store.ErrSignedOut
	}
	return nil
}

// RequireNobody fails while somebody is signed in.
func (v *Governance) RequireNobody() error {
	if v.User.ID != "" {
		return fmt.Errorf("%s is signed in; sign out first", v.User.Name)
	}
	return nil
}

// Hindrance fails if the machine file leaves nothing that could be allowed.
func (v *Governance) Hindrance() error {
	switch {
	case v.Machine.Fault != nil:
		return v.Machine.Fault
	case v.Machine.Enrolled() && v.Enrolled() == nil:
		return errors.New("this device is enrolled in an organization, and has not yet received a good policy from " + v.Machine.Address)
	}
	return v.Permits(v.Organization.ID)
}

// JudgeLimits returns the bounds that the machine and the active organization set.
func (v *Governance) JudgeLimits() judge.Limits {
	forbidden := slices.Concat(v.Machine.ForbiddenModes, v.Policy.ForbiddenModes)
	if slices.Contains(forbidden, action.ModeAcceptEdits) && !slices.Contains(forbidden, action.ModeContained) {
		// Contained approves file edits too.
		forbidden = append(forbidden, action.ModeContained)
	}
	return judge.Limits{ForbiddenModes: forbidden, NoRemembering: v.Policy.NoRemembering}
}

// Compile returns the rules of the machine and the active organization, ready to match.
func (v *Governance) Compile(home string, links judge.Links) ([]judge.Rule, error) {
	ofMachine, machineErr := v.Machine.Compile(home, links)
	ofPolicy, policyErr := v.Policy.Compile(home, links)
	return append(ofMachine, ofPolicy...), errors.Join(machineErr, policyErr)
}

// JudgeWorkspaces returns the workspaces of every organization that binds the user.
func (v *Governance) JudgeWorkspaces(home string, links judge.Links) (all judge.Workspaces) {
	for _, o := range v.Organizations {
		p, foreign := v.Policies[o.ID], o.Name
		if o.ID == v.Organization.ID {
			foreign = ""
		} else if o.Role == "" && !v.isEnrolled(o.ID) {
			continue
		}
		for _, w := range cmp.Or(p, &Policy{}).Workspaces {
			all = append(all, judge.NewWorkspace(w.Name, foreign, w.Projects, home, links))
		}
	}
	return all
}

// Enrolment returns the change, if one is due, that takes the user into the organization that enrolled the device.
func (v *Governance) Enrolment() store.Change {
	o := v.Enrolled()
	if o == nil || v.User.ID == "" {
		return store.Change{}
	}
	joins := o.Role == "" && v.Provider(o.ID).Issuer == ""
	if !joins && (o.Role == "" || v.Permits(v.Organization.ID) == nil) {
		return store.Change{}
	}
	return enter(store.ByGate, v.User.ID, o)
}

// enter makes an organization a user's active one, and the user a member if they have no role there.
func enter(by, userID string, o *store.Organization) store.Change {
	return store.Change{By: by, Cause: Switched, Write: func(tx *store.Tx) {
		if o.Role == "" {
			tx.SetRole(userID, o.ID, store.Member)
		}
		tx.Switch(userID, o.ID)
	}}
}

func (v *Governance) canLeave() bool {
	return v.Organization.PublicKey != "" && v.User.Issuer == "" && !v.isEnrolled(v.Organization.ID)
}

func save(by, what string, o *store.Organization) store.Change {
	return store.Change{By: by, What: what, Write: func(tx *store.Tx) { tx.SaveOrganization(o) }}
}
