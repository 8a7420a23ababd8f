package gate

import (
	"errors"
	"fmt"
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
func (s ToolScope) Rule(tool string, effect judge.Effect) store.Rule {
	return store.Rule{
		OrganizationID: s.OrganizationID, Source: judge.SourceOwner, Effect: effect, Target: judge.TargetTool, Pattern: s.Connector + "/" + tool,
	}
}

// toolOf returns the tool that a rule is the owner's rule for, if it is one.
func (s ToolScope) toolOf(r *store.Rule) (tool string, ok bool) {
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
func (d *Desk) ToolRules(scope ToolScope) (own map[string]judge.Effect, others *judge.Rules, err error) {
	g := d.g
	g.mu.RLock()
	defer g.mu.RUnlock()
	choices, rules, err := g.toolRecordsLocked(scope)
	own = map[string]judge.Effect{}
	for tool := range choices {
		own[tool] = judge.Allow
	}
	for tool, rule := range rules {
		own[tool] = rule.Effect
	}
	return own, g.active.rules.Except(func(r *judge.Rule) bool {
		tool, _ := strings.CutPrefix(r.Pattern, scope.Connector+"/")
		return r.Source == judge.SourceOwner && rules[tool].Effect == r.Effect
	}), err
}

func (g *Gate) toolRecordsLocked(scope ToolScope) (choices map[string]string, rules map[string]store.Rule, err error) {
	storedChoices, err := g.opts.Store.ChoicesOfKind(g.active.who, string(action.KindTool))
	if err != nil {
		return nil, nil, err
	}
	storedRules, err := g.opts.Store.Rules(g.active.who)
	choices, rules = map[string]string{}, map[string]store.Rule{}
	for _, c := range storedChoices {
		if c.Connector == scope.Connector && c.Project == "" {
			choices[c.Tool] = c.ID
		}
	}
	for _, r := range storedRules {
		if tool, ok := scope.toolOf(&r); ok {
			rules[tool] = r
		}
	}
	return choices, rules, err
}

// SetToolRules replaces the rules of some of a connector's tools, all in one commit.
func (d *Desk) SetToolRules(scope ToolScope, changes []ToolRule) error {
	g := d.g
	var added []store.Choice
	var dropped []string
	return g.change("", "Changed "+present.Count(len(changes), "tool rule")+" of "+scope.Connector, func() (func(*store.Tx), error) {
		choices, rules, err := g.toolRecordsLocked(scope)
		if err != nil {
			return nil, err
		}
		var restrictions []store.Rule
		for _, change := range changes {
			if id, allowed := choices[change.Tool]; allowed {
				dropped = append(dropped, id)
			}
			switch change.Effect {
			case "":
			case judge.Allow:
				if g.active.governance.Limits.NoRemembering {
					return nil, errors.New("your organization does not permit allowing tools in advance")
				}
				part := &action.Part{Kind: action.KindTool, Connector: scope.Connector, Tool: change.Tool}
				added = append(added, newChoice(part, "", g.active.memory.Digest(action.ToolKey(scope.Connector, change.Tool))))
			case judge.Ask, judge.Deny:
				rule := scope.Rule(change.Tool, change.Effect)
				if _, err := compile(&rule, g.opts.Home); err != nil {
					return nil, err
				}
				rule.ID = uuid.NewString()
				restrictions = append(restrictions, rule)
			default:
				return nil, fmt.Errorf("a tool's rule is allow, ask or deny, not %q", change.Effect)
			}
		}
		return func(tx *store.Tx) {
			for _, change := range changes {
				tx.RemoveRule(g.active.who.User, rules[change.Tool].ID)
				tx.RemoveChoice(g.active.who, choices[change.Tool])
			}
			for i := range restrictions {
				tx.Tighten(g.active.who.User, &restrictions[i])
			}
			for i := range added {
				tx.AddChoice(g.active.who, &added[i])
			}
		}, nil
	}, func() {
		g.active.memory.Forget(dropped...)
		for _, c := range added {
			g.active.memory.Remember(c.ID, judge.Scope{Owner: g.active.who}, judge.Digest(c.Digest))
		}
		g.loadRulesLocked()
	})
}
