package tool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// maxOperationBytes is the longest value that is taken for the name of an operation.
const maxOperationBytes = 256

var (
	runningVerbs = verb.NewSet("execute exec call invoke run dispatch use perform proxy")
	// runnables are what a dispatching tool runs, and grades what some servers add, as in "executeWrite".
	runnables = verb.NewSet("tool tools action actions operation operations op function endpoint api method")
	grades    = verb.NewSet("read write destructive batch")
	// toolKeys name an operation whatever the tool is called, and operationKeys where its name leaves that open.
	toolKeys      = verb.NewSet("tool toolname toolslug toolid operationid")
	operationKeys = verb.NewSet("operation operationname op action actionname actionid actionkey method methodname function functionname endpoint endpointname")
	nameKeys      = verb.NewSet("name id slug")
	// callKeys hold one call, or a list of them.
	callKeys = verb.NewSet("tool tools call calls toolcalls function request requests operation operations action actions steps batch")
)

// runsByName reports whether a name says no more than that something is run.
func runsByName(words []string) bool {
	if !slices.ContainsFunc(words, runningVerbs.Has) || verb.OfName(words).Class == action.Read && !runningVerbs.Has(words[0]) {
		return false
	}
	last := words[len(words)-1]
	return slices.ContainsFunc(words, runnables.Has) || grades.Has(last) || runningVerbs.Has(last) && (len(words) == 1 || verb.OfName(words[:len(words)-1]).Class == "")
}

// operationKey returns the test for keys that name an operation of a tool with such a name.
func operationKey(words []string) func(key string) bool {
	runs := runsByName(words)
	open := runs || verb.OfName(words).Class == ""
	return func(key string) bool {
		return toolKeys.Has(key) && (open || !slices.ContainsFunc(words, runnables.Has)) || open && operationKeys.Has(key) || runs && nameKeys.Has(key)
	}
}

// Dispatches reports whether a tool runs whichever operation an argument names.
func Dispatches(t action.Tool) bool {
	words, _ := readings.of(t)
	properties := gjson.GetBytes(t.InputSchema, "properties").Map()
	if len(properties) == 0 {
		return runsByName(words)
	}
	names := operationKey(words)
	for key := range properties {
		if key = foldKey(key); names(key) || runsByName(words) && callKeys.Has(key) {
			return true
		}
	}
	return false
}

// operations finds the operations that valid arguments name.
func operations(words []string, arguments []byte) (found []string) {
	runs, names := runsByName(words), operationKey(words)
	var visit func(call gjson.Result, nested bool)
	visit = func(call gjson.Result, nested bool) {
		// Beside a surer key, "name" or "id" is one of the operation's own arguments.
		var sure, likely []string
		call.ForEach(func(key, value gjson.Result) bool {
			switch folded := foldKey(key.Str); {
			case value.IsArray() || value.IsObject():
				if runs && !nested && callKeys.Has(folded) {
					for _, inner := range value.Array() {
						visit(inner, true)
					}
				}
			case value.Str == "" || len(value.Str) > maxOperationBytes || strings.Contains(value.Str, "\x00"):
			case names(folded) && !nameKeys.Has(folded):
				sure = append(sure, strings.TrimSpace(value.Str))
			case runs && (folded == "name" || (nameKeys.Has(folded) || key.Str == "") && readsAsOperation(value.Str)):
				likely = append(likely, strings.TrimSpace(value.Str))
			}
			return true
		})
		if len(sure) > 0 {
			likely = slices.DeleteFunc(likely, func(name string) bool { return !readsAsOperation(name) })
		}
		found = append(append(found, sure...), likely...)
	}
	visit(gjson.ParseBytes(arguments), false)
	slices.Sort(found)
	return slices.Compact(found)
}

func readsAsOperation(value string) bool {
	return !strings.Contains(value, " ") && verb.OfName(verb.Split(value)).Class != ""
}
