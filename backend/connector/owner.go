package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

// Summary is a connector as the person sees it. It holds no secrets.
type Summary struct {
	Name string `json:"name"`
	// Reach is the command or the address.
	Reach      string `json:"reach"`
	Everywhere bool   `json:"everywhere"`
	// Provided is set if the organization manages it.
	Provided bool `json:"provided"`
	Tools    int  `json:"tools"`
	// State is "idle", "starting", "ready", "failed" or "sign-in".
	State   string `json:"state"`
	Problem string `json:"problem"`
	// Output is the end of what the server wrote to its error stream.
	Output string `json:"output"`
	// Secrets names the variables and headers whose values can be replaced.
	Secrets []string `json:"secrets"`
	// Adding is set while a new connector is being tried.
	Adding bool `json:"adding"`
}

// Summaries describes the connectors, and then those being added.
func (m *Manager) Summaries() []Summary {
	connectors := m.All()
	m.drafts.Range(func(draft, _ any) bool {
		connectors = append(connectors, draft.(*Connector))
		return true
	})
	summaries := make([]Summary, len(connectors))
	for i, c := range connectors {
		summaries[i] = c.summary()
	}
	return summaries
}

func (c *Connector) summary() Summary {
	s := Summary{Name: c.name, Tools: len(c.records()), Adding: c.unsaved, Provided: c.provided}
	c.mu.RLock()
	defer c.mu.RUnlock()
	var launch client.Launch
	_ = json.Unmarshal([]byte(c.row.Launch), &launch) // a damaged one fails with its cause when it is started
	s.Reach = present.EscapeLine(action.CommandLine(launch.Command) + launch.URL)
	s.Secrets = slices.AppendSeq(slices.AppendSeq([]string{}, maps.Keys(launch.Env)), maps.Keys(launch.Headers))
	s.Secrets = slices.DeleteFunc(s.Secrets, func(name string) bool { return c.provided && launch.Env[name]+launch.Headers[name] != present.Redacted })
	slices.Sort(s.Secrets)
	s.Everywhere, s.State, s.Problem = c.row.OrganizationID == "", c.state, c.problem
	if c.lastServer != nil {
		s.Output = c.lastServer.Output()
	}
	if c.grant.needsSignIn() {
		s.State, s.Problem = "sign-in", ""
	}
	return s
}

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
	denied := c.m.opts.Gate.Denied("")
	return slices.DeleteFunc(c.records(), func(r *record) bool {
		return c.provided || r.accepted == r.latest.essence || denied(c.name, r.latest.Name)
	})
}

// Reviews lists the tools that wait for their owner.
func (m *Manager) Reviews() []Review {
	reviews := []Review{}
	for _, c := range m.All() {
		for _, r := range c.unaccepted() {
			reviews = append(reviews, Review{
				Connector: c.name, Tool: present.EscapeLine(r.latest.Name), Digest: r.latest.digest, New: r.accepted == "", Class: r.class(),
				Difference: present.Escape(present.Compare(r.accepted, r.latest.essence)),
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
			return m.opts.Gate.Restrict(c.Scope().Rule(r.latest.Name, "deny"))
		}
	}
	return errors.New("that tool has changed again, or was already settled")
}

// ToolInfo is one of a connector's tools, for its permissions page.
type ToolInfo struct {
	Name, Description string
	Class             action.Class
	// Accepted is false while the tool is new or changed.
	Accepted bool
}

// Permissions returns a connector's tools, and whether "approve read-only tools" is on.
func (c *Connector) Permissions() (tools []ToolInfo, approveReadOnly bool) {
	for _, r := range c.records() {
		tools = append(tools, ToolInfo{r.latest.Name, cmp.Or(r.latest.Description, r.hints.Title), r.class(), r.accepted == r.latest.essence})
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return tools, c.row.ApproveReadOnly
}

// SetApproveReadOnly sets whether the connector's reads run in Ask for everything.
func (c *Connector) SetApproveReadOnly(on bool) error {
	return c.update(func(row *store.Connector) { row.ApproveReadOnly = on })
}

func (c *Connector) update(change func(*store.Connector)) error {
	c.catalogMu.Lock()
	defer c.catalogMu.Unlock()
	c.mu.RLock()
	row := c.row
	c.mu.RUnlock()
	change(&row)
	return c.commit(row, nil, nil, "Changed the settings of the connector "+c.name)
}

// ReplaceSecret gives one of a connector's variables or headers a new value, and restarts its servers.
func (m *Manager) ReplaceSecret(ctx context.Context, name, key, value string) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	old, err := c.wholeLaunch()
	if err == nil && !slices.Contains(c.summary().Secrets, key) {
		err = errors.New("it has no such value for you to replace")
	}
	if err != nil {
		return c.failure(err)
	}
	launch := *old
	launch.Env, launch.Headers = maps.Clone(old.Env), maps.Clone(old.Headers)
	for _, values := range []map[string]string{launch.Env, launch.Headers} {
		if _, ok := values[key]; ok {
			values[key] = strings.TrimSpace(value)
		}
	}
	shown, hasSecrets := shownLaunch(&launch)
	if c.provided {
		// Its row stays as the policy has it, and all that the member supplies is secret.
		c.mu.RLock()
		shown, hasSecrets = c.row.Launch, true
		c.mu.RUnlock()
	}
	if err = checkLaunch(&launch); err == nil && hasSecrets {
		err = m.opts.Vault.Put(c.id, rpc.Encode(launch))
	}
	if err == nil {
		err = c.update(func(row *store.Connector) { row.Launch, row.HasSecrets = shown, hasSecrets })
	}
	if err != nil {
		return c.failure(err)
	}
	c.stop()
	if err := m.Reload(); err != nil {
		return err
	}
	return m.Check(ctx, name)
}

// Check starts a connector's server to see how it fares, and brings its tools up to date.
func (m *Manager) Check(ctx context.Context, name string) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	if err := c.Probe(ctx); !errors.Is(err, ErrSignIn) {
		return err
	}
	return nil
}
