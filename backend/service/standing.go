package service

import (
	"byleave/backend/action"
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
