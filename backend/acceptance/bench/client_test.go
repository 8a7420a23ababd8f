//go:build bench

package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
	"byleave/backend/rpc"
)

// reply is stamped when its last byte was read, so that reading it is no part of a latency.
type reply struct {
	ID     int64
	Result struct {
		Content []struct{ Text string }
		Tools   []struct{}
	}
	at time.Time
}

func parseReply(data []byte) (r reply) {
	r.at = time.Now()
	_ = json.Unmarshal(data, &r) // every caller checks the result
	return r
}

// mcpClient sends a message and, unless its id is 0, waits for the reply.
type mcpClient struct {
	b      *testing.B
	name   string
	send   func(id int64, message []byte) reply
	lastID atomic.Int64
}

func overStdio(b *testing.B, name string, cmd *exec.Cmd) *mcpClient {
	input, err := cmd.StdinPipe()
	rig.Must(b, err)
	output, theirs, err := os.Pipe()
	rig.Must(b, err)
	defer theirs.Close()
	cmd.Stdout = theirs
	rig.Spawn(b, cmd)
	var waiting sync.Map
	go func() {
		defer output.Close()
		for lines := bufio.NewReaderSize(output, 1<<16); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			r := parseReply(line)
			if replied, ok := waiting.LoadAndDelete(r.ID); ok {
				replied.(chan reply) <- r
			}
		}
	}()
	return (&mcpClient{b: b, name: name, send: func(id int64, message []byte) reply {
		replied := make(chan reply, 1)
		if id != 0 {
			waiting.Store(id, replied)
		}
		if _, err := input.Write(message); err != nil || id == 0 {
			return reply{}
		}
		return <-replied
	}}).greet()
}

func overHTTP(b *testing.B, name, address, key string) *mcpClient {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + key}}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: inFlight}}
	return (&mcpClient{b: b, name: name, send: func(id int64, message []byte) reply {
		request, _ := http.NewRequest(http.MethodPost, address, bytes.NewReader(message))
		request.Header = header.Clone()
		response, err := client.Do(request)
		if err != nil {
			return reply{}
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		if session := response.Header.Get(rpc.HeaderSession); id == 1 && session != "" {
			header.Set(rpc.HeaderSession, session)
		}
		return parseReply(body[max(0, bytes.IndexByte(body, '{')):])
	}}).greet()
}

func (c *mcpClient) greet() *mcpClient {
	c.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	c.send(0, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return c
}

func (c *mcpClient) request(method, params string) (_ reply, milliseconds float64) {
	id := c.lastID.Add(1)
	message := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
	began := time.Now()
	r := c.send(id, message)
	return r, r.at.Sub(began).Seconds() * 1000
}

// echo times a call whose payload is its own, and checks that the payload comes back.
func (c *mcpClient) echo(size int) (milliseconds float64) {
	payload := (fmt.Sprintf("call %d ", c.lastID.Load()) + prose(size))[:size]
	r, took := c.request("tools/call", `{"name":"get_echo","arguments":{"payload":"`+payload+`"}}`)
	if len(r.Result.Content) != 1 || !strings.Contains(r.Result.Content[0].Text, payload) {
		c.b.Errorf("%s: the reply is no echo: %.200v", c.name, r.Result.Content)
	}
	return took
}
