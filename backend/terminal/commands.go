package terminal

import (
	"slices"
	"strings"

	"byleave/backend/present"
)

const help = `/permissions              list the mode, sessions, remembered choices and rules
/permissions MODE         set the mode of new sessions: plan, ask_all, manual, accept_edits, contained, bypass
/permissions MODE FOLDER  set it for that folder's project
/permissions N MODE       set the mode of session N
/permissions revoke N     forget choice N, or lift rule N; "restore" takes that back
/sessions                 list live and past sessions
/sessions N [MODE]        list what session N changed, or set its mode
/undo ROW [FILE…]         put the project, or those files, back as before that row, after a preview
/undo diff ROW [FILE…]    show what that row changed; "--in FOLDER" after ROW picks one of several projects
/undo                     show the space that restore points take, and each project's state
/undo on|off|erase FOLDER switch a project's restore points, or delete them
/undo finish|back FOLDER  finish an undo that was cut short, or take it back
/connectors               list connectors, with their new and changed tools
/connectors accept NAME   accept those of a connector, or one as NAME/TOOL
/connectors connect NAME  sign in to a connector; "remove" erases it
/http on [PORT], /http off, /http key NAME [--project FOLDER], /http revoke NAME
                          serve the connectors over HTTP on this machine
/org                      list your organizations
/org NAME                 switch to one
/org new NAME             make one and switch to it
/org join LINK            join one by its invitation, a link or a file
/org refresh              fetch its policy now
/org request TEXT         ask its administrators for a connector
/signout                  erase every remembered choice, and refuse until you sign in
/signin [NAME]            sign in: to an account, with an organization's provider, or as the OS user
/signin new NAME          make a local account and sign in to it`

func (m *model) command(line string) {
	m.print(faint.Render(present.EscapeLine(line)))
	name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	rest = strings.TrimSpace(rest)
	switch strings.ToLower(name) {
	case "/help":
		m.print(help)
	case "/permissions":
		m.permissions(strings.Fields(rest))
	case "/sessions":
		m.sessions(strings.Fields(rest))
	case "/undo":
		m.undo(rest)
	case "/connectors":
		m.connectors(strings.Fields(rest))
	case "/http":
		m.http(strings.Fields(rest))
	case "/org":
		m.organization(rest)
	case "/signout":
		m.signOut()
	case "/signin":
		m.signIn(rest)
	default:
		m.report(errUnknownCommand, "")
	}
}

func (m *model) signOut() {
	effects, err := m.service.SignOutEffects()
	m.report(err, "Signing out:\n  "+strings.Join(effects, "\n  "))
	m.prompt = &prompt{label: "Sign out? y/N ", confirm: true, submit: func(string) {
		m.report(m.service.SignOut(), "Signed out. Everything is refused until you /signin.")
	}}
}

func (m *model) signIn(name string) {
	enter := m.service.SignIn
	created, isNew := strings.CutPrefix(name, "new ")
	if isNew {
		name, enter = created, m.service.CreateAccount
	}
	submit := func(passphrase string) {
		err := enter(name, passphrase)
		status := m.service.Gate.Status()
		m.report(err, "Signed in as "+status.User+", in "+status.Organization+".")
	}
	identity, _ := m.service.Identity() // if the store is failing, signing in will say so
	if slices.ContainsFunc(identity.Providers, func(provider string) bool { return strings.EqualFold(provider, name) }) {
		signInWith := m.service.SignInWith
		m.inBackground("Signed in.", func(showAddress func(string)) error { return signInWith(name, showAddress) })
		return
	}
	needsPassphrase := isNew
	for _, account := range identity.Accounts {
		needsPassphrase = needsPassphrase || account.NeedsPassphrase && strings.EqualFold(account.Name, name)
	}
	if needsPassphrase && identity.User == "" {
		m.prompt = &prompt{label: "Passphrase: ", secret: true, submit: submit}
	} else {
		submit("")
	}
}
