package org

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"byleave/backend/account"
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
	Tokens
	OrganizationID string
}

// Providers signs people in with their organizations' providers, and keeps the tokens.
type Providers struct {
	Book  Book
	Store *store.Store
	Vault *account.Vault
	// SignOut signs out a user whom the provider no longer admits.
	SignOut func(by, cause string) error

	// tokensMu guards the tokens. cancelSignIn ends the sign-in under way.
	tokensMu     sync.Mutex
	cancelSignIn atomic.Pointer[context.CancelFunc]
}

func roleOf(person *Person) string {
	if person.Administrator {
		return store.Administrator
	}
	return store.Member
}

// SignIn signs in through an organization's provider, in the person's browser. A new attempt ends the last.
func (p *Providers) SignIn(ctx context.Context, organization string, openBrowser func(address string)) error {
	v := p.Book.Governance()
	o, err := account.FindOrganization(slices.DeleteFunc(slices.Clone(v.Organizations), func(o store.Organization) bool {
		return v.Provider(o.ID).Issuer == ""
	}), organization)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if earlier := p.cancelSignIn.Swap(&cancel); earlier != nil {
		(*earlier)()
	}
	person, tokens, err := v.Provider(o.ID).Authenticate(ctx, openBrowser)
	if err != nil {
		return errors.New(present.Brief(err.Error(), 500))
	}
	p.tokensMu.Lock()
	defer p.tokensMu.Unlock()
	err = p.Book.Govern(func(v *Governance) (store.Change, error) {
		users, err := p.Store.Users()
		if err = errors.Join(err, v.RequireNobody()); err == nil {
			err = p.Vault.Put(tokensID, rpc.Encode(savedTokens{tokens, o.ID}))
		}
		if err != nil {
			return store.Change{}, err
		}
		user := store.User{ID: uuid.NewString(), Name: present.Brief(person.Name, 100), Issuer: person.Issuer, Subject: person.Subject}
		known := slices.IndexFunc(users, func(u store.User) bool { return u.Issuer == user.Issuer && u.Subject == user.Subject })
		return store.Change{By: store.ByPerson, Write: func(tx *store.Tx) {
			if known >= 0 {
				user.ID = users[known].ID
				tx.RenameUser(user.ID, user.Name)
			} else {
				account.Add(user)(tx)
			}
			tx.SetRole(user.ID, o.ID, roleOf(&person))
			tx.Switch(user.ID, o.ID)
			tx.SignIn(user.ID)
		}}, nil
	})
	if p.Book.Governance().User.Subject != person.Subject {
		tokens.Revoke(ctx)
	}
	return err
}

func (p *Providers) readTokens() (saved savedTokens, err error) {
	stored, err := p.Vault.Get(tokensID)
	if err == nil {
		err = json.Unmarshal(stored, &saved)
	}
	return saved, err
}

// DropStaleTokens erases and revokes the tokens of a user who is no longer signed in.
func (p *Providers) DropStaleTokens() error {
	p.tokensMu.Lock()
	defer p.tokensMu.Unlock()
	if p.Book.Governance().User.Issuer != "" {
		return nil
	}
	saved, readErr := p.readTokens()
	if errors.Is(readErr, fs.ErrNotExist) {
		return nil
	}
	err := p.Vault.Delete(tokensID)
	if readErr == nil {
		ctx, cancel := context.WithTimeout(context.Background(), revokePatience)
		defer cancel()
		saved.Revoke(ctx)
	}
	return err
}

// renewSignIn refreshes a provider's sign-in and follows a change of role. Only
// the provider's own refusal signs the user out: being offline does not.
func (p *Providers) renewSignIn(ctx context.Context) {
	if errors.Is(p.renew(ctx), ErrNotAdmitted) {
		_ = p.SignOut(store.ByGate, "the organization ended the user's sign-in") // if this fails, so will the next renewal, and it is tried again
	}
}

func (p *Providers) renew(ctx context.Context) error {
	p.tokensMu.Lock()
	defer p.tokensMu.Unlock()
	v := p.Book.Governance()
	if v.User.Issuer == "" {
		return nil
	}
	saved, err := p.readTokens()
	if err != nil {
		return err
	}
	provider := v.Provider(saved.OrganizationID)
	if provider.Issuer != v.User.Issuer {
		return ErrNotAdmitted
	}
	person, tokens, err := provider.Renew(ctx, saved.Tokens)
	if tokens.Token != saved.Token {
		err = errors.Join(err, p.Vault.Put(tokensID, rpc.Encode(savedTokens{tokens, saved.OrganizationID})))
	}
	if err != nil || person == nil {
		return err
	}
	if person.Subject != v.User.Subject {
		return ErrNotAdmitted
	}
	return p.Book.Govern(func(v *Governance) (store.Change, error) {
		if slices.ContainsFunc(v.Mine(), func(o store.Organization) bool { return o.ID == saved.OrganizationID && o.Role == roleOf(person) }) || v.User.Subject != person.Subject {
			return store.Change{}, nil
		}
		return store.Change{
			By: v.User.Issuer, What: "The provider made the user's role " + roleOf(person),
			Write: func(tx *store.Tx) { tx.SetRole(v.User.ID, saved.OrganizationID, roleOf(person)) },
		}, nil
	})
}
