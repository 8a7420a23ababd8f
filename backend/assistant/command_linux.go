package assistant

import "golang.org/x/sys/unix"

// ownProgram still leads to this program after an upgrade has replaced its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps a process whose parent has gone among this one's descendants.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
