package service

import (
	"maps"
	"slices"

	"byleave/backend/action"
	"byleave/backend/org"
	"byleave/backend/policy"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Standing is what any member may know of the active organization.
type Standing struct {
	Name          string `json:"name"`
	Personal      bool   `json:"personal"`
	Administrator bool   `json:"administrator"`
	// Joined is set if the policy comes from elsewhere. CheckedAt is when it was last confirmed.
	Joined    bool   `json:"joined"`
	CanLeave  bool   `json:"canLeave"`
	Version   int64  `json:"version"`
	CheckedAt int64  `json:"checkedAt"`
	Problem   string `json:"problem"`
	// ManagedRules counts the organization's and the machine's rules, which members cannot read.
	ManagedRules   int           `json:"managedRules"`
	ForbiddenModes []action.Mode `json:"forbiddenModes"`
	NoRemembering  bool          `json:"noRemembering"`
	// OwnConnectors is set if the user may add connectors of their own.
	OwnConnectors bool     `json:"ownConnectors"`
	ExportFolder  string   `json:"exportFolder"`
	Workspaces    []string `json:"workspaces"`
}

// Standing describes the active organization.
func (s *Service) Standing() Standing {
	v := s.Gate.Governance()
	o, enrolled := v.Organization, v.Enrolled()
	ofMachine, _ := v.Machine.Compile("/") // only counted
	standing := Standing{
		Name: o.Name, Personal: o.Personal, Administrator: o.Role == store.Administrator && !o.Personal,
		Joined: o.PublicKey != "", Version: v.Policy.Version, CheckedAt: o.CheckedAt, Problem: o.Problem,
		ManagedRules: len(v.Policy.Rules()) + len(ofMachine), ForbiddenModes: append([]action.Mode{}, v.Limits.ForbiddenModes...),
		NoRemembering: v.Limits.NoRemembering, OwnConnectors: v.OwnConnectors(), ExportFolder: present.EscapeLine(v.Policy.ExportFolder), Workspaces: []string{},
	}
	standing.CanLeave = standing.Joined && v.User.Issuer == "" && (enrolled == nil || enrolled.ID != o.ID)
	for _, w := range v.Policy.Workspaces {
		standing.Workspaces = append(standing.Workspaces, w.Name)
	}
	return standing
}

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
		if rule.Target != policy.TargetTool || !inTable[rule.Pattern] {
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
