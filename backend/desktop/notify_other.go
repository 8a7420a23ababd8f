//go:build !linux

package desktop

import (
	"runtime"
	"strings"
)

func notificationsOf(shell Shell) Notifications { return shellNotifications{shell} }

type shellNotifications struct{ Notifications }

func (n shellNotifications) Notify(id, kind, title, body string) error {
	if runtime.GOOS == "windows" {
		// The text goes into an XML CDATA section as it is.
		inside := strings.NewReplacer("]]>", "]]]]><![CDATA[>")
		title, body = inside.Replace(title), inside.Replace(body)
	}
	return n.Notifications.Notify(id, kind, title, body)
}
