// Command echoserver is an MCP server for tests and benchmarks. Its tools return
// their arguments byte for byte, and misbehave when the arguments say so.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"
)

const defaultTools = `[
	{"name":"get_echo","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
	{"name":"create_item","inputSchema":{"type":"object"}},
	{"name":"delete_item","inputSchema":{"type":"object"}}
]`

var (
	toolsFile = flag.String("tools", "", "read the list of tools from this file each time")
	pageSize  = flag.Int("page", 2, "list this many of them at a time")
	heardFile = flag.String("heard", "", "append each line received to this file")
	touchy    = flag.Bool("touchy", false, "exit on any request that comes before initialize")

	output   sync.Mutex
	sleeping sync.Map
)

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Cursor    int `json:",string"`
		Arguments json.RawMessage
		RequestID json.RawMessage
	}
}

func main() {
	flag.Parse()
	heard, err := os.OpenFile(cmp.Or(*heardFile, os.DevNull), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	for input := bufio.NewReaderSize(os.Stdin, 1<<16); ; *touchy = false {
		line, err := input.ReadBytes('\n')
		if err != nil {
			return
		}
		var r request
		if _, err = heard.Write(line); err == nil {
			err = json.Unmarshal(line, &r)
		}
		if err != nil || *touchy && r.Method != "initialize" {
			log.Fatal("cannot take this request: ", err)
		}
		serve(&r)
	}
}

func serve(r *request) {
	switch r.Method {
	case "initialize":
		reply(r, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}}`)
	case "tools/list":
		reply(r, page(r.Params.Cursor))
	case "tools/call":
		call(r)
	case "notifications/cancelled":
		sleeping.Delete(string(r.Params.RequestID))
	default:
		if r.ID != nil && r.Method != "" {
			send(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"method not found"}}`, r.ID)
		}
	}
}

func page(start int) string {
	if *toolsFile == "" {
		return `{"tools":` + strings.Join(strings.Fields(defaultTools), "") + `}`
	}
	var tools []json.RawMessage
	data, err := os.ReadFile(*toolsFile)
	if err != nil || json.Unmarshal(data, &tools) != nil {
		log.Fatal("cannot read ", *toolsFile)
	}
	end, next := min(start+*pageSize, len(tools)), ""
	if end < len(tools) {
		next = fmt.Sprintf(`,"nextCursor":"%d"`, end)
	}
	listed, _ := json.Marshal(tools[start:end])
	return fmt.Sprintf(`{"tools":%s%s}`, listed, next)
}

func call(r *request) {
	var fault struct {
		SleepMS, Bytes int
		Exit, Announce bool
		Variable       string
		Result         json.RawMessage
	}
	_ = json.Unmarshal(r.Params.Arguments, &fault) // other arguments are simply echoed
	answer := func() {
		text := string(r.Params.Arguments)
		switch {
		case fault.Exit:
			log.Fatal("exiting as asked")
		case fault.Announce:
			send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		case fault.Result != nil:
			reply(r, string(fault.Result))
			return
		case fault.Variable == "pid":
			text = fmt.Sprint(os.Getpid())
		case fault.Variable != "":
			text = os.Getenv(fault.Variable)
		case fault.Bytes > 0:
			text = strings.Repeat("x", fault.Bytes)
		}
		quoted, _ := json.Marshal(text)
		reply(r, `{"content":[{"type":"text","text":`+string(quoted)+`}]}`)
	}
	if fault.SleepMS == 0 {
		answer()
		return
	}
	sleeping.Store(string(r.ID), nil)
	time.AfterFunc(time.Duration(fault.SleepMS)*time.Millisecond, func() {
		if _, wanted := sleeping.LoadAndDelete(string(r.ID)); wanted {
			answer()
		}
	})
}

func reply(r *request, result string) { send(`{"jsonrpc":"2.0","id":%s,"result":%s}`, r.ID, result) }

func send(format string, args ...any) {
	output.Lock()
	defer output.Unlock()
	fmt.Printf(format+"\n", args...)
}
