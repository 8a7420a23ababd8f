package store

// Unkept lists the projects for which a user has switched restore points off.
func (s *Store) Unkept(userID string) ([]string, error) {
	return All(s, func(project *string) []any { return []any{project} }, `SELECT project FROM unkept_projects WHERE user_id = ?`, userID)
}

// SetUndo switches a project's restore points on or off.
func (tx *Tx) SetUndo(userID, project string, on bool) {
	tx.Rules = true
	if tx.Exec(`DELETE FROM unkept_projects WHERE user_id = ? AND project = ?`, userID, project); !on {
		tx.Exec(`INSERT INTO unkept_projects VALUES (?, ?)`, userID, project)
	}
}

// NameSession notes what a session is called, and its branch, for when it has ended.
func (tx *Tx) NameSession(id, name, branch string) {
	tx.Exec(`INSERT INTO session_names VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = iif(?2 = '', name, ?2), branch = ?3`, id, name, branch)
}
