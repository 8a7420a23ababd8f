//go:build !windows

package evidence

import "os/exec"

func hideWindow(*exec.Cmd) {}
