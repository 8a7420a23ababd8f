package org

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"byleave/backend/account"
	"byleave/backend/present"
	"byleave/backend/store"
	"byleave/backend/watch"
)

// Each pause is drawn from around its figure, so that devices do not come to a host together.
const (
	refreshEvery = 5 * time.Minute
	// retryEvery is for an enrolled device that has no policy, and so refuses everything.
	retryEvery = 10 * time.Second
)

// Policies keeps the signed policies of joined organizations up to date.
type Policies struct {
	Book  Book
	Store *store.Store
	// Providers has its sign-in renewed with each refresh.
	Providers *Providers
	// Changed fires when EnrolmentProblem changes.
	Changed *watch.Signal

	// refreshMu admits one refresh at a time.
	refreshMu sync.Mutex
	// unenrolled is why an enrolled device has no policy yet.
	unenrolled atomic.Pointer[error]
}

// EnrolmentProblem says why an enrolled device has no policy yet.
func (p *Policies) EnrolmentProblem() error {
	if problem := p.unenrolled.Load(); problem != nil {
		return *problem
	}
	return nil
}

// Follow refreshes policies and the provider's sign-in until ctx ends, and at once when the machine file changes.
func (p *Policies) Follow(ctx context.Context, rulesChanged <-chan struct{}) {
	_ = p.Providers.DropStaleTokens() // a sign-out that was cut short; it is tried again at the next start
	for {
		machine := p.Book.Governance().Machine
		p.Refresh(ctx)
		pause := refreshEvery
		if v := p.Book.Governance(); v.Machine.Enrolled() && v.Enrolled() == nil {
			pause = retryEvery
		}
		for due := time.After(pause/2 + rand.N(pause)); due != nil && p.Book.Governance().Machine == machine; {
			select {
			case <-rulesChanged:
			case <-due:
				due = nil
			case <-ctx.Done():
				return
			}
		}
	}
}

// Refresh fetches every joined organization's policy, and renews a provider's
// sign-in. A policy that is forged, older or broken is noted, and the last good one stays.
func (p *Policies) Refresh(ctx context.Context) {
	p.refreshMu.Lock()
	defer p.refreshMu.Unlock()
	v := p.Book.Governance()
	for _, o := range v.Organizations {
		if o.PublicKey != "" {
			_ = p.refreshOne(ctx, o) // the problem is kept with the organization
		}
	}
	p.unenrolled.Store(nil)
	if v.Machine.Enrolled() && v.Enrolled() == nil {
		if _, err := p.adopt(ctx, v.Machine.Source, true); err != nil {
			p.unenrolled.Store(&err)
			p.Changed.Notify()
		}
	}
	p.Providers.renewSignIn(ctx)
}

func (p *Policies) refreshOne(ctx context.Context, o store.Organization) error {
	signed, validator, err := Source{Address: o.Address, PublicKey: o.PublicKey}.Fetch(ctx, o.Validator)
	if err != nil {
		err = fmt.Errorf("it could not be fetched: %w", err)
	}
	if ctx.Err() != nil {
		return err
	}
	return p.Book.Govern(func(v *Governance) (store.Change, error) {
		o := v.Organizations[slices.IndexFunc(v.Organizations, func(other store.Organization) bool { return other.ID == o.ID })]
		before, err := o, err
		if err == nil && signed != nil {
			err = take(&o, v.Policies[o.ID], signed)
		}
		if err == nil {
			o.Validator, o.CheckedAt, o.Problem = validator, time.Now().UnixMilli(), ""
		} else {
			o.Validator, o.Problem = "", fmt.Sprintf("The published policy was not taken, because %s. Version %d stays in force.",
				present.Brief(err.Error(), 400), v.Policies[o.ID].Version)
		}
		var news string
		if o.Policy != before.Policy {
			news = "Took a new policy of " + o.Name
		} else if o.Problem != before.Problem {
			news = o.Problem
		}
		return save(o.Name, news, &o), nil
	})
}

// take puts a signed policy in force in o, if it is good and follows last.
func take(o *store.Organization, last *Policy, signed []byte) error {
	next, text, err := Verify(signed, o.PublicKey)
	if err != nil || string(text) == o.Policy {
		return err
	}
	if last != nil {
		if err := next.Follows(last); err != nil {
			return err
		}
	}
	o.Name, o.Policy = next.Organization, string(text)
	if draft, err := Parse([]byte(o.Draft)); err != nil || draft.Version < next.Version {
		// A draft of an earlier version would undo what has been published since.
		o.Draft = ""
	}
	return nil
}

// adopt fetches a source's policy, and keeps its organization on this device.
// One that is here already keeps its version, so that joining again cannot roll it back.
func (p *Policies) adopt(ctx context.Context, source Source, byMachine bool) (adopted store.Organization, err error) {
	signed, validator, err := source.Fetch(ctx, "")
	if err != nil {
		return adopted, fmt.Errorf("the policy could not be fetched: %s", present.Brief(err.Error(), 400))
	}
	next, _, err := Verify(signed, source.PublicKey)
	if err != nil {
		return adopted, fmt.Errorf("the policy was not taken: %w", err)
	}
	err = p.Book.Govern(func(v *Governance) (store.Change, error) {
		adopted = store.Organization{ID: uuid.NewString()}
		for _, o := range v.Organizations {
			if o.PublicKey == source.PublicKey && v.Policies[o.ID].Identity() == next.Identity() {
				adopted = o
			}
		}
		if !byMachine && v.isEnrolled(adopted.ID) {
			// Only the machine file says where an enrolled device looks.
			return store.Change{}, nil
		}
		if _, err := account.FindOrganization(v.Mine(), next.Organization); err == nil && adopted.Role == "" && !byMachine {
			return store.Change{}, fmt.Errorf("you already have another organization named %s", next.Organization)
		}
		adopted.Address, adopted.PublicKey, adopted.Validator, adopted.CheckedAt, adopted.Problem = source.Address, source.PublicKey, validator, time.Now().UnixMilli(), ""
		if err := take(&adopted, v.Policies[adopted.ID], signed); err != nil {
			return store.Change{}, fmt.Errorf("the policy was not taken: %w", err)
		}
		by := store.ByPerson
		if byMachine {
			by = store.ByGate
		}
		return save(by, "Took the policy of "+adopted.Name, &adopted), nil
	})
	return adopted, err
}
