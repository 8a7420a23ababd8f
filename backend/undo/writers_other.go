//go:build !linux

package undo

import "os"

// hasWriter is false where the system does not tell.
func hasWriter(*os.File) bool { return false }
