package terminal

import (
	"context"
	"fmt"
	"strings"

	"byleave/backend/present"
)

// inBackground runs work that waits on a network or a person, and reports how it went.
func (m *model) inBackground(done string, work func(showAddress func(string)) error) {
	send := m.send
	go func() {
		send(reportMsg{done, work(func(address string) {
			send(reportMsg{text: "Open this address on this machine:\n" + present.EscapeLine(address)})
		})})
	}()
}

func (m *model) organization(line string) {
	s := m.service
	verb, rest, _ := strings.Cut(line, " ")
	var err error
	switch {
	case verb == "new":
		err = s.CreateOrganization(rest)
	case verb == "join":
		m.join(rest)
		return
	case line == "refresh":
		m.inBackground("Checked. Type /org to see the policy's version.", func(func(string)) error {
			s.Policies.Refresh(context.Background())
			return nil
		})
		return
	case verb == "request":
		m.inBackground("Your request is on its way.", func(showAddress func(string)) error {
			_, err := s.Policies.RequestConnector(context.Background(), rest, showAddress)
			return err
		})
		return
	case line != "":
		err = s.Switch(line)
	}
	if err != nil {
		m.report(err, "")
		return
	}
	identity, err := s.Identity()
	text := "You are in " + bold.Render(identity.Organization) + ". Your organizations: " + strings.Join(identity.Organizations, ", ") + "."
	summary := s.Rules.Governance().Summary()
	if summary.Joined {
		text += fmt.Sprintf("\nIts policy is version %d. %s", summary.Version, summary.Problem)
	}
	if summary.ExportFolder != "" {
		text += "\nYour activity here is copied to " + summary.ExportFolder + "."
	}
	m.report(err, text)
}

// confirmMsg asks the person to confirm something that work in the background has prepared.
type confirmMsg struct {
	text, question string
	confirmed      func()
}

func (m *model) join(given string) {
	policies, send := m.service.Policies, m.send
	go func() {
		invitation, err := policies.Preview(context.Background(), given)
		if err != nil {
			send(reportMsg{err: err})
			return
		}
		done := "Joined " + invitation.Organization + "."
		if invitation.Provider != "" {
			done += " To use it, /signout and then /signin " + invitation.Organization
		}
		lines := append([]string{"Policy: " + present.EscapeLine(invitation.Source.Address), "Key: " + invitation.Source.PublicKey}, invitation.Connectors...)
		send(confirmMsg{
			text:     "Whoever holds this key can allow and deny your agents' actions, and provide connectors that run here.\n  " + strings.Join(lines, "\n  "),
			question: "Join " + invitation.Organization + "? y/N ",
			confirmed: func() {
				m.inBackground(done, func(func(string)) error { return policies.Join(context.Background(), invitation.Source) })
			},
		})
	}()
}
