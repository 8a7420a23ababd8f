package service

import (
	"maps"
	"slices"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Overview is the policy as its administrators see it.
type Overview struct {
	Options    *org.Policy        `json:"options"`
	Rules      []org.Rule         `json:"rules"`
	Workspaces []WorkspaceView    `json:"workspaces"`
	Connectors []ConnectorView    `json:"connectors"`
	Members    []store.Membership `json:"members"`
}

// WorkspaceView is a workspace without its rules.
type WorkspaceView struct {
	Name     string   `json:"name"`
	Projects []string `json:"projects"`
}

// ConnectorView is a connector, and what the policy does with each of its tools.
type ConnectorView struct {
	Name string `json:"name"`
	// Treatment is NotProvided, Provided or Disabled. Stale is set if its tools differ from those that the policy has reviewed.
	Treatment string     `json:"treatment"`
	Stale     bool       `json:"stale"`
	Tools     []ToolView `json:"tools"`
}

// ToolView is one tool's row of the organization-by-workspace table.
type ToolView struct {
	Label   string       `json:"label"`
	Pattern string       `json:"pattern"`
	Class   action.Class `json:"class"`
	// Effect is the organization's, and Workspaces what holds in each. Mixed is set where those differ.
	Effect     string            `json:"effect"`
	Workspaces map[string]string `json:"workspaces"`
	Mixed      bool              `json:"mixed"`
}

// Overview returns the policy, for an administrator only.
func (a Administration) Overview() (Overview, error) {
	s := a.service
	v := s.Gate.Governance()
	p, err := draft(v)
	if err != nil {
		return Overview{}, err
	}
	view := Overview{Options: p, Rules: []org.Rule{}, Workspaces: []WorkspaceView{}, Connectors: []ConnectorView{}}
	for _, w := range p.Workspaces {
		view.Workspaces = append(view.Workspaces, WorkspaceView{w.Name, append([]string{}, w.Projects...)})
	}
	inTable := map[string]bool{}
	view.Connectors = a.connectorViews(p)
	for _, c := range view.Connectors {
		for _, tool := range c.Tools {
			inTable[tool.Pattern] = true
		}
	}
	for _, rule := range p.Rules() {
		if rule.Target != judge.TargetTool || !inTable[rule.Pattern] {
			view.Rules = append(view.Rules, rule)
		}
	}
	view.Members, err = s.store.Memberships(v.Organization.ID)
	return view, err
}

func (a Administration) connectorViews(p *org.Policy) []ConnectorView {
	views, effectOf := []ConnectorView{}, p.Effects()
	for _, c := range a.service.Connectors.All() {
		view := ConnectorView{Name: c.Name(), Tools: []ToolView{}}
		if entry := p.Connector(c.Name()); entry != nil {
			now, _ := c.ForPolicy() // one that cannot be provided says why when it is tried
			view.Stale = !entry.Disabled && !maps.Equal(now.Reviewed, entry.Reviewed)
		}
		tools, _ := c.Permissions()
		for _, tool := range tools {
			row := ToolView{
				Label: present.EscapeLine(tool.Name), Pattern: c.Name() + "/" + tool.Name, Class: tool.Class,
				Effect: string(effectOf("", c.Name(), tool.Name)), Workspaces: map[string]string{},
			}
			for _, w := range p.Workspaces {
				row.Workspaces[w.Name] = string(effectOf(w.Name, c.Name(), tool.Name))
				row.Mixed = row.Mixed || row.Workspaces[w.Name] != row.Effect
			}
			view.Tools = append(view.Tools, row)
		}
		views = append(views, view)
	}
	for _, entry := range p.Connectors {
		i := slices.IndexFunc(views, func(view ConnectorView) bool { return view.Name == entry.Name })
		if i < 0 {
			i, views = len(views), append(views, ConnectorView{Name: entry.Name, Tools: []ToolView{}})
		}
		if views[i].Treatment = Provided; entry.Disabled {
			views[i].Treatment = Disabled
		}
	}
	return views
}
