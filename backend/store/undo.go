package store

// Unkept lists the projects for which a user has switched restore points off.
func (s *Store) Unkept(userID string) ([]string, error) {
	return All(s, func(project *string) []any { return []any{project} }, `SELECT project FROM unkept_projects WHERE user_id = ?`, userID)
}

// SetUndo switches a project's restore points on or off.
func (tx *Tx) SetUndo(userID, project string, on bool) {
	tx.Touched.Rules = true
	if tx.Exec(`DELETE FROM unkept_projects WHERE user_id = ? AND project = ?`, userID, project); !on {
		tx.Exec(`INSERT INTO unkept_projects VALUES (?, ?)`, userID, project)
	}
}
