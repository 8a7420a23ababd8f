// Package account knows who may be signed in, in which organizations, on which
// device, and keeps their secrets. Its changes take effect through the gate.
package account

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"github.com/google/uuid"
	"github.com/shirou/gopsutil/v4/host"

	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	personal           = "Personal"
	longestName        = 60
	shortestPassphrase = 8
)

// hashCost is RFC 9106's second recommended setting.
var hashCost = &argon2id.Params{Memory: 64 << 10, Iterations: 3, Parallelism: 4, SaltLength: 16, KeyLength: 32}

// Change is a prepared change of who is signed in, ready to be committed.
type Change = func(*store.Tx)

// DeviceID identifies this machine. It is not kept in the data folder, so a
// copy of that folder on another machine gets another.
func DeviceID() (string, error) {
	id, err := host.HostID()
	if err != nil || id == "" {
		return "", fmt.Errorf("cannot identify this machine: %w", errors.Join(err, errors.New("it has no machine id")))
	}
	// The machine's own id is meant to stay private.
	sum := sha256.Sum256([]byte("byleave device\x00" + id))
	return hex.EncodeToString(sum[:]), nil
}

// EnsureFirstUser signs in the OS user, in Personal, if there are no accounts yet.
func EnsureFirstUser(s *store.Store) error {
	users, err := s.Users()
	if err != nil || len(users) > 0 {
		return err
	}
	current, err := user.Current()
	if err != nil {
		return fmt.Errorf("cannot name the OS user: %w", err)
	}
	return s.Update(Add(store.User{ID: uuid.NewString(), Name: current.Username}))
}

// Add prepares a new account with its Personal organization, signed in.
func Add(user store.User) Change {
	return func(tx *store.Tx) {
		tx.AddUser(user, store.Organization{ID: uuid.NewString(), Name: personal, Personal: true})
		tx.SignIn(user.ID)
	}
}

func localUsers(s *store.Store) ([]store.User, error) {
	users, err := s.Users()
	return slices.DeleteFunc(users, func(u store.User) bool { return u.Issuer != "" }), err
}

// Create prepares a new local account, signed in.
func Create(s *store.Store, name, passphrase string) (Change, error) {
	name, err := CleanName(name)
	if err != nil {
		return nil, err
	}
	users, err := localUsers(s)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(users, func(u store.User) bool { return strings.EqualFold(u.Name, name) }):
		return nil, fmt.Errorf("there is already an account named %s", name)
	case utf8.RuneCountInString(passphrase) < shortestPassphrase:
		return nil, fmt.Errorf("a passphrase needs at least %d characters", shortestPassphrase)
	}
	hash, err := argon2id.CreateHash(passphrase, hashCost)
	if err != nil {
		return nil, err
	}
	return Add(store.User{ID: uuid.NewString(), Name: name, PassphraseHash: hash}), nil
}

// SignIn checks a passphrase and prepares the sign-in. An empty name means the OS user's account.
func SignIn(s *store.Store, name, passphrase string) (Change, error) {
	users, err := localUsers(s)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(users, func(u store.User) bool {
		return strings.EqualFold(u.Name, strings.TrimSpace(name)) || name == "" && u.PassphraseHash == ""
	})
	if i < 0 {
		return nil, fmt.Errorf("there is no account named %s", present.EscapeLine(name))
	}
	if hash := users[i].PassphraseHash; hash != "" {
		if match, err := argon2id.ComparePasswordAndHash(passphrase, hash); err != nil {
			return nil, err
		} else if !match {
			return nil, fmt.Errorf("that is not the passphrase for %s", users[i].Name)
		}
	}
	return func(tx *store.Tx) { tx.SignIn(users[i].ID) }, nil
}

// CreateOrganization prepares a new organization, and the switch to it.
func CreateOrganization(state *store.State, name string) (Change, error) {
	name, err := CleanName(name)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(state.Mine(), named(name)) {
		return nil, fmt.Errorf("you already have an organization named %s", name)
	}
	created := store.Organization{ID: uuid.NewString(), Name: name}
	return func(tx *store.Tx) {
		tx.SaveOrganization(&created)
		tx.SetRole(state.User.ID, created.ID, store.Administrator)
		tx.Switch(state.User.ID, created.ID)
	}, nil
}

// FindOrganization returns the organization with this name, in any letter case.
func FindOrganization(among []store.Organization, name string) (store.Organization, error) {
	if i := slices.IndexFunc(among, named(strings.TrimSpace(name))); i >= 0 {
		return among[i], nil
	}
	return store.Organization{}, fmt.Errorf("you have no organization named %s", present.EscapeLine(name))
}

func named(name string) func(store.Organization) bool {
	return func(o store.Organization) bool { return strings.EqualFold(o.Name, name) }
}

// CleanName tidies the spacing of a name that a person typed, and checks it.
func CleanName(name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	switch {
	case name == "":
		return "", errors.New("a name is needed")
	case utf8.RuneCountInString(name) > longestName:
		return "", fmt.Errorf("a name can have at most %d characters", longestName)
	case present.EscapeLine(name) != name:
		return "", errors.New("a name cannot hold control or invisible characters")
	}
	return name, nil
}
