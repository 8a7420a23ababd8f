package store

import "byleave/backend/judge"

// KindPattern is the Kind of an Allow pattern, whose Label is the pattern.
const KindPattern = "pattern"

// KindMode is the Kind of a project's default mode, whose Label is the mode.
const KindMode = "mode"

// Choice is a remembered answer or an Allow pattern.
type Choice struct {
	ID string `json:"id"`
	// Project is empty for a choice that holds everywhere.
	Project string `json:"project"`
	Kind    string `json:"kind"`
	Digest  []byte `json:"-"`
	// Label is a redacted form, for people.
	Label     string `json:"label"`
	Connector string `json:"-"`
	Tool      string `json:"-"`
	CreatedAt int64  `json:"createdAt"`
	UsedAt    int64  `json:"usedAt"`
}

const (
	choiceColumns = `id, project, kind, digest, label, connector, tool, created_at, used_at`
	ofIdentity    = ` WHERE device = ?1 AND user_id = ?2 AND organization_id = ?3`
	ownedBy       = ` FROM choices` + ofIdentity
)

func (c *Choice) columns() []any {
	return []any{&c.ID, &c.Project, &c.Kind, &c.Digest, &c.Label, &c.Connector, &c.Tool, &c.CreatedAt, &c.UsedAt}
}

// Choices returns everything that an identity has chosen.
func (s *Store) Choices(who judge.Identity) ([]Choice, error) {
	return All(s, (*Choice).columns, `SELECT `+choiceColumns+ownedBy, who.Device, who.User, who.Organization)
}

// Choice returns one of an identity's choices.
func (s *Store) Choice(who judge.Identity, id string) (Choice, error) {
	rows, err := All(s, (*Choice).columns, `SELECT `+choiceColumns+ownedBy+` AND id = ?4`, who.Device, who.User, who.Organization, id)
	return only("choice", rows, err)
}

// ChoicesOfKind returns an identity's choices of one kind, oldest first.
func (s *Store) ChoicesOfKind(who judge.Identity, kind string) ([]Choice, error) {
	return All(s, (*Choice).columns, `SELECT `+choiceColumns+ownedBy+` AND kind = ?4 ORDER BY rowid`, who.Device, who.User, who.Organization, kind)
}

// FindChoices returns up to limit choices whose label or project holds the text, last used first.
func (s *Store) FindChoices(who judge.Identity, text string, limit int) ([]Choice, error) {
	// Reading the table in its own order is several times quicker than through the index, which is by digest.
	return All(s, (*Choice).columns, `SELECT `+choiceColumns+` FROM choices NOT INDEXED`+ofIdentity+
		` AND instr(lower(label || ' ' || project), lower(?4)) ORDER BY used_at DESC, rowid DESC LIMIT ?5`,
		who.Device, who.User, who.Organization, text, limit)
}

// CountChoices counts the choices of every user and organization.
func (s *Store) CountChoices() (n int, err error) {
	err = s.readers.QueryRow(`SELECT count(*) FROM choices`).Scan(&n)
	return n, err
}

// AddChoice stores a choice.
func (tx *Tx) AddChoice(who judge.Identity, c *Choice) {
	tx.Chosen = append(tx.Chosen, *c)
	tx.Exec(`INSERT INTO choices (device, user_id, organization_id, `+choiceColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		append([]any{who.Device, who.User, who.Organization}, c.columns()...)...)
}

// RemoveChoice deletes one of an identity's choices.
func (tx *Tx) RemoveChoice(who judge.Identity, id string) {
	tx.Forgot = true
	tx.Exec(`DELETE`+ownedBy+` AND id = ?4`, who.Device, who.User, who.Organization, id)
}

// RemoveToolChoices deletes the choices for a connector's tool, or for all its
// tools if tool is empty, in every organization that the connector serves.
func (tx *Tx) RemoveToolChoices(c *Connector, tool string) {
	tx.Forgot = true
	tx.Exec(`DELETE FROM choices WHERE user_id = ? AND ?2 IN ('', organization_id) AND connector = ?3 AND ?4 IN ('', tool)`,
		c.OwnerID, c.OrganizationID, c.Name, tool)
}

// UseChoice notes when a choice last let something run.
func (tx *Tx) UseChoice(id string, at int64) {
	tx.Exec(`UPDATE choices SET used_at = ? WHERE id = ?`, at, id)
}
