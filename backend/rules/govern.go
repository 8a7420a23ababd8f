package rules

import (
	"errors"

	"byleave/backend/org"
	"byleave/backend/store"
)

// Governance returns what the machine and the organizations now lay down.
func (b *Book) Governance() *org.Governance { return b.Current().Governance }

// Govern commits the change of accounts or policies that prepare returns, unless it writes nothing.
// prepare holds no lock, so it may be slow. It is called again if what it saw has changed meanwhile.
func (b *Book) Govern(prepare func(*org.Governance) (store.Change, error)) error {
	changed, err := b.govern(prepare)
	if changed {
		err = errors.Join(err, b.Settle())
	}
	return err
}

// Settle takes the user into the organization that has enrolled the device, and lets the connectors follow.
func (b *Book) Settle() error {
	_, err := b.govern(func(v *org.Governance) (store.Change, error) { return v.Enrolment(), nil })
	if b.AfterGovern != nil {
		err = errors.Join(err, b.AfterGovern())
	}
	return err
}

func (b *Book) govern(prepare func(*org.Governance) (store.Change, error)) (tried bool, _ error) {
	for {
		v := b.Governance()
		change, err := prepare(v)
		if err != nil || change.Write == nil {
			return false, err
		}
		b.mu.Lock()
		s := b.state.Load()
		if s.Governance == v {
			defer b.mu.Unlock()
			return true, b.commit(s, change)
		}
		b.mu.Unlock()
	}
}
