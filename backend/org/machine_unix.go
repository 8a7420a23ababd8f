//go:build unix

package org

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

func machinePath() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/Byleave/machine.toml"
	}
	return "/etc/byleave/machine.toml"
}

// checkTrusted fails unless only root can change a file or swap it for another. A trial file may be the user's own.
func checkTrusted(file string, trial bool) error {
	for _, path := range []string{file, filepath.Dir(file)} {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != 0 && (!trial || owner != os.Geteuid()) || info.Mode()&0o022 != 0 {
			return fmt.Errorf("%s must belong to root, and nobody else may be able to write to it", path)
		}
	}
	return nil
}
