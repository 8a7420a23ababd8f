package store

import "byleave/backend/judge"

// Rule is a stored restriction.
type Rule struct {
	ID string `json:"id"`
	// OrganizationID is empty for a rule that holds in all the user's organizations.
	OrganizationID string       `json:"-"`
	Source         judge.Source `json:"source"`
	Effect         judge.Effect `json:"effect"`
	Target         judge.Target `json:"target"`
	Pattern        string       `json:"pattern"`
	// AddedBy names the agent that added the rule, if one did.
	AddedBy string `json:"addedBy"`
}

const ruleColumns = `id, organization_id, source, effect, target, pattern, added_by`

func (r *Rule) columns() []any {
	return []any{&r.ID, &r.OrganizationID, &r.Source, &r.Effect, &r.Target, &r.Pattern, &r.AddedBy}
}

// Rules returns the rules that bind an identity, oldest first.
func (s *Store) Rules(who judge.Identity) ([]Rule, error) {
	return all(s, (*Rule).columns,
		`SELECT `+ruleColumns+` FROM rules WHERE user_id = ? AND organization_id IN ('', ?) ORDER BY rowid`, who.User, who.Organization)
}

// Tighten stores a rule. Where there is one for the same pattern, a Deny stays a Deny.
func (tx *Tx) Tighten(userID string, r *Rule) {
	tx.exec(`INSERT INTO rules (user_id, `+ruleColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (user_id, organization_id, source, target, pattern)
		DO UPDATE SET effect = 'deny', added_by = excluded.added_by WHERE excluded.effect = 'deny' AND effect != 'deny'`,
		append([]any{userID}, r.columns()...)...)
}

// RemoveRule deletes one of a user's rules.
func (tx *Tx) RemoveRule(userID, id string) {
	tx.exec(`DELETE FROM rules WHERE user_id = ? AND id = ?`, userID, id)
}
