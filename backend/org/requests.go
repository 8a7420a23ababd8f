package org

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"byleave/backend/present"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

const longestRequest = 1000

// RequestConnector passes a member's wish to the administrators on this device,
// and to the webhook or mail address that the policy names. It says where it went.
func (p *Policies) RequestConnector(ctx context.Context, wish string, openBrowser func(address string)) (string, error) {
	v := p.Book.Governance()
	if wish = strings.TrimSpace(wish); wish == "" || len(wish) > longestRequest {
		return "", fmt.Errorf("say which connector you need and why, in up to %d characters", longestRequest)
	}
	request := store.Request{ID: uuid.NewString(), From: v.User.Name, Text: present.Escape(present.Redact(wish))}
	members, err := p.Store.Memberships(v.Organization.ID)
	var went []string
	if slices.ContainsFunc(members, func(m store.Membership) bool { return m.Role == store.Administrator }) {
		went = append(went, "It waits for an administrator on this device.")
		err = p.Book.Govern(func(now *Governance) (store.Change, error) {
			return store.Change{By: store.ByPerson, What: "Requested a connector", Write: func(tx *store.Tx) { tx.AddRequest(v.Organization.ID, request) }}, now.RequireUser()
		})
	}
	summary := fmt.Sprintf("%s asks for a connector in %s", request.From, v.Organization.Name)
	if to, mailErr := mail.ParseAddress(v.Policy.RequestsTo); mailErr == nil {
		query := strings.ReplaceAll(url.Values{"subject": {summary}, "body": {request.Text}}.Encode(), "+", "%20")
		openBrowser("mailto:" + url.PathEscape(to.Address) + "?" + query)
		went = append(went, "Send the message that has opened in your mail program.")
	} else if v.Policy.RequestsTo != "" {
		err = errors.Join(err, postRequest(ctx, v.Policy.RequestsTo, map[string]string{
			"text": chatMarkup.Replace(summary + ": " + request.Text), "organization": v.Organization.Name, "from": request.From, "request": request.Text,
		}))
		went = append(went, "It was sent to your administrators.")
	}
	if went == nil && err == nil {
		err = errors.New("your organization's policy names nowhere to send requests; ask an administrator directly")
	}
	return strings.Join(went, " "), err
}

// chatMarkup keeps text as text in the chat services that show a webhook's "text".
var chatMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func postRequest(ctx context.Context, webhook string, body map[string]string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(rpc.Encode(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := Web.Do(request)
	if err != nil {
		return fmt.Errorf("the request could not be sent: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the request could not be sent: the webhook answered HTTP %d", response.StatusCode)
	}
	return nil
}

// Requests lists members' requests. For anyone but an administrator there are none.
func (a *Administration) Requests() ([]store.Request, error) {
	o := a.Book.Governance().Organization
	if o.Role != store.Administrator {
		return []store.Request{}, nil
	}
	return a.Store.Requests(o.ID)
}

// DismissRequest removes a member's request.
func (a *Administration) DismissRequest(id string) error {
	return a.Book.Govern(func(v *Governance) (store.Change, error) {
		if _, err := draft(v); err != nil {
			return store.Change{}, err
		}
		return store.Change{By: store.ByPerson, What: "Dismissed a request for a connector", Write: func(tx *store.Tx) { tx.RemoveRequest(v.Organization.ID, id) }}, nil
	})
}
