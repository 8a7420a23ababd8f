package service

import (
	"errors"
	"fmt"

	"byleave/backend/account"
	"byleave/backend/org"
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
	// Providers names the organizations whose own sign-in can be used here.
	Providers []string `json:"providers"`
	// Obstacle, if set, is why the gate refuses everything.
	Obstacle string `json:"obstacle"`
}

// Account is a local one that can sign in on this device.
type Account struct {
	Name            string `json:"name"`
	NeedsPassphrase bool   `json:"needsPassphrase"`
}

// Identity returns who is signed in.
func (s *Service) Identity() (Identity, error) {
	v := s.Rules.Current()
	identity := Identity{User: v.User.Name, Organization: v.Organization.Name, Organizations: []string{}, Accounts: []Account{}, Providers: []string{}}
	for _, o := range v.Organizations {
		if o.Role != "" && v.Permits(o.ID) == nil {
			identity.Organizations = append(identity.Organizations, o.Name)
		}
		if v.Provider(o.ID).Issuer != "" && v.Permits(o.ID) == nil {
			identity.Providers = append(identity.Providers, o.Name)
		}
	}
	if v.Obstacle != "" {
		identity.Obstacle = errors.Join(errors.New(v.Obstacle), s.Policies.EnrolmentProblem()).Error()
	}
	users, err := s.store.Users()
	for _, u := range users {
		if u.Issuer == "" {
			identity.Accounts = append(identity.Accounts, Account{u.Name, u.PassphraseHash != ""})
		}
	}
	return identity, err
}

// switchTo commits the person's change of organization that prepare returns, unless that is nil.
func (s *Service) switchTo(prepare func(*org.Governance) (account.Change, error)) error {
	return s.Rules.Govern(func(v *org.Governance) (change store.Change, err error) {
		if err = v.RequireUser(); err == nil {
			change.By, change.Cause = store.ByPerson, org.Switched
			change.Write, err = prepare(v)
		}
		return change, err
	})
}

// signIn commits the sign-in that prepare returns.
func (s *Service) signIn(prepare func() (account.Change, error)) error {
	return s.Rules.Govern(func(v *org.Governance) (change store.Change, err error) {
		if err = v.RequireNobody(); err == nil {
			change.By = store.ByPerson
			change.Write, err = prepare()
		}
		return change, err
	})
}

// Switch makes another of the user's organizations the active one.
func (s *Service) Switch(name string) error {
	return s.switchTo(func(v *org.Governance) (account.Change, error) {
		to, err := account.FindOrganization(v.Mine(), name)
		if err == nil {
			err = v.Permits(to.ID)
		}
		if err != nil || to.ID == v.Organization.ID {
			return nil, err
		}
		return func(tx *store.Tx) { tx.Switch(v.User.ID, to.ID) }, nil
	})
}

// CreateOrganization makes an organization and switches to it.
func (s *Service) CreateOrganization(name string) error {
	return s.switchTo(func(v *org.Governance) (account.Change, error) {
		if err := v.Permits(""); err != nil {
			return nil, err
		}
		return account.CreateOrganization(&v.State, name)
	})
}

// SignIn signs in to a local account. An empty name means the OS user's.
func (s *Service) SignIn(name, passphrase string) error {
	return s.signIn(func() (account.Change, error) { return account.SignIn(s.store, name, passphrase) })
}

// SignInWith signs in through an organization's provider, in the person's browser.
func (s *Service) SignInWith(organization string, openBrowser func(address string)) error {
	return s.providers.SignIn(s.life, organization, openBrowser)
}

// CreateAccount makes a local account and signs in to it.
func (s *Service) CreateAccount(name, passphrase string) error {
	return s.signIn(func() (account.Change, error) { return account.Create(s.store, name, passphrase) })
}

// SignOutEffects says what signing out would do, with counts, for the person to confirm.
func (s *Service) SignOutEffects() ([]string, error) {
	choices, err := s.store.CountChoices()
	return []string{
		"Erases " + present.Count(choices, "remembered choice") + " on this device, in every organization",
		"Cancels " + present.Count(s.Gate.Status().Waiting, "waiting card"),
		"Ends " + present.Count(len(s.Desk.Sessions()), "session") + " and stops " + present.Count(len(s.Connectors.All()), "connector"),
		"Stops routines, and drops the calls that they hold",
	}, err
}

// SignOut erases every remembered choice, and refuses everything until someone signs in.
func (s *Service) SignOut() error { return s.signOut(store.ByPerson, "the user signed out") }

func (s *Service) signOut(by, cause string) error {
	err := s.Rules.Govern(func(v *org.Governance) (store.Change, error) {
		return store.Change{By: by, Cause: cause, Write: (*store.Tx).SignOut}, v.RequireUser()
	})
	if scrubErr := s.store.Scrub(); scrubErr != nil && err == nil {
		err = fmt.Errorf("you are signed out, but traces of your choices stay in the database until Byleave next starts: %w", scrubErr)
	}
	return errors.Join(err, s.providers.DropStaleTokens())
}
