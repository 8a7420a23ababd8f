package setup

import "byleave/backend/client"

// backgroundFlag starts the app in the tray.
const backgroundFlag = "--background"

func (m *Installation) wantedLogin() (string, error) {
	app, err := client.Sibling("byleave-app")
	return m.loginEntry(app), err
}

// CanStartAtLogin reports whether the app is installed. A terminal gate cannot start at login.
func (m *Installation) CanStartAtLogin() bool {
	_, err := m.wantedLogin()
	return err == nil
}

// StartsAtLogin reports whether the app starts when the user logs in.
func (m *Installation) StartsAtLogin() bool { return m.readLogin() != "" }

// SetStartAtLogin has the app start in the tray when the user logs in, or not.
func (m *Installation) SetStartAtLogin(on bool) error {
	if !on {
		return m.removeLogin()
	}
	entry, err := m.wantedLogin()
	if err != nil {
		return err
	}
	return m.writeLogin(entry)
}

func (m *Installation) checkLogin() []Problem {
	if wanted, err := m.wantedLogin(); err == nil && m.StartsAtLogin() && m.readLogin() != wanted {
		return []Problem{problem("The entry that starts Byleave at login is out of date.", "Switch start at login off and on, or run `byleave setup --login`.")}
	}
	return nil
}
