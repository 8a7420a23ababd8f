package network

import (
	"bufio"
	"os"
	"strconv"
	"strings"
)

// Listening returns the TCP ports that this process's network listens at. It is nil where that cannot be told.
func Listening() map[int]bool {
	var ports map[int]bool
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		file, err := os.Open(table)
		if err != nil {
			continue
		}
		if ports == nil {
			ports = map[int]bool{}
		}
		rows := bufio.NewScanner(file)
		// After the heading, the kernel lists all listeners first.
		for rows.Scan(); rows.Scan(); {
			fields := strings.Fields(rows.Text())
			if len(fields) < 4 || fields[3] != "0A" {
				break
			}
			_, hex, _ := strings.Cut(fields[1], ":")
			port, _ := strconv.ParseUint(hex, 16, 16) // nothing listens at 0
			ports[int(port)] = true
		}
		_ = file.Close()
	}
	return ports
}

func mayListen(port int) bool {
	ports := Listening()
	return ports == nil || ports[port]
}
