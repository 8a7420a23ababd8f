package org

import (
	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Summary is what any member may know of the active organization.
type Summary struct {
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

// Summary describes the active organization.
func (v *Governance) Summary() Summary {
	o, limits := v.Organization, v.JudgeLimits()
	summary := Summary{
		Name: o.Name, Personal: o.Personal, Administrator: o.Role == store.Administrator && !o.Personal,
		Joined: o.PublicKey != "", CanLeave: v.canLeave(), Version: v.Policy.Version, CheckedAt: o.CheckedAt, Problem: o.Problem,
		ManagedRules: len(v.Policy.Rules()) + len(v.Machine.rules("", judge.SourceMachine)), ForbiddenModes: append([]action.Mode{}, limits.ForbiddenModes...),
		NoRemembering: limits.NoRemembering, OwnConnectors: v.OwnConnectors(), ExportFolder: present.EscapeLine(v.Policy.ExportFolder), Workspaces: []string{},
	}
	for _, w := range v.Policy.Workspaces {
		summary.Workspaces = append(summary.Workspaces, w.Name)
	}
	return summary
}
