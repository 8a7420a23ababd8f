package gateway

import (
	"crypto/rand"
	"sync"
	"time"

	"byleave/backend/action"
)

// Few HTTP agents say when they are done, and each session may hold servers open.
const (
	idleLimit         = time.Hour
	mostIdlePerHolder = 16
)

// endpoint is a key's holder at an address.
type endpoint struct {
	holder Holder
	only   string
}

type httpSession struct {
	*session
	at     endpoint
	outbox *outbox

	// The fields below are guarded by httpSessions.mu.
	requests  int
	idleSince time.Time
	expiry    *time.Timer
}

// httpSessions holds the open sessions by id. The zero value is ready.
type httpSessions struct {
	mu   sync.Mutex
	byID map[string]*httpSession
}

// start opens a session for a handshake, and returns its id.
func (all *httpSessions) start(g *Gateway, at endpoint) string {
	id := rand.Text()
	all.mu.Lock()
	all.addLocked(g, at, id, false)
	var idle int
	var oldest *httpSession
	for _, s := range all.byID {
		if s.at.holder == at.holder && s.requests == 0 {
			if idle++; oldest == nil || s.idleSince.Before(oldest.idleSince) {
				oldest = s
			}
		}
	}
	all.mu.Unlock()
	if idle > mostIdlePerHolder {
		all.end(func(s *httpSession) bool { return s == oldest && s.requests == 0 })
	}
	return id
}

// stateless returns the id of the one session that an endpoint's stateless requests share.
func (all *httpSessions) stateless(g *Gateway, at endpoint) string {
	// No header can hold this id.
	id := "\x00" + at.holder.ID + "/" + at.only
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID[id] == nil {
		all.addLocked(g, at, id, true)
	}
	return id
}

func (all *httpSessions) addLocked(g *Gateway, at endpoint, id string, stateless bool) {
	s := &httpSession{at: at, outbox: &outbox{stateless: stateless}, idleSince: time.Now()}
	s.session = g.open(s.outbox, action.Caller{Agent: at.holder.Name, Folder: at.holder.Folder}, Selection{Only: at.only})
	s.expiry = time.AfterFunc(idleLimit, func() { all.end(func(other *httpSession) bool { return other == s && s.requests == 0 }) })
	if all.byID == nil {
		all.byID = map[string]*httpSession{}
	}
	all.byID[id] = s
}

// use returns an endpoint's session, or nil, and keeps it from expiring until release.
func (all *httpSessions) use(at endpoint, id string) (_ *httpSession, release func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byID[id]
	if s == nil || s.at != at {
		return nil, nil
	}
	s.requests++
	return s, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if s.requests--; s.requests == 0 && all.byID[id] == s {
			s.idleSince = time.Now()
			s.expiry.Reset(idleLimit)
		}
	}
}

// end closes the sessions that pass a test, which runs with the lock held.
func (all *httpSessions) end(test func(*httpSession) bool) {
	var ended []*httpSession
	all.mu.Lock()
	for id, s := range all.byID {
		if test(s) {
			delete(all.byID, id)
			s.expiry.Stop()
			ended = append(ended, s)
		}
	}
	all.mu.Unlock()
	for _, s := range ended {
		s.close()
	}
}
