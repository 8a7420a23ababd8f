package routine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	heldFor = 7 * 24 * time.Hour
	// mostHeld keeps one frequent routine from burying every other card.
	mostHeld = 50

	vaultPrefix = "held-"
)

// hold keeps a call for the person. Follow hears of the change, and raises its card.
func (rs *Routines) hold(who judge.Identity, routineID, runID string, call *store.Message) error {
	held, err := rs.Runner.Store.HeldCalls(who)
	if err != nil || rs.Runner.Who().User != who.User {
		return err
	}
	others := slices.DeleteFunc(held, func(h store.HeldCall) bool { return h.RoutineID != routineID })
	kept := store.HeldCall{RunID: runID, Seq: call.Seq, Until: time.Now().Add(heldFor).UnixMilli()}
	if len(others) >= mostHeld {
		err = errors.New("too many of this routine's calls already wait for one")
	} else if strings.Contains(present.Redact(call.Arguments), present.Redacted) {
		if err = rs.Runner.Models.Vault.Put(vaultID(kept), []byte(call.Arguments)); err != nil {
			err = fmt.Errorf("its arguments could not be kept: %w", err)
		}
	}
	return rs.Runner.Save(func(tx *store.Tx) {
		if err == nil {
			tx.Hold(kept)
			return
		}
		call.Status, call.Text = store.Failed, fmt.Sprintf("It needs the user's answer, and %v. It did not run.", err)
		tx.UpdateCall(runID, call)
	})
}

// vaultID names a held call's exact arguments, which are in the vault if the stored ones are redacted.
func vaultID(held store.HeldCall) string {
	return fmt.Sprintf("%s%d_%s", vaultPrefix, held.Seq, held.RunID)
}

// eraseUnheld erases the arguments of calls that are no longer held. It goes by what the vault
// has, since a sign-out in another program or a crash ends a call without a word to this one.
func (rs *Routines) eraseUnheld() error {
	vault := rs.Runner.Models.Vault
	ids, err := vault.IDs(vaultPrefix)
	for _, id := range ids {
		var held store.HeldCall
		if _, err := fmt.Sscanf(id, vaultPrefix+"%d_%s", &held.Seq, &held.RunID); err != nil || uuid.Validate(held.RunID) != nil {
			// A file that is still being written.
			continue
		}
		from, err := rs.Runner.Store.Outline(held.RunID, int(held.Seq))
		if err != nil {
			return err
		}
		if len(from) == 0 || from[0].Status != string(action.Held) {
			// A locked keyring must not hold up the schedule.
			rs.waiting.Go(func() {
				if err := vault.Delete(id); err != nil {
					log.Print("a held call's arguments: ", err)
				}
			})
		}
	}
	return err
}

// raiseHeld gives a card to each held call that has none, as after a restart or a switch back.
func (rs *Routines) raiseHeld(ctx context.Context) error {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.raised == nil {
		rs.raised = map[store.HeldCall]func(error){}
	}
	state := rs.Rules.Current()
	who := state.Who
	all, err := rs.Runner.Store.HeldCalls(who)
	// While everything is refused, a held call would be too, and so be lost.
	if state.Obstacle != "" {
		return err
	}
	for _, held := range all {
		if rs.raised[held] != nil {
			continue
		}
		ctx, withdraw := context.WithCancelCause(ctx)
		rs.raised[held] = withdraw
		rs.waiting.Go(func() {
			defer withdraw(nil)
			if err := rs.await(ctx, who, held); err != nil {
				// It stays marked as raised, so that it is not asked about again and again.
				log.Print("a held call: ", err)
				return
			}
			rs.mu.Lock()
			defer rs.mu.Unlock()
			delete(rs.raised, held)
			rs.Runner.Changed.Notify()
		})
	}
	return err
}

// await makes a held call with a card, and stores how it ended.
func (rs *Routines) await(ctx context.Context, who judge.Identity, held store.HeldCall) error {
	r, routineErr := rs.Runner.Store.Routine(who, held.RoutineID)
	call, callErr := rs.Runner.Store.Message(held.RunID, held.Seq)
	list, listErr := listOf(r.Writes)
	if err := errors.Join(routineErr, callErr, listErr); err != nil {
		return err
	}
	job := rs.job(who, &r, held.RunID)
	// Its card outlives the run, so it has a session of its own.
	caller := job.Caller()
	caller.Session += "/" + strconv.FormatInt(held.Seq, 10)
	// This ends before the session and the connector do, in whichever order.
	signIn := rs.Rules.Latest().Life()
	session, err := rs.Desk.Host(who, caller, gate.Hosting{Routine: list, Mode: rs.Rules.OwnMode(r.Folder), HeldUntil: time.UnixMilli(held.Until)})
	if job.Session = session; err != nil {
		return nil //nolint:nilerr // Its user has left, so it stays held.
	}
	defer session.End()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	context.AfterFunc(session.Life(), func() { stop(context.Cause(session.Life())) })
	save := func(tx *store.Tx) {
		tx.Unhold(held)
		tx.UpdateCall(held.RunID, assistant.Redacted(&call))
	}
	if strings.Contains(call.Arguments, present.Redacted) {
		exact, err := rs.Runner.Models.Vault.Get(vaultID(held))
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // it stays held, as when nobody answers
		case err == nil:
			call.Arguments = string(exact)
		case errors.Is(err, fs.ErrNotExist) || time.Now().UnixMilli() > held.Until:
			call.Status, call.Text = store.Failed, "Its arguments could not be read back, so it did not run."
			return rs.Runner.Save(save)
		default:
			call.Text = fmt.Sprintf("It has not run, and gets its card when Byleave next starts. Its arguments could not be read: %v.", err)
			return errors.Join(err, rs.Runner.Save(func(tx *store.Tx) { tx.UpdateCall(held.RunID, &call) }))
		}
	}
	claimed := false
	rs.Runner.Call(ctx, &job, &call, func() error {
		call.Status = store.Running
		err := rs.Runner.Save(save)
		claimed = claimed || err == nil
		return err
	})
	if claimed || ctx.Err() == nil && signIn.Err() == nil && session.Life().Err() == nil {
		return rs.Runner.Save(save)
	}
	// Nobody answered, so it stays held until its organization is next active.
	return nil
}
