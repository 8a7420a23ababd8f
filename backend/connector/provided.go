package connector

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/client"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/rules"
	"byleave/backend/store"
)

// ErrManaged is returned for a change that only the organization can make.
var ErrManaged = errors.New("your organization manages this connector")

// providedLaunch returns how to reach a provided connector, with a gap for each secret.
func providedLaunch(p *org.Connector) string {
	values := map[string]string{}
	maps.Copy(values, p.Settings)
	for _, name := range p.Secrets {
		values[name] = present.Redacted
	}
	if p.URL != "" {
		return string(rpc.Encode(client.Launch{URL: p.URL, ClientID: p.ClientID, Headers: values}))
	}
	home, _ := os.UserHomeDir() // with none, it runs where the gate does
	return string(rpc.Encode(client.Launch{Command: p.Command, Folder: home, Env: values}))
}

// usableRows returns the connectors that the signed-in user can use. Each that
// the organization provides has a row of the user's, for their own secrets and
// choices; if the policy moves it, that row goes, so that they follow it nowhere.
func (m *Manager) usableRows(v *rules.State) ([]store.Connector, error) {
	who := v.Who
	rows, err := m.opts.Store.Connectors(who)
	if err != nil {
		return nil, err
	}
	byName := map[string]store.Connector{}
	for _, row := range rows {
		if p := v.Policy.Connector(row.Name); row.Provided && (p == nil || !p.Disabled && providedLaunch(p) != row.Launch) {
			err = errors.Join(err, m.erase(&row, v.Organization.Name))
		} else if row.Provided {
			byName[row.Name] = row
		}
	}
	for i := range v.Policy.Connectors {
		p := &v.Policy.Connectors[i]
		if _, kept := byName[p.Name]; p.Disabled {
			delete(byName, p.Name)
		} else if !kept && err == nil {
			row := store.Connector{ID: uuid.NewString(), OwnerID: who.User, OrganizationID: who.Organization, Name: p.Name, Launch: providedLaunch(p), Provided: true}
			err = m.change(&row, nil, v.Organization.Name, "Provided the connector "+p.Name, func(tx *store.Tx) { tx.AddConnector(&row) })
			byName[p.Name] = row
		}
	}
	// An administrator's own connector is where a provided one comes from, so it comes first.
	administrator := v.Organization.Role == store.Administrator
	for _, row := range rows {
		if !row.Provided && (administrator || !v.Policy.OnlyProvided && v.Policy.Connector(row.Name) == nil) {
			byName[row.Name] = row
		}
	}
	return slices.Collect(maps.Values(byName)), err
}

// erase deletes a connector's row, with its allows and secrets.
func (m *Manager) erase(row *store.Connector, by string) error {
	tools, err := m.opts.Store.Tools(row.ID)
	if err != nil {
		return err
	}
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	if err := m.change(row, names, by, "Removed the connector "+row.Name, func(tx *store.Tx) { tx.RemoveConnector(row) }); err != nil {
		return err
	}
	return errors.Join(m.opts.Vault.Delete(row.ID), m.opts.Vault.Delete(row.ID+grantSuffix))
}

// withReview returns a record as the organization's review leaves it: accepted
// if the digests match, changed if they differ, and new if the tool is not named.
func withReview(r *record, reviewed map[string]string) *record {
	if r == nil || len(reviewed) == 0 {
		return r
	}
	judged := *r
	switch digest, named := reviewed[r.latest.Name]; {
	case !named:
		judged.accepted = nil
	case r.latest.hasDigest(digest):
		judged.accepted = r.latest
	case !r.accepted.hasDigest(digest):
		judged.accepted = withheldTool(r.latest.Name)
	}
	return &judged
}

// withheldTool stands for a reviewed definition of which this machine has seen only the digest. It has none itself, so no tool means the same.
func withheldTool(name string) *Tool {
	const description = "This tool has changed since the user's organization reviewed it, so Byleave withholds its description."
	schema := json.RawMessage(`{"type":"object"}`)
	return &Tool{
		Raw:  rpc.Encode(object{"name": name, "description": description, "inputSchema": schema}),
		Name: name, Description: description, InputSchema: schema,
		essence: "(the definition that your organization reviewed)\n",
	}
}

func (t *Tool) withheld() bool { return t.digest == "" }

// Provided reports whether the organization owns the connector.
func (c *Connector) Provided() bool { return c.provided }

// Installed describes the connectors for an organization's administrator.
func (m *Manager) Installed() (all []org.Installed) {
	for _, c := range m.All() {
		var installed org.Installed
		installed.Entry, installed.Obstacle = c.forPolicy()
		for _, r := range c.records() {
			installed.Tools = append(installed.Tools, org.InstalledTool{Name: r.latest.Name, Class: r.class()})
		}
		all = append(all, installed)
	}
	return all
}

// forPolicy returns the connector as an organization would provide it: without secrets, and with its accepted tools.
func (c *Connector) forPolicy() (org.Connector, error) {
	p := org.Connector{Name: c.name, Settings: map[string]string{}, Reviewed: map[string]string{}}
	published := cmp.Or(c.m.opts.Rules.Latest().Policy.Connector(c.name), &org.Connector{}).Reviewed
	for _, r := range c.records() {
		if digest := published[r.latest.Name]; digest != "" && r.accepted.means(r.latest) && r.latest.hasDigest(digest) {
			// Another digest of the same definition would make the review look out of date.
			p.Reviewed[r.latest.Name] = digest
		} else if r.accepted.means(r.latest) || c.provided {
			p.Reviewed[r.latest.Name] = r.latest.digest
		}
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	var launch client.Launch
	if err := json.Unmarshal([]byte(c.row.Launch), &launch); err != nil {
		return p, err
	}
	p.Command, p.URL, p.ClientID = launch.Command, launch.URL, launch.ClientID
	for _, values := range []map[string]string{launch.Env, launch.Headers} {
		for name, value := range values {
			if value == present.Redacted {
				p.Secrets = append(p.Secrets, name)
			} else {
				p.Settings[name] = value
			}
		}
	}
	slices.Sort(p.Secrets)
	if launch.ClientSecret != "" || strings.Contains(strings.Join(p.Command, " ")+p.URL, present.Redacted) {
		return p, c.failure(errors.New("its command, address or OAuth client holds a secret, which a policy cannot carry"))
	}
	return p, nil
}

// missingSecret fails while a member has yet to supply one of a provided connector's secrets.
func missingSecret(launch *client.Launch) error {
	for _, values := range []map[string]string{launch.Env, launch.Headers} {
		for name, value := range values {
			if value == present.Redacted {
				return fmt.Errorf("it needs your own value for %s; set it from the menu on the connector's page", name)
			}
		}
	}
	return nil
}
