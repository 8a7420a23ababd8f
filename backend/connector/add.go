package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

const longestName = 24

// validName leaves "__" free to separate a connector's name from its tools'.
var validName = regexp.MustCompile(`^[a-z0-9]+([_-][a-z0-9]+)*$`)

// Proposal is a connector that someone wants to add.
type Proposal struct {
	Name   string
	Launch client.Launch
	// Everywhere adds it for all the user's organizations, not just the active one.
	Everywhere bool
}

// Propose asks the person about a connector on a guarded card, and adds it if
// they allow. Nothing is started before that.
func (m *Manager) Propose(ctx context.Context, caller action.Caller, p Proposal, onWait func()) (*Connector, action.Outcome, error) {
	c, err := m.draft(p)
	if err != nil {
		return nil, action.Outcome{}, err
	}
	outcome := m.opts.Gate.Ask(ctx, &gate.Request{Caller: caller, Action: proposalAction(c.name, &p.Launch), OnWait: onWait}).Outcome
	if outcome.Result != action.Allowed {
		return nil, outcome, nil
	}
	c, err = m.add(ctx, c, &p.Launch)
	return c, outcome, err
}

// Add adds a connector for the person, who needs no card.
func (m *Manager) Add(ctx context.Context, p Proposal) (*Connector, error) {
	c, err := m.draft(p)
	if err != nil {
		return nil, err
	}
	return m.add(ctx, c, &p.Launch)
}

// Remove stops a connector and erases it, with its allows and secrets. Restrictions on its name stay.
func (m *Manager) Remove(name string) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	c.mu.RLock()
	row, tools := c.row, slices.Collect(maps.Keys(c.catalog))
	c.mu.RUnlock()
	if err := m.opts.Gate.Lapse(&row, tools, func(tx *store.Tx) { tx.RemoveConnector(&row) }); err != nil {
		return err
	}
	err = m.Reload()
	m.opts.Gate.Reconsider()
	return errors.Join(err, m.opts.Vault.Delete(c.id))
}

func proposalAction(name string, launch *client.Launch) action.Action {
	a := action.Action{Kind: action.KindConnect, Connector: name, Command: action.CommandLine(launch.Command), Cwd: launch.Folder, URL: launch.URL}
	var details rpc.Object
	if launch.Found != "" {
		details = details.With("program", rpc.Encode(filepath.Join(launch.Found, launch.Command[0])))
	}
	if len(launch.Env) > 0 {
		details = details.With("environment", rpc.Encode(launch.Env))
	}
	if len(launch.Headers) > 0 {
		details = details.With("headers", rpc.Encode(launch.Headers))
	}
	if details != nil {
		a.Arguments = details.JSON()
	}
	return a
}

// draft checks a proposal, and returns the connector that it would become.
func (m *Manager) draft(p Proposal) (*Connector, error) {
	who := m.opts.Gate.Status().Who
	row := store.Connector{ID: uuid.NewString(), OwnerID: who.User, Name: strings.ToLower(strings.TrimSpace(p.Name))}
	if !p.Everywhere {
		row.OrganizationID = who.Organization
	}
	switch {
	case who.User == "":
		return nil, gate.ErrSignedOut
	case !validName.MatchString(row.Name) || len(row.Name) > longestName:
		return nil, fmt.Errorf("“%s” cannot name a connector: use up to %d letters and digits, with single - or _ between them",
			present.Brief(p.Name, 100), longestName)
	}
	if err := checkLaunch(&p.Launch); err != nil {
		return nil, err
	}
	if err := m.checkNameFree(&row); err != nil {
		return nil, err
	}
	c := m.newConnector(row, who)
	c.row.Launch, c.row.HasSecrets = shownLaunch(&p.Launch)
	return c, nil
}

func (m *Manager) checkNameFree(row *store.Connector) error {
	taken, err := m.opts.Store.ConnectorNameTaken(row)
	if taken {
		return fmt.Errorf("there is already a connector named %s", row.Name)
	}
	return err
}

// add lists a draft's tools, which thereby count as reviewed, and stores it. If
// its server does not answer, nothing is kept.
func (m *Manager) add(ctx context.Context, draft *Connector, launch *client.Launch) (_ *Connector, err error) {
	defer draft.stop()
	draft.launch = launch
	if draft.row.HasSecrets {
		if err := m.opts.Vault.Put(draft.id, rpc.Encode(launch)); err != nil {
			return nil, fmt.Errorf("connector %s was not added: %w", draft.name, err)
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, m.opts.Vault.Delete(draft.id))
			}
		}()
	}
	draft.unsaved = true
	if err := draft.Probe(ctx); err != nil {
		return nil, err
	}
	if err := m.checkNameFree(&draft.row); err != nil {
		return nil, err
	}
	if err := draft.save(); err != nil {
		return nil, err
	}
	if err := m.Reload(); err != nil {
		return nil, err
	}
	return m.Get(draft.name)
}

func checkLaunch(launch *client.Launch) error {
	if len(launch.Command) == 0 || launch.Command[0] == "" {
		return errors.New("a connector needs a command")
	}
	for name := range launch.Env {
		if name == "" || strings.ContainsAny(name, "= \t\x00") {
			return fmt.Errorf("“%s” cannot name an environment variable", present.Brief(name, 100))
		}
	}
	return nil
}

// shownLaunch returns a launch as it may be stored and shown, and whether that left anything out.
func shownLaunch(launch *client.Launch) (shown string, hasSecrets bool) {
	safe := *launch
	safe.Env, safe.Headers = withoutValues(launch.Env), withoutValues(launch.Headers)
	safe.URL = present.Redact(launch.URL)
	// A secret is often known by the word before it, so the command is redacted whole.
	if line := action.CommandLine(launch.Command); present.Redact(line) != line {
		safe.Command = strings.Fields(present.Redact(line))
	}
	shown = string(rpc.Encode(safe))
	return shown, shown != string(rpc.Encode(launch))
}

// plainValue is a value that is surely a setting: a path, a switch, a level or a small number.
var plainValue = regexp.MustCompile(`(?i)^(|[/~][\w./ -]*|[a-z]:\\[\w.\\ -]*|true|false|yes|no|on|off|debug|info|warn|error|production|development|\d{1,5})$`)

// withoutValues takes every value for a secret unless it is plainly not one.
func withoutValues(values map[string]string) map[string]string {
	shown := map[string]string{}
	for name, value := range values {
		if setting := name + "=" + value; !plainValue.MatchString(value) || present.Redact(setting) != setting {
			value = present.Redacted
		}
		shown[name] = value
	}
	return shown
}

// wholeLaunch returns how to reach the server, from the vault if it has secrets.
func (c *Connector) wholeLaunch() (*client.Launch, error) {
	c.mu.RLock()
	launch, stored, hasSecrets := c.launch, []byte(c.row.Launch), c.row.HasSecrets
	c.mu.RUnlock()
	if launch != nil {
		return launch, nil
	}
	if hasSecrets {
		var err error
		if stored, err = c.m.opts.Vault.Get(c.id); err != nil {
			return nil, err
		}
	}
	launch = &client.Launch{}
	if err := json.Unmarshal(stored, launch); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.launch = launch
	return launch, nil
}
