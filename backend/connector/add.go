package connector

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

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
	if c, err = m.add(ctx, c, &p.Launch); err != nil || !c.grant.needsSignIn() {
		return c, outcome, err
	}
	// Its tools cannot be listed before the person connects, so a card asks them to.
	list := action.Action{Kind: action.KindTool, Connector: c.name, Tool: action.Tool{Name: "list_tools", Hints: readHints}}
	if outcome = m.opts.Gate.Ask(ctx, &gate.Request{Caller: caller, Action: list, Tool: c.facts}).Outcome; outcome.Result != action.Allowed {
		outcome.Message = "The connector " + c.name + " was added, but has no tools until you sign in to it in Byleave."
		return nil, outcome, nil
	}
	return c, outcome, nil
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
	if c.provided {
		return ErrManaged
	}
	c.mu.RLock()
	row := c.row
	c.mu.RUnlock()
	defer m.opts.Gate.Reconsider()
	return errors.Join(m.erase(&row, store.ByPerson), m.Reload())
}

func proposalAction(name string, launch *client.Launch) action.Action {
	a := action.Action{Kind: action.KindConnect, Connector: name, Command: action.CommandLine(launch.Command), Cwd: launch.Folder, URL: launch.URL}
	var details rpc.Object
	if launch.Found != "" && len(launch.Command) > 0 {
		details = details.With("program", rpc.Encode(filepath.Join(launch.Found, launch.Command[0])))
	}
	if len(launch.Env) > 0 {
		details = details.With("environment", rpc.Encode(launch.Env))
	}
	if len(launch.Headers) > 0 {
		details = details.With("headers", rpc.Encode(launch.Headers))
	}
	if launch.ClientID != "" {
		details = details.With("OAuth client", rpc.Encode(launch.ClientID))
	}
	if details != nil {
		a.Arguments = details.JSON()
	}
	return a
}

// draft checks a proposal, and returns the connector that it would become.
func (m *Manager) draft(p Proposal) (*Connector, error) {
	state := m.opts.Rules.Current()
	who := state.Who
	row := store.Connector{ID: uuid.NewString(), OwnerID: who.User, Name: strings.ToLower(strings.TrimSpace(p.Name))}
	if !p.Everywhere {
		row.OrganizationID = who.Organization
	}
	switch {
	case who.User == "":
		return nil, store.ErrSignedOut
	case !state.OwnConnectors():
		return nil, errors.New("your organization provides its members' connectors; you can request one under Connectors")
	}
	if err := action.CheckConnectorName(row.Name); err != nil {
		return nil, err
	}
	if err := checkLaunch(&p.Launch); err != nil {
		return nil, err
	}
	if err := m.checkNameFree(&row); err != nil {
		return nil, err
	}
	c := m.newConnector(row, state)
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
	stored := false
	if draft.row.HasSecrets {
		if err := m.opts.Vault.Put(draft.id, rpc.Encode(launch)); err != nil {
			return nil, fmt.Errorf("connector %s was not added: %w", draft.name, err)
		}
		defer func() {
			if !stored {
				err = errors.Join(err, m.opts.Vault.Delete(draft.id))
			}
		}()
	}
	draft.unsaved = true
	m.drafts.Store(draft, nil)
	defer m.opts.Changed.Notify()
	defer m.drafts.Delete(draft)
	if err := draft.Probe(ctx); err != nil && !errors.Is(err, ErrSignIn) {
		return nil, err
	}
	if err := m.checkNameFree(&draft.row); err != nil {
		return nil, err
	}
	if err := draft.save(); err != nil {
		return nil, err
	}
	stored = true
	if err := m.Reload(); err != nil {
		return nil, err
	}
	c, err := m.Get(draft.name)
	if err == nil {
		c.grant.challenge.Store(draft.grant.challenge.Load())
		c.setHealth(stateReady, "", nil)
	}
	return c, err
}
