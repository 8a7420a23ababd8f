package connector

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/rules"
)

func sheetWith(saved ruleSet) *sheet {
	tools := []ToolInfo{
		{Name: "get", Class: action.Read, Accepted: true},
		{Name: "add", Class: action.Write, Accepted: true},
		{Name: "drop", Class: action.Destructive, Accepted: true},
		{Name: "run", Class: action.Write, Accepted: true, Dispatches: true},
		{Name: "changed", Class: action.Read},
	}
	return &sheet{scope: rules.ToolScope{Connector: "c"}, tools: tools, saved: saved, knows: func(name string) bool {
		return slices.ContainsFunc(tools, func(tool ToolInfo) bool { return tool.Name == name })
	}}
}

func TestAnEditChangesOnlyWhatItMust(t *testing.T) {
	spelledOut := ruleSet{"*": "", "add": "ask", "run": "ask", "changed": "ask"}
	for _, name := range otherRequests {
		spelledOut[name] = "ask"
	}
	for name, c := range map[string]struct {
		saved, changes ruleSet
		edit           PermissionEdit
		want           ruleSet
	}{
		"All allows what may be":          {nil, nil, PermissionEdit{Preset: "all"}, ruleSet{"get": "allow", "add": "allow"}},
		"Read-only":                       {nil, ruleSet{"get": "deny"}, PermissionEdit{Preset: "read-only"}, ruleSet{"add": "ask", "drop": "ask", "run": "ask"}},
		"a preset keeps an operation's":   {ruleSet{"wipe": "deny", "get": "ask"}, nil, PermissionEdit{Preset: "none"}, ruleSet{"*": "ask", "get": ""}},
		"Set all skips what cannot":       {nil, nil, PermissionEdit{Tools: []string{"add", "drop", "run", "changed", "*"}, Rule: "allow"}, ruleSet{"add": "allow"}},
		"going back is no change":         {ruleSet{"get": "ask"}, ruleSet{"get": "deny"}, PermissionEdit{Tools: []string{"get"}, Rule: "ask"}, ruleSet{}},
		"tightening keeps the whole":      {ruleSet{"*": "ask"}, nil, PermissionEdit{Tools: []string{"get"}, Rule: "deny"}, ruleSet{"get": "deny"}},
		"an idle edit keeps the whole":    {ruleSet{"*": "ask"}, nil, PermissionEdit{Tools: []string{"drop"}, Rule: "allow"}, ruleSet{}},
		"loosening spells out the others": {ruleSet{"*": "ask", "add": "allow", "drop": "deny"}, nil, PermissionEdit{Tools: []string{"get"}}, spelledOut},
	} {
		s := sheetWith(c.saved)
		got, err := s.edit(c.changes, c.edit)
		if err != nil || !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
		page, _ := s.page(got)
		if _, lifted := c.want["*"]; page.Unsaved != (len(c.want) > 0) || page.LiftsFuture != (lifted && c.saved["*"] != "") || c.edit.Preset != "" && page.Preset != c.edit.Preset {
			t.Errorf("%s: the page is %+v", name, page)
		}
	}
	for _, edit := range []PermissionEdit{{Preset: "most"}, {Tools: []string{"get"}, Rule: "maybe"}} {
		if _, err := sheetWith(nil).edit(nil, edit); err == nil {
			t.Errorf("%+v was taken", edit)
		}
	}
}

func TestThePageSaysWhatHolds(t *testing.T) {
	imposed := judge.NewRules([]judge.Rule{{Source: judge.SourceMachine, Effect: judge.Ask, Target: judge.TargetTool, Terms: []string{"c/*"}}})
	for _, c := range []struct {
		draft   ruleSet
		imposed *judge.Rules
		tool    int
		want    string
	}{
		{nil, nil, 0, `"" locked:false toggled:"ask" stuck:false`},
		{nil, nil, 1, `"" locked:true toggled:"allow" stuck:false`},
		{nil, nil, 3, `"" locked:true toggled:"" stuck:true`},
		{nil, nil, 4, `"" locked:true toggled:"" stuck:true`},
		{ruleSet{"get": "ask"}, nil, 0, `"ask" locked:true toggled:"" stuck:false`},
		{ruleSet{"add": "allow"}, nil, 1, `"allow" locked:false toggled:"ask" stuck:false`},
		{ruleSet{"add": "allow", "*": "ask"}, nil, 1, `"ask" locked:true toggled:"allow" stuck:false`},
		{ruleSet{"add": "ask", "*": "deny"}, nil, 1, `"deny" locked:true toggled:"allow" stuck:false`},
		{ruleSet{"drop": "allow"}, nil, 2, `"allow" locked:true toggled:"" stuck:true`},
		{ruleSet{"add": "allow"}, imposed, 1, `"ask" locked:true toggled:"" stuck:true`},
		{ruleSet{"add": "deny"}, imposed, 1, `"deny" locked:true toggled:"" stuck:true`},
	} {
		s := sheetWith(nil)
		s.imposed = c.imposed
		page, err := s.page(c.draft)
		if err != nil {
			t.Fatal(err)
		}
		row := page.Tools[c.tool]
		if got := fmt.Sprintf("%q locked:%t toggled:%q stuck:%t", row.Holds, row.Locked, row.Toggled, row.Stuck != ""); got != c.want {
			t.Errorf("%s under %v: got %s, want %s", row.Name, c.draft, got, c.want)
		}
	}
}
