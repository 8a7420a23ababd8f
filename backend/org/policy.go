// Package org is what an organization or a machine lays down: the policy file,
// its signed form and invitations, the machine file, and sign-in providers. It
// also keeps joined policies up to date, and edits and publishes them.
package org

import (
	"cmp"
	"slices"

	"byleave/backend/action"
	"byleave/backend/judge"
)

// Policy is an organization's policy file. docs/organizations.md describes each key.
type Policy struct {
	Organization string `toml:"organization" json:"organization"`
	// ID keeps an organization the same one when it is renamed. Without it, its name does.
	ID      string `toml:"id,omitempty" json:"-"`
	Version int64  `toml:"version" json:"version"`
	Address string `toml:"address,omitempty" json:"address"`

	ForbiddenModes []action.Mode `toml:"forbidden_modes,omitempty" json:"forbiddenModes"`
	NoRemembering  bool          `toml:"forbid_remembering,omitempty" json:"noRemembering"`
	OnlyProvided   bool          `toml:"only_provided_connectors,omitempty" json:"onlyProvided"`
	RequestsTo     string        `toml:"requests_to,omitempty" json:"requestsTo"`
	ExportFolder   string        `toml:"export_folder,omitempty" json:"exportFolder"`
	SignIn         SignIn        `toml:"sign_in,omitempty" json:"signIn"`

	Allow        Patterns `toml:"allow,omitempty" json:"-"`
	Restrictions `json:"-"`

	Connectors []Connector `toml:"connectors,omitempty" json:"-"`
	Workspaces []Workspace `toml:"workspaces,omitempty" json:"-"`
}

// SignIn names an OpenID provider, and the claims that say who belongs and who administers.
type SignIn struct {
	Issuer            string `toml:"issuer,omitempty" json:"issuer"`
	ClientID          string `toml:"client_id,omitempty" json:"clientId"`
	OrganizationClaim string `toml:"organization_claim,omitempty" json:"organizationClaim"`
	OrganizationValue string `toml:"organization_value,omitempty" json:"organizationValue"`
	RoleClaim         string `toml:"role_claim,omitempty" json:"roleClaim"`
	AdministratorRole string `toml:"administrator_role,omitempty" json:"administratorRole"`
	// Scopes are asked for besides the usual ones, where a provider keeps claims behind them.
	Scopes []string `toml:"scopes,omitempty" json:"scopes"`
}

// Patterns are the patterns that have one effect, by what they apply to.
type Patterns struct {
	Tools    []string `toml:"tools,omitempty,multiline"`
	Commands []string `toml:"commands,omitempty,multiline"`
	Paths    []string `toml:"paths,omitempty,multiline"`
	Hosts    []string `toml:"hosts,omitempty,multiline"`
}

// Restrictions are all that a workspace or a machine can set.
type Restrictions struct {
	Ask  Patterns `toml:"ask,omitempty"`
	Deny Patterns `toml:"deny,omitempty"`
}

// Workspace is a named set of projects, under restrictions of its own.
type Workspace struct {
	Name string `toml:"name"`
	// Projects are folders or git remotes, and may have wildcards.
	Projects []string `toml:"projects,omitempty"`
	Restrictions
}

// Connector is one that an organization provides.
type Connector struct {
	Name     string   `toml:"name"`
	Disabled bool     `toml:"disabled,omitempty"`
	Command  []string `toml:"command,omitempty"`
	URL      string   `toml:"url,omitempty"`
	ClientID string   `toml:"client_id,omitempty"`
	// Secrets names the variables, or for a URL the headers, that each member supplies.
	Secrets []string `toml:"secrets,omitempty"`
	// Settings are variables or headers that are the same for everyone.
	Settings map[string]string `toml:"settings,omitempty"`
	// Reviewed maps each accepted tool to the digest of its definition.
	Reviewed map[string]string `toml:"reviewed,omitempty"`
}

var targets = []judge.Target{judge.TargetTool, judge.TargetCommand, judge.TargetPath, judge.TargetHost}

func (p *Patterns) of(target judge.Target) *[]string {
	return []*[]string{&p.Tools, &p.Commands, &p.Paths, &p.Hosts}[slices.Index(targets, target)]
}

func (p *Patterns) rules(workspace string, source judge.Source, effect judge.Effect) (rules []judge.Rule) {
	for _, target := range targets {
		for _, pattern := range *p.of(target) {
			rules = append(rules, judge.Rule{Source: source, Workspace: workspace, Effect: effect, Target: target, Pattern: pattern})
		}
	}
	return rules
}

func (r *Restrictions) rules(workspace string, source judge.Source) []judge.Rule {
	return append(r.Ask.rules(workspace, source, judge.Ask), r.Deny.rules(workspace, source, judge.Deny)...)
}

// Rules lists the policy's patterns: the organization's, then each workspace's.
func (p *Policy) Rules() []judge.Rule {
	rules := append(p.Allow.rules("", judge.SourceOrganization, judge.Allow), p.rules("", judge.SourceOrganization)...)
	for i := range p.Workspaces {
		rules = append(rules, p.Workspaces[i].rules(p.Workspaces[i].Name, judge.SourceWorkspace)...)
	}
	return rules
}

// Identity is what must stay the same from one version of a policy to the next.
func (p *Policy) Identity() string { return cmp.Or(p.ID, p.Organization) }

// Connector returns the provided connector with this name, or nil.
func (p *Policy) Connector(name string) *Connector {
	if i := slices.IndexFunc(p.Connectors, func(c Connector) bool { return c.Name == name }); i >= 0 {
		return &p.Connectors[i]
	}
	return nil
}
