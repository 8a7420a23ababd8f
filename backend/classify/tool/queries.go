package tool

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/verb"
)

var (
	databaseWords = verb.NewSet("query sql db database select graphql cypher")
	// mutationStart finds a GraphQL mutation, which may follow comments and other operations.
	mutationStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[}\n\r])[\s,\x{feff}]*mutation\b`)
	})
)

func (s *scanner) noteQuery(key, query string) {
	if key == "query" && s.searchesFor(query) {
		return
	}
	class := action.Read
	if fields, ok := mutationFields(query); ok {
		class = graphQLMutation(fields)
	}
	if strings.HasPrefix(key, "sql") || inline.IsSQL(query) {
		class = action.Stricter(class, inline.SQL(query))
	}
	if class == action.Destructive {
		s.Raise(class, "deletes data from a database")
	}
	s.Raise(class, "changes a database")
}

// searchesFor reports whether a query is words to look for, such as "delete button", and no statement.
func (s *scanner) searchesFor(query string) bool {
	if !s.definition.namedRead || s.definition.says(databaseWords) && !s.definition.says(searchWords) {
		return false
	}
	query = strings.ToLower(query)
	return s.definition.says(searchWords) && !s.definition.says(languageWords) || !slices.ContainsFunc(
		[]string{"delete from", "drop table", "drop database", "truncate table", "insert into", "alter table", "create table", " set ", "mutation", ";"},
		func(phrase string) bool { return strings.Contains(query, phrase) })
}

var languageWords = verb.NewSet("sql graphql cypher")

func mutationFields(query string) (fields string, ok bool) {
	if !strings.Contains(query, "mutation") {
		return "", false
	}
	at := mutationStart().FindStringIndex(query)
	if at == nil {
		return "", false
	}
	_, fields, _ = strings.Cut(query[at[1]:], "{")
	return fields, true
}

// graphQLMutation judges a mutation by the names of the fields that it calls.
func graphQLMutation(fields string) action.Class {
	for call := range strings.SplitSeq(fields, "(") {
		name := strings.TrimSpace(call)
		name = name[strings.LastIndexAny(name, " \t\n{}:")+1:]
		if len(name) < maxShortBytes && verb.OfName(verb.Split(name)).Class == action.Destructive {
			return action.Destructive
		}
	}
	return action.Write
}
