package org

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// machinePath is under Program Files, where only administrators can make files, unlike ProgramData.
func machinePath() string {
	folder, err := windows.KnownFolderPath(windows.FOLDERID_ProgramFiles, 0)
	if err != nil {
		folder = `C:\Program Files`
	}
	return filepath.Join(folder, "Byleave", "machine.toml")
}

// checkTrusted fails unless the administrators or the system own a file. A trial file may be anyone's.
func checkTrusted(file string, trial bool) error {
	security, err := windows.GetNamedSecurityInfo(file, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil || trial {
		return err
	}
	owner, _, err := security.Owner()
	if err == nil && !owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) && !owner.IsWellKnown(windows.WinLocalSystemSid) {
		return fmt.Errorf("%s must belong to Administrators or SYSTEM", file)
	}
	return err
}
