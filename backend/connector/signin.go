package connector

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"byleave/backend/account"
	"byleave/backend/present"
)

// registeredPort is where the browser returns for a client that was registered by hand, whose address must be known in advance.
const registeredPort = 47863

// SignIn takes the person through a connector's OAuth sign-in in their browser,
// and then lets its waiting calls be judged afresh. A new attempt ends the last.
func (m *Manager) SignIn(ctx context.Context, name string, openBrowser func(address string)) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	if earlier := m.cancelSignIn.Swap(&cancel); earlier != nil {
		(*earlier)()
	}
	m.signInMu.Lock()
	defer m.signInMu.Unlock()

	if err := c.authorize(ctx, openBrowser); err != nil {
		return c.failure(fmt.Errorf("the sign-in failed: %s", present.Brief(err.Error(), 500)))
	}
	c.grant.challenge.Store(nil)
	err = c.Probe(ctx)
	m.opts.Gate.Reconsider()
	m.announce()
	return err
}

func (c *Connector) authorize(ctx context.Context, openBrowser func(string)) error {
	launch, err := c.wholeLaunch()
	if err != nil {
		return err
	}
	challenge := c.grant.challenge.Load()
	if challenge == nil {
		return errors.New("the server has not asked for one")
	}
	config := &auth.AuthorizationCodeHandlerConfig{Client: httpClient, RequestRefreshToken: true}
	port := 0
	if launch.ClientID != "" {
		port, config.PreregisteredClient = registeredPort, &oauthex.ClientCredentials{ClientID: launch.ClientID}
		if launch.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: launch.ClientSecret}
		}
	}
	redirect, err := account.ListenForRedirect(port)
	if err != nil {
		return err
	}
	defer redirect.Close()
	config.RedirectURL = redirect.URL
	if launch.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Byleave", RedirectURIs: []string{redirect.URL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
	}
	var resource string
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		address, err := url.Parse(args.URL)
		if err != nil {
			return nil, err
		}
		resource = address.Query().Get("resource")
		answer, err := redirect.Visit(ctx, address, openBrowser)
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, err
	}
	config.NewTokenSource = func(_ context.Context, granted *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		return oauth2.StaticTokenSource(token), c.grant.save(savedGrant{granted, token, resource})
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, launch.URL, nil)
	if err != nil {
		return err
	}
	return handler.Authorize(ctx, request, &http.Response{StatusCode: challenge.status, Header: challenge.header, Body: http.NoBody})
}
