package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"byleave/backend/rpc"
)

// ErrSignIn means that a server wants the person to sign in, and has not acted on the request.
var ErrSignIn = errors.New("it needs you to sign in")

const (
	refreshTimeout = 30 * time.Second
	// grantSuffix follows a connector's id to name its sign-in in the vault.
	grantSuffix = "-oauth"
)

// grant is a connector's OAuth sign-in. All its links share it, since a refresh token may work only once.
type grant struct {
	c *Connector
	// challenge is the server's last demand for a sign-in. It is nil while none is needed.
	challenge atomic.Pointer[demand]

	// mu is held across the keyring and a refresh, and guards the fields below it.
	mu     sync.Mutex
	loaded bool
	saved  savedGrant
}

type savedGrant struct {
	Config   *oauth2.Config
	Token    *oauth2.Token
	Resource string
}

func (g *grant) vaultID() string { return g.c.id + grantSuffix }

type demand struct {
	status int
	header http.Header
}

func (g *grant) needsSignIn() bool { return g.challenge.Load() != nil }

func (g *grant) challenged(status int, challenge []string) error {
	g.challenge.Store(&demand{status, http.Header{"Www-Authenticate": challenge}})
	g.c.m.opts.Changed.Notify()
	return ErrSignIn
}

// accessToken returns a token to send, or "" if there is none. It renews one that has expired or was just rejected.
func (g *grant) accessToken(ctx context.Context, rejected string) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.loaded {
		stored, err := g.c.m.opts.Vault.Get(g.vaultID())
		if err == nil {
			err = json.Unmarshal(stored, &g.saved)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		g.loaded = true
	}
	switch token := g.saved.Token; {
	case token == nil:
		return "", nil
	case token.Valid() && token.AccessToken != rejected:
		return token.AccessToken, nil
	case token.RefreshToken == "":
		return "", nil
	}
	return g.refreshLocked(ctx)
}

func (g *grant) refreshLocked(ctx context.Context) (string, error) {
	// Abandoned halfway, a refresh would spend the old token and lose the new one.
	ctx, cancel := context.WithTimeout(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, httpClient), refreshTimeout)
	defer cancel()
	saved := g.saved
	// This is the one way in x/oauth2 to name the resource in a refresh, as MCP requires.
	request := clientcredentials.Config{
		ClientID: saved.Config.ClientID, ClientSecret: saved.Config.ClientSecret,
		TokenURL: saved.Config.Endpoint.TokenURL, AuthStyle: saved.Config.Endpoint.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {saved.Token.RefreshToken}, "resource": {saved.Resource}},
	}
	token, err := request.Token(ctx)
	if refusal := (*oauth2.RetrieveError)(nil); errors.As(err, &refusal) {
		if status := refusal.Response.StatusCode; status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
			return "", fmt.Errorf("its sign-in could not be renewed: HTTP %s", refusal.Response.Status)
		}
		// With no token, the server will ask for a sign-in and say where.
		g.saved.Token = nil
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("its sign-in could not be renewed: %w", err)
	}
	saved.Token = token
	return token.AccessToken, g.saveLocked(saved)
}

func (g *grant) save(saved savedGrant) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.saveLocked(saved)
}

func (g *grant) saveLocked(saved savedGrant) error {
	g.saved, g.loaded = saved, true
	return g.c.m.opts.Vault.Put(g.vaultID(), rpc.Encode(saved))
}
