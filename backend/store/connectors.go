package store

import "byleave/backend/judge"

// Connector is a stored MCP server.
type Connector struct {
	ID, OwnerID string
	// OrganizationID is empty for a connector of all the owner's organizations.
	OrganizationID string
	Name           string
	// Launch says how to reach it, as JSON with no secrets in it.
	Launch          string
	HasSecrets      bool
	ApproveReadOnly bool
	// Listed is set once its tools have been seen for the first time.
	Listed bool
	// Provided is set for the user's copy of a connector that the organization provides.
	Provided bool
}

// Tool is what is known of one of a connector's tools. The definitions and hints are JSON.
type Tool struct {
	Name, Definition string
	// Accepted is the definition that the owner last accepted; empty for a tool not yet reviewed.
	Accepted string
	Hints    string
	Position int
	Present  bool
}

const (
	connectorColumns = `id, owner_id, organization_id, name, launch, has_secrets, approve_read_only, listed, provided`
	toolColumns      = `name, definition, accepted, hints, position, present`
)

func (c *Connector) columns() []any {
	return []any{&c.ID, &c.OwnerID, &c.OrganizationID, &c.Name, &c.Launch, &c.HasSecrets, &c.ApproveReadOnly, &c.Listed, &c.Provided}
}

func (t *Tool) columns() []any {
	return []any{&t.Name, &t.Definition, &t.Accepted, &t.Hints, &t.Position, &t.Present}
}

// Connectors returns those that an identity can use, by name.
func (s *Store) Connectors(who judge.Identity) ([]Connector, error) {
	return All(s, (*Connector).columns,
		`SELECT `+connectorColumns+` FROM connectors WHERE owner_id = ? AND organization_id IN ('', ?) ORDER BY name`, who.User, who.Organization)
}

// ConnectorNameTaken reports whether c's name is in use in any organization that c would serve.
// Some agents do not tell - from _, so neither does this.
func (s *Store) ConnectorNameTaken(c *Connector) (taken bool, err error) {
	err = s.readers.QueryRow(`SELECT count(*) > 0 FROM connectors WHERE owner_id = ?1 AND replace(name, '-', '_') = replace(?2, '-', '_') AND (?3 = '' OR organization_id IN ('', ?3))`,
		c.OwnerID, c.Name, c.OrganizationID).Scan(&taken)
	return taken, err
}

// Tools returns every tool ever seen on a connector, in the server's order.
func (s *Store) Tools(connectorID string) ([]Tool, error) {
	return All(s, (*Tool).columns, `SELECT `+toolColumns+` FROM connector_tools WHERE connector_id = ? ORDER BY position`, connectorID)
}

// AddConnector stores a new connector.
func (tx *Tx) AddConnector(c *Connector) {
	tx.Exec(`INSERT INTO connectors (`+connectorColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, c.columns()...)
}

// UpdateConnector stores a connector's changed settings.
func (tx *Tx) UpdateConnector(c *Connector) {
	tx.Exec(`UPDATE connectors SET launch = ?, has_secrets = ?, approve_read_only = ?, listed = ? WHERE id = ?`,
		c.Launch, c.HasSecrets, c.ApproveReadOnly, c.Listed, c.ID)
}

// RemoveConnector deletes a connector with its tools and their choices.
func (tx *Tx) RemoveConnector(c *Connector) {
	tx.Exec(`DELETE FROM connectors WHERE id = ?`, c.ID)
	tx.RemoveToolChoices(c, "")
}

// SaveTool stores or replaces a tool.
func (tx *Tx) SaveTool(connectorID string, t *Tool) {
	tx.Exec(`INSERT OR REPLACE INTO connector_tools (connector_id, `+toolColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		append([]any{connectorID}, t.columns()...)...)
}
