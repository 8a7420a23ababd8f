package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"byleave/backend/action"
	"byleave/backend/present"
)

const mostChoicesListed = 200

// listing maps the numbers that /permissions printed to what can be done with each.
type listing struct {
	sessions map[string]string
	revoke   map[string]func(id string) error
	// ids holds the id of each choice and rule.
	ids map[string]string
}

func (m *model) permissions(args []string) {
	switch {
	case len(args) == 0:
		m.listPermissions()
	case len(args) == 1:
		mode, err := action.ParseMode(args[0])
		m.report(cmp.Or(err, m.service.Rules.SetDefaultMode(mode)), "New sessions start in "+mode.Label()+".")
	case len(args) == 2 && args[0] == "revoke" && m.listed.revoke[args[1]] != nil:
		m.report(m.listed.revoke[args[1]](m.listed.ids[args[1]]), "Revoked. To take that back: /permissions restore "+args[1])
	case len(args) == 2 && args[0] == "restore" && m.listed.revoke[args[1]] != nil:
		m.report(m.service.Rules.Restore(m.listed.ids[args[1]]), "Restored.")
	case len(args) == 2 && m.listed.sessions[args[0]] != "":
		m.setSessionMode(m.listed.sessions[args[0]], args[1])
	case len(args) >= 2 && slices.Contains(action.Modes, action.Mode(strings.ToLower(args[0]))):
		mode := action.Mode(strings.ToLower(args[0]))
		m.report(m.service.Rules.SetProjectMode(strings.Join(args[1:], " "), mode), "New sessions in that project start in "+mode.Label()+".")
	default:
		m.report(errors.New("use a number from the list that /permissions prints; see /help"), "")
	}
}

func (m *model) listPermissions() {
	book := m.service.Rules
	state := book.Current()
	mode, rules := book.DefaultMode(state), book.Restrictions()
	choices, choicesErr := book.Choices("", mostChoicesListed)
	m.listed = listing{map[string]string{}, map[string]func(string) error{}, map[string]string{}}
	lines := []string{"New sessions start in " + bold.Render(mode.Label()) + " (" + string(mode) + ")."}
	count := 0
	item := func(format string, args ...any) string {
		count++
		lines = append(lines, fmt.Sprintf("%4d  ", count)+present.EscapeLine(fmt.Sprintf(format, args...)))
		return strconv.Itoa(count)
	}
	sessions := m.service.Desk.Sessions()
	lines = append(lines, bold.Render(present.Count(len(sessions), "session")))
	for _, s := range sessions {
		m.listed.sessions[item("%s · %s · %s", s.Agent, cmp.Or(s.Project, "no project"), s.Mode.Label())] = s.ID
	}
	lines = append(lines, bold.Render(present.Count(len(choices), "remembered choice")))
	for _, c := range choices {
		used := "never used"
		if c.UsedAt > 0 {
			used = "last used " + moment(c.UsedAt)
		}
		number := item("%s · %s · %s", c.Label, cmp.Or(c.Project, "everywhere"), used)
		m.listed.revoke[number], m.listed.ids[number] = book.Revoke, c.ID
	}
	lines = append(lines, bold.Render(present.Count(len(rules), "rule")))
	for _, r := range rules {
		number := item("%s %s %s", r.Effect, r.Target, r.Pattern)
		m.listed.revoke[number], m.listed.ids[number] = book.RemoveRule, r.ID
	}
	lines = append(lines, faint.Render("/permissions MODE · /permissions N MODE · /permissions revoke N"))
	m.report(errors.Join(state.SettingsError(), choicesErr), strings.Join(lines, "\n"))
}
