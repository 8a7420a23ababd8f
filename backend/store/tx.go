package store

import (
	"context"
	"database/sql"
)

// The actors that are no agent, connector or organization.
const (
	ByPerson = "person"
	ByGate   = "Byleave"
)

// Change is a change of rules, modes, accounts or connectors, with what the log is to say of it.
type Change struct {
	// By names who made it: ByPerson, ByGate, or an agent, connector or organization.
	By string
	// What is empty only for bookkeeping that changes no decision, such as when a policy was last fetched.
	What string
	// Cause completes "because …", for the cards and sessions that end if this changes who is signed in, or where.
	Cause string
	Write func(*Tx)
}

// Touched says what a transaction has written, so that only that need be read again.
type Touched struct {
	// Accounts covers who is signed in, their organizations and those policies.
	Accounts, Rules bool
	// Forgot is set once a choice is removed. Chosen holds those that are added.
	Forgot bool
	Chosen []Choice
}

// Tx is a transaction. The first error sticks: later calls do nothing, and Update returns it.
type Tx struct {
	Touched
	store     *Store
	err       error
	committed func()
}

// Exec runs a statement.
func (tx *Tx) Exec(query string, args ...any) {
	if tx.err == nil {
		_, tx.err = tx.store.writer.ExecContext(context.Background(), query, args...)
	}
}

// Prepare readies a statement for Tx.Run.
func (s *Store) Prepare(query string) (*sql.Stmt, error) {
	return s.writer.PrepareContext(context.Background(), query)
}

// Run runs a prepared statement.
func (tx *Tx) Run(statement *sql.Stmt, args ...any) {
	if tx.err == nil {
		_, tx.err = statement.Exec(args...)
	}
}

// OnCommit has then run once the transaction is committed, before the next can begin.
func (tx *Tx) OnCommit(then func()) { tx.committed = then }

func (tx *Tx) end() error {
	if tx.err == nil && tx.committed != nil {
		tx.committed()
	}
	return tx.err
}

// Update makes all of a change or none of it, and returns once it is on the disk.
func (s *Store) Update(change func(*Tx)) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	ctx := context.Background()
	if _, err := s.writer.ExecContext(ctx, "PRAGMA synchronous = FULL"); err != nil {
		return err
	}
	// If this fails, later commits are only slower.
	defer s.writer.ExecContext(ctx, "PRAGMA synchronous = NORMAL") //nolint:errcheck
	return s.transact(change)
}

// UpdateUnsynced is Update for what need only survive a crash of the gate.
func (s *Store) UpdateUnsynced(change func(*Tx)) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	return s.transact(change)
}

// UpdateOnce is UpdateUnsynced for one statement, which is its own transaction.
func (s *Store) UpdateOnce(statement func(*Tx)) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	tx := Tx{store: s}
	statement(&tx)
	return tx.end()
}

// transact needs writeMu.
func (s *Store) transact(change func(*Tx)) error {
	tx := &Tx{store: s}
	tx.Exec("BEGIN IMMEDIATE")
	change(tx)
	if tx.Exec("COMMIT"); tx.err != nil {
		// SQLite has often rolled back already, and then refuses to again.
		_, _ = s.writer.ExecContext(context.Background(), "ROLLBACK")
	}
	return tx.end()
}
