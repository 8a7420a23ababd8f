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
	v := s.Gate.Governance()
	identity := Identity{User: v.User.Name, Organization: v.Organization.Name, Organizations: []string{}, Accounts: []Account{}, Providers: []string{}}
	for _, o := range v.Organizations {
		if o.Role != "" && v.Permits(o.ID) == nil {
			identity.Organizations = append(identity.Organizations, o.Name)
		}
		if providerOf(v, o.ID).Issuer != "" && v.Permits(o.ID) == nil {
			identity.Providers = append(identity.Providers, o.Name)
		}
	}
	if v.Obstacle != nil {
		identity.Obstacle = errors.Join(v.Obstacle, s.Policies.enrolmentProblem()).Error()
	}
	users, err := s.store.Users()
	for _, u := range users {
		if u.Issuer == "" {
			identity.Accounts = append(identity.Accounts, Account{u.Name, u.PassphraseHash != ""})
		}
	}
	return identity, err
}

// become makes the change that prepare returns, unless that is nil. signedIn says whether it needs a user or needs none.
func (s *Service) become(signedIn bool, cause string, prepare func(*gate.Governance) (account.Change, error)) error {
	s.identityMu.Lock()
	defer s.identityMu.Unlock()
	v := s.Gate.Governance()
	switch {
	case signedIn && v.User.ID == "":
		return gate.ErrSignedOut
	case !signedIn && v.User.ID != "":
		return fmt.Errorf("%s is signed in; sign out first", v.User.Name)
	}
	change, err := prepare(v)
	if change == nil {
		return err
	}
	return s.becomeLocked(change, cause)
}

func (s *Service) becomeLocked(change account.Change, cause string) error {
	if err := s.Desk.Become(change, cause); err != nil {
		return errors.Join(err, s.Connectors.Reload())
	}
	return s.settleLocked()
}

// settleLocked follows any change of identity or policy. On an enrolled device, it takes the user into the organization.
func (s *Service) settleLocked() error {
	v := s.Gate.Governance()
	var err error
	if o := v.Enrolled(); o != nil && v.User.ID != "" {
		joins := o.Role == "" && providerOf(v, o.ID).Issuer == ""
		if joins || o.Role != "" && v.Permits(v.Organization.ID) != nil {
			err = s.Desk.Become(func(tx *store.Tx) {
				if joins {
					tx.SetRole(v.User.ID, o.ID, store.Member)
				}
				tx.Switch(v.User.ID, o.ID)
			}, switched)
		}
	}
	return errors.Join(err, s.Connectors.Reload())
}

const switched = "the user switched organization"

// Switch makes another of the user's organizations the active one.
func (s *Service) Switch(name string) error {
	return s.become(true, switched, func(v *gate.Governance) (account.Change, error) {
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
	return s.become(true, switched, func(v *gate.Governance) (account.Change, error) {
		if err := v.Permits(""); err != nil {
			return nil, err
		}
		return account.CreateOrganization(&v.State, name)
	})
}

// SignIn signs in to a local account. An empty name means the OS user's.
func (s *Service) SignIn(name, passphrase string) error {
	return s.become(false, "", func(*gate.Governance) (account.Change, error) { return account.SignIn(s.store, name, passphrase) })
}

// CreateAccount makes a local account and signs in to it.
func (s *Service) CreateAccount(name, passphrase string) error {
	return s.become(false, "", func(*gate.Governance) (account.Change, error) { return account.Create(s.store, name, passphrase) })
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
func (s *Service) SignOut() error { return s.signOut("the user signed out") }

func (s *Service) signOut(cause string) error {
	err := s.become(true, cause, func(*gate.Governance) (account.Change, error) { return (*store.Tx).SignOut, nil })
	if scrubErr := s.store.Scrub(); scrubErr != nil && err == nil {
		err = fmt.Errorf("you are signed out, but traces of your choices stay in the database until Byleave next starts: %w", scrubErr)
	}
	return errors.Join(err, s.dropStaleTokens())
}
