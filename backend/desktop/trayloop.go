//go:build !darwin

package desktop

import (
	"runtime"

	"fyne.io/systray"
)

func runTray(onReady func()) {
	go func() {
		// On Windows, the tray's window and its message loop must share a thread.
		runtime.LockOSThread()
		systray.Run(onReady, nil)
	}()
}
