package store

// Model is a language model that a user has set up.
type Model struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
	Address  string `json:"address"`
	Name     string `json:"name"`
	HasKey   bool   `json:"hasKey"`
	// The limits are in tokens, and 0 where the endpoint does not say.
	InputLimit  int64 `json:"inputLimit"`
	OutputLimit int64 `json:"outputLimit"`
}

const modelColumns = `id, provider, address, name, has_key, input_limit, output_limit`

func (m *Model) columns() []any {
	return []any{&m.ID, &m.Provider, &m.Address, &m.Name, &m.HasKey, &m.InputLimit, &m.OutputLimit}
}

// Models returns a user's models, oldest first.
func (s *Store) Models(userID string) ([]Model, error) {
	return All(s, (*Model).columns, `SELECT `+modelColumns+` FROM models WHERE user_id = ? ORDER BY rowid`, userID)
}

// SaveModel stores a model, or replaces the one with its id.
func (tx *Tx) SaveModel(userID string, m *Model) {
	tx.Exec(`INSERT OR REPLACE INTO models (user_id, `+modelColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, append([]any{userID}, m.columns()...)...)
}

// RemoveModel deletes a model.
func (tx *Tx) RemoveModel(id string) { tx.Exec(`DELETE FROM models WHERE id = ?`, id) }
