package store

import "byleave/backend/judge"

const ruleColumns = `id, organization_id, source, effect, target, pattern, added_by`

func ruleFields(r *judge.Rule) []any {
	return []any{&r.ID, &r.OrganizationID, &r.Source, &r.Effect, &r.Target, &r.Pattern, &r.AddedBy}
}

// Rules returns the rules that bind an identity, oldest first.
func (s *Store) Rules(who judge.Identity) ([]judge.Rule, error) {
	return All(s, ruleFields,
		`SELECT `+ruleColumns+` FROM rules WHERE user_id = ? AND organization_id IN ('', ?) ORDER BY rowid`, who.User, who.Organization)
}

// Tighten stores a rule. Where there is one for the same pattern, a Deny stays a Deny.
func (tx *Tx) Tighten(userID string, r *judge.Rule) {
	tx.Rules = true
	tx.Exec(`INSERT INTO rules (user_id, `+ruleColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (user_id, organization_id, source, target, pattern)
		DO UPDATE SET effect = 'deny', added_by = excluded.added_by WHERE excluded.effect = 'deny' AND effect != 'deny'`,
		append([]any{userID}, ruleFields(r)...)...)
}

// RemoveRule deletes one of a user's rules.
func (tx *Tx) RemoveRule(userID, id string) {
	tx.Rules = true
	tx.Exec(`DELETE FROM rules WHERE user_id = ? AND id = ?`, userID, id)
}
