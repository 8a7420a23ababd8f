package service

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"byleave/backend/account"
	"byleave/backend/gate"
	"byleave/backend/org"
	"byleave/backend/present"
	"byleave/backend/store"
)

// Each pause is drawn from around its figure, so that devices do not come to a host together.
const (
	refreshEvery = 5 * time.Minute
	// retryEvery is for an enrolled device that has no policy, and so refuses everything.
	retryEvery = 10 * time.Second
)

// Policies keeps the signed policies of joined organizations up to date.
type Policies struct {
	service *Service
	// refreshMu admits one refresh at a time.
	refreshMu sync.Mutex
	// unenrolled is why an enrolled device has no policy yet.
	unenrolled atomic.Pointer[error]
}

func (p *Policies) enrolmentProblem() error {
	if problem := p.unenrolled.Load(); problem != nil {
		return *problem
	}
	return nil
}

// follow refreshes policies and the provider's sign-in until ctx ends, and at once when the machine file changes.
func (p *Policies) follow(ctx context.Context, rulesChanged <-chan struct{}) {
	s := p.service
	_ = s.dropStaleTokens() // a sign-out that was cut short; it is tried again at the next start
	for {
		machine := s.Gate.Governance().Machine
		p.Refresh(ctx)
		pause := refreshEvery
		if v := s.Gate.Governance(); v.Machine.Enrolled() && v.Enrolled() == nil {
			pause = retryEvery
		}
		for due := time.After(pause/2 + rand.N(pause)); due != nil && s.Gate.Governance().Machine == machine; {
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
	s := p.service
	v := s.Gate.Governance()
	for _, o := range v.Organizations {
		if o.PublicKey != "" {
			_ = p.refreshOne(ctx, o) // the problem is kept with the organization
		}
	}
	p.unenrolled.Store(nil)
	if v.Machine.Enrolled() && v.Enrolled() == nil {
		if _, err := p.adopt(ctx, v.Machine.Source, true); err != nil {
			p.unenrolled.Store(&err)
			s.Changed.Notify()
		}
	}
	s.renewSignIn(ctx)
}

func (p *Policies) refreshOne(ctx context.Context, o store.Organization) error {
	signed, validator, err := org.Source{Address: o.Address, PublicKey: o.PublicKey}.Fetch(ctx, o.Validator)
	if err != nil {
		err = fmt.Errorf("it could not be fetched: %w", err)
	}
	if ctx.Err() != nil {
		return err
	}
	return p.service.govern(func(v *gate.Governance) (account.Change, string, error) {
		o := v.Organizations[slices.IndexFunc(v.Organizations, func(other store.Organization) bool { return other.ID == o.ID })]
		before := o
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
		return func(tx *store.Tx) { tx.SaveOrganization(&o) }, news, nil
	})
}

// take puts a signed policy in force in o, if it is good and follows last.
func take(o *store.Organization, last *org.Policy, signed []byte) error {
	next, text, err := org.Verify(signed, o.PublicKey)
	if err != nil || string(text) == o.Policy {
		return err
	}
	if last != nil {
		if err := next.Follows(last); err != nil {
			return err
		}
	}
	o.Name, o.Policy = next.Organization, string(text)
	if draft, err := org.Parse([]byte(o.Draft)); err != nil || draft.Version < next.Version {
		// A draft of an earlier version would undo what has been published since.
		o.Draft = ""
	}
	return nil
}

// adopt fetches a source's policy, and keeps its organization on this device.
// One that is here already keeps its version, so that joining again cannot roll it back.
func (p *Policies) adopt(ctx context.Context, source org.Source, byMachine bool) (adopted store.Organization, err error) {
	signed, validator, err := source.Fetch(ctx, "")
	if err != nil {
		return adopted, fmt.Errorf("the policy could not be fetched: %s", present.Brief(err.Error(), 400))
	}
	next, _, err := org.Verify(signed, source.PublicKey)
	if err != nil {
		return adopted, fmt.Errorf("the policy was not taken: %w", err)
	}
	err = p.service.govern(func(v *gate.Governance) (account.Change, string, error) {
		adopted = store.Organization{ID: uuid.NewString()}
		for _, o := range v.Organizations {
			if o.PublicKey == source.PublicKey && v.Policies[o.ID].Identity() == next.Identity() {
				adopted = o
			}
		}
		if enrolled := v.Enrolled(); !byMachine && enrolled != nil && enrolled.ID == adopted.ID {
			// Only the machine file says where an enrolled device looks.
			return nil, "", nil
		}
		if _, err := account.FindOrganization(v.Mine(), next.Organization); err == nil && adopted.Role == "" && !byMachine {
			return nil, "", fmt.Errorf("you already have another organization named %s", next.Organization)
		}
		adopted.Address, adopted.PublicKey, adopted.Validator, adopted.CheckedAt, adopted.Problem = source.Address, source.PublicKey, validator, time.Now().UnixMilli(), ""
		if err := take(&adopted, v.Policies[adopted.ID], signed); err != nil {
			return nil, "", fmt.Errorf("the policy was not taken: %w", err)
		}
		return func(tx *store.Tx) { tx.SaveOrganization(&adopted) }, "Took the policy of " + adopted.Name, nil
	})
	return adopted, err
}

// Invitation is what a person is shown before they join.
type Invitation struct {
	Organization string     `json:"organization"`
	Source       org.Source `json:"source"`
	// Connectors says what the organization would run or reach on this device.
	Connectors []string `json:"connectors"`
	// Provider is where its people sign in, if it has a sign-in of its own.
	Provider string `json:"provider"`
}

// Preview reads an invitation, given as a link, a file's path or its text, and fetches its policy. Nothing is kept.
func (p *Policies) Preview(ctx context.Context, given string) (Invitation, error) {
	data := []byte(given)
	if !strings.Contains(given, "=") {
		var err error
		if data, err = org.ReadFile(p.service.Desk.Folder(given)); err != nil {
			return Invitation{}, err
		}
	}
	source, err := org.ReadInvitation(data)
	if err != nil {
		return Invitation{}, fmt.Errorf("that is not an invitation: %w", err)
	}
	signed, _, err := source.Fetch(ctx, "")
	if err != nil {
		return Invitation{}, fmt.Errorf("the policy could not be fetched: %s", present.Brief(err.Error(), 400))
	}
	policy, _, err := org.Verify(signed, source.PublicKey)
	if err != nil {
		return Invitation{}, fmt.Errorf("the policy was not taken: %w", err)
	}
	invitation := Invitation{policy.Organization, source, []string{}, present.EscapeLine(policy.SignIn.Issuer)}
	for _, c := range policy.Connectors {
		if !c.Disabled {
			invitation.Connectors = append(invitation.Connectors, present.EscapeLine(c.Name+": "+strings.Join(c.Command, " ")+c.URL))
		}
	}
	return invitation, nil
}

// Join pins an organization's key on this device. Unless it has a sign-in of its own, the user becomes a member and switches to it.
func (p *Policies) Join(ctx context.Context, source org.Source) error {
	s := p.service
	if err := s.Gate.Governance().Permits(""); err != nil {
		return err
	}
	o, err := p.adopt(ctx, source, false)
	if err != nil || providerOf(s.Gate.Governance(), o.ID).Issuer != "" {
		return err
	}
	return s.become(true, switched, func(v *gate.Governance) (account.Change, error) {
		return func(tx *store.Tx) {
			if o.Role == "" {
				tx.SetRole(v.User.ID, o.ID, store.Member)
			}
			tx.Switch(v.User.ID, o.ID)
		}, nil
	})
}

// Leave takes the user out of the active organization, which they joined by invitation.
func (p *Policies) Leave() error {
	return p.service.become(true, switched, func(v *gate.Governance) (account.Change, error) {
		if enrolled := v.Enrolled(); v.Organization.PublicKey == "" || v.User.Issuer != "" || enrolled != nil && enrolled.ID == v.Organization.ID {
			return nil, errors.New("only an organization that you joined by invitation can be left")
		}
		return func(tx *store.Tx) { tx.SetRole(v.User.ID, v.Organization.ID, "") }, nil
	})
}

// govern commits the change that prepare returns, unless that is nil, and lets it take effect at once. what is for the log.
func (s *Service) govern(prepare func(*gate.Governance) (change account.Change, what string, err error)) error {
	s.identityMu.Lock()
	defer s.identityMu.Unlock()
	change, what, err := prepare(s.Gate.Governance())
	if change == nil {
		return err
	}
	if err := s.Desk.Govern(what, change); err != nil {
		return err
	}
	return s.settleLocked()
}
