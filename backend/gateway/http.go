package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/connector"
	"byleave/backend/rpc"
)

// Holder is whom a key for the HTTP side was made for. Folder, if set, is where their calls act.
type Holder struct{ ID, Name, Folder string }

// HTTP serves the gateway by Streamable HTTP, at /mcp for all connectors and /mcp/NAME for one.
type HTTP struct {
	Gateway *Gateway
	// Admit returns the holder of a key, if it is good.
	Admit func(key string) (Holder, bool)

	sessions httpSessions
}

// onThisMachine reports whether a host, with or without a port, can only be this
// machine. Any other name could be a web page's own, pointed here by its DNS.
func onThisMachine(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, strings.ToLower((&url.URL{Host: host}).Hostname()))
}

func (h *HTTP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin, err := url.Parse(r.Header.Get("Origin"))
	if !onThisMachine(r.Host) || err != nil || r.Header.Get("Origin") != "" && !onThisMachine(origin.Host) {
		http.Error(w, "Byleave serves this machine only: the Host or Origin is not allowed.", http.StatusForbidden)
		return
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	holder, admitted := h.Admit(strings.TrimSpace(key))
	if !admitted || !strings.EqualFold(scheme, "Bearer") {
		w.Header().Set("WWW-Authenticate", `Bearer realm="Byleave"`)
		http.Error(w, "Send a key that was made in Byleave for whoever is signed in, as Authorization: Bearer KEY.", http.StatusUnauthorized)
		return
	}
	only, found := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, "/")+"/", "/mcp/")
	if !found {
		http.Error(w, "The address is /mcp, or /mcp/CONNECTOR.", http.StatusNotFound)
		return
	}
	at := endpoint{holder, strings.TrimSuffix(only, "/")}
	switch {
	case r.Method == http.MethodPost:
		h.post(w, r, at)
	case r.Method != http.MethodGet && r.Method != http.MethodDelete || r.Header.Get(rpc.HeaderSession) == "":
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "Outside a session, only POST is allowed.", http.StatusMethodNotAllowed)
	default:
		h.within(w, r, at, r.Header.Get(rpc.HeaderSession), func(ctx context.Context, s *httpSession) {
			if r.Method == http.MethodDelete {
				h.sessions.end(func(other *httpSession) bool { return other == s })
				return
			}
			ctx, standby := newStream(ctx, w, false)
			defer standby.finish()
			standby.ping()
			s.outbox.flush(standby, true)
			<-ctx.Done()
		})
	}
}

// within runs serve in a session, with a context that ends if the agent hangs up or the session ends.
func (h *HTTP) within(w http.ResponseWriter, r *http.Request, at endpoint, id string, serve func(context.Context, *httpSession)) {
	s, release := h.sessions.use(at, id)
	if s == nil {
		http.Error(w, "That session has ended.", http.StatusNotFound)
		return
	}
	defer release()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.left, cancel)()
	serve(ctx, s)
}

func (h *HTTP) post(w http.ResponseWriter, r *http.Request, at endpoint) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, rpc.LargestMessage))
	if err != nil {
		http.Error(w, "The request could not be read, or "+rpc.TooLargeError{Limit: rpc.LargestMessage}.Error()+".", http.StatusRequestEntityTooLarge)
		return
	}
	message, malformed := rpc.Decode(body)
	call, _ := message.(*jsonrpc.Request)
	var params rpc.Object
	if call != nil {
		params = rpc.ObjectOf(call.Params)
	}
	id, version := r.Header.Get(rpc.HeaderSession), r.Header.Get(rpc.HeaderVersion)
	stateless := params.IsStateless() || version >= rpc.Stateless && id == "" || malformed != nil && id == ""
	switch {
	case stateless:
		id = h.sessions.stateless(h.Gateway, at)
	case version != "" && !slices.Contains(rpc.Handshakes, version):
		http.Error(w, "The supported protocol versions are "+strings.Join(supportedVersions, ", ")+".", http.StatusBadRequest)
		return
	case call != nil && call.Method == "initialize":
		id = h.sessions.start(h.Gateway, at)
		w.Header().Set(rpc.HeaderSession, id)
	case id == "":
		http.Error(w, "The "+rpc.HeaderSession+" header is missing; start with initialize.", http.StatusBadRequest)
		return
	}
	h.within(w, r, at, id, func(ctx context.Context, s *httpSession) {
		ctx, response := newStream(ctx, w, stateless)
		defer response.finish()
		switch m := (*rpc.Malformed)(nil); {
		case errors.As(malformed, &m):
			s.Rejected(ctx, m)
		case !stateless:
			if answer := s.peer.Receive(ctx, message); answer != nil {
				s.outbox.flush(response, false)
				answer()
			}
		case call != nil && call.IsCall():
			// Stateless agents that share a key may use the same ids, and cancel by hanging up.
			var result []byte
			if err = s.checkHeaders(r.Header, call.Method, params); err == nil {
				result, err = s.Serve(ctx, call)
			}
			s.peer.Reply(ctx, call.ID, result, err)
		}
	})
}

// checkHeaders holds a stateless request's headers to its body, since something on the way may have acted on either.
func (s *session) checkHeaders(given http.Header, method string, params rpc.Object) error {
	version := params.Meta().Text(mcp.MetaKeyProtocolVersion)
	if version == "" {
		return rpc.Errorf(jsonrpc.CodeInvalidParams, "_meta lacks %s", mcp.MetaKeyProtocolVersion)
	}
	wanted := rpc.MirrorHeaders(method, params, s.schemaOf(method, params.Text("name")))
	wanted.Set(rpc.HeaderVersion, version)
	for name, values := range wanted {
		if len(given[name]) != 1 || !rpc.SameHeaderValue(given[name][0], values[0]) {
			return rpc.Errorf(mcp.CodeHeaderMismatch, "the %s header is missing, or differs from the body", name)
		}
	}
	return nil
}

func (s *session) schemaOf(method, called string) []byte {
	name, own := s.only, called
	if s.only == "" {
		name, own, _ = strings.Cut(called, connector.Separator)
	}
	c, err := s.gateway.Connectors.Get(name)
	if method != "tools/call" || err != nil {
		return nil
	}
	return c.OfferedSchema(c.OwnName(called, own))
}

// Drop ends the sessions of a key's holder, or with no id, all sessions.
func (h *HTTP) Drop(holderID string) {
	h.sessions.end(func(s *httpSession) bool { return holderID == "" || s.at.holder.ID == holderID })
}
