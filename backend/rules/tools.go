package rules

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

// ToolScope names a connector, and where its rules hold: in one organization, or with none in all.
type ToolScope struct {
	Connector, OrganizationID string
}

// Rule returns the owner's restriction on a tool, or on all with "*".
func (s ToolScope) Rule(tool string, effect judge.Effect) judge.Rule {
	return judge.Rule{
		OrganizationID: s.OrganizationID, Source: judge.SourceOwner, Effect: effect, Target: judge.TargetTool, Pattern: s.Connector + "/" + tool,
	}
}

// toolOf returns the tool that a rule is the owner's rule for, if it is one.
func (s ToolScope) toolOf(r *judge.Rule) (tool string, ok bool) {
	tool, ok = strings.CutPrefix(r.Pattern, s.Connector+"/")
	return tool, ok && r.Target == judge.TargetTool && r.Source == judge.SourceOwner && r.OrganizationID == s.OrganizationID
}

// ToolRule is a tool's rule on its permissions page. An empty Effect is none.
type ToolRule struct {
	Tool   string
	Effect judge.Effect
}

// ToolRules returns the owner's rules for a connector's tools, and all other rules.
// An Allow is the remembered choice that Always allow makes.
func (b *Book) ToolRules(scope ToolScope) (own map[string]judge.Effect, others *judge.Rules, err error) {
	s := b.Current()
	choices, rules, err := b.toolRecords(s, scope)
	own = map[string]judge.Effect{}
	for tool, made := range choices {
		// A choice for one operation, or one private file, is not the tool's Allow.
		whole := s.Memory.Digest(action.ToolKey(scope.Connector, tool))
		if slices.ContainsFunc(made, func(c store.Choice) bool { return bytes.Equal(c.Digest, whole[:]) }) {
			own[tool] = judge.Allow
		}
	}
	for tool, rule := range rules {
		own[tool] = rule.Effect
	}
	return own, s.Rules.Except(func(r *judge.Rule) bool {
		tool, _ := strings.CutPrefix(r.Pattern, scope.Connector+"/")
		return r.Source == judge.SourceOwner && rules[tool].Effect == r.Effect
	}), err
}

func (b *Book) toolRecords(s *State, scope ToolScope) (choices map[string][]store.Choice, rules map[string]judge.Rule, err error) {
	storedChoices, err := b.opts.Store.ChoicesOfKind(s.Who, string(action.KindTool))
	choices, rules = map[string][]store.Choice{}, map[string]judge.Rule{}
	for _, c := range storedChoices {
		if c.Connector == scope.Connector && c.Project == "" {
			choices[c.Tool] = append(choices[c.Tool], c)
		}
	}
	for _, r := range s.stored {
		if tool, ok := scope.toolOf(&r); ok {
			rules[tool] = r
		}
	}
	return choices, rules, err
}

// SetToolRules replaces the rules of some of a connector's tools, all in one commit.
func (b *Book) SetToolRules(scope ToolScope, changes []ToolRule) error {
	return b.change(func(s *State) (store.Change, error) {
		choices, rules, err := b.toolRecords(s, scope)
		if err != nil || len(changes) == 0 {
			return store.Change{}, err
		}
		added, restrictions, err := b.newToolRecords(s, scope, changes)
		return store.Change{By: store.ByPerson, What: "Changed " + present.Count(len(changes), "tool rule") + " of " + scope.Connector, Write: func(tx *store.Tx) {
			for _, change := range changes {
				tx.RemoveRule(s.Who.User, rules[change.Tool].ID)
				for _, choice := range choices[change.Tool] {
					tx.RemoveChoice(s.Who, choice.ID)
				}
			}
			for i := range restrictions {
				tx.Tighten(s.Who.User, &restrictions[i])
			}
			for i := range added {
				tx.AddChoice(s.Who, &added[i])
			}
		}}, err
	})
}

func (b *Book) newToolRecords(s *State, scope ToolScope, changes []ToolRule) (added []store.Choice, restrictions []judge.Rule, _ error) {
	for _, change := range changes {
		switch change.Effect {
		case "":
		case judge.Allow:
			if s.Limits.NoRemembering {
				return nil, nil, errors.New("your organization does not permit allowing tools in advance")
			}
			part := &action.Part{Kind: action.KindTool, Connector: scope.Connector, Tool: change.Tool}
			added = append(added, NewChoice(part, "", s.Memory.Digest(action.ToolKey(scope.Connector, change.Tool))))
		case judge.Ask, judge.Deny:
			rule := scope.Rule(change.Tool, change.Effect)
			if err := rule.Compile(b.opts.Home, nil); err != nil {
				return nil, nil, err
			}
			rule.ID = uuid.NewString()
			restrictions = append(restrictions, rule)
		default:
			return nil, nil, fmt.Errorf("a tool's rule is allow, ask or deny, not %q", change.Effect)
		}
	}
	return added, restrictions, nil
}

// ChangeConnector commits a change to a connector, and with it forgets what was allowed for some of its tools.
func (b *Book) ChangeConnector(c *store.Connector, forget []string, change store.Change) error {
	return b.change(func(s *State) (store.Change, error) {
		if s.Who.User != c.OwnerID {
			return store.Change{}, errors.New("the connector's owner has signed out")
		}
		if len(forget) > 0 {
			b.toolChanges[c.Name]++
		}
		write := change.Write
		change.Write = func(tx *store.Tx) {
			write(tx)
			for _, tool := range forget {
				tx.RemoveToolChoices(c, tool)
			}
		}
		return change, nil
	})
}
