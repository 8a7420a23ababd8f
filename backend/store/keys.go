package store

// Key admits one client to the gateway's HTTP side. Only its hash is kept.
type Key struct {
	ID        string `json:"id"`
	UserID    string `json:"-"`
	Name      string `json:"name"`
	Hash      []byte `json:"-"`
	CreatedAt int64  `json:"createdAt"`
	// Folder, if set, is the project that the key's calls belong to.
	Folder string `json:"folder"`
}

func (k *Key) columns() []any {
	return []any{&k.ID, &k.UserID, &k.Name, &k.Hash, &k.CreatedAt, &k.Folder}
}

// Keys returns every user's keys, oldest first.
func (s *Store) Keys() ([]Key, error) {
	return All(s, (*Key).columns, `SELECT id, user_id, name, hash, created_at, folder FROM http_keys ORDER BY rowid`)
}

// HTTPPort returns the port of the gateway's HTTP side, or 0 while it is off.
func (s *Store) HTTPPort() (port int, err error) {
	err = s.readers.QueryRow(`SELECT http_port FROM state`).Scan(&port)
	return port, err
}

// SetHTTPPort sets the port, or with 0 turns the HTTP side off.
func (tx *Tx) SetHTTPPort(port int) { tx.Exec(`UPDATE state SET http_port = ?`, port) }

// AddKey stores a key.
func (tx *Tx) AddKey(k *Key) {
	tx.Exec(`INSERT INTO http_keys VALUES (?, ?, ?, ?, ?, ?)`, k.columns()...)
}

// RemoveKey deletes one of a user's keys.
func (tx *Tx) RemoveKey(userID, id string) {
	tx.Exec(`DELETE FROM http_keys WHERE user_id = ? AND id = ?`, userID, id)
}
