package socket

import (
	"fmt"
	"net"

	"github.com/Microsoft/go-winio"

	"byleave/backend/client"
)

// Listen opens a data folder's pipe, which only this OS user can open.
func Listen(folder string) (net.Listener, error) {
	me, err := client.UserSID()
	if err != nil {
		return nil, err
	}
	// Message mode lets a client close its writing end alone.
	return winio.ListenPipe(client.PipeName(folder), &winio.PipeConfig{
		SecurityDescriptor: fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", me), MessageMode: true,
	})
}

// samePerson is always true, as the pipe's access list has already checked.
func samePerson(net.Conn) bool { return true }
