package connector

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"byleave/backend/account"
	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

func checkLaunch(launch *client.Launch) error {
	if hasCommand := len(launch.Command) > 0 && launch.Command[0] != ""; hasCommand == (launch.URL != "") {
		return errors.New("a connector needs either a command or an address")
	}
	if launch.URL != "" {
		address, err := url.Parse(launch.URL)
		if err != nil {
			return errors.New("the address is not a valid URL")
		}
		if err := account.CheckAddress(address); err != nil {
			return err
		}
	}
	for name, value := range launch.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the header “%s” has a character that HTTP does not allow", present.Brief(name, 100))
		}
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
	if launch.ClientSecret != "" {
		safe.ClientSecret = present.Redacted
	}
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
