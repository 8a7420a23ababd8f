package connector

import (
	"errors"
	"slices"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Review is a tool that is new or has changed, waiting for its owner.
type Review struct {
	Connector string `json:"connector"`
	// Tool is for showing. Digest is what names the tool, and its definition, to Accept.
	Tool       string       `json:"tool"`
	Digest     string       `json:"digest"`
	New        bool         `json:"new"`
	Class      action.Class `json:"class"`
	Difference string       `json:"difference"`
}

func (r *record) class() action.Class {
	tool := r.latest.Tool
	tool.Hints = r.hints
	return classify.ToolClass(tool)
}

func (c *Connector) unaccepted() []*record {
	denied := c.m.opts.Gate.Denied(action.Caller{})
	return slices.DeleteFunc(c.records(), func(r *record) bool {
		return c.provided || r.accepted.means(r.latest) || denied(c.name, r.latest.Name)
	})
}

// Reviews lists the tools that wait for their owner.
func (m *Manager) Reviews() []Review {
	reviews := []Review{}
	for _, c := range m.All() {
		for _, r := range c.unaccepted() {
			reviews = append(reviews, Review{
				Connector: c.name, Tool: present.EscapeLine(r.latest.Name), Digest: r.latest.digest, New: r.accepted == nil, Class: r.class(),
				Difference: present.Escape(r.difference(r.latest)),
			})
		}
	}
	return reviews
}

// Settle accepts the tool that a review showed, or denies it.
func (m *Manager) Settle(name, digest string, accept bool) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	for _, r := range c.unaccepted() {
		if r.latest.digest == digest && accept {
			return c.accept(r.latest)
		} else if r.latest.digest == digest {
			return m.opts.Rules.Restrict(store.ByPerson, c.Scope().Rule(r.latest.Name, "deny"))
		}
	}
	return errors.New("that tool has changed again, or was already settled")
}
