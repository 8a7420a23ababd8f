package service

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/store"
)

// ErrNotAdministrator is returned to a member who tries to open or change the organization's permissions.
var ErrNotAdministrator = errors.New("only the organization's administrators can do that")

// Administration changes the active organization's policy. Where the organization
// was made on this device a change takes effect at once; where it was joined, when it is published.
type Administration struct{ service *Service }

// draft returns a copy of the policy for an administrator to change.
func draft(v *gate.Governance) (*org.Policy, error) {
	o := v.Organization
	if o.Role != store.Administrator || o.Personal {
		return nil, ErrNotAdministrator
	}
	if text := cmp.Or(o.Draft, o.Policy); text != "" {
		return org.Parse([]byte(text))
	}
	return &org.Policy{Organization: o.Name, ID: o.ID, Version: 1}, nil
}

func (a Administration) edit(what string, change func(*org.Policy) error) error {
	return a.service.govern(func(v *gate.Governance) (account.Change, string, error) {
		p, err := draft(v)
		if err == nil {
			err = change(p)
		}
		if err != nil {
			return nil, "", err
		}
		text, err := p.Text()
		if err != nil {
			return nil, "", err
		}
		o := v.Organization
		if o.PublicKey == "" {
			o.Policy = string(text)
		} else {
			o.Draft = string(text)
		}
		return func(tx *store.Tx) { tx.SaveOrganization(&o) }, what, nil
	})
}

// SetOptions replaces the policy's settings other than its rules, connectors and workspaces.
func (a Administration) SetOptions(options org.Policy) error {
	return a.edit("Changed the organization's settings", func(p *org.Policy) error {
		p.ForbiddenModes, p.NoRemembering, p.OnlyProvided = options.ForbiddenModes, options.NoRemembering, options.OnlyProvided
		p.RequestsTo, p.ExportFolder, p.SignIn = strings.TrimSpace(options.RequestsTo), strings.TrimSpace(options.ExportFolder), options.SignIn
		return nil
	})
}

// SetRules gives patterns their effects, in the organization or its workspaces. The destructive floor binds administrators too.
func (a Administration) SetRules(rules []org.Rule) error {
	classes := map[string]action.Class{}
	for _, c := range a.service.Connectors.All() {
		tools, _ := c.Permissions()
		for _, tool := range tools {
			classes[c.Name()+"/"+tool.Name] = tool.Class
		}
	}
	return a.edit("Changed "+present.Count(len(rules), "rule")+" of the organization", func(p *org.Policy) error {
		for _, rule := range rules {
			if class := classes[rule.Pattern]; rule.Effect == judge.Allow && rule.Target == judge.TargetTool && class.Rank() > action.Write.Rank() {
				return fmt.Errorf("%s is %s, so nobody can allow it in advance", rule.Pattern, class)
			}
		}
		return p.Set(rules...)
	})
}

// SetWorkspace adds a workspace, or replaces its projects.
func (a Administration) SetWorkspace(name string, projects []string) error {
	return a.edit("Saved the workspace "+name, func(p *org.Policy) error {
		w := p.Workspace(strings.TrimSpace(name))
		if w == nil {
			p.Workspaces = append(p.Workspaces, org.Workspace{Name: name})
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
func (a Administration) RemoveWorkspace(name string) error {
	return a.edit("Removed the workspace "+name, func(p *org.Policy) error {
		p.Workspaces = slices.DeleteFunc(p.Workspaces, func(w org.Workspace) bool { return w.Name == name })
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
func (a Administration) SetConnector(name, treatment string) error {
	entry := org.Connector{Name: name, Disabled: true}
	if c, err := a.service.Connectors.Get(name); err == nil && treatment == Provided {
		if entry, err = c.ForPolicy(); err != nil {
			return err
		}
	}
	return a.edit("Set the organization's connector "+name+" to "+cmp.Or(treatment, "not provided"), func(p *org.Policy) error {
		if old := p.Connector(name); old != nil && entry.Disabled {
			entry = *old
		}
		p.Connectors = slices.DeleteFunc(p.Connectors, func(c org.Connector) bool { return c.Name == name })
		if entry.Disabled = treatment == Disabled; treatment != NotProvided {
			p.Connectors = append(p.Connectors, entry)
		}
		p.DropOverruled()
		return nil
	})
}

// SetRole gives one of this device's local accounts a role in the organization, or with none removes it.
func (a Administration) SetRole(userID, role string) error {
	return a.service.govern(func(v *gate.Governance) (account.Change, string, error) {
		if _, err := draft(v); err != nil {
			return nil, "", err
		}
		members, err := a.service.store.Memberships(v.Organization.ID)
		switch {
		case err != nil:
			return nil, "", err
		case userID == v.User.ID:
			return nil, "", errors.New("you cannot change your own role")
		case v.Organization.PublicKey != "" || !slices.ContainsFunc(members, func(m store.Membership) bool { return m.UserID == userID && !m.Provided }):
			return nil, "", errors.New("that role comes from the organization's sign-in provider")
		}
		return func(tx *store.Tx) { tx.SetRole(userID, v.Organization.ID, role) }, "Set the role of an account to " + cmp.Or(role, "none"), nil
	})
}

// Publication says where and how to publish.
type Publication struct {
	// Folder receives the signed policy, a readable copy and an invitation.
	Folder string `json:"folder"`
	// Address is where devices will find the signed policy. Empty means in Folder itself.
	Address string `json:"address"`
	// KeyFile, if set, holds the signing key. Otherwise one is kept in the keyring.
	KeyFile string `json:"keyFile"`
}

// Publish signs the next version of the policy, writes it out, and returns the invitation link.
func (a Administration) Publish(to Publication) (link string, err error) {
	s := a.service
	if strings.TrimSpace(to.Folder) == "" {
		return "", errors.New("choose a folder to publish to")
	}
	folder := s.Desk.Folder(to.Folder)
	signedPath := filepath.Join(folder, "policy.jws")
	key, err := a.signingKey(s.Gate.Governance(), strings.TrimSpace(to.KeyFile))
	if err != nil {
		return "", err
	}
	source := org.Source{Address: cmp.Or(strings.TrimSpace(to.Address), signedPath), PublicKey: key.Public()}
	var sideErr error
	err = a.edit("Published the organization's policy", func(p *org.Policy) error {
		if p.Address != "" || s.Gate.Governance().Organization.PublicKey != "" {
			p.Version++
		}
		p.Address = source.Address
		text, err := p.Text()
		if err == nil {
			err = os.MkdirAll(folder, 0o755)
		}
		if err == nil {
			_, err = key.Publish(text, signedPath)
		}
		if err != nil {
			return err
		}
		// The signed file is out, so its version counts even if these two fail.
		invitation, err := source.File()
		sideErr = errors.Join(err, org.WriteShared(filepath.Join(folder, "published.toml"), text), org.WriteShared(filepath.Join(folder, "invitation.toml"), invitation))
		return nil
	})
	return source.Link(), errors.Join(err, sideErr)
}

func (a Administration) signingKey(v *gate.Governance, file string) (org.Key, error) {
	if _, err := draft(v); err != nil {
		return org.Key{}, err
	}
	o, vault := v.Organization, a.service.vault
	var pem []byte
	var err error
	switch {
	case file != "":
		pem, err = org.ReadFile(a.service.Desk.Folder(file))
	case o.PublicKey != "":
		err = errors.New("this organization's key is not on this device; give its key file")
	default:
		if pem, err = vault.Get("signing-" + o.ID); errors.Is(err, fs.ErrNotExist) {
			if pem, err = org.NewKey(); err == nil {
				err = vault.Put("signing-"+o.ID, pem)
			}
		}
	}
	if err != nil {
		return org.Key{}, err
	}
	key, err := org.ParseKey(pem)
	if err == nil && o.PublicKey != "" && key.Public() != o.PublicKey {
		err = errors.New("that is not the key that this organization's devices have pinned")
	}
	return key, err
}
