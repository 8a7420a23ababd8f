// Package network is the outer end of a sandbox's network. It lets downloads
// from package registries through, and asks about every other connection.
package network

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"byleave/backend/contain/fence"
)

// Destination is where a contained command wants to connect.
type Destination struct {
	// Host is a lower-case name or an address.
	Host string
	Port int
	// Name, if set, is what the command asked for, which led to the local or private address in Host.
	Name string
	// Download is set where a package registry is only fetched from.
	Download bool
	// Method is set for any other request to a registry.
	Method string
}

// To spells a host in the one way that rules and approvals know it by.
func To(host string, port int) Destination {
	if address, err := netip.ParseAddr(host); err == nil {
		host = address.Unmap().String()
	}
	return Destination{Host: strings.TrimSuffix(strings.ToLower(host), "."), Port: port}
}

func (d Destination) String() string { return net.JoinHostPort(d.Host, strconv.Itoa(d.Port)) }

// Local reports whether the destination is this machine's loopback.
func (d Destination) Local() bool {
	address, err := netip.ParseAddr(d.Host)
	return d.Host == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// key is the same for the usual spellings of a local port.
func (d Destination) key() string {
	if d.Host == "127.0.0.1" || d.Host == "::1" || d.Host == "0.0.0.0" || d.Host == "::" {
		d.Host = "localhost"
	}
	return d.String()
}

// Ask decides about a destination while the connection waits. Only nil lets it through.
type Ask func(context.Context, Destination) error

// ErrStopped wraps the error of an Ask.
var ErrStopped = errors.New("stopped by Byleave's sandbox")

// Client makes the connections of one command. An answer holds for as long as it does.
type Client struct {
	ctx        context.Context
	ask        Ask
	authority  *Authority
	configured func() map[string]*url.URL
	transport  func() *http.Transport
	upstream   func(*url.URL) (*url.URL, error)
	answers    sync.Map
	// Lookup resolves a name.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// NewClient serves a command with the variables env, until ctx ends.
func NewClient(ctx context.Context, authority *Authority, env fence.Env, home string, ask Ask) *Client {
	c := &Client{ctx: ctx, ask: ask, authority: authority, Lookup: net.DefaultResolver.LookupNetIP}
	c.configured = sync.OnceValue(func() map[string]*url.URL { return configuredRegistries(env, home) })
	c.transport = sync.OnceValue(c.newTransport)
	either := func(name string) string {
		if value := env.Get(strings.ToLower(name)); value != "" {
			return value
		}
		return env.Get(name)
	}
	c.upstream = (&httpproxy.Config{HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY")}).ProxyFunc()
	return c
}

func (c *Client) permit(d Destination) error {
	question := fmt.Sprint(d.key(), d.Download, d.Method)
	answer, _ := c.answers.LoadOrStore(question, sync.OnceValue(func() error { return c.ask(c.ctx, d) }))
	if err := answer.(func() error)(); err != nil {
		return fmt.Errorf("%w: %w", ErrStopped, err)
	}
	return nil
}

// Open decides about a connection, and returns what serves the command's end of it.
func (c *Client) Open(d Destination) (serve func(net.Conn), err error) {
	// A program that waits for its own server to come up should not raise a card.
	if d.Local() && !mayListen(d.Port) {
		return nil, fmt.Errorf("nothing listens at %s", d)
	}
	if origin := c.registry(d); origin != nil {
		return func(inner net.Conn) { c.serveRegistry(inner, origin) }, nil
	}
	d.Download = d.Port == 443 && mirrors.Has(d.Host)
	// Not even the name is looked up before the answer, since a look-up can carry data out.
	if err := c.permit(d); err != nil {
		return nil, err
	}
	outer, err := c.dial(d, false)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(c.ctx, func() { _ = outer.Close() })
	return func(inner net.Conn) { Splice(inner, outer); stop() }, nil
}

var carrierGrade = netip.MustParsePrefix("100.64.0.0/10")

func isPublic(address netip.Addr) bool {
	if !address.IsGlobalUnicast() || address.IsPrivate() || carrierGrade.Contains(address) {
		return false
	}
	own, err := net.InterfaceAddrs()
	for _, a := range own {
		if prefix, err := netip.ParsePrefix(a.String()); err == nil && prefix.Addr() == address {
			return false
		}
	}
	return err == nil
}

// dial connects to a permitted destination, at the very address that it checked.
// A name that is vouched for may lead anywhere.
func (c *Client) dial(d Destination, vouched bool) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 30 * time.Second}
	scheme := map[bool]string{true: "http", false: "https"}[d.Port == 80]
	if proxy, _ := c.upstream(&url.URL{Scheme: scheme, Host: d.String()}); proxy != nil && proxy.Scheme == "http" {
		return c.tunnel(&dialer, proxy, d)
	}
	if _, err := netip.ParseAddr(d.Host); err == nil || d.Local() {
		return dialer.DialContext(c.ctx, "tcp", d.String())
	}
	addresses, err := c.Lookup(c.ctx, "ip", d.Host)
	for _, address := range addresses {
		at := To(address.String(), d.Port)
		if at.Name = d.Host; !vouched && !isPublic(address.Unmap()) {
			if err := c.permit(at); err != nil {
				return nil, err
			}
		}
		var conn net.Conn
		if conn, err = dialer.DialContext(c.ctx, "tcp", at.String()); err == nil {
			return conn, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("cannot reach %s", d), err)
}

// tunnel goes through the user's own proxy.
func (c *Client) tunnel(dialer *net.Dialer, proxy *url.URL, d Destination) (net.Conn, error) {
	conn, err := dialer.DialContext(c.ctx, "tcp", destinationOf(proxy).String())
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(c.ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: d.String()}, Host: d.String(), Header: http.Header{}}
	if password, _ := proxy.User.Password(); proxy.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	reader := bufio.NewReader(conn)
	if err = request.Write(conn); err == nil {
		var response *http.Response
		if response, err = http.ReadResponse(reader, request); err == nil && response.StatusCode != http.StatusOK { //nolint:bodyclose // the body is the tunnel
			err = fmt.Errorf("the proxy answered %s", response.Status)
		}
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return buffered{conn, reader}, nil
}

// buffered is a connection from which some has been read ahead.
type buffered struct {
	net.Conn
	reader io.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }

func (b buffered) CloseWrite() error { return closeWrite(b.Conn) }

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// Splice copies both ways until both have ended, and closes the connections.
func Splice(a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	var both sync.WaitGroup
	for _, way := range [][2]net.Conn{{a, b}, {b, a}} {
		both.Go(func() {
			if _, err := io.Copy(way[0], way[1]); err != nil || closeWrite(way[0]) != nil {
				_, _ = a.Close(), b.Close()
			}
		})
	}
	both.Wait()
}
