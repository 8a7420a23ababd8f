package service

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/google/uuid"

	"byleave/backend/account"
	"byleave/backend/gate"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

const (
	// tokensID names, in the vault, the tokens of whoever is signed in with a provider.
	tokensID       = "sign-in"
	revokePatience = 5 * time.Second
)

// savedTokens are a sign-in's tokens, with the organization whose provider gave them.
type savedTokens struct {
	org.Tokens
	OrganizationID string
}

// providerOf returns an organization's sign-in provider, which is zero if it has none.
func providerOf(v *gate.Governance, organizationID string) org.SignIn {
	if o := v.Enrolled(); o != nil && o.ID == organizationID && v.Machine.SignIn.Issuer != "" {
		return v.Machine.SignIn
	}
	if p := v.Policies[organizationID]; p != nil {
		return p.SignIn
	}
	return org.SignIn{}
}

func roleOf(person *org.Person) string {
	if person.Administrator {
		return store.Administrator
	}
	return store.Member
}

// SignInWith signs in through an organization's provider, in the person's browser. A new attempt ends the last.
func (s *Service) SignInWith(organization string, openBrowser func(address string)) error {
	v := s.Gate.Governance()
	o, err := account.FindOrganization(slices.DeleteFunc(slices.Clone(v.Organizations), func(o store.Organization) bool {
		return providerOf(v, o.ID).Issuer == ""
	}), organization)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	if earlier := s.cancelSignIn.Swap(&cancel); earlier != nil {
		(*earlier)()
	}
	person, tokens, err := providerOf(v, o.ID).Authenticate(ctx, openBrowser)
	if err != nil {
		return errors.New(present.Brief(err.Error(), 500))
	}
	s.tokensMu.Lock()
	defer s.tokensMu.Unlock()
	err = s.become(false, "", func(*gate.Governance) (account.Change, error) {
		users, err := s.store.Users()
		if err == nil {
			err = s.vault.Put(tokensID, rpc.Encode(savedTokens{tokens, o.ID}))
		}
		if err != nil {
			return nil, err
		}
		user := store.User{ID: uuid.NewString(), Name: present.Brief(person.Name, 100), Issuer: person.Issuer, Subject: person.Subject}
		known := slices.IndexFunc(users, func(u store.User) bool { return u.Issuer == user.Issuer && u.Subject == user.Subject })
		return func(tx *store.Tx) {
			if known >= 0 {
				user.ID = users[known].ID
				tx.RenameUser(user.ID, user.Name)
			} else {
				account.Add(user)(tx)
			}
			tx.SetRole(user.ID, o.ID, roleOf(&person))
			tx.Switch(user.ID, o.ID)
			tx.SignIn(user.ID)
		}, nil
	})
	if s.Gate.Governance().User.Subject != person.Subject {
		tokens.Revoke(ctx)
	}
	return err
}

func (s *Service) readTokens() (saved savedTokens, err error) {
	stored, err := s.vault.Get(tokensID)
	if err == nil {
		err = json.Unmarshal(stored, &saved)
	}
	return saved, err
}

// dropStaleTokens erases and revokes the tokens of a user who is no longer signed in.
func (s *Service) dropStaleTokens() error {
	s.tokensMu.Lock()
	defer s.tokensMu.Unlock()
	if s.Gate.Governance().User.Issuer != "" {
		return nil
	}
	saved, readErr := s.readTokens()
	if errors.Is(readErr, fs.ErrNotExist) {
		return nil
	}
	err := s.vault.Delete(tokensID)
	if readErr == nil {
		ctx, cancel := context.WithTimeout(context.Background(), revokePatience)
		defer cancel()
		saved.Revoke(ctx)
	}
	return err
}

// renewSignIn refreshes a provider's sign-in and follows a change of role. Only
// the provider's own refusal signs the user out: being offline does not.
func (s *Service) renewSignIn(ctx context.Context) {
	if errors.Is(s.renew(ctx), org.ErrNotAdmitted) {
		_ = s.signOut("the organization ended the user's sign-in") // if this fails, so will the next renewal, and it is tried again
	}
}

func (s *Service) renew(ctx context.Context) error {
	s.tokensMu.Lock()
	defer s.tokensMu.Unlock()
	v := s.Gate.Governance()
	if v.User.Issuer == "" {
		return nil
	}
	saved, err := s.readTokens()
	if err != nil {
		return err
	}
	provider := providerOf(v, saved.OrganizationID)
	if provider.Issuer != v.User.Issuer {
		return org.ErrNotAdmitted
	}
	person, tokens, err := provider.Renew(ctx, saved.Tokens)
	if tokens.Token != saved.Token {
		err = errors.Join(err, s.vault.Put(tokensID, rpc.Encode(savedTokens{tokens, saved.OrganizationID})))
	}
	if err != nil || person == nil {
		return err
	}
	if person.Subject != v.User.Subject {
		return org.ErrNotAdmitted
	}
	return s.govern(func(v *gate.Governance) (account.Change, string, error) {
		if slices.ContainsFunc(v.Mine(), func(o store.Organization) bool { return o.ID == saved.OrganizationID && o.Role == roleOf(person) }) || v.User.Subject != person.Subject {
			return nil, "", nil
		}
		return func(tx *store.Tx) { tx.SetRole(v.User.ID, saved.OrganizationID, roleOf(person)) }, "The provider made the user's role " + roleOf(person), nil
	})
}
