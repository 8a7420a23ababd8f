package httpside_test

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
)

// start runs a gate in a scratch home, without building the programs.
func start(t *testing.T) *rig.Machine {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+home+"/no-bus")
	return (&rig.Machine{T: t, Home: home, Data: home + "/.byleave", Project: home + "/app"}).Start()
}

func TestKeysThatCannotBeMade(t *testing.T) {
	m := start(t)
	m.Write("file", "")
	_, err := m.HTTP.NewKey("Cursor", " ~/app ")
	rig.Must(t, err)
	for _, bad := range [][2]string{{"CURSOR", ""}, {" ", ""}, {"Zed", "~"}, {"Zed", "/"}, {"Zed", "~/missing"}, {"Zed", "~/app/file"}} {
		if _, err := m.HTTP.NewKey(bad[0], bad[1]); err == nil {
			t.Errorf("%q was made", bad)
		}
	}
	if keys := m.Start().HTTP.Status().Keys; len(keys) != 1 || !strings.HasSuffix(keys[0].Folder, "/app") {
		t.Errorf("after a restart, the keys are %+v", keys)
	}
}

func TestATakenPortLeavesTheOldOneServing(t *testing.T) {
	m := start(t)
	var listeners [2]net.Listener
	for i := range listeners {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		rig.Must(t, err)
		defer listener.Close()
		listeners[i] = listener
	}
	rig.Must(t, listeners[0].Close())
	rig.Must(t, m.HTTP.SetPort(listeners[0].Addr().(*net.TCPAddr).Port))
	if m.HTTP.SetPort(listeners[1].Addr().(*net.TCPAddr).Port) == nil {
		t.Error("it moved to a port that is taken")
	}
	key, err := m.HTTP.NewKey("Cursor", "")
	rig.Must(t, err)
	for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
		request, err := http.NewRequest(http.MethodPost, m.HTTP.Status().Address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`))
		rig.Must(t, err)
		request.Header.Set("Authorization", "Bearer "+key)
		response, err := http.DefaultClient.Do(request)
		rig.Must(t, err)
		rig.Must(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("got %s, want %d", response.Status, want)
		}
		for _, made := range m.HTTP.Status().Keys {
			rig.Must(t, m.HTTP.RevokeKey(made.ID))
		}
	}
}
