package judge

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// Source is who set a rule.
type Source string

// The sources, from the highest authority down.
const (
	SourceMachine      Source = "machine"
	SourceOrganization Source = "organization"
	SourceWorkspace    Source = "workspace"
	SourceOwner        Source = "owner"
	SourceUser         Source = "user"
)

// Sources lists every source, from the highest authority down.
var Sources = []Source{SourceMachine, SourceOrganization, SourceWorkspace, SourceOwner, SourceUser}

// Effect is what a rule does.
type Effect string

// The effects. Only an organization's Allow is a rule: a user's is a remembered
// choice, and the other sources can only tighten.
const (
	Allow Effect = "allow"
	Ask   Effect = "ask"
	Deny  Effect = "deny"
)

// Target is what a rule's pattern is matched against.
type Target string

// The targets.
const (
	// TargetTool patterns are "connector/tool", with * for any text.
	TargetTool    Target = "tool"
	TargetCommand Target = "command"
	// TargetPath patterns are globs that also cover everything below what they match.
	TargetPath Target = "path"
	TargetHost Target = "host"
)

// Rule is an Allow, Ask or Deny for whatever its pattern matches.
type Rule struct {
	// ID is set for a rule in the store. OrganizationID is then empty if it holds in all the user's organizations.
	ID             string `json:"id,omitempty"`
	OrganizationID string `json:"-"`
	Source         Source `json:"source,omitempty"`
	// Workspace, if set, is the only one in which the rule holds.
	Workspace string `json:"workspace"`
	Effect    Effect `json:"effect"`
	Target    Target `json:"target"`
	// Pattern is the pattern as it was written.
	Pattern string `json:"pattern"`
	// AddedBy names the agent that added the rule, if one did.
	AddedBy string `json:"addedBy,omitempty"`
	// Terms is the pattern ready to match: a command's words, or else its
	// alternative spellings, such as a path before and after following links.
	Terms []string `json:"-"`
}

// Describe names the rule and its source, as the subject of a sentence.
func (r *Rule) Describe() string {
	switch r.Source {
	case SourceMachine:
		return "A rule for this machine"
	case SourceOrganization:
		return "A rule managed by your organization"
	case SourceWorkspace:
		return "A rule of this workspace"
	case SourceOwner:
		return "The connector's rule for " + r.Pattern
	case SourceUser:
	}
	return "Your rule for " + r.Pattern
}

// Rules indexes rules so that a decision looks at few of them. A nil Rules is empty.
type Rules struct {
	all     []Rule
	buckets map[bucket][]*Rule
	// restricted holds the connector part of each tool restriction's pattern.
	restricted map[string]bool
}

// NewRules indexes rules. Their order has no bearing on any decision.
func NewRules(rules []Rule) *Rules {
	index := &Rules{all: rules, buckets: map[bucket][]*Rule{}, restricted: map[string]bool{}}
	for i := range rules {
		rule := &rules[i]
		if rule.Effect == Allow && rule.Source != SourceOrganization {
			continue
		}
		if rule.Target == TargetTool && rule.Effect != Allow {
			connector, _, _ := strings.Cut(fold(rule.Terms[0]), "/")
			index.restricted[connector] = true
		}
		for _, b := range rule.buckets() {
			index.buckets[b] = append(index.buckets[b], rule)
		}
	}
	return index
}

// matches holds the rule of each kind that speaks to a part.
type matches struct {
	deny, ask, allow *Rule
	// possible is a restriction that may turn out to apply when the part runs.
	possible *Rule
	// foreign names an inactive organization whose project the part may reach.
	foreign string
}

func (x *Rules) match(p *action.Part, in binding) matches {
	m := matches{foreign: in.foreignBelow}
	if x == nil || len(x.buckets) == 0 {
		return m
	}
	for _, b := range partBuckets(p) {
		for _, rule := range x.buckets[b] {
			switch {
			case rule.Workspace != "" && !slices.Contains(in.certain, rule.Workspace):
				if slices.Contains(in.perhaps, rule.Workspace) && (b.target == targetBelow || rule.restricts(p, true)) {
					prefer(&m.possible, rule)
				}
			case rule.Effect == Allow:
				if rule.allows(p) {
					prefer(&m.allow, rule)
				}
			case !rule.restricts(p, false):
				if b.target == targetBelow || rule.restricts(p, true) {
					prefer(&m.possible, rule)
				}
			case rule.Effect == Ask:
				prefer(&m.ask, rule)
			default:
				prefer(&m.deny, rule)
			}
		}
	}
	return m
}

// OnTool returns the strictest rule that speaks to every call of a tool, in some workspaces, or nil.
func (x *Rules) OnTool(connector, tool string, workspaces ...string) *Rule {
	m := x.match(&action.Part{Kind: action.KindTool, Connector: connector, Tool: tool}, binding{certain: workspaces})
	return cmp.Or(m.deny, m.ask, m.allow)
}

// EffectOn returns the effect of that rule, or "".
func (x *Rules) EffectOn(connector, tool string, workspaces ...string) Effect {
	return cmp.Or(x.OnTool(connector, tool, workspaces...), &Rule{}).Effect
}

// Except returns the rules that fail a test.
func (x *Rules) Except(test func(*Rule) bool) *Rules {
	return NewRules(slices.DeleteFunc(slices.Clone(x.all), func(r Rule) bool { return test(&r) }))
}

func (x *Rules) restrictsAnyTool(connector string) bool {
	return x != nil && slices.ContainsFunc(slices.Collect(maps.Keys(x.restricted)), func(pattern string) bool { return matchText(pattern, fold(connector)) })
}

// prefer keeps the rule with the higher authority, so that the reason does not depend on order.
func prefer(best **Rule, rule *Rule) {
	if *best == nil || cmp.Or(
		cmp.Compare(slices.Index(Sources, rule.Source), slices.Index(Sources, (*best).Source)),
		cmp.Compare(rule.Pattern, (*best).Pattern),
	) < 0 {
		*best = rule
	}
}

// fold makes restrictions ignore letter case, as many file systems do.
func fold(s string) string { return strings.ToLower(s) }

func slashed(p string) string { return filepath.ToSlash(p) }
