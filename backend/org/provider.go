package org

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"byleave/backend/account"
)

// ErrNotAdmitted means that the provider, or the claims that it gives, keep a person out. Other errors may pass.
var ErrNotAdmitted = errors.New("the organization does not admit this account")

// Person is whom a provider vouches for.
type Person struct {
	// Issuer and Subject identify them. Name is only for showing.
	Issuer, Subject, Name string
	Administrator         bool
}

// Tokens are what a sign-in leaves, with what is needed to revoke them.
type Tokens struct {
	*oauth2.Token
	ClientID, RevokeAt string
}

func (s SignIn) discover(ctx context.Context) (context.Context, *oidc.Provider, *oauth2.Config, error) {
	ctx = oidc.ClientContext(ctx, Web)
	provider, err := oidc.NewProvider(ctx, s.Issuer)
	if err != nil {
		return nil, nil, nil, fmt.Errorf("the sign-in provider could not be reached: %w", err)
	}
	config := &oauth2.Config{ClientID: s.ClientID, Endpoint: provider.Endpoint()}
	// A desktop app can keep no secret, so it has none to send in a header.
	config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	return ctx, provider, config, checkURL(config.Endpoint.TokenURL)
}

// Authenticate signs a person in through their browser.
func (s SignIn) Authenticate(ctx context.Context, openBrowser func(address string)) (Person, Tokens, error) {
	ctx, provider, config, err := s.discover(ctx)
	if err != nil {
		return Person{}, Tokens{}, err
	}
	var metadata struct {
		Scopes   []string `json:"scopes_supported"`
		RevokeAt string   `json:"revocation_endpoint"`
	}
	redirect, err := account.ListenForRedirect(0)
	if err != nil {
		return Person{}, Tokens{}, err
	}
	defer redirect.Close()
	_ = provider.Claims(&metadata) // both are optional
	usual := slices.DeleteFunc([]string{"profile", "email", oidc.ScopeOfflineAccess}, func(scope string) bool {
		return metadata.Scopes != nil && !slices.Contains(metadata.Scopes, scope)
	})
	config.RedirectURL, config.Scopes = redirect.URL, slices.Concat([]string{oidc.ScopeOpenID}, usual, s.Scopes)

	verifier, nonce := oauth2.GenerateVerifier(), rand.Text()
	page, err := url.Parse(config.AuthCodeURL(rand.Text(), oauth2.S256ChallengeOption(verifier), oidc.Nonce(nonce)))
	if err != nil {
		return Person{}, Tokens{}, err
	}
	answer, err := redirect.Visit(ctx, page, openBrowser)
	if err != nil {
		return Person{}, Tokens{}, fmt.Errorf("the sign-in did not finish: %w", err)
	}
	token, err := config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return Person{}, Tokens{}, err
	}
	tokens := Tokens{token, s.ClientID, metadata.RevokeAt}
	person, err := s.identify(ctx, provider, token, nonce)
	if err != nil {
		tokens.Revoke(ctx)
	}
	return person, tokens, err
}

// Renew refreshes a sign-in. It returns the person as they now are, or nil if the provider does not say.
// The tokens are the ones to keep, even with an error.
func (s SignIn) Renew(ctx context.Context, old Tokens) (*Person, Tokens, error) {
	ctx, provider, config, err := s.discover(ctx)
	if err != nil || old.RefreshToken == "" {
		return nil, old, err
	}
	token, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: old.RefreshToken}).Token()
	if refusal := (*oauth2.RetrieveError)(nil); errors.As(err, &refusal) && refusal.ErrorCode == "invalid_grant" {
		return nil, old, ErrNotAdmitted
	} else if err != nil {
		return nil, old, err
	}
	if old.Token = token; token.Extra("id_token") == nil {
		return nil, old, nil
	}
	person, err := s.identify(ctx, provider, token, "")
	return &person, old, err
}

func (s SignIn) identify(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, nonce string) (Person, error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: s.ClientID}).Verify(ctx, raw)
	if err != nil {
		return Person{}, err
	}
	if nonce != "" && id.Nonce != nonce || id.Subject == "" {
		return Person{}, errors.New("the provider's answer is not for this sign-in")
	}
	claims := map[string]any{}
	// Many providers keep all but the subject out of the token.
	if provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil {
			return Person{}, err
		}
		if info.Subject == id.Subject {
			_ = info.Claims(&claims) // what cannot be read grants nothing
		}
	}
	if err := id.Claims(&claims); err != nil {
		return Person{}, err
	}
	if s.OrganizationClaim != "" && !claimed(claims, s.OrganizationClaim, s.OrganizationValue) {
		return Person{}, fmt.Errorf("%w: its %s claim does not hold %s", ErrNotAdmitted, s.OrganizationClaim, s.OrganizationValue)
	}
	name := cmp.Or(text(claims["name"]), text(claims["email"]), id.Subject)
	return Person{id.Issuer, id.Subject, name, s.RoleClaim != "" && claimed(claims, s.RoleClaim, s.AdministratorRole)}, nil
}

func text(claim any) string {
	value, _ := claim.(string)
	return value
}

// claimed reports whether a claim is the wanted text, or a list that holds it. Dots in its name lead into nested claims.
func claimed(claims map[string]any, name, want string) bool {
	if list, ok := claims[name].([]any); ok {
		return slices.ContainsFunc(list, func(item any) bool { return text(item) == want })
	}
	outer, rest, _ := strings.Cut(name, ".")
	inner, nested := claims[outer].(map[string]any)
	return text(claims[name]) == want || nested && claimed(inner, rest, want)
}

// Revoke asks the provider to end the tokens. If it cannot be reached, they are left to expire.
func (t Tokens) Revoke(ctx context.Context) {
	for _, token := range []string{t.RefreshToken, t.AccessToken} {
		form := url.Values{"token": {token}, "client_id": {t.ClientID}}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.RevokeAt, strings.NewReader(form.Encode()))
		if err != nil || token == "" || checkURL(t.RevokeAt) != nil {
			continue
		}
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if response, err := Web.Do(request); err == nil {
			_ = response.Body.Close() // it has nothing to say
		}
	}
}
