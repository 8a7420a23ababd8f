package faults

import (
	"fmt"
	"os"
	"testing"

	"byleave/backend/action"
	"byleave/backend/client"

	"byleave/backend/acceptance/rig"
)

func TestAnAgentThatFloodsAndNeverReadsHoldsUpNoOther(t *testing.T) {
	m := rig.New(t).Start()
	m.AddConnector("echo", "--", m.Bin+"/echoserver")
	deaf := m.Command("mcp", "echo")
	input, err := deaf.StdinPipe()
	rig.Must(t, err)
	unread, output, err := os.Pipe()
	rig.Must(t, err)
	defer unread.Close()
	defer output.Close()
	deaf.Stdout = output
	flooder := rig.Spawn(t, deaf)
	go func() {
		fmt.Fprint(input, handshake)
		for i := 0; ; i++ {
			if _, err := fmt.Fprintf(input, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get_echo","arguments":{"bytes":2000}}}`+"\n", i); err != nil {
				return
			}
		}
	}()
	rig.Eventually(t, "the flood", func() bool {
		latest, _ := m.Activity.Latest(client.Filter{}, 1)
		return latest[0].Seq > 4000
	})

	other := m.Agent("echo")
	other.Succeeds(other.Call("get_echo", `{}`))
	write := other.Call("create_item", `{}`)
	m.Answer(action.AnswerOnce)
	other.Succeeds(write)
	m.Byleave("run", "--", "ls").Exits(0)
	flooder.Kill()
}
