package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"byleave/backend/rpc"
)

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// carrier is a client's call that is under way. Over HTTP, what the server sends
// meanwhile must travel in that call's response, which its context leads to.
type carrier struct {
	ctx  context.Context
	meta rpc.Object
}

func (l *Link) carry(ctx context.Context, params rpc.Object) (done func()) {
	c := &carrier{context.WithoutCancel(ctx), params.Meta()}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.carriers = append(l.carriers, c)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.carriers = slices.DeleteFunc(l.carriers, func(other *carrier) bool { return other == c })
	}
}

// carrier returns the call with this progress token, or with none given, the latest. Failing that, it returns an empty one.
func (l *Link) carrier(progressToken json.RawMessage) *carrier {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range slices.Backward(l.carriers) {
		if progressToken == nil || bytes.Equal(c.meta.Get("progressToken"), progressToken) {
			return c
		}
	}
	return &carrier{ctx: l.life}
}

// pass gives the client a server's notification.
func (l *Link) pass(method string, params json.RawMessage) {
	members := rpc.ObjectOf(params)
	c := l.carrier(members.Get("progressToken"))
	if method == "notifications/message" && l.client.Version == rpc.Stateless {
		// A stateless client hears only the log that a request asked for.
		wanted := slices.Index(logLevels, c.meta.Text(mcp.MetaKeyLogLevel))
		if wanted < 0 || slices.Index(logLevels, members.Text("level")) < wanted {
			return
		}
	}
	l.client.Notify(c.ctx, method, params)
}
