package setup

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/setup/document"
)

// Gateway is what set-up may do with the gate's connectors.
type Gateway interface {
	Has(connector string) bool
	Add(connector string, launch client.Launch) error
	// Remove fails with errors.ErrUnsupported anywhere but in the gate's own window.
	Remove(connector string) error
}

func (d *draft) sourceName(server string) string { return keptName("server", d.folder, server) }

func launchName(connector string) string { return keptName("connector", connector) }

// addConnectors gives each moving server its connector, and returns the servers for which that worked.
func (d *draft) addConnectors(gateway Gateway, result *Result) (added []string, err error) {
	// The draft's own ledger already counts every server as moved.
	l, err := readLedger(d.data)
	for _, m := range d.moving {
		if err != nil {
			break
		}
		if failure := d.addConnector(gateway, m); failure != nil {
			result.Failures = append(result.Failures, present.Brief(fmt.Sprintf("%s stays where it is: %v", m.server, failure), 1000))
			continue
		}
		result.note("Moved %s behind the gateway, as the connector %s.", m.server, m.connector)
		added, l.Connectors[m.connector] = append(added, m.server), true
		err = l.save()
	}
	return added, err
}

func (d *draft) addConnector(gateway Gateway, m move) error {
	launch, isThere := document.Compact(m.launch), gateway.Has(m.connector)
	// Agents often have the same server, and then share its connector.
	if isThere {
		if earlier, err := d.keeper.get(launchName(m.connector)); err != nil || earlier != launch {
			return fmt.Errorf("there is already another connector named %s", m.connector)
		}
	}
	if err := d.keeper.put(d.sourceName(m.server), m.source); err != nil || isThere {
		return err
	}
	err := d.keeper.put(launchName(m.connector), launch)
	if err == nil {
		err = gateway.Add(m.connector, withProgramFound(m.launch))
	}
	if err != nil {
		return errors.Join(err, d.keeper.drop(d.sourceName(m.server)), d.keeper.drop(launchName(m.connector)))
	}
	return nil
}

// returnServers puts back the entries of moved servers, unless the person has since replaced or removed them.
func (d *draft) returnServers() {
	for name := range d.record.Moved {
		if settings, at := d.server(name); leadsToGateway(settings.Get(at)) {
			source, err := d.keeper.get(d.sourceName(name))
			if err != nil {
				d.fail(fmt.Errorf("cannot put the server %s back: %w", name, err))
				return
			}
			settings.Restore(at, source)
		}
	}
}

// forget erases what was kept for an agent that is now unwired, and the connectors that were moved from it alone.
func (d *draft) forget(gateway Gateway, result *Result) error {
	delete(d.ledger.Records, d.folder)
	stillUsed := map[string]bool{}
	for _, r := range d.ledger.Records {
		for _, connector := range r.Moved {
			stillUsed[connector] = true
		}
	}
	var errs []error
	for _, server := range slices.Sorted(maps.Keys(d.record.Moved)) {
		errs = append(errs, d.keeper.drop(d.sourceName(server)))
		if connector := d.record.Moved[server]; d.ledger.Connectors[connector] && !stillUsed[connector] {
			errs = append(errs, d.removeConnector(gateway, connector, result))
		}
	}
	// The deepest first. One that the agent has since put something in stays.
	for _, folder := range slices.Backward(slices.Sorted(slices.Values(d.record.Folders))) {
		_ = os.Remove(folder)
	}
	return errors.Join(append(errs, d.ledger.save())...)
}

func (d *draft) removeConnector(gateway Gateway, connector string, result *Result) error {
	if err := gateway.Remove(connector); errors.Is(err, errors.ErrUnsupported) {
		result.note("The connector %s is still in Byleave. You can remove it in the window.", connector)
		return nil
	} else if err != nil {
		return err
	}
	result.note("Removed the connector %s, which no other agent was moved to.", connector)
	delete(d.ledger.Connectors, connector)
	return d.keeper.drop(launchName(connector))
}
