package client

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// PipeName returns the name of a data folder's pipe.
func PipeName(folder string) string {
	return fmt.Sprintf(`\\.\pipe\byleave-%x`, sha256.Sum256([]byte(strings.ToLower(folder))))
}

// UserSID returns the id of this OS user.
func UserSID() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
}

func dial(folder string) (net.Conn, error) {
	conn, err := winio.DialPipe(PipeName(folder), nil)
	if err != nil {
		return nil, err
	}
	// Anyone can take a pipe's name first, and a stranger's gate would say yes to everything.
	if err := checkOwner(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func checkOwner(pipe net.Conn) error {
	handle := windows.Handle(pipe.(interface{ Fd() uintptr }).Fd())
	security, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := security.Owner()
	if err != nil {
		return err
	}
	me, err := UserSID()
	if err == nil && !owner.Equals(me) {
		return errors.New("the gate's pipe belongs to another user")
	}
	return err
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
