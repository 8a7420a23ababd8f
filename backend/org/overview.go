package org

import (
	"maps"
	"slices"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Overview is the policy as its administrators see it.
type Overview struct {
	Options    *Policy            `json:"options"`
	Rules      []judge.Rule       `json:"rules"`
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
func (a *Administration) Overview() (Overview, error) {
	v := a.Book.Governance()
	p, err := draft(v)
	if err != nil {
		return Overview{}, err
	}
	view := Overview{Options: p, Rules: []judge.Rule{}, Workspaces: []WorkspaceView{}, Connectors: []ConnectorView{}}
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
	view.Members, err = a.Store.Memberships(v.Organization.ID)
	return view, err
}

func (a *Administration) connectorViews(p *Policy) []ConnectorView {
	views, effectOf := []ConnectorView{}, p.Effects()
	for _, c := range a.Installed() {
		view := ConnectorView{Name: c.Entry.Name, Tools: []ToolView{}}
		if entry := p.Connector(c.Entry.Name); entry != nil {
			view.Stale = !entry.Disabled && !maps.Equal(c.Entry.Reviewed, entry.Reviewed)
		}
		for _, tool := range c.Tools {
			row := ToolView{
				Label: present.EscapeLine(tool.Name), Pattern: c.Entry.Name + "/" + tool.Name, Class: tool.Class,
				Effect: string(effectOf("", c.Entry.Name, tool.Name)), Workspaces: map[string]string{},
			}
			for _, w := range p.Workspaces {
				row.Workspaces[w.Name] = string(effectOf(w.Name, c.Entry.Name, tool.Name))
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
