//go:build cgo

package desktop

/*
#include <dispatch/dispatch.h>
extern void startTrayOnMainThread(void *);
static void dispatchTrayStart(void) { dispatch_async_f(dispatch_get_main_queue(), 0, startTrayOnMainThread); }
*/
import "C"

import (
	"unsafe"

	"fyne.io/systray"
)

var startTrayLoop func()

// runTray joins the window's event loop: AppKit takes a status item from the main thread only.
func runTray(onReady func()) {
	startTrayLoop, _ = systray.RunWithExternalLoop(onReady, nil)
	C.dispatchTrayStart()
}

//export startTrayOnMainThread
func startTrayOnMainThread(unsafe.Pointer) { startTrayLoop() }
