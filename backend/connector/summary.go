package connector

import (
	"encoding/json"
	"maps"
	"slices"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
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
