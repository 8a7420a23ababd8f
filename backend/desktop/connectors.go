package desktop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"byleave/backend/connector"
	"byleave/backend/httpside"
)

// Connectors is the screen of connectors, their permissions and the gateway's HTTP side.
type Connectors struct{ app *App }

// List describes the connectors.
func (c *Connectors) List() []connector.Summary { return c.app.service.Connectors.Summaries() }

// NewConnector is the form for adding one.
type NewConnector struct {
	Name string `json:"name"`
	// Reach is a command line or an address.
	Reach string `json:"reach"`
	// Secrets holds one variable (NAME=value) or header (Name: value) on each line.
	Secrets string `json:"secrets"`
	// Token is an API key for an address, sent as a bearer token.
	Token        string `json:"token"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
	// Folder, if set, is added to the command as its last argument.
	Folder     string `json:"folder"`
	Everywhere bool   `json:"everywhere"`
}

// Add tries a connector and, if its server answers or asks for a sign-in, keeps it. It returns its name.
func (c *Connectors) Add(form NewConnector) (string, error) {
	launch, err := connector.ReadReach(form.Reach)
	if err != nil {
		return "", err
	}
	values, separator, shape := launch.Env, "=", "NAME=value"
	if launch.URL != "" {
		launch.Headers = map[string]string{}
		values, separator, shape = launch.Headers, ":", "Name: value"
		launch.ClientID, launch.ClientSecret = strings.TrimSpace(form.ClientID), strings.TrimSpace(form.ClientSecret)
		if token := strings.TrimSpace(form.Token); token != "" {
			values["Authorization"] = "Bearer " + strings.TrimPrefix(token, "Bearer ")
		}
	} else if form.Folder != "" {
		launch.Command = append(launch.Command, c.app.service.Rules.Folder(form.Folder))
	}
	for i, line := range strings.Split(form.Secrets, "\n") {
		if name, value, found := strings.Cut(line, separator); found {
			values[strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "export "))] = unquoted(strings.TrimSpace(value))
		} else if strings.TrimSpace(line) != "" {
			return "", fmt.Errorf("line %d of the secrets is not in the form %s", i+1, shape)
		}
	}
	added, err := c.app.service.Connectors.Add(context.Background(), connector.Proposal{Name: form.Name, Launch: launch, Everywhere: form.Everywhere})
	if err != nil {
		return "", err
	}
	return added.Name(), nil
}

func unquoted(value string) string {
	if len(value) >= 2 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`) {
		return value[1 : len(value)-1]
	}
	return value
}

// Paste adds each server of some mcpServers JSON. One that fails does not stop the others.
func (c *Connectors) Paste(text string, everywhere bool) error {
	proposals, err := connector.ReadServers(text)
	failures := make(chan error)
	for _, proposal := range proposals {
		proposal.Everywhere = everywhere
		go func() {
			_, err := c.app.service.Connectors.Add(context.Background(), proposal)
			failures <- err
		}()
	}
	for range proposals {
		err = errors.Join(err, <-failures)
	}
	return err
}

// Check starts a connector's server to see how it fares.
func (c *Connectors) Check(name string) error {
	return c.app.service.Connectors.Check(context.Background(), name)
}

// SignIn opens the browser at a connector's sign-in, and returns when it is done.
func (c *Connectors) SignIn(name string) error {
	return c.app.service.Connectors.SignIn(context.Background(), name, c.app.shell.OpenBrowser)
}

// ReplaceSecret gives a variable or header a new value.
func (c *Connectors) ReplaceSecret(name, key, value string) error {
	return c.app.service.Connectors.ReplaceSecret(context.Background(), name, key, value)
}

// Remove erases a connector.
func (c *Connectors) Remove(name string) error { return c.app.service.Connectors.Remove(name) }

// Reviews lists the new and changed tools.
func (c *Connectors) Reviews() []connector.Review { return c.app.service.Connectors.Reviews() }

// Settle accepts or denies a new or changed tool.
func (c *Connectors) Settle(name, digest string, accept bool) error {
	return c.app.service.Connectors.Settle(name, digest, accept)
}

// Permissions returns a connector's permissions page.
func (c *Connectors) Permissions(name string) (connector.Permissions, error) {
	return c.app.service.Connectors.Permissions(name)
}

// DraftPermissions returns that page as it would be with some unsaved changes of rules.
func (c *Connectors) DraftPermissions(name string, changes map[string]string) (connector.Permissions, error) {
	return c.app.service.Connectors.DraftPermissions(name, changes)
}

// EditPermissions returns the unsaved changes as one more edit leaves them.
func (c *Connectors) EditPermissions(name string, changes map[string]string, edit connector.PermissionEdit) (map[string]string, error) {
	return c.app.service.Connectors.EditPermissions(name, changes, edit)
}

// SavePermissions stores changes to that page.
func (c *Connectors) SavePermissions(name string, changes connector.PermissionChanges) error {
	return c.app.service.Connectors.SavePermissions(name, changes)
}

// HTTP describes the gateway's HTTP side.
func (c *Connectors) HTTP() httpside.Status { return c.app.service.HTTP.Status() }

// SetHTTP turns the HTTP side on at a port, or with 0 off.
func (c *Connectors) SetHTTP(port int) error { return c.app.service.HTTP.SetPort(port) }

// NewKey makes a key for the HTTP side, tied to a folder's project if one is given, and returns it this once.
func (c *Connectors) NewKey(name, folder string) (string, error) {
	return c.app.service.HTTP.NewKey(name, folder)
}

// RevokeKey ends a key.
func (c *Connectors) RevokeKey(id string) error { return c.app.service.HTTP.RevokeKey(id) }
