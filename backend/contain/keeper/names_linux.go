package keeper

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// The sandbox gives each name an address of its own from the range kept for benchmarks, and
// so knows which name a connection is for, even from a program that ignores proxy variables.
var (
	nameRange  = netip.MustParsePrefix("198.18.0.0/15")
	nameServer = netip.MustParseAddrPort("198.18.0.1:53")
	// Proxy stands for the gate's proxy.
	Proxy = netip.MustParseAddrPort("198.18.0.1:3128")
)

// standIn returns what the sandbox shows in place of the system's files about names.
func standIn(name string) (string, bool) {
	switch name {
	case "/etc/resolv.conf":
		return "nameserver " + nameServer.Addr().String() + "\noptions use-vc\n", true
	case "/etc/hosts":
		text, _ := os.ReadFile(name) // localhost is answered in any case
		var local strings.Builder
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 1 && net.ParseIP(fields[0]).IsLoopback() {
				local.WriteString(line)
			}
		}
		return local.String(), true
	}
	return "", false
}

type names struct {
	mu        sync.Mutex
	last      netip.Addr
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
}

func (n *names) address(host string) netip.Addr {
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.hosts == nil {
		n.last, n.addresses, n.hosts = nameServer.Addr(), map[string]netip.Addr{}, map[netip.Addr]string{}
	}
	if _, known := n.addresses[host]; !known && nameRange.Contains(n.last.Next()) {
		n.last = n.last.Next()
		n.addresses[host], n.hosts[n.last] = n.last, host
	}
	return n.addresses[host]
}

// host returns the name that an address was given for, or else the address.
func (n *names) host(address netip.Addr) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if host, known := n.hosts[address]; known {
		return host
	}
	return address.String()
}

// serve answers DNS over TCP. Nothing is looked up outside.
func (n *names) serve(conn net.Conn) {
	defer conn.Close()
	for {
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		var m dnsmessage.Message
		packet := make([]byte, size)
		if _, err := io.ReadFull(conn, packet); err != nil || m.Unpack(packet) != nil || len(m.Questions) != 1 {
			return
		}
		m.Response, m.RecursionAvailable, m.Answers, m.Authorities, m.Additionals = true, true, nil, nil, nil
		if question := m.Questions[0]; question.Type == dnsmessage.TypeA {
			if address := n.address(strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))); address.IsValid() {
				m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class, TTL: 3600}, Body: &dnsmessage.AResource{A: address.As4()}}}
			}
		}
		packet, err := m.Pack()
		if err == nil {
			_, err = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...))
		}
		if err != nil {
			return
		}
	}
}
