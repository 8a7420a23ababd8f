package org

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"byleave/backend/account"
	"byleave/backend/client"
)

// Source says where an organization's signed policy is, and pins the key that signs it.
type Source struct {
	Address   string `toml:"policy" json:"address"`
	PublicKey string `toml:"public_key" json:"publicKey"`
}

const joinLink = client.LinkScheme + "join?"

func (s *Source) check() error {
	if err := checkSource(s.Address); err != nil {
		return mistake{"policy", err}
	}
	if _, err := parsePublic(s.PublicKey); err != nil {
		return mistake{"public_key", err}
	}
	return nil
}

// Link returns the invitation as a link.
func (s Source) Link() string {
	return joinLink + url.Values{"policy": {s.Address}, "key": {s.PublicKey}}.Encode()
}

// File returns the invitation as a file.
func (s Source) File() ([]byte, error) { return toml.Marshal(s) }

// ReadInvitation reads an invitation: a link, or the text of a file.
func ReadInvitation(data []byte) (s Source, err error) {
	query, isLink := strings.CutPrefix(strings.TrimSpace(string(data)), joinLink)
	if !isLink {
		err = decode(data, &s)
		return s, err
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return s, errors.New("the link is damaged")
	}
	s = Source{values.Get("policy"), values.Get("key")}
	return s, s.check()
}

// Web is the client for an organization's hosts. It never leaves HTTPS for plain HTTP.
var Web = &http.Client{Timeout: 30 * time.Second, CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if len(via) > 5 {
		return errors.New("there are too many redirects")
	}
	return account.CheckAddress(next.URL)
}}

// Fetch returns the signed policy, or nil if it is still the one that came with validator.
func (s Source) Fetch(ctx context.Context, validator string) (signed []byte, newValidator string, err error) {
	if !IsURL(s.Address) {
		signed, err = ReadFile(s.Address)
		return append([]byte{}, signed...), "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.Address, nil)
	if err != nil {
		return nil, "", err
	}
	if header, value, ok := strings.Cut(validator, ": "); ok {
		request.Header.Set(header, value)
	}
	response, err := Web.Do(request)
	if err != nil {
		return nil, "", errors.Unwrap(err)
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotModified && validator != "":
		return nil, validator, nil
	case response.StatusCode != http.StatusOK:
		return nil, "", fmt.Errorf("its host answered HTTP %d", response.StatusCode)
	}
	signed, err = ReadAll(response.Body)
	return signed, validatorOf(response.Header), err
}

func validatorOf(header http.Header) string {
	if tag := header.Get("ETag"); tag != "" {
		return "If-None-Match: " + tag
	}
	// Dates count whole seconds, so a file that was served in the second of its change could change again unseen.
	if modified := header.Get("Last-Modified"); modified != "" && modified != header.Get("Date") {
		return "If-Modified-Since: " + modified
	}
	return ""
}
