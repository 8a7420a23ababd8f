package store

import (
	"context"
	"errors"

	"byleave/backend/action"
)

// ErrSignedOut is returned by whatever needs a signed-in user.
var ErrSignedOut = errors.New("nobody is signed in to Byleave")

// User is an account on this device.
type User struct {
	ID, Name string
	// PassphraseHash is empty for the OS user's own account, and for a provider's.
	PassphraseHash string
	// Issuer and Subject identify a user who signs in with an OpenID provider.
	Issuer, Subject string
	// DefaultMode is that of the user's new sessions, if they have chosen one.
	DefaultMode action.Mode
}

// The roles in an organization.
const (
	Administrator = "administrator"
	Member        = "member"
)

// Organization is a set of rules, connectors and remembered choices.
type Organization struct {
	ID, Name string
	Personal bool
	// Policy is the text of the policy in force, if there is one. Draft is an
	// administrator's next version of one that was joined.
	Policy, Draft string
	// Address and PublicKey are set if the policy comes from elsewhere, signed.
	Address, PublicKey string
	// Validator, CheckedAt and Problem are from the last attempts to fetch it.
	Validator string
	CheckedAt int64
	Problem   string
	// Role is that of the user for whom it was read, and empty if they do not belong.
	Role string
}

// State says who is signed in. User and Organization are zero while nobody is.
type State struct {
	User         User
	Organization Organization
	// Organizations holds all on the device.
	Organizations       []Organization
	ChoiceSalt, LogSalt []byte
	// FileMode is the permission_mode that the user's byleave.toml had when it was last read.
	FileMode action.Mode
}

// State returns who is signed in.
func (s *Store) State() (state State, err error) {
	var active string
	u := &state.User
	err = s.readers.QueryRow(`
		SELECT ifnull(u.id, ''), ifnull(name, ''), ifnull(issuer, ''), ifnull(subject, ''), ifnull(default_mode, ''), ifnull(organization_id, ''),
			choice_salt, log_salt, file_mode
		FROM state LEFT JOIN users u ON u.id = state.user_id`,
	).Scan(&u.ID, &u.Name, &u.Issuer, &u.Subject, &u.DefaultMode, &active, &state.ChoiceSalt, &state.LogSalt, &state.FileMode)
	if err != nil {
		return state, err
	}
	state.Organizations, err = All(s, func(o *Organization) []any {
		return []any{&o.ID, &o.Name, &o.Personal, &o.Policy, &o.Draft, &o.Address, &o.PublicKey, &o.Validator, &o.CheckedAt, &o.Problem, &o.Role}
	}, `SELECT o.*, ifnull(role, '') FROM organizations o LEFT JOIN memberships ON organization_id = id AND user_id = ? ORDER BY o.rowid`, u.ID)
	for _, o := range state.Organizations {
		if o.ID == active {
			state.Organization = o
		}
	}
	return state, err
}

// Mine returns the organizations that the signed-in user belongs to, oldest first.
func (s *State) Mine() (mine []Organization) {
	for _, o := range s.Organizations {
		if o.Role != "" {
			mine = append(mine, o)
		}
	}
	return mine
}

// Users lists every account, oldest first.
func (s *Store) Users() ([]User, error) {
	return All(s, func(u *User) []any { return []any{&u.ID, &u.Name, &u.PassphraseHash, &u.Issuer, &u.Subject} },
		`SELECT id, name, passphrase_hash, issuer, subject FROM users ORDER BY rowid`)
}

// Membership is an account on this device, with its role in some organization, or none.
type Membership struct {
	UserID string `json:"userId"`
	Name   string `json:"name"`
	Role   string `json:"role"`
	// Provided is set where a sign-in provider decides the role.
	Provided bool `json:"provided"`
}

// Memberships lists the local accounts, and the providers' accounts that belong to an organization.
func (s *Store) Memberships(organizationID string) ([]Membership, error) {
	return All(s, func(m *Membership) []any { return []any{&m.UserID, &m.Name, &m.Role, &m.Provided} },
		`SELECT id, name, ifnull(role, ''), issuer != '' FROM users LEFT JOIN memberships m ON user_id = id AND m.organization_id = ?
		WHERE issuer = '' OR role IS NOT NULL ORDER BY users.rowid`, organizationID)
}

// AddUser adds an account with its personal organization.
func (tx *Tx) AddUser(user User, personal Organization) {
	tx.SaveOrganization(&personal)
	tx.Exec(`INSERT INTO users VALUES (?, ?, ?, ?, ?, ?, '')`, user.ID, user.Name, user.PassphraseHash, user.Issuer, user.Subject, personal.ID)
	tx.SetRole(user.ID, personal.ID, Administrator)
}

// RenameUser changes the name that an account is shown by.
func (tx *Tx) RenameUser(id, name string) {
	tx.Accounts = true
	tx.Exec(`UPDATE users SET name = ? WHERE id = ?`, name, id)
}

// SaveOrganization adds or replaces an organization.
func (tx *Tx) SaveOrganization(o *Organization) {
	tx.Accounts = true
	tx.Exec(`INSERT INTO organizations VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (id)
		DO UPDATE SET name = ?2, policy = ?4, draft = ?5, address = ?6, public_key = ?7, validator = ?8, checked_at = ?9, problem = ?10`,
		o.ID, o.Name, o.Personal, o.Policy, o.Draft, o.Address, o.PublicKey, o.Validator, o.CheckedAt, o.Problem)
}

// SetRole gives a user a role in an organization. With none, they leave it, for their personal one if they were in it.
func (tx *Tx) SetRole(userID, organizationID, role string) {
	tx.Accounts = true
	if role != "" {
		tx.Exec(`INSERT OR REPLACE INTO memberships VALUES (?, ?, ?)`, userID, organizationID, role)
		return
	}
	tx.Exec(`DELETE FROM memberships WHERE user_id = ? AND organization_id = ?`, userID, organizationID)
	tx.Exec(`UPDATE users SET organization_id = (SELECT id FROM organizations JOIN memberships m ON m.organization_id = id WHERE personal AND user_id = ?1)
		WHERE id = ?1 AND organization_id = ?2`, userID, organizationID)
}

// SignIn makes a user the active one.
func (tx *Tx) SignIn(userID string) {
	tx.Accounts = true
	tx.Exec(`UPDATE state SET user_id = ?`, userID)
}

// Switch sets a user's active organization.
func (tx *Tx) Switch(userID, organizationID string) {
	tx.Accounts = true
	tx.Exec(`UPDATE users SET organization_id = ? WHERE id = ?`, organizationID, userID)
}

// SignOut leaves nobody signed in and erases every choice. Follow it with Store.Scrub.
func (tx *Tx) SignOut() {
	tx.Accounts = true
	// With no WHERE, SQLite frees whole pages, and secure_delete zeroes all of each.
	tx.Exec(`DELETE FROM choices`)
	tx.Exec(`UPDATE state SET user_id = NULL, choice_salt = randomblob(32)`)
}

// SetDefaultMode sets the mode of a user's new sessions, which their byleave.toml now has too.
func (tx *Tx) SetDefaultMode(userID string, mode action.Mode) {
	tx.Accounts = true
	tx.Exec(`UPDATE users SET default_mode = ? WHERE id = ?`, mode, userID)
	tx.Exec(`UPDATE state SET file_mode = ?`, mode)
}

// SignedIn returns the names and ids of whoever the transaction leaves signed in, and where.
func (tx *Tx) SignedIn() (u User, o Organization) {
	if tx.err == nil {
		tx.err = tx.store.writer.QueryRowContext(context.Background(), `
			SELECT ifnull(u.id, ''), ifnull(u.name, ''), ifnull(o.id, ''), ifnull(o.name, '')
			FROM state LEFT JOIN users u ON u.id = state.user_id LEFT JOIN organizations o ON o.id = u.organization_id`,
		).Scan(&u.ID, &u.Name, &o.ID, &o.Name)
	}
	return u, o
}

// Request is a member's wish for a connector.
type Request struct {
	ID   string `json:"id"`
	From string `json:"from"`
	Text string `json:"text"`
}

// Requests lists an organization's open requests, oldest first.
func (s *Store) Requests(organizationID string) ([]Request, error) {
	return All(s, func(r *Request) []any { return []any{&r.ID, &r.From, &r.Text} },
		`SELECT id, sender, text FROM connector_requests WHERE organization_id = ? ORDER BY rowid`, organizationID)
}

// AddRequest stores a request.
func (tx *Tx) AddRequest(organizationID string, r Request) {
	tx.Exec(`INSERT INTO connector_requests VALUES (?, ?, ?, ?)`, r.ID, organizationID, r.From, r.Text)
}

// RemoveRequest deletes one of an organization's requests.
func (tx *Tx) RemoveRequest(organizationID, id string) {
	tx.Exec(`DELETE FROM connector_requests WHERE organization_id = ? AND id = ?`, organizationID, id)
}
