package gate

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"byleave/backend/action"
	"byleave/backend/evidence"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	// mostGathering bounds the gatherings that walk folders and run git at one time.
	mostGathering = 4
	// mostRevisions bounds how often growing stakes replace a card, so that one for a busy folder can be answered.
	mostRevisions = 3
	// restFactor is how much longer a card rests between gatherings than one takes.
	restFactor = 30
)

// refreshEvery is how often, at most, a card's evidence and a session's label are looked at again.
var refreshEvery = 2 * time.Second

// gathered is one look at what a card shows beside the request.
type gathered struct {
	stakes       *action.Stakes
	name, branch string
	took         time.Duration
}

// dossier is a card's evidence. It belongs to the request's goroutine.
type dossier struct {
	inquiry *evidence.Inquiry
	shown   gathered
	// revision counts the times that more came to be at stake than the card had shown.
	revision int
	// One of arriving and due is set: a gathering is under way, or the next one is awaited.
	arriving chan gathered
	due      <-chan time.Time
}

func (r *request) inquire() *evidence.Inquiry {
	parts := make([]*action.Part, len(r.finding.parts))
	for i := range parts {
		parts[i] = &r.finding.parts[i].Part
	}
	return evidence.Plan(parts, r.Action.Cwd)
}

// folder is where the request is made.
func (r *Request) folder() string { return cmp.Or(r.Action.Cwd, r.Caller.Folder) }

// openDossier starts the evidence off with what needs no look at a file.
func (r *request) openDossier() {
	r.inquiry = r.inquire()
	r.shown = gathered{stakes: r.inquiry.Outline(), name: cmp.Or(present.SessionName(r.Caller.Name), r.session.label.get().name)}
}

// gatherLater starts a gathering, which the request's goroutine receives from r.arriving.
func (r *request) gatherLater(ctx context.Context) {
	arriving, inquiry, restorable := make(chan gathered, 1), r.inquiry, r.restorable()
	r.arriving, r.due = arriving, nil
	go func() {
		if !inquiry.Empty() {
			select {
			case r.g.gathering <- struct{}{}:
				defer func() { <-r.g.gathering }()
			case <-ctx.Done():
				return
			}
		}
		arriving <- r.gather(ctx, inquiry, restorable)
	}()
}

// gather may outlive the request, so it reads only what never changes.
func (r *request) gather(ctx context.Context, inquiry *evidence.Inquiry, restorable evidence.Restorable) gathered {
	started := time.Now()
	found := patiently(ctx, r.session.life, r.g, func(blind bool) (found gathered) {
		if blind {
			return gathered{stakes: inquiry.GiveUp(errStalled.Error())}
		}
		defer func() {
			// A repository's odd contents must not stop the gate.
			if recover() != nil {
				found.stakes = inquiry.GiveUp("an internal error occurred")
			}
		}()
		found.name, found.branch = r.session.label.name(&r.Caller), present.BranchName(evidence.Branch(r.folder()))
		found.stakes = inquiry.Gather(ctx, restorable)
		return found
	})
	found.took = time.Since(started)
	return found
}

// note takes in a gathering, and sets the time of the next. The more cards wait, the longer each rests.
func (r *request) note(found gathered) {
	if found.stakes.Outgrows(r.shown.stakes) && r.revision < mostRevisions {
		r.revision++
	}
	found.name = cmp.Or(found.name, r.shown.name)
	r.shown, r.arriving = found, nil
	r.due = time.After(max(refreshEvery, restFactor*found.took) * time.Duration(1+r.g.queue.length()/10))
}

// recheck follows a fresh look at the action, so that an answer is held to what is at stake now.
func (r *request) recheck(ctx context.Context) {
	r.inquiry = r.inquire()
	switch {
	case r.inquiry.Empty() || r.shown.stakes.Pending:
		// Nothing was shown that could have gone stale, and an answer does not wait for evidence.
		r.shown.stakes = r.inquiry.Outline()
		r.gatherLater(ctx)
	default:
		r.note(r.gather(ctx, r.inquiry, r.restorable()))
	}
}

// label tells a session from others. Its fields are fit to show.
type label struct{ name, branch string }

// labeller keeps a session's label, which takes looks at files, at hand.
type labeller struct {
	latest atomic.Pointer[label]
	// heard is the latest request's caller, with the folder where that request was made.
	heard atomic.Pointer[action.Caller]
	// lookedAt is in Unix milliseconds.
	lookedAt atomic.Int64
	read     atomic.Pointer[transcriptName]
}

type transcriptName struct {
	name string
	at   time.Time
}

func (l *labeller) get() label { return *cmp.Or(l.latest.Load(), &label{}) }

// name reads the session's file, unless that was only just done.
func (l *labeller) name(c *action.Caller) string {
	if c.Name != "" || c.Transcript == "" {
		return present.SessionName(c.Name)
	}
	read := l.read.Load()
	if read == nil || read.name == "" || time.Since(read.at) > refreshEvery {
		read = &transcriptName{present.SessionName(evidence.SessionName(c.Transcript)), time.Now()}
		l.read.Store(read)
	}
	return read.name
}

// hear notes where a session's request comes from.
func (g *Gate) hear(s *Session, req *Request) {
	s.label.heard.Store(&action.Caller{Name: req.Caller.Name, Transcript: req.Caller.Transcript, Folder: req.folder()})
	g.relabel(s)
}

// relabel brings a session's label up to date in the background, unless it is fresh.
func (g *Gate) relabel(s *Session) {
	l, now := &s.label, time.Now().UnixMilli()
	last, c := l.lookedAt.Load(), l.heard.Load()
	if c == nil || !s.listed || now-last < refreshEvery.Milliseconds() || !l.lookedAt.CompareAndSwap(last, now) {
		return
	}
	go func() {
		old := l.get()
		next := patiently(s.life, s.life, g, func(blind bool) label {
			if blind {
				return old
			}
			return label{cmp.Or(l.name(c), old.name), present.BranchName(evidence.Branch(c.Folder))}
		})
		if l.latest.Store(&next); next != old {
			// If this fails, the session only has no name once it has ended.
			_ = g.opts.Store.Update(func(tx *store.Tx) { tx.NameSession(s.id, next.name, next.branch) })
			g.opts.Changed.Notify()
		}
	}()
}
