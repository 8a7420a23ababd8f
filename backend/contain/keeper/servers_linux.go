package keeper

import (
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"byleave/backend/contain/network"
)

// sweepEvery is how soon a port is given back to the machine after its server has closed it.
const sweepEvery = 250 * time.Millisecond

// servers are the ports that the session listens at.
type servers struct {
	mu       sync.Mutex
	ports    map[uint16]netip.AddrPort
	sweeping bool
}

func (s *servers) has(to netip.AddrPort) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, open := s.ports[to.Port()]
	return open && (to.Addr().IsLoopback() || to.Addr().IsUnspecified())
}

func (s *servers) open(k *keeper, fd, backlog int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := unix.Listen(fd, backlog); err != nil {
		return err
	}
	var at netip.AddrPort
	switch name, _ := unix.Getsockname(fd); name := name.(type) {
	case *unix.SockaddrInet4:
		at = netip.AddrPortFrom(netip.AddrFrom4(name.Addr), uint16(name.Port))
	case *unix.SockaddrInet6:
		at = netip.AddrPortFrom(netip.AddrFrom16(name.Addr).Unmap(), uint16(name.Port))
	}
	if s.ports == nil {
		s.ports = map[uint16]netip.AddrPort{}
	}
	s.ports[at.Port()] = at
	k.tell(&Message{Kind: Opened, Address: at})
	if !s.sweeping {
		s.sweeping = true
		go s.sweep(k)
	}
	return nil
}

func (s *servers) sweep(k *keeper) {
	for more := true; more; {
		time.Sleep(sweepEvery)
		s.mu.Lock()
		listening := network.Listening()
		for port, at := range s.ports {
			if !listening[int(port)] {
				delete(s.ports, port)
				k.tell(&Message{Kind: Closed, Address: at})
			}
		}
		more = len(s.ports) > 0
		s.sweeping = more
		s.mu.Unlock()
	}
}

// visit joins a connection from outside to one of the session's servers.
func visit(file *os.File, server netip.AddrPort) {
	outer, err := net.FileConn(file)
	if err != nil {
		return
	}
	go func() {
		inner, err := net.DialTimeout("tcp", server.String(), time.Minute)
		if err != nil {
			_ = outer.Close()
			return
		}
		network.Splice(inner, outer)
	}()
}
