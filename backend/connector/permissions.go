package connector

import (
	"cmp"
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

// Permissions is a connector's permissions page, as saved or with unsaved changes.
type Permissions struct {
	Tools []ToolPermission `json:"tools"`
	// Rules holds "allow", "ask" or "deny" by tool, or by EveryTool. A tool with no rule is absent.
	Rules           map[string]string `json:"rules"`
	ApproveReadOnly bool              `json:"approveReadOnly"`
	// Preset names the preset that the rules amount to, if any.
	Preset string `json:"preset"`
	// Unsaved is set if the rules differ from those saved, and LiftsFuture if saving them frees future tools.
	Unsaved     bool `json:"unsaved"`
	LiftsFuture bool `json:"liftsFuture"`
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
	// Rule is what the page's own rules come to for the tool, and Holds the same with any imposed rule.
	Rule  string `json:"rule"`
	Holds string `json:"holds"`
	// Locked is set if the tool needs approval, or cannot run at all, in the default mode.
	Locked bool `json:"locked"`
	// Toggled is the rule that would turn the lock, unless Stuck says why none would.
	Toggled string `json:"toggled"`
	Stuck   string `json:"stuck"`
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
	case tool.Dispatches:
		return "It runs whichever operation it is told to. Allow each operation from its own card."
	}
	return ""
}

// Permissions returns a connector's page as it is saved.
func (m *Manager) Permissions(name string) (Permissions, error) { return m.DraftPermissions(name, nil) }

// DraftPermissions returns the page as it would be if these changes of rules were saved.
func (m *Manager) DraftPermissions(name string, changes map[string]string) (Permissions, error) {
	s, err := m.sheet(name)
	if err != nil {
		return Permissions{}, err
	}
	return s.page(changes)
}

// EditPermissions returns the unsaved changes as one more edit leaves them. It stores nothing.
func (m *Manager) EditPermissions(name string, changes map[string]string, edit PermissionEdit) (map[string]string, error) {
	s, err := m.sheet(name)
	if err != nil {
		return nil, err
	}
	return s.edit(changes, edit)
}

func (m *Manager) sheet(name string) (*sheet, error) {
	c, err := m.Get(name)
	if err != nil {
		return nil, err
	}
	s := &sheet{scope: c.Scope(), knows: c.Knows, saved: ruleSet{}}
	s.tools, s.approveReadOnly = c.Permissions()
	own, imposed, err := m.opts.Rules.ToolRules(s.scope)
	for tool, effect := range own {
		s.saved[tool] = string(effect)
	}
	for _, tool := range s.tools {
		// A choice for a dispatcher's bare name covers none of its operations.
		if tool.Dispatches && s.saved[tool.Name] == ruleAllow {
			delete(s.saved, tool.Name)
		}
	}
	s.imposed = imposed
	return s, err
}

func (s *sheet) page(changes ruleSet) (Permissions, error) {
	draft := s.saved.with(changes)
	ruleOf, err := s.resolve(draft)
	if err != nil {
		return Permissions{}, err
	}
	page := Permissions{
		Tools: make([]ToolPermission, len(s.tools)), Rules: draft, ApproveReadOnly: s.approveReadOnly, Preset: s.presetOf(draft),
		Unsaved: len(s.saved.changesTo(draft)) > 0, LiftsFuture: s.saved[EveryTool] != "" && draft[EveryTool] == "",
	}
	for i, tool := range s.tools {
		page.Tools[i] = s.row(tool, ruleOf(tool.Name))
	}
	return page, nil
}

func (s *sheet) row(tool ToolInfo, rule string) ToolPermission {
	const descriptionLimit = 300
	row := ToolPermission{
		Name: tool.Name, Label: present.EscapeLine(tool.Name), Class: tool.Class, NoAllow: noAllow(tool), Rule: rule, Holds: rule, Locked: true,
		Description: present.EscapeLine(present.Clip(strings.Join(strings.Fields(tool.Description), " "), descriptionLimit)),
	}
	switch imposed, freeRead := s.imposed.OnTool(s.scope.Connector, tool.Name), tool.Class == action.Read && tool.Accepted; {
	case imposed != nil && imposed.Effect != judge.Allow:
		row.Imposed, row.ImposedBy = string(imposed.Effect), imposed.Describe()
		row.Stuck = row.ImposedBy + map[string]string{ruleDeny: " denies it.", ruleAsk: " asks every time."}[row.Imposed]
		if rule != ruleDeny {
			row.Holds = row.Imposed
		}
	case !freeRead && row.NoAllow != "":
		row.Stuck = row.NoAllow
	case rule == ruleAllow || rule == "" && freeRead:
		row.Locked, row.Toggled = false, ruleAsk
	case !freeRead:
		row.Toggled = ruleAllow
	}
	return row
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
	obstacles := map[string]string{}
	for _, tool := range tools {
		obstacles[tool.Name] = noAllow(tool)
	}
	obstacles[EveryTool] = "Future tools cannot be allowed in advance."
	toolRules := make([]rules.ToolRule, 0, len(changes.Rules))
	for tool, effect := range changes.Rules {
		if obstacle, known := obstacles[tool]; effect == ruleAllow && (!known || obstacle != "") {
			return fmt.Errorf("%s cannot be set to Allow. %s", present.Brief(tool, 100), cmp.Or(obstacle, "The connector has no such tool."))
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
