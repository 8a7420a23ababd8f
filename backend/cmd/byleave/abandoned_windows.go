package main

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// abandoned reports whether nothing reads this process's output any more.
func abandoned() bool {
	var written uint32
	err := windows.WriteFile(windows.Handle(os.Stdout.Fd()), nil, &written, nil)
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE)
}
