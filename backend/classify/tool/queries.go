package tool

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/verb"
)

var (
	databaseWords = verb.NewSet("query sql db database select graphql cypher")
	languageWords = verb.NewSet("sql graphql cypher")
)

func (s *scanner) noteQuery(key, query string) {
	if key == "query" && s.searchesFor(query) {
		return
	}
	class := inline.GraphQL(query)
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
