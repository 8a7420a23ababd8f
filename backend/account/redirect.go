package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const browserPatience = 10 * time.Minute

// Redirect is the loopback address to which a browser returns from a sign-in.
type Redirect struct {
	URL      string
	listener net.Listener
}

// ListenForRedirect opens the address, on any free port if port is 0.
func ListenForRedirect(port int) (*Redirect, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser's return: %w", err)
	}
	return &Redirect{"http://" + listener.Addr().String() + "/callback", listener}, nil
}

// Close closes the address.
func (r *Redirect) Close() { _ = r.listener.Close() } // Visit may have closed it already

// CheckAddress fails unless an address is HTTPS, or HTTP on this machine.
func CheckAddress(address *url.URL) error {
	ip, err := netip.ParseAddr(address.Hostname())
	local := strings.EqualFold(address.Hostname(), "localhost") || err == nil && ip.IsLoopback()
	if address.Host == "" || address.Scheme != "https" && (address.Scheme != "http" || !local) {
		return errors.New("the address must start with https://, or with http:// for this machine")
	}
	return nil
}

// Visit sends the browser to an authorization page, and returns the query that it comes back with.
func (r *Redirect) Visit(ctx context.Context, page *url.URL, openBrowser func(address string)) (url.Values, error) {
	if err := CheckAddress(page); err != nil {
		return nil, err
	}
	query := page.Query()
	if strings.Contains(query.Get("scope"), "offline_access") {
		// OpenID providers give a refresh token only with this.
		query.Set("prompt", "consent")
		page.RawQuery = query.Encode()
	}
	returned := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		// Any page can make the browser call here. Only the provider knows the state.
		if request.URL.Query().Get("state") != query.Get("state") {
			http.Error(w, "This is not the sign-in that Byleave is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this tab and go back to Byleave.")
		select {
		case returned <- request.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(r.listener) }() // ends with Shutdown
	defer func() {
		// A browser may hold a spare connection open, which Shutdown would wait for.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close()
	}()
	openBrowser(page.String())

	select {
	case answer := <-returned:
		if answer.Has("error") {
			return nil, fmt.Errorf("the provider said: %s", cmp.Or(answer.Get("error_description"), answer.Get("error")))
		}
		return answer, nil
	case <-time.After(browserPatience):
		return nil, errors.New("the browser did not come back in time")
	case <-ctx.Done():
		return nil, errors.New("it was cancelled")
	}
}
