// Package window tests the production app on a real desktop of its own: an X
// server, a session bus, a window manager, a tray, a notification daemon and a
// keyring. It needs `make build` and the build tag "window".
package window
