// Package inline reads the small programs that commands and tool calls carry
// as text: database statements, code, and sed and awk scripts.
package inline

import (
	"regexp"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// maxKeywordBytes spares long words the change of case.
const maxKeywordBytes = 24

var (
	sqlDeletes = verb.NewSet("delete drop truncate revoke purge")
	// storeDeletes only count at the start of a statement. Most are Redis's.
	storeDeletes = verb.NewSet("del unlink flushall flushdb hdel srem zrem lrem ltrim xdel xtrim getdel remove")
	sqlWrites    = verb.NewSet("insert update merge upsert create alter grant into copy call exec execute vacuum attach set replace")
	// sqlLooks are the only words that open a statement which can be a read.
	sqlLooks = verb.NewSet("select with show explain describe desc values table from match return unwind optional pragma use begin commit rollback")
	// sqlEffects are functions that act even in a SELECT.
	sqlEffects = verb.NewSet(`nextval setval set_config pg_terminate_backend pg_cancel_backend pg_reload_conf pg_notify pg_promote
		pg_drop_replication_slot pg_stat_reset pg_file_write lo_import lo_export lo_unlink dblink dblink_exec query_to_xml
		load_extension writefile sys_exec xp_cmdshell drop_chunks`)
	// nounMarkers come before a keyword that deletes nothing, as in ON DELETE CASCADE.
	nounMarkers = verb.NewSet("on before after or for of as grant")
	sqlOpeners  = verb.NewSet(`select with show explain describe values begin start do declare use pragma match from
		insert update merge upsert create alter grant copy call exec execute vacuum attach set replace
		delete drop truncate revoke purge rename reindex refresh kill shutdown`)
)

// IsSQL reports whether text starts as a database statement does.
func IsSQL(text string) bool {
	opens := false
	scanSQL(text, false, func(word, _ string, _ byte) bool {
		opens = sqlOpeners.Has(word)
		return false
	})
	return opens
}

// SQL returns the class of database statements: Read when each opens as a query and no keyword changes anything.
func SQL(text string) action.Class {
	class := action.Read
	visit := func(word, previous string, next byte) bool {
		switch {
		case previous == "pragma" && !pragmaLooks.Has(word):
			class = action.Write
		case next == '(' && (word == "truncate" || word == "replace"): // functions
		case sqlDeletes.Has(word) && !nounMarkers.Has(previous) && next != ',', previous == "" && storeDeletes.Has(word):
			class = action.Destructive
		case sqlWrites.Has(word), sqlEffects.Has(word), previous == "" && !sqlLooks.Has(word):
			class = action.Write
		}
		return class != action.Destructive
	}
	scanSQL(text, false, visit)
	// Dialects disagree on where strings and comments end, so both readings count.
	if class != action.Destructive && strings.ContainsAny(text, `\#-`) {
		scanSQL(text, true, visit)
	}
	// Inside $$…$$, […] or a nested comment a quote opens no string, so trust none.
	if class != action.Destructive && hasOddQuoting(text) {
		scanSQL(unquoter.Replace(text), false, visit)
	}
	return class
}

var (
	pragmaLooks = verb.NewSet("table_info table_xinfo table_list index_list index_info foreign_key_list database_list integrity_check")
	unquoter    = strings.NewReplacer("'", " ", `"`, " ", "`", " ", "/*", " ", "--", " ")
	oddQuoting  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$(?:[A-Za-z_]\w*)?\$|\[[^\]'"]*['"][^\]'"]*\]|/\*[^*]*/\*`)
	})
)

func hasOddQuoting(text string) bool {
	return (strings.ContainsAny(text, "$[") || strings.Contains(text, "/*")) && oddQuoting().MatchString(text)
}

// deletedObjects follow a deleting keyword in a statement, and seldom in a sentence.
var deletedObjects = verb.NewSet("from table database schema keyspace index view collection user role warehouse trigger function procedure sequence extension materialized")

// PlainlyDeletes reports whether text of unknown purpose is a statement that deletes.
func PlainlyDeletes(text string) bool {
	found := false
	if IsSQL(text) {
		scanSQL(text, false, func(word, previous string, _ byte) bool {
			found = sqlDeletes.Has(previous) && deletedObjects.Has(word) || previous == "detach" && word == "delete"
			return !found
		})
	}
	return found
}

// scanSQL visits each word outside strings and comments, with the word before
// it in its statement and the byte after it, until visit returns false.
func scanSQL(text string, mysql bool, visit func(word, previous string, next byte) bool) {
	previous := ""
	for i := 0; i < len(text); {
		rest := text[i:]
		switch c := text[i]; {
		case c == '\'' || c == '"' || c == '`':
			i += quotedLen(rest, rest[:1], mysql)
		case strings.HasPrefix(rest, "-- "), mysql && c == '#', !mysql && strings.HasPrefix(rest, "--"):
			i += lenThrough(rest, "\n")
		case strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*!"):
			i += lenThrough(rest, "*/")
		case isLetter(c):
			n := nameLen(rest)
			word := strings.ToLower(rest[:min(n, maxKeywordBytes)])
			if !visit(word, previous, byteAt(rest, n)) {
				return
			}
			previous = word
			i += n
		default:
			if c == ';' {
				previous = ""
			} else if c == '(' && previous == "as" { // "WITH gone AS (DELETE …)"
				previous = "("
			}
			i++
		}
	}
}

// quotedLen is the length of the string that opens text, with its quotes.
func quotedLen(text, quote string, escapes bool) int {
	for i := len(quote); i < len(text); i++ {
		if escapes && text[i] == '\\' {
			i++
		} else if text[i] == quote[0] && strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
	}
	return len(text)
}

func lenThrough(text, end string) int {
	if i := strings.Index(text, end); i >= 0 {
		return i + len(end)
	}
	return len(text)
}

func nameLen(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n])) {
		n++
	}
	return n
}

func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
