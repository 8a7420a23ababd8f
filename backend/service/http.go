package service

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"byleave/backend/account"
	"byleave/backend/gate"
	"byleave/backend/gateway"
	"byleave/backend/store"
)

// DefaultPort is where the HTTP side listens unless the person picks another port.
const DefaultPort = 47862

// HTTPSide is the gateway's optional HTTP listener, with its keys.
type HTTPSide struct {
	service *Service
	handler *gateway.HTTP

	// mu guards the fields below it.
	mu      sync.RWMutex
	port    int
	server  *http.Server
	problem error
	keys    []store.Key
}

// HTTPStatus describes the HTTP side.
type HTTPStatus struct {
	// Address is empty while it is off.
	Address string      `json:"address"`
	Problem string      `json:"problem"`
	Keys    []store.Key `json:"keys"`
}

func (s *Service) startHTTP(mcp *gateway.Gateway) (err error) {
	h := &HTTPSide{service: s}
	h.handler = &gateway.HTTP{Gateway: mcp, Admit: h.admit}
	s.HTTP = h
	if h.keys, err = s.store.Keys(); err != nil {
		return err
	}
	port, err := s.store.HTTPPort()
	// A port that is taken must not keep the rest of the gate from starting.
	h.port, h.problem = port, h.listenLocked(port)
	return err
}

// listenLocked moves the listener to a port, or with 0 closes it. If the port is taken, the old one stays.
func (h *HTTPSide) listenLocked(port int) error {
	var next *http.Server
	if port != 0 {
		listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
		if err != nil {
			return fmt.Errorf("cannot listen on port %d: %w", port, err)
		}
		next = &http.Server{Handler: h.handler, ReadHeaderTimeout: 10 * time.Second}
		go func() { _ = next.Serve(listener) }() // ends with Close
	}
	if h.server != nil {
		_ = h.server.Close() // its connections are gone either way
		h.handler.Drop("")
	}
	h.server = next
	return nil
}

func (h *HTTPSide) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	_ = h.listenLocked(0) // closing cannot fail
}

// SetPort turns the HTTP side on at a port, or with 0 off.
func (h *HTTPSide) SetPort(port int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.service.Changed.Notify()
	if h.service.Gate.Status().User == "" {
		return gate.ErrSignedOut
	}
	if port != h.port || h.server == nil {
		if err := h.listenLocked(port); err != nil {
			return err
		}
	}
	h.port, h.problem = port, nil
	entry := h.service.Gate.Governance().Changed("", fmt.Sprintf("Set the port of the HTTP side to %d (0 is off)", port))
	return h.service.store.Update(func(tx *store.Tx) { tx.SetHTTPPort(port); tx.Log(entry) })
}

// Status returns the address and the signed-in user's keys.
func (h *HTTPSide) Status() HTTPStatus {
	user := h.service.Gate.Status().Who.User
	h.mu.RLock()
	defer h.mu.RUnlock()
	status := HTTPStatus{Keys: slices.DeleteFunc(append([]store.Key{}, h.keys...), func(k store.Key) bool { return k.UserID != user })}
	if h.port != 0 {
		status.Address = fmt.Sprintf("http://127.0.0.1:%d/mcp", h.port)
	}
	if h.problem != nil {
		status.Problem = h.problem.Error()
	}
	return status
}

// NewKey makes a key for a client, whose name its cards will show. The key cannot be read again.
func (h *HTTPSide) NewKey(name string) (string, error) {
	name, err := account.CleanName(name)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(h.Status().Keys, func(k store.Key) bool { return strings.EqualFold(k.Name, name) }) {
		return "", fmt.Errorf("%s already has a key", name)
	}
	secret := "byleave_" + rand.Text() + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	return secret, h.changeKeys("Made an HTTP key for "+name, func(tx *store.Tx, user string) {
		tx.AddKey(&store.Key{ID: uuid.NewString(), UserID: user, Name: name, Hash: hash[:], CreatedAt: time.Now().UnixMilli()})
	})
}

// RevokeKey ends a key, with its sessions and their cards.
func (h *HTTPSide) RevokeKey(id string) error {
	if id == "" {
		return errors.New("there is no such key")
	}
	defer h.handler.Drop(id)
	return h.changeKeys("Revoked an HTTP key", func(tx *store.Tx, user string) { tx.RemoveKey(user, id) })
}

func (h *HTTPSide) changeKeys(what string, change func(tx *store.Tx, user string)) error {
	user := h.service.Gate.Status().Who.User
	if user == "" {
		return gate.ErrSignedOut
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.service.Changed.Notify()
	entry := h.service.Gate.Governance().Changed("", what)
	err := h.service.store.Update(func(tx *store.Tx) { change(tx, user); tx.Log(entry) })
	if err == nil {
		// If they cannot be read back, there are none, and nobody is admitted.
		h.keys, err = h.service.store.Keys()
	}
	return err
}

func (h *HTTPSide) admit(secret string) (gateway.Holder, bool) {
	hash, user := sha256.Sum256([]byte(secret)), h.service.Gate.Status().Who.User
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, key := range h.keys {
		if key.UserID == user && subtle.ConstantTimeCompare(key.Hash, hash[:]) == 1 {
			return gateway.Holder{ID: key.ID, Name: key.Name}, true
		}
	}
	return gateway.Holder{}, false
}
