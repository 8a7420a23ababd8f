//go:build !linux

package undo

import "os"

// watcher vouches for no file here, so every point asks for every stamp.
type watcher struct{}

func (*watcher) start() bool       { return false }
func (*watcher) add(folder, *node) {}
func (*watcher) hears(folder) bool { return false }
func (*watcher) catchUp()          {}
func (*watcher) stop()             {}

// hasWriter is false where the system does not tell.
func hasWriter(*os.File) bool { return false }
