package inline

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// maxBodyDepth is how far into a JSON body a deletion is sought.
const maxBodyDepth = 6

var (
	// The last word of a key says whether its value is a statement, the name of an operation, or prose.
	statementKeys = verb.NewSet("query q sql statement statements stmt cypher update command commands mutation script")
	operationKeys = verb.NewSet("action method op operation cmd command override target function verb do")
	proseKeys     = verb.NewSet("text title body content message description comment summary prompt name note")
)

// BodyDeletes reports whether the body of an HTTP request, or its query, plainly asks for a deletion.
func BodyDeletes(body string) bool {
	body = strings.TrimSpace(body)
	if strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		found := false
		gjson.ForEachLine(body, func(line gjson.Result) bool {
			found = jsonDeletes("command", line, 0)
			return !found
		})
		return found
	}
	if strings.HasPrefix(body, "<") {
		return strings.HasPrefix(body, "<delete>")
	}
	for field := range strings.SplitSeq(body, "&") {
		key, value, _ := strings.Cut(field, "=")
		if plain, err := url.QueryUnescape(value); err == nil {
			value = plain
		}
		if !strings.Contains(key, " ") && valueDeletes(key, value) {
			return true
		}
	}
	return valueDeletes("query", body)
}

func jsonDeletes(key string, value gjson.Result, depth int) (found bool) {
	if value.Type != gjson.JSON || depth > maxBodyDepth {
		return valueDeletes(key, value.Str)
	}
	value.ForEach(func(name, inner gjson.Result) bool {
		if value.IsArray() {
			found = jsonDeletes(key, inner, depth+1)
			return !found && inner.Type == gjson.JSON || !found && key != "command" // the rest are a command's arguments
		}
		// As in {"delete": {"_id": 1}} or {"deleteAll": true}.
		found = (inner.Type == gjson.JSON || inner.Type == gjson.True) && namesDeletion(name.Str, 2) || jsonDeletes(name.Str, inner, depth+1)
		return !found
	})
	return found
}

func valueDeletes(key, value string) bool {
	words := verb.Split(key[:min(len(key), maxNameBytes)])
	if len(words) == 0 || value == "" || proseKeys.Has(words[len(words)-1]) {
		return false
	}
	last := words[len(words)-1]
	return operationKeys.Has(last) && namesDeletion(strings.TrimSpace(value), maxBodyDepth) || GraphQL(value) == action.Destructive || PlainlyDeletes(value) ||
		statementKeys.Has(last) && isStatement(value) && SQL(value) == action.Destructive
}

// isStatement tells "DROP GRAPH g" from a search for "drop shipping".
func isStatement(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	first = first[:min(len(first), maxKeywordBytes)]
	return first == strings.ToUpper(first) || IsSQL(text) && (!sqlDeletes.Has(strings.ToLower(first)) || first == "truncate")
}

func namesDeletion(name string, mostWords int) bool {
	if len(name) > maxNameBytes || strings.Contains(name, " ") {
		return false
	}
	words := verb.Split(name)
	reading := verb.OfName(words)
	return len(words) <= mostWords && reading.Class == action.Destructive && reading.Firm
}

// AddressDeletes reports whether the path of an address that is posted to ends in a deleting verb.
func AddressDeletes(address string) bool {
	address, _, _ = strings.Cut(address, "?")
	_, address, _ = strings.Cut(address, "://")
	segments := strings.Split(strings.TrimSuffix(address, "/"), "/")
	last := segments[len(segments)-1]
	return len(segments) > 1 && namesDeletion(last, maxBodyDepth) && !slices.Contains([]string{"_flush", "flush"}, last)
}
