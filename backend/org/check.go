package org

import (
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
)

// anyHome stands for the home folder while patterns are only being checked.
var anyHome, _ = filepath.Abs("/home")

func (p *Policy) check() (err error) {
	if p.Organization, err = account.CleanName(p.Organization); err != nil {
		return fmt.Errorf("organization: %w", err)
	}
	if p.Version < 1 {
		return mistakef("version", "version must be a whole number from 1 up")
	}
	if p.Address != "" {
		if err := checkSource(p.Address); err != nil {
			return mistakef(p.Address, "address: %w", err)
		}
	}
	for _, check := range []func() error{p.checkRequestsTo, p.SignIn.check, p.checkConnectors, p.checkWorkspaces} {
		if err := check(); err != nil {
			return err
		}
	}
	return checkModes(p.ForbiddenModes)
}

func checkModes(modes []action.Mode) (err error) {
	for i, mode := range modes {
		if modes[i], err = action.ParseMode(string(mode)); err != nil {
			return mistakef(string(mode), "forbidden_modes: %w", err)
		}
		if modes[i] == action.ModePlan || modes[i] == action.ModeAskAll {
			return mistakef(string(mode), "forbidden_modes: %s only tightens, so it cannot be forbidden", mode)
		}
	}
	return nil
}

func checkURL(text string) error {
	address, err := url.Parse(text)
	if err != nil {
		return errors.New("the address is not a valid URL")
	}
	return account.CheckAddress(address)
}

// IsURL reports whether a policy's address is on the web, and not in a folder.
func IsURL(address string) bool { return strings.Contains(address, "://") }

func checkSource(address string) error {
	if IsURL(address) {
		return checkURL(address)
	}
	if !filepath.IsAbs(address) {
		return errors.New("the policy's address must be an https:// URL or the full path of a file")
	}
	return nil
}

func (p *Policy) checkRequestsTo() error {
	_, err := mail.ParseAddress(p.RequestsTo)
	if p.RequestsTo != "" && err != nil && checkURL(p.RequestsTo) != nil {
		return mistakef(p.RequestsTo, "requests_to must be a mail address or an https:// webhook")
	}
	return nil
}

func (s *SignIn) check() error {
	switch {
	case s.Issuer == "" && s.ClientID+s.OrganizationClaim+s.OrganizationValue+s.RoleClaim+s.AdministratorRole == "":
		return nil
	case checkURL(s.Issuer) != nil || s.ClientID == "":
		return mistakef("sign_in", "sign_in needs an https:// issuer and a client_id")
	case (s.OrganizationClaim == "") != (s.OrganizationValue == ""):
		return mistakef("organization_", "sign_in needs both organization_claim and organization_value, or neither")
	case (s.RoleClaim == "") != (s.AdministratorRole == ""):
		return mistakef("role", "sign_in needs both role_claim and administrator_role, or neither")
	}
	return nil
}

func (p *Policy) checkConnectors() error {
	for i := range p.Connectors {
		c := &p.Connectors[i]
		c.Name = strings.ToLower(c.Name)
		shown := action.CommandLine(c.Command) + " " + c.URL
		for name, value := range c.Settings {
			shown += " " + name + "=" + value
		}
		err := action.CheckConnectorName(c.Name)
		switch {
		case err != nil:
		case p.Connector(c.Name) != c:
			err = errors.New("it is listed twice")
		case !c.Disabled && (len(c.Command) == 0) == (c.URL == ""):
			err = errors.New("it needs either a command or a url")
		case present.HoldsSecret(shown):
			err = errors.New("it seems to hold a secret, and a policy is not private; name it under secrets instead")
		case c.URL != "":
			err = checkURL(c.URL)
		}
		if err != nil {
			return mistakef(`"`+c.Name+`"`, "connector %s: %w", present.Brief(c.Name, 100), err)
		}
	}
	return nil
}

func (p *Policy) checkWorkspaces() (err error) {
	for i := range p.Workspaces {
		w := &p.Workspaces[i]
		if w.Name, err = account.CleanName(w.Name); err != nil {
			return fmt.Errorf("a workspace: %w", err)
		}
		if p.Workspace(w.Name) != w {
			return mistakef(w.Name, "there are two workspaces named %s", w.Name)
		}
		for _, project := range w.Projects {
			if !doublestar.ValidatePattern(filepath.ToSlash(project)) || !strings.ContainsAny(project, `/\`) {
				return mistakef(project, "the project “%s” is not a folder such as ~/code/app, or a remote such as github.com/acme/app", present.Brief(project, 200))
			}
		}
	}
	if _, err := p.Compile(anyHome, nil); err != nil {
		return err
	}
	ceiling := p.ceiling()
	for _, rule := range p.Rules() {
		if rule.Workspace != "" && rule.Effect == judge.Ask && ceiling(rule) == judge.Deny {
			return mistakef(rule.Pattern, "%w", looser(rule))
		}
	}
	return nil
}

func looser(rule judge.Rule) error {
	return fmt.Errorf("the workspace %s cannot be looser than the organization for %s", rule.Workspace, rule.Pattern)
}

func compile(rules []judge.Rule, home string, links judge.Links) ([]judge.Rule, error) {
	for i, rule := range rules {
		if err := rules[i].Compile(home, links); err != nil {
			return nil, mistakef(rule.Pattern, "the %s pattern “%s”: %w", rule.Target, present.Brief(rule.Pattern, 100), err)
		}
	}
	return rules, nil
}

// Compile returns the policy's rules, ready to match. A connector that is disabled is denied.
func (p *Policy) Compile(home string, links judge.Links) ([]judge.Rule, error) {
	rules := p.Rules()
	for _, c := range p.Connectors {
		if c.Disabled {
			rules = append(rules, judge.Rule{Source: judge.SourceOrganization, Effect: judge.Deny, Target: judge.TargetTool, Pattern: c.Name + "/*"})
		}
	}
	return compile(rules, home, links)
}
