// Package tool judges MCP tools by their definitions and their arguments. It does no I/O.
package tool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

var (
	// producesText verbs describe many reads, as in "generates a report".
	producesText = verb.NewSet("generate convert")
	neutralVerbs = verb.NewSet("open load download capture convert resolve scrape generate verify scan")
	// certainDeletes outweigh a mild name when they open the description.
	certainDeletes = verb.NewSet("delete destroy purge erase wipe revoke drop archive truncate terminate")

	listingWords   = verb.NewSet("list ls tree glob")
	statWords      = verb.NewSet("info stat exists")
	searchWords    = verb.NewSet("search find grep lookup")
	openingWords   = verb.NewSet("read content contents cat")
	overwriteWords = verb.NewSet("write create save mkdir touch")
	relocateWords  = verb.NewSet("move rename mv")
)

// Definition is what a tool's definition says, before any arguments are seen.
type Definition struct {
	Class action.Class
	// Why completes "It …".
	Why string

	words []string
	// namedRead is set when the name itself says that the tool only looks.
	namedRead bool
}

// Read judges a definition. The stricter of the provider's hints and our own reading wins.
func Read(t action.Tool) Definition {
	words, own := readings.of(t)
	d := Definition{words: words, namedRead: own == action.Read}
	switch {
	case own == action.Destructive:
		d.Class, d.Why = own, "deletes, archives or revokes something"
	case is(t.Hints.Destructive, true):
		d.Class, d.Why = action.Destructive, "is marked as destructive by its provider"
	case own == action.Write, is(t.Hints.ReadOnly, false):
		d.Class, d.Why = action.Write, "creates, changes or sends something"
	case own == action.Read, is(t.Hints.ReadOnly, true):
		d.Class, d.Why = action.Read, program.WhyLooks
	default:
		d.Class, d.Why = action.Write, "is not known to only look"
	}
	return d
}

func is(hint *bool, value bool) bool { return hint != nil && *hint == value }

// ownReading is empty when neither the name nor the description says anything.
func ownReading(words []string, t action.Tool) action.Class {
	name := verb.OfName(words)
	if name.Firm && name.Class == action.Destructive {
		return name.Class
	}
	described := verb.OfDescription(t.Description)
	class := name.Class
	switch {
	case described.Class == action.Destructive && (certainDeletes.Has(described.Verb) || !name.Firm):
		return action.Destructive
	case name.Firm && name.Class == action.Read:
		if described.Firm && described.Class != action.Read && !producesText.Has(described.Verb) {
			class = action.Write
		}
	case name.Verb == described.Verb && described.Class == action.Read && (producesText.Has(name.Verb) || name.Verb == "execute"):
		class = action.Read // its object showed that: "Convert a time …"
	case name.Firm:
	case described.Class == "":
		if name.Class == action.Read && verb.OpensWithUnknownVerb(t.Description, words[0]) {
			class = ""
		}
	case name.Class == action.Write && words[0] == name.Verb && !described.Firm:
		// "Returns the new id" does not outweigh a name that opens with a writing verb.
	case name.Class == action.Destructive && described.Class == action.Write && described.Verb != "create":
	default:
		class = described.Class
	}
	if class != action.Destructive && !name.Firm && offersChanges(t.InputSchema) {
		return action.Write
	}
	if class == action.Write && isNeutral(name) && isNeutral(described) || class == action.Read && name.Verb == "query" && takesAnySQL(t) {
		return ""
	}
	return class
}

// takesAnySQL reports whether a tool takes SQL without saying that it only reads.
func takesAnySQL(t action.Tool) bool {
	text := strings.ToLower(t.Description)
	mentions := func(word string) bool { return strings.Contains(text, word) }
	return (mentions(" sql") || gjson.GetBytes(t.InputSchema, "properties.sql").Exists()) &&
		!slices.ContainsFunc([]string{"read-only", "read only", "readonly", "select"}, mentions)
}

// isNeutral reports whether a reading rests on nothing, or on a verb that reads and writes use alike.
func isNeutral(r verb.Reading) bool {
	return r.Class == "" || neutralVerbs.Has(r.Verb)
}

// offersChanges reports whether an argument selects among operations, not all of which only look.
func offersChanges(schema []byte) bool {
	offers := false
	gjson.GetBytes(schema, "properties").ForEach(func(key, property gjson.Result) bool {
		if selectorKeys.Has(foldKey(key.Str)) {
			offers = slices.ContainsFunc(property.Get("enum").Array(), func(choice gjson.Result) bool {
				return verb.OfName(verb.Split(choice.Str)).Class.Rank() > action.Read.Rank()
			})
		}
		return !offers
	})
	return offers
}

func (d *Definition) says(set verb.Set) bool { return slices.ContainsFunc(d.words, set.Has) }

// pathRole is what the tool does with the paths that it is given.
func (d *Definition) pathRole(class action.Class) program.Role {
	switch {
	case class == action.Read && d.says(openingWords) && !d.says(searchWords):
		return program.Read
	case class == action.Read && d.says(listingWords), class == action.Read && slices.Equal(d.words, []string{"search", "files"}):
		return program.List
	case class == action.Read && d.says(statWords):
		return program.Name
	case class == action.Read && d.says(searchWords):
		return program.Skim
	case class == action.Read:
		return program.Read
	case d.says(overwriteWords):
		return program.Write
	case d.says(relocateWords):
		return program.Move
	case verb.OfName(d.words).Class == action.Destructive:
		return program.Change
	}
	return program.Update
}
