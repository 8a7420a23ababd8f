package connector

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"byleave/backend/action"
)

const (
	// Separator stands between a connector's name and a tool's.
	Separator = "__"
	// longestName keeps a name within 63 characters behind an agent's "mcp__byleave__".
	longestName = 49
	hashLength  = 8
)

// CombinedNames gives each of a connector's tools a name that every agent accepts.
// It is connector__tool where that will do, and otherwise ends in a hash of the tool's own name.
func CombinedNames(connectorName string, tools []*Tool) map[string]string {
	// Codex turns - into _, so names that differ only there would collide.
	alike := map[string]int{}
	for _, tool := range tools {
		alike[strings.ReplaceAll(tool.Name, "-", "_")]++
	}
	names := make(map[string]string, len(tools))
	for _, tool := range tools {
		name := connectorName + Separator + tool.Name
		collides := strings.Contains(tool.Name, "-") && alike[strings.ReplaceAll(tool.Name, "-", "_")] > 1
		if collides || len(name) > longestName || name != action.InToolName(name) {
			name = hashedName(connectorName, tool.Name)
		}
		names[tool.Name] = name
	}
	return names
}

func hashedName(connectorName, tool string) string {
	name := action.InToolName(connectorName + Separator + tool)
	sum := sha256.Sum256([]byte(tool))
	return fmt.Sprintf("%s_%x", name[:min(len(name), longestName-hashLength-1)], sum[:hashLength/2])
}

// SplitName returns the connector and the server's own name of the tool that a combined name calls.
func SplitName(connectors Directory, called string) (*Connector, string, error) {
	name, rest, _ := strings.Cut(called, Separator)
	c, err := connectors.Get(name)
	if err != nil {
		return nil, "", err
	}
	return c, c.OwnName(called, rest), nil
}

// OwnName returns the server's name for the tool that was called by a combined name ending in rest.
func (c *Connector) OwnName(called, rest string) string {
	if !c.Knows(rest) {
		for _, tool := range c.KnownTools() {
			if hashedName(c.Name(), tool.Name) == called {
				return tool.Name
			}
		}
	}
	return rest
}
