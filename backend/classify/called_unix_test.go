//go:build unix

package classify

import (
	"syscall"
	"testing"
)

func TestPipesAndDevicesAreNotOpened(t *testing.T) {
	m := newMachine(t, "app/zero.sh -> /dev/zero")
	for _, name := range []string{"x.sh", "package.json", "Makefile", "justfile", ".git/hooks/pre-commit"} {
		m.must(syscall.Mkfifo(m.path("app/"+name), 0o700))
	}
	for _, text := range []string{"./x.sh", "sh zero.sh", "npm test", "make", "just", "git commit"} {
		if part := m.last(text); part.Key != "" || len(part.Scripts) != 1 || part.Scripts[0].Unread != errSpecial.Error() {
			t.Errorf("%s: got %+v", text, part)
		}
	}
}
