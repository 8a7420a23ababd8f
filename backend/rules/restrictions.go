package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"byleave/backend/judge"
	"byleave/backend/store"
)

func describe(r *judge.Rule) string {
	return fmt.Sprintf("rule: %s %s %s", r.Effect, r.Target, r.Pattern)
}

// Restrict adds an Ask or a Deny. It never weakens a verdict: an existing Deny stays.
func (b *Book) Restrict(by string, rule judge.Rule) error {
	if rule.Effect != judge.Ask && rule.Effect != judge.Deny {
		return fmt.Errorf("a restriction is ask or deny, not %q", rule.Effect)
	}
	if err := rule.Compile(b.opts.Home, nil); err != nil {
		return err
	}
	rule.ID = uuid.NewString()
	return b.change(func(s *State) (store.Change, error) { return tighten(by, "Added a ", s, &rule), nil })
}

func tighten(by, did string, s *State, rule *judge.Rule) store.Change {
	return store.Change{By: by, What: did + describe(rule), Write: func(tx *store.Tx) { tx.Tighten(s.Who.User, rule) }}
}

// Restrictions returns the signed-in user's own Ask and Deny rules.
func (b *Book) Restrictions() []judge.Rule { return append([]judge.Rule{}, b.Current().stored...) }

// RemoveRule lifts a restriction. Restore takes that back.
func (b *Book) RemoveRule(id string) error {
	return b.change(func(s *State) (store.Change, error) {
		i := slices.IndexFunc(s.stored, func(r judge.Rule) bool { return r.ID == id })
		if i < 0 {
			return store.Change{}, nil
		}
		rule := s.stored[i]
		b.removed.add(id, func(s *State) (store.Change, error) { return tighten(store.ByPerson, "Restored the ", s, &rule), nil })
		return store.Change{By: store.ByPerson, What: "Removed the " + describe(&rule), Write: func(tx *store.Tx) { tx.RemoveRule(s.Who.User, id) }}, nil
	})
}

// removals holds how to bring back each rule, choice and pattern that was removed during this sign-in.
type removals map[string]func(*State) (store.Change, error)

func (r *removals) add(id string, restore func(*State) (store.Change, error)) {
	if *r == nil {
		*r = removals{}
	}
	(*r)[id] = restore
}

// Restore brings back a rule, choice or pattern that was removed during this sign-in.
func (b *Book) Restore(id string) error {
	return b.change(func(s *State) (store.Change, error) {
		if restore := b.removed[id]; restore != nil {
			return restore(s)
		}
		return store.Change{}, errors.New("that can no longer be brought back; add it again")
	})
}
