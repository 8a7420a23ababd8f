package socket

import "net"

// peerProcess names no process on Windows, where the hook alone notices that its agent has gone.
func peerProcess(net.Conn) int { return 0 }
