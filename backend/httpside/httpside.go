// Package httpside runs the gateway's optional HTTP listener, and keeps its keys. It is on the person's side.
package httpside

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
	"byleave/backend/gateway"
	"byleave/backend/rules"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// DefaultPort is where the HTTP side listens unless the person picks another port.
const DefaultPort = 47862

// Side is the listener, with its keys.
type Side struct {
	store   *store.Store
	rules   *rules.Book
	changed *watch.Signal
	handler *gateway.HTTP

	// mu guards the fields below it.
	mu      sync.RWMutex
	port    int
	server  *http.Server
	problem error
	keys    []store.Key
}

// Status describes the HTTP side.
type Status struct {
	// Address is empty while it is off.
	Address string      `json:"address"`
	Problem string      `json:"problem"`
	Keys    []store.Key `json:"keys"`
}

// Start listens on the stored port, if there is one.
func Start(db *store.Store, book *rules.Book, mcp *gateway.Gateway, changed *watch.Signal) (h *Side, err error) {
	h = &Side{store: db, rules: book, changed: changed}
	h.handler = &gateway.HTTP{Gateway: mcp, Admit: h.admit}
	if h.keys, err = db.Keys(); err != nil {
		return nil, err
	}
	if h.port, err = db.HTTPPort(); err != nil {
		return nil, err
	}
	// A port that is taken must not keep the rest of the gate from starting.
	h.problem = h.listenLocked(h.port)
	return h, nil
}

// listenLocked moves the listener to a port, or with 0 closes it. If the port is taken, the old one stays.
func (h *Side) listenLocked(port int) error {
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

// Close stops listening.
func (h *Side) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	_ = h.listenLocked(0) // closing cannot fail
}

// SetPort turns the HTTP side on at a port, or with 0 off.
func (h *Side) SetPort(port int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.changed.Notify()
	who := h.rules.Latest().Who
	if who.User == "" {
		return store.ErrSignedOut
	}
	if port != h.port || h.server == nil {
		if err := h.listenLocked(port); err != nil {
			return err
		}
	}
	h.port, h.problem = port, nil
	return h.rules.Commit(who, store.Change{
		By: store.ByPerson, What: fmt.Sprintf("Set the port of the HTTP side to %d (0 is off)", port), Write: func(tx *store.Tx) { tx.SetHTTPPort(port) },
	})
}

// Status returns the address and the signed-in user's keys.
func (h *Side) Status() Status {
	user := h.rules.Latest().Who.User
	h.mu.RLock()
	defer h.mu.RUnlock()
	status := Status{Keys: slices.DeleteFunc(append([]store.Key{}, h.keys...), func(k store.Key) bool { return k.UserID != user })}
	if h.port != 0 {
		status.Address = fmt.Sprintf("http://127.0.0.1:%d/mcp", h.port)
	}
	if h.problem != nil {
		status.Problem = h.problem.Error()
	}
	return status
}

// NewKey makes a key for a client, whose name its cards will show. With a folder, its calls
// belong to that project. The key cannot be read again.
func (h *Side) NewKey(name, folder string) (string, error) {
	name, err := account.CleanName(name)
	if folder = strings.TrimSpace(folder); err == nil && folder != "" {
		folder, err = h.rules.ProjectAt(folder)
	}
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(h.Status().Keys, func(k store.Key) bool { return strings.EqualFold(k.Name, name) }) {
		return "", fmt.Errorf("%s already has a key", name)
	}
	secret := "byleave_" + rand.Text() + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	return secret, h.changeKeys("Made an HTTP key for "+name, func(tx *store.Tx, user string) {
		tx.AddKey(&store.Key{ID: uuid.NewString(), UserID: user, Name: name, Hash: hash[:], CreatedAt: time.Now().UnixMilli(), Folder: folder})
	})
}

// RevokeKey ends a key, with its sessions and their cards.
func (h *Side) RevokeKey(id string) error {
	if id == "" {
		return errors.New("there is no such key")
	}
	defer h.handler.Drop(id)
	return h.changeKeys("Revoked an HTTP key", func(tx *store.Tx, user string) { tx.RemoveKey(user, id) })
}

func (h *Side) changeKeys(what string, change func(tx *store.Tx, user string)) error {
	who := h.rules.Latest().Who
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.changed.Notify()
	err := h.rules.Commit(who, store.Change{By: store.ByPerson, What: what, Write: func(tx *store.Tx) { change(tx, who.User) }})
	if err == nil {
		// If they cannot be read back, there are none, and nobody is admitted.
		h.keys, err = h.store.Keys()
	}
	return err
}

func (h *Side) admit(secret string) (gateway.Holder, bool) {
	hash, user := sha256.Sum256([]byte(secret)), h.rules.Latest().Who.User
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, key := range h.keys {
		if key.UserID == user && subtle.ConstantTimeCompare(key.Hash, hash[:]) == 1 {
			return gateway.Holder{ID: key.ID, Name: key.Name, Folder: key.Folder}, true
		}
	}
	return gateway.Holder{}, false
}
