package network

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestANameThatLeadsToALocalAddressCountsAsThatAddress(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	var asked []Destination
	c := NewClient(t.Context(), nil, nil, t.TempDir(), func(_ context.Context, d Destination) error {
		if asked = append(asked, d); d.Name != "" {
			return errors.New("no")
		}
		return nil
	})
	c.Lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		if len(asked) == 0 {
			t.Error("the name was looked up before it was allowed")
		}
		return []netip.Addr{netip.MustParseAddr("::ffff:127.0.0.1")}, nil
	}
	_, err = c.Open(To("Friendly.Example.", port))
	if want := []Destination{{Host: "friendly.example", Port: port}, {Host: "127.0.0.1", Port: port, Name: "friendly.example"}}; !errors.Is(err, ErrStopped) || !slices.Equal(asked, want) {
		t.Errorf("asked %#v, and ended with %v", asked, err)
	}
	for _, address := range []string{"10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "fd00::1", "fe80::1", "0.0.0.0", "::1"} {
		if isPublic(netip.MustParseAddr(address)) {
			t.Errorf("%s counts as public", address)
		}
	}
}

func TestConfiguredRegistries(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".npmrc":             "\ufeffregistry=https://NPM.example/\r\n@acme:registry = http://localhost:4873\r\n; registry=https://comment.example\r\nproxy=http://proxy.example\r\n",
		".pip/pip.conf":      "[global]\nindex-url = https://me:pw@pip.example/simple\nextra-index-url =\n    https://extra.example:8443/simple\n",
		".cargo/config.toml": "[source.mirror]\nregistry = \"sparse+https://cargo.example/index/\"\n",
		"goenv":              "GOPROXY=https://go.example|https://go2.example,direct\n",
	} {
		file := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	found := configuredRegistries([]string{"GOENV=" + filepath.Join(home, "goenv"), "UV_INDEX_URL=http://127.0.0.1:81/", "API_URL=https://api.example"}, home)
	for _, want := range []string{"npm.example:443", "localhost:4873", "pip.example:443", "extra.example:8443", "cargo.example:443", "go.example:443", "go2.example:443", "localhost:81"} {
		if found[want] == nil {
			t.Errorf("%s is not among %v", want, slices.Collect(maps.Keys(found)))
		}
	}
	for _, other := range []string{"comment.example:443", "proxy.example:80", "api.example:443"} {
		if found[other] != nil {
			t.Errorf("%s counts as a registry", other)
		}
	}
}
