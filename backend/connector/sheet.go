package connector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/rules"
)

// This file works out what an edit on the permissions page does to a connector's rules.

// The rules that a tool can have.
const (
	ruleAllow = string(judge.Allow)
	ruleAsk   = string(judge.Ask)
	ruleDeny  = string(judge.Deny)
)

var (
	presets = []string{"recommended", "all", "read-only", "none"}
	// otherRequests are judged as tools of these names, so a rule on every tool covers them too.
	otherRequests = []string{"resources/read", "prompts/get", "resources/list", "resources/templates/list", "prompts/list"}
)

// PermissionEdit is one step on the page: a Preset, or else a Rule, or with "" none, for some Tools.
type PermissionEdit struct {
	Preset string   `json:"preset,omitempty"`
	Tools  []string `json:"tools,omitempty"`
	Rule   string   `json:"rule,omitempty"`
}

// ruleSet holds rules by tool. In a set of changes, "" removes one.
type ruleSet map[string]string

func (from ruleSet) with(changes ruleSet) ruleSet {
	to := ruleSet{}
	maps.Copy(to, from)
	maps.Copy(to, changes)
	maps.DeleteFunc(to, func(_, rule string) bool { return rule == "" })
	return to
}

func (from ruleSet) changesTo(to ruleSet) ruleSet {
	changes := ruleSet{}
	for _, named := range []ruleSet{from, to} {
		for tool := range named {
			if from[tool] != to[tool] {
				changes[tool] = to[tool]
			}
		}
	}
	return changes
}

// sheet is all that a permissions page is worked out from.
type sheet struct {
	scope rules.ToolScope
	tools []ToolInfo
	// knows reports whether the server has ever listed a tool.
	knows           func(tool string) bool
	saved           ruleSet
	imposed         *judge.Rules
	approveReadOnly bool
}

// resolve returns what a set of rules comes to for each tool. The judge ranks them, as it would for a call.
func (s *sheet) resolve(set ruleSet) (func(tool string) string, error) {
	var restrictions []judge.Rule
	for tool, effect := range set {
		if effect == ruleAllow {
			continue
		} else if effect != ruleAsk && effect != ruleDeny {
			return nil, fmt.Errorf("a tool's rule is allow, ask or deny, not %q", effect)
		}
		rule := s.scope.Rule(tool, judge.Effect(effect))
		if err := rule.Compile("", nil); err != nil {
			return nil, err
		}
		restrictions = append(restrictions, rule)
	}
	index := judge.NewRules(restrictions)
	return func(tool string) string { return cmp.Or(string(index.EffectOn(s.scope.Connector, tool)), set[tool]) }, nil
}

func (s *sheet) edit(changes ruleSet, edit PermissionEdit) (ruleSet, error) {
	draft := s.saved.with(changes)
	switch {
	case edit.Preset == "":
		if err := s.setRule(draft, edit.Tools, edit.Rule); err != nil {
			return nil, err
		}
	case slices.Contains(presets, edit.Preset):
		draft = s.preset(edit.Preset, draft)
	default:
		return nil, fmt.Errorf("there is no preset named %q", edit.Preset)
	}
	_, err := s.resolve(draft)
	return s.saved.changesTo(draft), err
}

// setRule gives some tools a rule. If that loosens the rule on every tool, that is first spelled out, so that the others keep it.
func (s *sheet) setRule(draft ruleSet, names []string, rule string) error {
	ruleOf, err := s.resolve(draft)
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, name := range names {
		named[name] = true
	}
	chosen := slices.DeleteFunc(slices.Clone(s.tools), func(tool ToolInfo) bool { return !named[tool.Name] || rule == ruleAllow && noAllow(tool) != "" })
	if onEvery := draft[EveryTool]; len(chosen) > 0 && onEvery != "" && rule != onEvery && rule != ruleDeny {
		for _, tool := range s.tools {
			draft[tool.Name] = ruleOf(tool.Name)
		}
		for _, name := range otherRequests {
			draft[name] = ruleOf(name)
		}
		delete(draft, EveryTool)
	}
	for _, tool := range chosen {
		if draft[tool.Name] = rule; rule == "" {
			delete(draft, tool.Name)
		}
	}
	return nil
}

// preset returns a preset's rules. Those on a dispatcher's operations stay, since the page has no row to show their loss.
func (s *sheet) preset(name string, draft ruleSet) ruleSet {
	set := maps.Clone(draft)
	maps.DeleteFunc(set, func(tool, _ string) bool {
		return tool == EveryTool || s.knows(tool) || slices.Contains(otherRequests, tool)
	})
	if name == "none" {
		set[EveryTool] = ruleAsk
	}
	for _, tool := range s.tools {
		if name == "all" && noAllow(tool) == "" {
			set[tool.Name] = ruleAllow
		} else if name == "read-only" && tool.Class != action.Read {
			set[tool.Name] = ruleAsk
		}
	}
	return set
}

func (s *sheet) presetOf(draft ruleSet) string {
	for _, name := range presets {
		if maps.Equal(draft, s.preset(name, draft)) {
			return name
		}
	}
	return ""
}
