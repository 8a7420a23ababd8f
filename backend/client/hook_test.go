package client

import (
	"bufio"
	"bytes"
	"net"
	"reflect"
	"testing"
	"time"
)

func FuzzAHooksCallAndItsAnswerArriveAsTheyWere(f *testing.F) {
	f.Add("/home/a \"b\"\n", "\xff%d", []byte("{}\nhook "))
	f.Fuzz(func(t *testing.T, folder, answer string, input []byte) {
		sent := &HookCall{"claude", folder, answer, time.UnixMilli(5), append([]byte{}, input...)}
		hook, gate := net.Pipe()
		go func() {
			defer gate.Close()
			reader := bufio.NewReader(gate)
			line, _ := reader.ReadBytes('\n')
			if got, err := ReadHook(line, reader); err == nil && IsHook(line) && reflect.DeepEqual(got, sent) {
				_, _ = TellHook(gate, HookWaits, ""), TellHook(gate, HookRefused, answer)
			}
		}()
		waits := 0
		word, text, err := (&Conn{hook, bufio.NewReader(hook)}).Hook(sent, func() { waits++ })
		if word != HookRefused || text != answer || waits != 1 {
			t.Errorf("got %s %q after %d waits: %v", word, text, waits, err)
		}
		if call, err := ReadHook(input, bufio.NewReader(bytes.NewReader(input))); err == nil && len(call.Input) > len(input) {
			t.Errorf("%q was read as %+v", input, call)
		}
	})
}
