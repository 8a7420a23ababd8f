package org

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

// ErrNotAdministrator is returned to a member who tries to open or change the organization's permissions.
var ErrNotAdministrator = errors.New("only the organization's administrators can do that")

// Administration changes the active organization's policy. Where the organization
// was made on this device a change takes effect at once; where it was joined, when it is published.
type Administration struct {
	Book  Book
	Store *store.Store
	Vault *account.Vault
	// Installed lists the administrator's own connectors.
	Installed func() []Installed

	// editing keeps a version from being published twice with different text.
	editing sync.Mutex
}

// Installed is a connector on this device.
type Installed struct {
	// Entry is how a policy would provide it, unless there is an Obstacle to that.
	Entry    Connector
	Obstacle error
	Tools    []InstalledTool
}

// InstalledTool is one of its tools.
type InstalledTool struct {
	Name  string
	Class action.Class
}

// draft returns a copy of the policy for an administrator to change.
func draft(v *Governance) (*Policy, error) {
	o := v.Organization
	if o.Role != store.Administrator || o.Personal {
		return nil, ErrNotAdministrator
	}
	if text := cmp.Or(o.Draft, o.Policy); text != "" {
		return Parse([]byte(text))
	}
	return &Policy{Organization: o.Name, ID: o.ID, Version: 1}, nil
}

func (a *Administration) edit(what string, change func(*Policy) error) error {
	a.editing.Lock()
	defer a.editing.Unlock()
	return a.Book.Govern(func(v *Governance) (store.Change, error) {
		p, err := draft(v)
		if err == nil {
			err = change(p)
		}
		if err != nil {
			return store.Change{}, err
		}
		text, err := p.Text()
		if err != nil {
			return store.Change{}, err
		}
		o := v.Organization
		if o.PublicKey == "" {
			o.Policy = string(text)
		} else {
			o.Draft = string(text)
		}
		return save(store.ByPerson, what, &o), nil
	})
}

// SetOptions replaces the policy's settings other than its rules, connectors and workspaces.
func (a *Administration) SetOptions(options Policy) error {
	return a.edit("Changed the organization's settings", func(p *Policy) error {
		p.ForbiddenModes, p.NoRemembering, p.OnlyProvided = options.ForbiddenModes, options.NoRemembering, options.OnlyProvided
		p.RequestsTo, p.ExportFolder, p.SignIn = strings.TrimSpace(options.RequestsTo), strings.TrimSpace(options.ExportFolder), options.SignIn
		return nil
	})
}

// SetRules gives patterns their effects, in the organization or its workspaces. The destructive floor binds administrators too.
func (a *Administration) SetRules(rules []judge.Rule) error {
	classes := map[string]action.Class{}
	for _, c := range a.Installed() {
		for _, tool := range c.Tools {
			classes[c.Entry.Name+"/"+tool.Name] = tool.Class
		}
	}
	return a.edit("Changed "+present.Count(len(rules), "rule")+" of the organization", func(p *Policy) error {
		for _, rule := range rules {
			if class := classes[rule.Pattern]; rule.Effect == judge.Allow && rule.Target == judge.TargetTool && class.Rank() > action.Write.Rank() {
				return fmt.Errorf("%s is %s, so nobody can allow it in advance", rule.Pattern, class)
			}
		}
		return p.Set(rules...)
	})
}

// SetWorkspace adds a workspace, or replaces its projects.
func (a *Administration) SetWorkspace(name string, projects []string) error {
	return a.edit("Saved the workspace "+name, func(p *Policy) error {
		w := p.Workspace(strings.TrimSpace(name))
		if w == nil {
			p.Workspaces = append(p.Workspaces, Workspace{Name: name})
			w = &p.Workspaces[len(p.Workspaces)-1]
		}
		w.Projects = nil
		for _, project := range projects {
			if project = strings.TrimSpace(project); project != "" {
				w.Projects = append(w.Projects, project)
			}
		}
		return nil
	})
}

// RemoveWorkspace removes a workspace with its restrictions.
func (a *Administration) RemoveWorkspace(name string) error {
	return a.edit("Removed the workspace "+name, func(p *Policy) error {
		p.Workspaces = slices.DeleteFunc(p.Workspaces, func(w Workspace) bool { return w.Name == name })
		return nil
	})
}

// The ways in which an organization can treat a connector's name.
const (
	// NotProvided leaves each member to their own.
	NotProvided = ""
	Provided    = "provided"
	Disabled    = "disabled"
)

// SetConnector provides one of the administrator's connectors with its tools as they are now, disables it, or does neither.
func (a *Administration) SetConnector(name, treatment string) error {
	entry := Connector{Name: name, Disabled: true}
	for _, c := range a.Installed() {
		if treatment == Provided && strings.EqualFold(c.Entry.Name, name) {
			if c.Obstacle != nil {
				return c.Obstacle
			}
			entry = c.Entry
		}
	}
	return a.edit("Set the organization's connector "+name+" to "+cmp.Or(treatment, "not provided"), func(p *Policy) error {
		if old := p.Connector(name); old != nil && entry.Disabled {
			entry = *old
		}
		p.Connectors = slices.DeleteFunc(p.Connectors, func(c Connector) bool { return c.Name == name })
		if entry.Disabled = treatment == Disabled; treatment != NotProvided {
			p.Connectors = append(p.Connectors, entry)
		}
		p.DropOverruled()
		return nil
	})
}

// SetRole gives one of this device's local accounts a role in the organization, or with none removes it.
func (a *Administration) SetRole(userID, role string) error {
	return a.Book.Govern(func(v *Governance) (store.Change, error) {
		if _, err := draft(v); err != nil {
			return store.Change{}, err
		}
		members, err := a.Store.Memberships(v.Organization.ID)
		switch {
		case err != nil:
			return store.Change{}, err
		case userID == v.User.ID:
			return store.Change{}, errors.New("you cannot change your own role")
		case v.Organization.PublicKey != "" || !slices.ContainsFunc(members, func(m store.Membership) bool { return m.UserID == userID && !m.Provided }):
			return store.Change{}, errors.New("that role comes from the organization's sign-in provider")
		}
		return store.Change{
			By: store.ByPerson, What: "Set the role of an account to " + cmp.Or(role, "none"),
			Write: func(tx *store.Tx) { tx.SetRole(userID, v.Organization.ID, role) },
		}, nil
	})
}
