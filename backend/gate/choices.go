package gate

import (
	"errors"
	"strings"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/pattern"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Choices returns up to limit remembered choices that mention the text, last used first.
func (d *Desk) Choices(text string, limit int) ([]store.Choice, error) {
	return d.g.opts.Store.FindChoices(d.g.Status().Who, strings.TrimSpace(text), limit)
}

// Revoke forgets a remembered choice or an Allow pattern.
func (d *Desk) Revoke(id string) error {
	g := d.g
	// The log outlives sign-out, so it never says what a choice or a pattern was.
	return g.change("", "Revoked a remembered choice", func() (func(*store.Tx), error) {
		return func(tx *store.Tx) { tx.RemoveChoice(g.active.who, id) }, nil
	}, func() { g.active.memory.Forget(id) })
}

// Patterns returns the user's Allow patterns.
func (d *Desk) Patterns() ([]store.Choice, error) {
	return d.g.opts.Store.ChoicesOfKind(d.g.Status().Who, store.KindPattern)
}

// AllowPattern lets ordinary commands that match a pattern run in the project that holds folder.
func (d *Desk) AllowPattern(folder, text string) error {
	g := d.g
	rule := judge.Rule{Target: judge.TargetCommand, Pattern: text}
	err := pattern.Compile(&rule, g.opts.Home)
	text, words := rule.Pattern, rule.Terms
	switch {
	case err != nil:
		return err
	case g.Governance().Limits.NoRemembering:
		return errors.New("your organization does not permit remembered choices or Allow patterns")
	case strings.Trim(words[0], "*") == "":
		return errors.New("an Allow pattern must name its program; to allow everything, use the mode Don't ask")
	case present.HoldsSecret(text):
		return errors.New("the pattern seems to hold a secret, and patterns are stored as written; put * in its place")
	}
	project, err := g.projectAt(folder)
	if err != nil {
		return err
	}
	var choice store.Choice
	return g.change("", "Added an Allow pattern in "+project, func() (func(*store.Tx), error) {
		digest := g.active.memory.Digest(store.KindPattern + "\x00" + strings.Join(words, "\x00"))
		choice = newChoice(&action.Part{Kind: store.KindPattern}, project, digest)
		choice.Label, choice.UsedAt = text, 0
		existing, err := g.opts.Store.ChoicesOfKind(g.active.who, store.KindPattern)
		for _, other := range existing {
			if other.Project == project && judge.Digest(other.Digest) == digest {
				err = errors.New("this project already has that pattern")
			}
		}
		return func(tx *store.Tx) { tx.AddChoice(g.active.who, &choice) }, err
	}, func() {
		g.active.memory.RememberPattern(choice.ID, judge.Scope{Owner: g.active.who, Project: project}, words)
	})
}

// Lapse forgets what was allowed for some of a connector's tools, in the same
// commit as the change to the connector that calls for it. what describes that for the log.
func (g *Gate) Lapse(c *store.Connector, tools []string, what string, with func(*store.Tx)) error {
	return g.change("", what, func() (func(*store.Tx), error) {
		return func(tx *store.Tx) {
			with(tx)
			for _, tool := range tools {
				tx.RemoveToolChoices(c, tool)
			}
		}, nil
	}, func() {
		for _, tool := range tools {
			g.active.memory.ForgetDigest(g.active.memory.Digest(action.ToolKey(c.Name, tool)))
		}
	})
}
