package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/connector"
	"byleave/backend/rpc"
)

const toolsChanged = "notifications/tools/list_changed"

// bareSession has no connectors. It keeps what is sent to its agent, and runs onGather whenever a list is gathered.
type bareSession struct {
	*session
	connector.Directory
	onGather func()

	heardMu sync.Mutex
	heard   []string
}

func newBareSession(t *testing.T, version string) *bareSession {
	b := &bareSession{onGather: func() {}}
	b.session = &session{gateway: &Gateway{Connectors: b}, client: &connector.Client{}, recheck: make(chan struct{}, 1), left: t.Context()}
	b.peer = rpc.NewPeer(b, b.session)
	b.introduce(version, nil, nil)
	return b
}

func (b *bareSession) All() []*connector.Connector {
	b.onGather()
	return nil
}

func (b *bareSession) Write(_ context.Context, message jsonrpc.Message) error {
	b.heardMu.Lock()
	defer b.heardMu.Unlock()
	b.heard = append(b.heard, message.(*jsonrpc.Request).Method)
	return nil
}

func (b *bareSession) wantHeard(t *testing.T, want ...string) {
	t.Helper()
	synctest.Wait()
	b.heardMu.Lock()
	defer b.heardMu.Unlock()
	if !slices.Equal(b.heard, want) {
		t.Errorf("the agent heard %q, want %q", b.heard, want)
	}
	b.heard = nil
}

// outdate makes the list that the agent knows differ from the next one gathered.
func (b *bareSession) outdate() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shown = &toolList{definitions: json.RawMessage(`[{"name":"gone"}]`)}
}

func (b *bareSession) subscribeTo(t *testing.T, flag string) {
	go func() {
		if _, err := b.listen(t.Context(), rpc.IDOf([]byte("1")), rpc.ObjectOf([]byte(`{"notifications":{"`+flag+`":true}}`))); err != nil {
			t.Error(err)
		}
	}()
}

const acknowledged = "notifications/subscriptions/acknowledged"

func TestASubscriberHearsOfAChangeThatCameBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBareSession(t, rpc.Stateless)
		b.subscribeTo(t, "resourcesListChanged")
		b.wantHeard(t, acknowledged)

		b.outdate()
		b.subscribeTo(t, "toolsListChanged")
		b.wantHeard(t, acknowledged, toolsChanged)

		b.notify(t.Context(), "notifications/prompts/list_changed", nil)
		b.subscribeTo(t, "promptsListChanged")
		b.wantHeard(t, acknowledged, "notifications/prompts/list_changed")
	})
}

func TestOneAgentsListHidesNoChangeFromOthersInItsSession(t *testing.T) {
	for version, want := range map[string][]string{rpc.Stateless: {toolsChanged}, rpc.Handshakes[0]: nil} {
		synctest.Test(t, func(t *testing.T) {
			b := newBareSession(t, version)
			b.subscribeTo(t, "toolsListChanged")
			b.wantHeard(t, acknowledged)
			b.outdate()
			if _, err := b.listTools(t.Context()); err != nil {
				t.Fatal(err)
			}
			b.wantHeard(t, want...)
		})
	}
}

func TestAChangeWhileAListIsGatheredIsLookedAtAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBareSession(t, rpc.Handshakes[0])
		changed := make(chan struct{})
		defer close(changed)
		go b.watchTools(changed)
		b.onGather = func() {
			b.onGather = b.outdate
			changed <- struct{}{}
			synctest.Wait()
		}
		if _, err := b.listTools(t.Context()); err != nil {
			t.Fatal(err)
		}
		b.wantHeard(t, toolsChanged)
	})
}
