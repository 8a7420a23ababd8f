package service

import (
	"errors"
	"fmt"

	"byleave/backend/account"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Identity says who is signed in, and who or what they could change to.
type Identity struct {
	// User and Organization are empty while nobody is signed in.
	User          string    `json:"user"`
	Organization  string    `json:"organization"`
	Organizations []string  `json:"organizations"`
	Accounts      []Account `json:"accounts"`
}

// Account is one that can sign in on this device.
type Account struct {
	Name            string `json:"name"`
	NeedsPassphrase bool   `json:"needsPassphrase"`
}

// Identity returns who is signed in.
func (s *Service) Identity() (Identity, error) {
	status := s.Gate.Status()
	identity := Identity{User: status.User, Organization: status.Organization, Organizations: []string{}, Accounts: []Account{}}
	organizations, orgErr := s.store.Organizations(status.Who.User)
	for _, o := range organizations {
		identity.Organizations = append(identity.Organizations, o.Name)
	}
	users, usersErr := s.store.Users()
	for _, u := range users {
		identity.Accounts = append(identity.Accounts, Account{u.Name, u.PassphraseHash != ""})
	}
	return identity, errors.Join(orgErr, usersErr)
}

// become makes the change that prepare returns, unless that is nil. signedIn says whether it needs a user or needs none.
func (s *Service) become(signedIn bool, cause string, prepare func(gate.Status) (account.Change, error)) error {
	s.identityMu.Lock()
	defer s.identityMu.Unlock()
	status := s.Gate.Status()
	switch {
	case signedIn && status.User == "":
		return gate.ErrSignedOut
	case !signedIn && status.User != "":
		return fmt.Errorf("%s is signed in; sign out first", status.User)
	}
	change, err := prepare(status)
	if change == nil {
		return err
	}
	return errors.Join(s.Desk.Become(change, cause), s.Connectors.Reload())
}

const switched = "the user switched organization"

// Switch makes another of the user's organizations the active one.
func (s *Service) Switch(name string) error {
	return s.become(true, switched, func(now gate.Status) (account.Change, error) {
		to, err := account.FindOrganization(s.store, now.Who.User, name)
		if err != nil || to.ID == now.Who.Organization {
			return nil, err
		}
		return func(tx *store.Tx) { tx.Switch(now.Who.User, to.ID) }, nil
	})
}

// CreateOrganization makes an organization and switches to it.
func (s *Service) CreateOrganization(name string) error {
	return s.become(true, switched, func(now gate.Status) (account.Change, error) {
		return account.CreateOrganization(s.store, now.Who.User, name)
	})
}

// SignIn signs in to an account. An empty name means the OS user's.
func (s *Service) SignIn(name, passphrase string) error {
	return s.become(false, "", func(gate.Status) (account.Change, error) { return account.SignIn(s.store, name, passphrase) })
}

// CreateAccount makes a local account and signs in to it.
func (s *Service) CreateAccount(name, passphrase string) error {
	return s.become(false, "", func(gate.Status) (account.Change, error) { return account.Create(s.store, name, passphrase) })
}

// SignOutEffects says what signing out would do, with counts, for the person to confirm.
func (s *Service) SignOutEffects() ([]string, error) {
	choices, err := s.store.CountChoices()
	return []string{
		"Erases " + present.Count(choices, "remembered choice") + " on this device, in every organization",
		"Cancels " + present.Count(s.Gate.Status().Waiting, "waiting card"),
		"Ends " + present.Count(len(s.Desk.Sessions()), "session") + " and stops " + present.Count(len(s.Connectors.All()), "connector"),
	}, err
}

// SignOut erases every remembered choice, and refuses everything until someone signs in.
func (s *Service) SignOut() error {
	err := s.become(true, "the user signed out", func(gate.Status) (account.Change, error) { return (*store.Tx).SignOut, nil })
	if scrubErr := s.store.Scrub(); scrubErr != nil && err == nil {
		return fmt.Errorf("you are signed out, but traces of your choices stay in the database until Byleave next starts: %w", scrubErr)
	}
	return err
}
