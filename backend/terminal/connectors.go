package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"byleave/backend/present"
)

func (m *model) connectors(args []string) {
	manager := m.service.Connectors
	switch {
	case len(args) == 0:
		m.listConnectors()
	case len(args) == 2 && args[0] == "connect":
		m.connect(args[1])
	case len(args) == 2 && args[0] == "remove":
		m.report(manager.Remove(args[1]), "Removed.")
	case len(args) == 2 && args[0] == "accept":
		m.accept(args[1])
	default:
		m.report(errUnknownCommand, "")
	}
}

func (m *model) listConnectors() {
	summaries := m.service.Connectors.Summaries()
	m.print(bold.Render(present.Count(len(summaries), "connector")))
	for _, c := range summaries {
		m.print(fmt.Sprintf("  %s · %s · %s · %s", c.Name, present.Count(c.Tools, "tool"), cmp.Or(c.Problem, c.State), faint.Render(c.Reach)))
	}
	m.reviews = m.service.Connectors.Reviews()
	for _, r := range m.reviews {
		m.print(warning.Render(fmt.Sprintf("%s/%s is new or has changed:", r.Connector, r.Tool)))
		m.print(strings.Join(renderDiff(r.Difference), "\n"))
	}
}

// accept takes only what the last /connectors showed.
func (m *model) accept(target string) {
	var errs []error
	for _, r := range m.reviews {
		if target == r.Connector || target == r.Connector+"/"+r.Tool {
			errs = append(errs, m.service.Connectors.Settle(r.Connector, r.Digest, true))
		}
	}
	if len(errs) == 0 {
		errs = append(errs, errors.New("type /connectors to see the new and changed tools first"))
	}
	m.report(errors.Join(errs...), "Accepted.")
}

func (m *model) connect(name string) {
	manager := m.service.Connectors
	m.inBackground("Connected.", func(showAddress func(string)) error { return manager.SignIn(context.Background(), name, showAddress) })
}
