package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"byleave/backend/judge"
	"byleave/backend/pattern"
	"byleave/backend/store"
)

// ErrSignedOut is returned by whatever needs a signed-in user.
var ErrSignedOut = errors.New("nobody is signed in to Byleave")

// loadRulesLocked reads everything that restricts: the machine file, the policies and the user's rules.
func (g *Gate) loadRulesLocked() {
	governance, rules, err := g.readRules()
	if err != nil {
		// Skipping a rule could drop a Deny.
		g.active.fault = fmt.Errorf("cannot read the rules: %w", err)
		return
	}
	g.active.governance, g.active.rules = governance, judge.NewRules(rules)
	g.opts.RulesChanged.Notify()
}

func (g *Gate) readRules() (*Governance, []judge.Rule, error) {
	state, err := g.opts.Store.State()
	if err != nil {
		return nil, nil, err
	}
	governance, rules, err := g.govern(state)
	if err != nil {
		return nil, nil, err
	}
	stored, err := g.opts.Store.Rules(g.active.who)
	for i := 0; err == nil && i < len(stored); i++ {
		var rule judge.Rule
		rule, err = compile(&stored[i], g.opts.Home)
		rules = append(rules, rule)
	}
	return governance, rules, err
}

func compile(r *store.Rule, home string) (judge.Rule, error) {
	rule := judge.Rule{Source: r.Source, Effect: r.Effect, Target: r.Target, Pattern: r.Pattern}
	err := pattern.Compile(&rule, home)
	return rule, err
}

// change commits a change to the signed-in user's rules or choices, then applies it to waiting cards.
// The log says what was changed, and by which agent if by one. prepare and apply
// run with the gate locked, before and after the commit.
func (g *Gate) change(by, what string, prepare func() (func(*store.Tx), error), apply func()) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active.who.User == "" {
		return ErrSignedOut
	}
	change, err := prepare()
	if err != nil {
		return err
	}
	if err := g.commitLocked(by, what, change); err != nil {
		return err
	}
	apply()
	g.reconsiderLocked()
	return g.active.fault
}

// commitLocked commits a change together with its log row. With nothing to say, it logs none.
func (g *Gate) commitLocked(by, what string, change func(*store.Tx)) error {
	return g.opts.Store.Update(func(tx *store.Tx) {
		if change(tx); what != "" {
			tx.Log(g.active.governance.Changed(by, what))
		}
	})
}

func describe(r *store.Rule) string {
	return fmt.Sprintf("rule: %s %s %s", r.Effect, r.Target, r.Pattern)
}

// Restrict adds an Ask or a Deny. It never weakens a verdict: an existing Deny stays.
func (g *Gate) Restrict(rule store.Rule) error {
	if rule.Effect != judge.Ask && rule.Effect != judge.Deny {
		return fmt.Errorf("a restriction is ask or deny, not %q", rule.Effect)
	}
	compiled, err := compile(&rule, g.opts.Home)
	if err != nil {
		return err
	}
	rule.ID, rule.Pattern = uuid.NewString(), compiled.Pattern
	return g.change(rule.AddedBy, "Added a "+describe(&rule), func() (func(*store.Tx), error) {
		return func(tx *store.Tx) { tx.Tighten(g.active.who.User, &rule) }, nil
	}, g.loadRulesLocked)
}

// Rules returns the restrictions that bind the signed-in user.
func (d *Desk) Rules() ([]store.Rule, error) {
	return d.g.opts.Store.Rules(d.g.Status().Who)
}

// RemoveRule lifts a restriction.
func (d *Desk) RemoveRule(id string) error {
	g := d.g
	rules, err := d.Rules()
	i := slices.IndexFunc(rules, func(r store.Rule) bool { return r.ID == id })
	if i < 0 {
		return err
	}
	return g.change("", "Removed the "+describe(&rules[i]), func() (func(*store.Tx), error) {
		return func(tx *store.Tx) { tx.RemoveRule(g.active.who.User, id) }, nil
	}, g.loadRulesLocked)
}
