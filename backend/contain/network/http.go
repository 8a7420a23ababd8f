package network

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"
)

var unlogged = log.New(io.Discard, "", 0)

// serve speaks HTTP on one connection.
func (c *Client) serve(conn net.Conn, handler http.HandlerFunc) {
	server := &http.Server{Handler: handler, ErrorLog: unlogged, BaseContext: func(net.Listener) context.Context { return c.ctx }}
	_ = server.Serve(&single{conn, conn.LocalAddr()}) // it returns once it has taken the connection
}

// single is a listener that has one connection.
type single struct {
	conn    net.Conn
	address net.Addr
}

func (s *single) Accept() (conn net.Conn, err error) {
	if conn, s.conn = s.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (s *single) Close() error   { return nil }
func (s *single) Addr() net.Addr { return s.address }

// serveRegistry stands in for a registry, so that a download can be told from an upload.
func (c *Client) serveRegistry(conn net.Conn, origin *url.URL) {
	if origin.Scheme == "https" {
		conn = tls.Server(conn, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return c.authority.certificate(origin.Hostname())
		}})
	}
	c.serve(conn, func(w http.ResponseWriter, r *http.Request) { c.forward(w, r, origin) })
}

// ServeProxy serves a command's connection to the address in its proxy variables.
func (c *Client) ServeProxy(conn net.Conn) {
	c.serve(conn, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			c.forward(w, r, &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host})
			return
		}
		serve, err := c.Open(destinationOf(r.URL))
		if err != nil {
			fail(w, r, err)
			return
		}
		if inner, ahead, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(inner, "HTTP/1.1 200 OK\r\n\r\n") // serving finds out if the command has gone
			serve(buffered{inner, ahead.Reader})
		}
	})
}

func fail(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if errors.Is(err, ErrStopped) {
		status = http.StatusForbidden
	}
	http.Error(w, err.Error(), status)
}

// forward sends a request to origin, whichever host the request itself names.
func (c *Client) forward(w http.ResponseWriter, r *http.Request, origin *url.URL) {
	d := destinationOf(origin)
	if c.registry(d) != nil {
		if d.Download = downloads(r); !d.Download {
			d.Method = r.Method
		}
	}
	if err := c.permit(d); err != nil {
		fail(w, r, err)
		return
	}
	proxy := httputil.ReverseProxy{Transport: c.transport(), ErrorHandler: fail, ErrorLog: unlogged, Rewrite: func(p *httputil.ProxyRequest) {
		p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.Opaque, p.Out.Host, p.Out.RequestURI = origin.Scheme, origin.Host, "", "", ""
	}}
	if d.Download {
		proxy.Transport = following{c}
	}
	proxy.ServeHTTP(w, r)
}

// following fetches what a registry keeps at another host, which the command itself could not reach.
type following struct{ *Client }

func (f following) RoundTrip(r *http.Request) (*http.Response, error) {
	client := http.Client{Transport: f.transport(), CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 5 || len(earlier) == 1 && next.URL.Host == r.URL.Host || r.Method == http.MethodPost {
			return http.ErrUseLastResponse
		}
		d := destinationOf(next.URL)
		d.Download = !d.Local() && net.ParseIP(d.Host) == nil || f.registry(d) != nil
		return f.permit(d)
	}}
	return client.Do(r)
}

func (c *Client) newTransport() *http.Transport {
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: c.authority.trusted()}, ForceAttemptHTTP2: true, DisableCompression: true,
		MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute,
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			// The user named a configured registry, and a public one must show its certificate.
			d := destinationOf(&url.URL{Host: address})
			return c.dial(d, c.registry(d) != nil)
		},
	}
	context.AfterFunc(c.ctx, transport.CloseIdleConnections)
	return transport
}
