package desktop

import "byleave/backend/service"

// Frame is what surrounds every screen: the account menu and the sign-in page.
type Frame struct{ app *App }

// Identity says who is signed in.
func (f *Frame) Identity() (service.Identity, error) { return f.app.service.Identity() }

// TakePage returns, once, the page that the tray, a notification or a link asked for.
func (f *Frame) TakePage() string {
	f.app.pageMu.Lock()
	defer f.app.pageMu.Unlock()
	page := f.app.page
	f.app.page = ""
	return page
}

// Switch changes the active organization.
func (f *Frame) Switch(name string) error { return f.app.service.Switch(name) }

// CreateOrganization makes an organization and switches to it.
func (f *Frame) CreateOrganization(name string) error { return f.app.service.CreateOrganization(name) }

// SignOutEffects says what signing out would do.
func (f *Frame) SignOutEffects() ([]string, error) { return f.app.service.SignOutEffects() }

// SignOut signs out and erases every remembered choice.
func (f *Frame) SignOut() error { return f.app.service.SignOut() }

// SignIn signs in to an account.
func (f *Frame) SignIn(name, passphrase string) error { return f.app.service.SignIn(name, passphrase) }

// SignInWith signs in through an organization's provider, and returns when the browser has come back.
func (f *Frame) SignInWith(organization string) error {
	return f.app.service.SignInWith(organization, f.app.shell.OpenBrowser)
}

// CreateAccount makes a local account and signs in to it.
func (f *Frame) CreateAccount(name, passphrase string) error {
	return f.app.service.CreateAccount(name, passphrase)
}

// Quit stops the gate.
func (f *Frame) Quit() { f.app.shell.Quit() }
