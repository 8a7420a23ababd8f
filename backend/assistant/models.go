package assistant

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/net/http/httpguts"

	"byleave/backend/account"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/store"
)

const listPatience = 30 * time.Second

// Models keeps the signed-in user's models, which serve all their organizations.
type Models struct {
	Store *store.Store
	Gate  *gate.Gate
	Vault *account.Vault
	// Commit logs and makes a change of the person's.
	Commit func(judge.Identity, store.Change) error
	Dial   Dial
}

// List returns the models that are set up.
func (m *Models) List() ([]store.Model, error) { return m.Store.Models(m.Gate.Who().User) }

// Get returns one of them.
func (m *Models) Get(id string) (store.Model, error) {
	models, err := m.List()
	if err != nil {
		return store.Model{}, err
	}
	i := slices.IndexFunc(models, func(model store.Model) bool { return model.ID == id })
	if i < 0 {
		return store.Model{}, errors.New("that model is not set up; pick another, or add one")
	}
	return models[i], nil
}

func (e *Endpoint) check() error {
	e.Address, e.Key = strings.TrimRight(strings.TrimSpace(e.Address), "/"), strings.TrimSpace(e.Key)
	address, err := url.Parse(e.Address)
	switch {
	case e.Provider != Anthropic && e.Provider != OpenAI:
		return fmt.Errorf("%.40q is not a provider", e.Provider)
	case err != nil:
		return errors.New("the address is not a valid URL")
	case address.User != nil || address.RawQuery != "":
		return errors.New("the address is stored as written, so it cannot hold a password or a query; use the key field")
	case !httpguts.ValidHeaderFieldValue(e.Key):
		return errors.New("the key has a character that HTTP does not allow")
	}
	return account.CheckAddress(address)
}

// Offered asks an endpoint which models it has.
func (m *Models) Offered(ctx context.Context, e Endpoint) ([]store.Model, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, listPatience)
	defer stop()
	models, err := m.Dial(e).Models(ctx)
	if err == nil || errors.As(err, new(*EndpointError)) || errors.As(err, new(*url.Error)) {
		return append([]store.Model{}, models...), explain(err, e.Key)
	}
	return nil, errors.New("the address did not answer with a list of models; it often ends in /v1")
}

// Add asks a model for a word, and saves it if that works. Adding one again replaces its key.
func (m *Models) Add(ctx context.Context, e Endpoint, model store.Model) (id string, _ error) {
	who := m.Gate.Who()
	existing, err := m.List()
	if err = errors.Join(err, e.check()); err != nil {
		return "", err
	}
	model.ID, model.Provider, model.Address, model.Name, model.HasKey = uuid.NewString(), e.Provider, e.Address, strings.TrimSpace(model.Name), e.Key != ""
	if who.User == "" {
		return "", store.ErrSignedOut
	} else if model.Name == "" {
		return "", errors.New("pick a model, or type its name")
	}
	for _, old := range existing {
		if old.Provider == model.Provider && old.Address == model.Address && old.Name == model.Name {
			model.ID = old.ID
		}
	}
	trial := &Request{System: "This is a connection test.", Turns: []Turn{{FromUser: true, Text: "Reply with the word OK."}}}
	if _, err := (&connection{m.Dial(e), model, e.Key}).stream(ctx, trial, func(string) {}); err != nil {
		return "", err
	}
	if model.HasKey {
		err = m.Vault.Put(model.ID, []byte(e.Key))
	} else {
		err = m.Vault.Delete(model.ID)
	}
	if err != nil {
		return "", err
	}
	return model.ID, m.Commit(who, store.Change{By: store.ByPerson, What: "Added the model " + model.Name, Write: func(tx *store.Tx) { tx.SaveModel(who.User, &model) }})
}

// Remove forgets a model and erases its key.
func (m *Models) Remove(id string) error {
	who := m.Gate.Who()
	model, err := m.Get(id)
	if err == nil {
		err = m.Commit(who, store.Change{By: store.ByPerson, What: "Removed the model " + model.Name, Write: func(tx *store.Tx) { tx.RemoveModel(id) }})
	}
	if err != nil {
		return err
	}
	return m.Vault.Delete(id)
}

// Ask gets one reply from a model. Nothing that it calls is run.
func (m *Models) Ask(ctx context.Context, id string, request *Request) (Reply, error) {
	c, err := m.connect(ctx, id)
	if err != nil {
		return Reply{}, err
	}
	return c.stream(ctx, request, func(string) {})
}

func (m *Models) connect(ctx context.Context, id string) (*connection, error) {
	model, err := m.Get(id)
	var key []byte
	if err == nil && model.HasKey {
		key, err = m.key(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return &connection{m.Dial(Endpoint{model.Provider, model.Address, string(key)}), model, string(key)}, nil
}

// key gives up when ctx ends, since the keyring can wait on its unlock dialog for ever.
func (m *Models) key(ctx context.Context, id string) ([]byte, error) {
	var key []byte
	read := make(chan error, 1)
	go func() {
		var err error
		key, err = m.Vault.Get(id)
		read <- err
	}()
	select {
	case err := <-read:
		return key, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
