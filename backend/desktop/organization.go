package desktop

import (
	"context"

	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/store"
)

// Organization is the screen of the active organization: joining it, and for its administrators, its policy.
type Organization struct{ app *App }

func (o *Organization) admin() *org.Administration { return o.app.service.Administration }

// Summary says what any member may know.
func (o *Organization) Summary() org.Summary { return o.app.service.Rules.Governance().Summary() }

// Refresh fetches the policy now.
func (o *Organization) Refresh() { o.app.service.Policies.Refresh(context.Background()) }

// Preview shows what an invitation would join.
func (o *Organization) Preview(invitation string) (org.Invitation, error) {
	return o.app.service.Policies.Preview(context.Background(), invitation)
}

// Join joins the organization that a preview showed.
func (o *Organization) Join(source org.Source) error {
	return o.app.service.Policies.Join(context.Background(), source)
}

// Leave leaves the active organization.
func (o *Organization) Leave() error { return o.app.service.Policies.Leave() }

// RequestConnector asks the administrators for a connector, and says where the request went.
func (o *Organization) RequestConnector(wish string) (string, error) {
	return o.app.service.Policies.RequestConnector(context.Background(), wish, o.app.shell.OpenBrowser)
}

// Requests lists members' requests.
func (o *Organization) Requests() ([]store.Request, error) { return o.admin().Requests() }

// DismissRequest removes one.
func (o *Organization) DismissRequest(id string) error { return o.admin().DismissRequest(id) }

// Overview returns the policy.
func (o *Organization) Overview() (org.Overview, error) { return o.admin().Overview() }

// SetOptions replaces the policy's general settings.
func (o *Organization) SetOptions(options org.Policy) error { return o.admin().SetOptions(options) }

// SetRules gives patterns their effects.
func (o *Organization) SetRules(rules []judge.Rule) error { return o.admin().SetRules(rules) }

// SetWorkspace adds a workspace, or replaces its projects.
func (o *Organization) SetWorkspace(name string, projects []string) error {
	return o.admin().SetWorkspace(name, projects)
}

// RemoveWorkspace removes one.
func (o *Organization) RemoveWorkspace(name string) error { return o.admin().RemoveWorkspace(name) }

// SetConnector provides a connector, disables it, or does neither.
func (o *Organization) SetConnector(name, treatment string) error {
	return o.admin().SetConnector(name, treatment)
}

// SetRole changes a local account's role.
func (o *Organization) SetRole(userID, role string) error { return o.admin().SetRole(userID, role) }

// Publish signs and writes the policy, and returns the invitation link.
func (o *Organization) Publish(to org.Publication) (string, error) { return o.admin().Publish(to) }
