package org

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"byleave/backend/present"
	"byleave/backend/store"
)

// Invitation is what a person is shown before they join.
type Invitation struct {
	Organization string `json:"organization"`
	Source       Source `json:"source"`
	// Connectors says what the organization would run or reach on this device.
	Connectors []string `json:"connectors"`
	// Provider is where its people sign in, if it has a sign-in of its own.
	Provider string `json:"provider"`
}

// Preview reads an invitation, given as a link, a file's path or its text, and fetches its policy. Nothing is kept.
func (p *Policies) Preview(ctx context.Context, given string) (Invitation, error) {
	data := []byte(given)
	if !strings.Contains(given, "=") {
		var err error
		if data, err = ReadFile(p.Book.Folder(given)); err != nil {
			return Invitation{}, err
		}
	}
	source, err := ReadInvitation(data)
	if err != nil {
		return Invitation{}, fmt.Errorf("that is not an invitation: %w", err)
	}
	signed, _, err := source.Fetch(ctx, "")
	if err != nil {
		return Invitation{}, fmt.Errorf("the policy could not be fetched: %s", present.Brief(err.Error(), 400))
	}
	policy, _, err := Verify(signed, source.PublicKey)
	if err != nil {
		return Invitation{}, fmt.Errorf("the policy was not taken: %w", err)
	}
	invitation := Invitation{policy.Organization, source, []string{}, present.EscapeLine(policy.SignIn.Issuer)}
	for _, c := range policy.Connectors {
		if !c.Disabled {
			invitation.Connectors = append(invitation.Connectors, present.EscapeLine(c.Name+": "+strings.Join(c.Command, " ")+c.URL))
		}
	}
	return invitation, nil
}

// Join pins an organization's key on this device. Unless it has a sign-in of its own, the user becomes a member and switches to it.
func (p *Policies) Join(ctx context.Context, source Source) error {
	if err := p.Book.Governance().Permits(""); err != nil {
		return err
	}
	o, err := p.adopt(ctx, source, false)
	if err != nil || p.Book.Governance().Provider(o.ID).Issuer != "" {
		return err
	}
	return p.Book.Govern(func(v *Governance) (store.Change, error) {
		return enter(store.ByPerson, v.User.ID, &o), v.RequireUser()
	})
}

// Leave takes the user out of the active organization, which they joined by invitation.
func (p *Policies) Leave() error {
	return p.Book.Govern(func(v *Governance) (store.Change, error) {
		if !v.canLeave() {
			return store.Change{}, cmp.Or(v.RequireUser(), errors.New("only an organization that you joined by invitation can be left"))
		}
		return store.Change{By: store.ByPerson, Cause: Switched, Write: func(tx *store.Tx) { tx.SetRole(v.User.ID, v.Organization.ID, "") }}, nil
	})
}
