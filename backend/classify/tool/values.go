package tool

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

// Keys are listed in lower case, without punctuation.
var (
	selectorKeys = verb.NewSet("method httpmethod requestmethod action actions actiontype operation operations operationtype op verb subcommand tool toolname function endpoint")
	// stateKeys select the operation of a write, but only filter a read.
	stateKeys   = verb.NewSet("state status stateevent event mode type kind visibility lifecycle lifecyclestate")
	goneStates  = verb.NewSet("archived deleted trashed intrash removed revoked destroyed purged terminated absent trash discarded")
	commandKeys = verb.NewSet("command commands cmd cmdline commandline shell shellcommand bash argv")
	sqlKeys     = verb.NewSet("sql query queries statement statements sqlquery sqlstatement cypher ddl graphql mutation")
	codeKeys    = verb.NewSet("code script expression javascript python")
	// proseKeys hold words for people, which mention deleting without doing it.
	proseKeys = verb.NewSet("body title content text description message comment summary note notes subject prompt markdown html oldtext newtext oldstring newstring pattern")
	pathKeys  = verb.NewSet("path paths file files filepath filepaths filename dir directory folder source src localpath absolutepath relativepath attachment attachments cwd")
	// targetKeys name where something is written.
	targetKeys = verb.NewSet("destination dest dst target newpath outputpath outputfile savepath")
	hostKeys   = verb.NewSet("url urls uri host hostname")
	// switchVerbs start keys such as "delete_branch" that turn deleting on.
	switchVerbs = verb.NewSet("force should hard permanently permanent is auto")
)

// noteSwitch judges a key that is turned on, or that holds a request of its own.
func (s *scanner) noteSwitch(key string, holdsObject bool) {
	words := verb.Split(key[:min(len(key), maxShortBytes)])
	for len(words) > 1 && switchVerbs.Has(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	first := verb.OfName(words[:1])
	orders := first.Class == action.Destructive && (first.Firm && (!holdsObject || first.Verb == "delete") || first.Verb == "archive" && len(words) == 1 && !holdsObject)
	// On a read, "archived": true filters, and "remove_images": true shapes the output.
	if s.definition.namedRead {
		orders = orders && first.Firm && (len(words) == 1 || first.Verb == "delete")
	} else if !holdsObject && goneStates.Has(strings.Join(words, "")) {
		orders = true
	}
	if orders {
		s.Raise(action.Destructive, whyArguments)
	}
}

const whyArguments = "is asked by its arguments to delete, archive or revoke something"

func (s *scanner) noteString(key string, raw jsontext.Value) {
	folded := foldKey(key)
	runs := commandKeys.Has(folded) || sqlKeys.Has(folded) || codeKeys.Has(folded)
	if proseKeys.Has(folded) || len(raw) > maxShortBytes && !runs {
		return
	}
	unquoted, _ := jsontext.AppendUnquote(nil, raw) // the decoder has validated it
	value := string(unquoted)
	switch {
	case commandKeys.Has(folded):
		// A lone verb, such as "list", selects an operation and names no program.
		if strings.ContainsFunc(value, isNotNamePart) || !s.noteSelector(value) {
			s.noteCommand(value)
		}
	case sqlKeys.Has(folded):
		s.noteQuery(folded, value)
	case codeKeys.Has(folded):
		if !s.definition.namedRead {
			s.Inspect(program.Code, value)
			s.noteQuery(folded, value)
		}
		if folded == "script" && !s.definition.namedRead && s.definition.says(shellWords) {
			s.noteCommand(value)
		}
	case selectorKeys.Has(folded):
		s.noteSelector(value)
		s.noteAddress(folded, value)
	case stateKeys.Has(folded) || folded == "addlabelids":
		words := verb.Split(value)
		if !s.definition.namedRead && len(words) > 0 && len(words) <= 2 && (goneStates.Has(strings.Join(words, "")) || verb.OfName(words[:1]).Class == action.Destructive) {
			s.Raise(action.Destructive, whyArguments)
		}
	case strings.EqualFold(value, "true"):
		s.noteSwitch(key, false)
	default:
		s.noteAddress(folded, value)
	}
}

var shellWords = verb.NewSet("shell bash sh terminal command ssh")

func isNotNamePart(r rune) bool {
	return r != '_' && r != '-' && (r|0x20 < 'a' || r|0x20 > 'z')
}

func (s *scanner) noteCommand(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	s.Lines = append(s.Lines, line)
	if first, _, _ := strings.Cut(line, " "); inline.IsSQL(first) || first == strings.ToUpper(first) {
		s.Inspect(program.SQL, line)
	}
}

// noteSelector judges a value that names an operation, and reports whether it names one.
func (s *scanner) noteSelector(value string) bool {
	words := verb.Split(value[:min(len(value), maxShortBytes)])
	if len(words) > maxSelectorWords {
		return false
	}
	reading := verb.OfName(words)
	if reading.Class == action.Destructive {
		s.Raise(reading.Class, whyArguments)
	} else if reading.Class == action.Write && (reading.Firm || reading.Verb == words[0]) {
		s.Raise(reading.Class, "is asked by its arguments to change something")
	}
	return reading.Class != ""
}

func (s *scanner) noteQuery(key, query string) {
	if key == "query" && s.searchesFor(query) {
		return
	}
	class := action.Read
	if body, ok := strings.CutPrefix(strings.TrimSpace(query), "mutation"); ok {
		_, fields, _ := strings.Cut(body, "{")
		class = graphQLMutation(fields)
	} else if strings.HasPrefix(key, "sql") || inline.IsSQL(query) {
		class = inline.SQL(query)
	}
	if class == action.Destructive {
		s.Raise(class, "deletes data from a database")
	}
	s.Raise(class, "changes a database")
}

var databaseWords = verb.NewSet("query sql db database select graphql cypher")

// searchesFor reports whether a query is words to look for, such as "delete button", and no statement.
func (s *scanner) searchesFor(query string) bool {
	if !s.definition.namedRead || s.definition.says(databaseWords) && !s.definition.says(searchWords) {
		return false
	}
	query = strings.ToLower(query)
	return s.definition.says(searchWords) || !slices.ContainsFunc(
		[]string{"delete from", "drop table", "drop database", "truncate table", "insert into", "mutation", ";"},
		func(phrase string) bool { return strings.Contains(query, phrase) })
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

// noteAddress records a value that is a URL or a path.
func (s *scanner) noteAddress(key, value string) {
	if value == "" || len(value) > maxShortBytes || strings.ContainsAny(value, "\n\x00") {
		return
	}
	name, isFile := program.FileURL(value)
	if !isFile {
		name = value
	}
	scheme, _, isURL := strings.Cut(value, "://")
	switch {
	case !isFile && (isURL && !strings.ContainsAny(scheme, " /") || hostKeys.Has(key)):
		if host := program.Host(value); host != "" {
			s.Hosts = append(s.Hosts, host)
		}
	case targetKeys.Has(key) && s.definition.Class != action.Read:
		s.Files = append(s.Files, program.File{Name: name, Role: program.Change})
	case isFile, pathKeys.Has(key), strings.HasSuffix(key, "path"), strings.HasSuffix(key, "file"), strings.HasSuffix(key, "dir"), looksLikePath(value):
		s.paths = append(s.paths, name)
	case strings.ContainsAny(value, "./") && !strings.Contains(value, " "):
		s.Files = append(s.Files, program.File{Name: value, Role: program.Mention})
	}
}

func looksLikePath(value string) bool {
	return value[0] == '/' || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value[1:], `:\`)
}
