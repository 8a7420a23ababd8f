package org

import (
	"fmt"
	"slices"
	"strings"

	"byleave/backend/judge"
)

// Workspace returns the workspace with this name, in any letter case, or nil.
func (p *Policy) Workspace(name string) *Workspace {
	if i := slices.IndexFunc(p.Workspaces, func(w Workspace) bool { return strings.EqualFold(w.Name, name) }); i >= 0 {
		return &p.Workspaces[i]
	}
	return nil
}

// Effects returns a function that says what the policy does with a tool, in a workspace or with "" outside any.
func (p *Policy) Effects() func(workspace, connector, tool string) judge.Effect {
	compiled, _ := p.Compile(anyHome, nil) // a policy is checked before it is kept
	rules := judge.NewRules(compiled)
	return func(workspace, connector, tool string) judge.Effect {
		return rules.EffectOn(connector, tool, workspace)
	}
}

// ceiling returns a function that says what the organization itself sets for a rule's pattern.
func (p *Policy) ceiling() func(judge.Rule) judge.Effect {
	type subject struct {
		target  judge.Target
		pattern string
	}
	effects, own := p.Effects(), map[subject]judge.Effect{}
	for _, rule := range p.Rules() {
		if rule.Workspace == "" {
			// The strictest comes last.
			own[subject{rule.Target, rule.Pattern}] = rule.Effect
		}
	}
	return func(rule judge.Rule) judge.Effect {
		if connector, tool, _ := strings.Cut(rule.Pattern, "/"); rule.Target == judge.TargetTool && tool != "" {
			return effects("", connector, tool)
		}
		return own[subject{rule.Target, rule.Pattern}]
	}
}

// Set gives patterns their effects; an empty effect removes one. A workspace
// cannot be set looser than the organization, and follows it when it tightens.
func (p *Policy) Set(rules ...judge.Rule) error {
	ceiling := p.ceiling()
	for _, rule := range rules {
		if rule.Pattern = strings.TrimSpace(rule.Pattern); !slices.Contains(targets, rule.Target) {
			return fmt.Errorf("a rule is for a tool, command, path or host, not %q", rule.Target)
		}
		lists := map[judge.Effect]*Patterns{judge.Allow: &p.Allow, judge.Ask: &p.Ask, judge.Deny: &p.Deny}
		if rule.Workspace != "" {
			w := p.Workspace(rule.Workspace)
			if w == nil {
				return fmt.Errorf("there is no workspace named %s", rule.Workspace)
			}
			if above := ceiling(rule); rule.Effect == judge.Allow && above != judge.Allow || rule.Effect == judge.Ask && above == judge.Deny {
				return looser(rule)
			}
			// Allow can only be what the organization has, which needs no rule.
			lists = map[judge.Effect]*Patterns{judge.Allow: {}, judge.Ask: &w.Ask, judge.Deny: &w.Deny}
		}
		if rule.Effect != "" && lists[rule.Effect] == nil {
			return fmt.Errorf("a rule is allow, ask or deny, not %q", rule.Effect)
		}
		for effect, patterns := range lists {
			list := patterns.of(rule.Target)
			if *list = slices.DeleteFunc(*list, func(other string) bool { return other == rule.Pattern }); effect == rule.Effect {
				*list = append(*list, rule.Pattern)
			}
		}
	}
	p.DropOverruled()
	return nil
}

// DropOverruled removes each workspace's Ask on what the organization denies.
func (p *Policy) DropOverruled() {
	ceiling := p.ceiling()
	for i := range p.Workspaces {
		for _, target := range targets {
			list := p.Workspaces[i].Ask.of(target)
			*list = slices.DeleteFunc(*list, func(pattern string) bool { return ceiling(judge.Rule{Target: target, Pattern: pattern}) == judge.Deny })
		}
	}
}
