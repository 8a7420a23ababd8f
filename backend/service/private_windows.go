package service

import (
	"fmt"

	"golang.org/x/sys/windows"

	"byleave/backend/client"
)

// makePrivate leaves this OS user alone with access to a folder and what it holds.
func makePrivate(folder string) error {
	me, err := client.UserSID()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString(fmt.Sprintf("D:P(A;OICI;FA;;;%s)", me))
	if err != nil {
		return err
	}
	access, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(folder, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, access, nil)
}
