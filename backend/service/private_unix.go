//go:build unix

package service

import (
	"errors"
	"io/fs"
	"os"

	"byleave/backend/client"
)

// makePrivate takes away others' access to a folder, and grants none.
func makePrivate(folder string) error {
	info, err := os.Stat(folder)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return errors.New("it is shared between users; give Byleave a folder of its own")
	case info.Mode()&0o200 == 0:
		return errors.New("it is read-only")
	}
	if err := client.CheckOwner(folder); err != nil || info.Mode()&0o077 == 0 {
		return err
	}
	return os.Chmod(folder, info.Mode()&^0o077)
}
