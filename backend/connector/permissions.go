package connector

import (
	"fmt"
	"strings"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
)

// EveryTool stands for all of a connector's tools, future ones too.
const EveryTool = "*"

// Permissions is a connector's permissions page.
type Permissions struct {
	Tools []ToolPermission `json:"tools"`
	// Rules holds "allow", "ask" or "deny" by tool, or by EveryTool. A tool with no rule is absent.
	Rules           map[string]string `json:"rules"`
	ApproveReadOnly bool              `json:"approveReadOnly"`
}

// ToolPermission is one row of the page.
type ToolPermission struct {
	// Name is the tool's exact name, and Label the same made safe to show.
	Name        string       `json:"name"`
	Label       string       `json:"label"`
	Description string       `json:"description"`
	Class       action.Class `json:"class"`
	// NoAllow says why the tool cannot be set to Allow, if it cannot.
	NoAllow string `json:"noAllow"`
	// Imposed is "ask" or "deny" if a rule from elsewhere restricts the tool, and ImposedBy says whose.
	Imposed   string `json:"imposed"`
	ImposedBy string `json:"imposedBy"`
}

// PermissionChanges is what the person changed on the page. Only that is saved,
// so a restriction that an agent added meanwhile is not lost.
type PermissionChanges struct {
	// Rules holds the new rule of each tool that changed; "" removes it.
	Rules           map[string]string `json:"rules"`
	ApproveReadOnly bool              `json:"approveReadOnly"`
}

func noAllow(tool ToolInfo) string {
	switch {
	case tool.Class.Rank() > action.Write.Rank():
		return "It is " + string(tool.Class) + ", so it cannot be allowed in advance."
	case !tool.Accepted:
		return "It is new or has changed. Accept it under Needs you first."
	}
	return ""
}

// Permissions returns a connector's page.
func (m *Manager) Permissions(name string) (Permissions, error) {
	c, err := m.Get(name)
	if err != nil {
		return Permissions{}, err
	}
	tools, approveReadOnly := c.Permissions()
	own, imposed, err := m.opts.Rules.ToolRules(c.Scope())
	page := Permissions{Tools: make([]ToolPermission, len(tools)), Rules: map[string]string{}, ApproveReadOnly: approveReadOnly}
	for tool, effect := range own {
		page.Rules[tool] = string(effect)
	}
	for i, tool := range tools {
		const descriptionLimit = 300
		page.Tools[i] = ToolPermission{
			Name: tool.Name, Label: present.EscapeLine(tool.Name), Class: tool.Class, NoAllow: noAllow(tool),
			Description: present.EscapeLine(present.Clip(strings.Join(strings.Fields(tool.Description), " "), descriptionLimit)),
		}
		if rule := imposed.OnTool(c.Name(), tool.Name); rule != nil && rule.Effect != judge.Allow {
			page.Tools[i].Imposed, page.Tools[i].ImposedBy = string(rule.Effect), rule.Describe()
		}
	}
	return page, err
}

// SavePermissions stores changes to a connector's page.
func (m *Manager) SavePermissions(name string, changes PermissionChanges) error {
	c, err := m.Get(name)
	if err != nil {
		return err
	}
	if c.Provided() {
		return ErrManaged
	}
	tools, approveReadOnly := c.Permissions()
	obstacles := map[string]string{EveryTool: "Future tools cannot be allowed in advance."}
	for _, tool := range tools {
		obstacles[tool.Name] = noAllow(tool)
	}
	toolRules := make([]rules.ToolRule, 0, len(changes.Rules))
	for tool, effect := range changes.Rules {
		if obstacle, known := obstacles[tool]; judge.Effect(effect) == judge.Allow && (!known || obstacle != "") {
			return fmt.Errorf("%s cannot be set to Allow. %s", present.Brief(tool, 100), obstacle)
		}
		toolRules = append(toolRules, rules.ToolRule{Tool: tool, Effect: judge.Effect(effect)})
	}
	if err := m.opts.Rules.SetToolRules(c.Scope(), toolRules); err != nil || approveReadOnly == changes.ApproveReadOnly {
		return err
	}
	return c.update(fmt.Sprintf("Set “approve read-only tools” of %s to %t", c.name, changes.ApproveReadOnly), func(row *store.Connector) {
		row.ApproveReadOnly = changes.ApproveReadOnly
	})
}
