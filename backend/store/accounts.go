package store

// User is an account on this device.
type User struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// PassphraseHash is empty for the OS user's own account.
	PassphraseHash string `json:"-"`
}

// Organization is a set of rules, connectors and remembered choices.
type Organization struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// State says who is signed in. User and Organization are zero while nobody is.
type State struct {
	User                User
	Organization        Organization
	ChoiceSalt, LogSalt []byte
}

// State returns who is signed in.
func (s *Store) State() (State, error) {
	var state State
	err := s.readers.QueryRow(`
		SELECT ifnull(u.id, ''), ifnull(u.name, ''), ifnull(o.id, ''), ifnull(o.name, ''), choice_salt, log_salt
		FROM state LEFT JOIN users u ON u.id = state.user_id LEFT JOIN organizations o ON o.id = u.organization_id`,
	).Scan(&state.User.ID, &state.User.Name, &state.Organization.ID, &state.Organization.Name, &state.ChoiceSalt, &state.LogSalt)
	return state, err
}

// Users lists every account, oldest first.
func (s *Store) Users() ([]User, error) {
	return all(s, func(u *User) []any { return []any{&u.ID, &u.Name, &u.PassphraseHash} },
		`SELECT id, name, passphrase_hash FROM users ORDER BY rowid`)
}

// Organizations lists those that a user belongs to, oldest first.
func (s *Store) Organizations(userID string) ([]Organization, error) {
	return all(s, func(o *Organization) []any { return []any{&o.ID, &o.Name} },
		`SELECT id, name FROM organizations o JOIN memberships ON organization_id = id WHERE user_id = ? ORDER BY o.rowid`, userID)
}

// AddUser adds an account with its first organization.
func (tx *Tx) AddUser(user User, first Organization) {
	// The two rows refer to each other.
	tx.exec(`PRAGMA defer_foreign_keys = on`)
	tx.exec(`INSERT INTO users VALUES (?, ?, ?, ?)`, user.ID, user.Name, user.PassphraseHash, first.ID)
	tx.AddOrganization(user.ID, first)
}

// AddOrganization adds an organization that a user administers.
func (tx *Tx) AddOrganization(userID string, o Organization) {
	tx.exec(`INSERT INTO organizations VALUES (?, ?)`, o.ID, o.Name)
	tx.exec(`INSERT INTO memberships VALUES (?, ?, 'administrator')`, userID, o.ID)
}

// SignIn makes a user the active one.
func (tx *Tx) SignIn(userID string) {
	tx.exec(`UPDATE state SET user_id = ?`, userID)
}

// Switch sets a user's active organization.
func (tx *Tx) Switch(userID, organizationID string) {
	tx.exec(`UPDATE users SET organization_id = ? WHERE id = ?`, organizationID, userID)
}

// SignOut leaves nobody signed in and erases every choice. Follow it with Store.Scrub.
func (tx *Tx) SignOut() {
	// With no WHERE, SQLite frees whole pages, and secure_delete zeroes all of each.
	tx.exec(`DELETE FROM choices`)
	tx.exec(`UPDATE state SET user_id = NULL, choice_salt = randomblob(32)`)
}
