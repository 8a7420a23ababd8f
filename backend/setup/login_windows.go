package setup

import (
	"golang.org/x/sys/windows/registry"
)

const (
	runKey   = `Software\Microsoft\Windows\CurrentVersion\Run`
	runValue = "Byleave"
)

// loginEntry cannot carry BYLEAVE_HOME. The app takes it from the user's variables.
func (*Installation) loginEntry(app string) string { return `"` + app + `" ` + backgroundFlag }

func withRunKey(use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

func (*Installation) readLogin() (entry string) {
	// One that cannot be read starts nothing.
	_ = withRunKey(func(key registry.Key) (err error) {
		entry, _, err = key.GetStringValue(runValue)
		return err
	})
	return entry
}

func (*Installation) writeLogin(entry string) error {
	return withRunKey(func(key registry.Key) error { return key.SetStringValue(runValue, entry) })
}

func (m *Installation) removeLogin() error {
	if !m.StartsAtLogin() {
		return nil
	}
	return withRunKey(func(key registry.Key) error { return key.DeleteValue(runValue) })
}
