package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/client"
	"byleave/backend/connector"
	"byleave/backend/rpc"
)

// linkIdle is how long a server keeps its state between a conversation's calls.
const linkIdle = 10 * time.Minute

// links gives each chat and each routine a server session of its own.
type links struct {
	mu   sync.Mutex
	open map[linkKey]*sharedLink
}

type linkKey struct {
	connector *connector.Connector
	owner     string
}

type sharedLink struct {
	*connector.Link
	// users counts the calls under way or lately ended.
	users int
}

func (l *links) use(c *connector.Connector, job *Job) (_ *connector.Link, done func()) {
	key := linkKey{c, cmp.Or(job.Conversation.RoutineID, job.Conversation.ID)}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open = map[linkKey]*sharedLink{}
	}
	if l.open[key] == nil {
		l.open[key] = &sharedLink{Link: c.Open(clientOf(job))}
	}
	link := l.open[key]
	link.users++
	return link.Link, func() {
		time.AfterFunc(linkIdle, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			if link.users--; link.users == 0 {
				delete(l.open, key)
				link.Close()
			}
		})
	}
}

func clientOf(job *Job) *connector.Client {
	return &connector.Client{
		Caller: job.Caller(), Version: rpc.Handshakes[0], Capabilities: json.RawMessage(`{}`),
		Info:   rpc.Encode(map[string]string{"name": "byleave-assistant", "version": client.Version}),
		Notify: func(context.Context, string, json.RawMessage) {},
		Call: func(_ context.Context, method string, _ json.RawMessage) (json.RawMessage, error) {
			return nil, rpc.Errorf(jsonrpc.CodeMethodNotFound, "Byleave's assistant does not answer %s", method)
		},
	}
}
