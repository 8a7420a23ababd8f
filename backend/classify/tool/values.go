package tool

import (
	"bytes"
	"strings"

	"encoding/json/jsontext"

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
	targetKeys = verb.NewSet("destination dest dst target newpath")
	// outputKeys name a file that even a looking tool writes.
	outputKeys = verb.NewSet(`outputpath outputfile outputfilepath outputfilename outputdir outputdirectory outfile outpath outdir
		savepath saveto saveas savedir savetofile downloadpath downloaddir exportpath destinationpath destpath`)
	folderKeys = verb.NewSet("cwd workdir workingdir workingdirectory")
	hostKeys   = verb.NewSet("url urls uri host hostname")
	// switchVerbs start keys such as "delete_branch" that turn deleting on.
	switchVerbs = verb.NewSet("force should hard permanently permanent is auto")
)

// noteSwitch judges a key that is turned on, or that holds a request of its own.
func (s *scanner) noteSwitch(key string, holdsObject bool) {
	s.noteStage(key)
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
	if !holdsObject && changeSwitches.Has(foldKey(key)) {
		s.Raise(action.Write, whyChanges)
	}
}

// changeSwitches make a looking tool change something.
var changeSwitches = verb.NewSet(`fix autofix apply write save savetofile savetodisk overwrite install repair
	markread markasread markseen markasseen ack acknowledge consume create createifmissing createifnotexists autocreate`)

// noteStage judges the stages of a MongoDB pipeline that store its result.
func (s *scanner) noteStage(key string) {
	if key == "$out" || key == "$merge" {
		s.Raise(action.Write, "changes a database")
	}
}

const (
	whyArguments = "is asked by its arguments to delete, archive or revoke something"
	whyChanges   = "is asked by its arguments to change something"
)

func (s *scanner) noteString(key string, raw jsontext.Value) {
	s.noteStage(key)
	folded := foldKey(key)
	if requestKeys.Has(folded) && s.noteEncoded(raw) {
		return
	}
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

// requestKeys may hold further arguments as JSON text.
var requestKeys = verb.NewSet("body data payload json params parameters args arguments input request requests fields properties variables pipeline operations")

// maxEncodings bounds JSON text inside JSON text, each level of which is read again.
const maxEncodings = 2

// noteEncoded judges a string that is itself JSON, and reports whether it is.
func (s *scanner) noteEncoded(raw jsontext.Value) bool {
	if s.encodings == maxEncodings || !bytes.ContainsAny(raw[:min(len(raw), 8)], "{[") {
		return false
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // the decoder has validated it
	outer := s.decoder
	s.decoder = jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	s.encodings++
	err := s.value("")
	s.encodings--
	s.decoder = outer
	return err == nil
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
		s.Raise(reading.Class, whyChanges)
	}
	return reading.Class != ""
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
	if folderKeys.Has(key) {
		s.Dir = name
	}
	scheme, _, isURL := strings.Cut(value, "://")
	switch {
	case !isFile && (isURL && !strings.ContainsAny(scheme, " /") || hostKeys.Has(key)):
		if host := program.Host(value); host != "" {
			s.Hosts = append(s.Hosts, host)
		}
	case outputKeys.Has(key), key != "target" && targetKeys.Has(key) && looksLikePath(name):
		s.Raise(action.Write, program.WhyEdits)
		s.Files = append(s.Files, program.File{Name: name, Role: outputRole(key)})
	case targetKeys.Has(key) && s.definition.Class != action.Read:
		s.Files = append(s.Files, program.File{Name: name, Role: program.Change})
	case isFile, pathKeys.Has(key), strings.HasSuffix(key, "path"), strings.HasSuffix(key, "file"), strings.HasSuffix(key, "dir"), looksLikePath(value):
		s.paths = append(s.paths, name)
	case strings.ContainsAny(value, "./") && !strings.Contains(value, " "):
		s.Files = append(s.Files, program.File{Name: value, Role: program.Mention})
	}
}

func outputRole(key string) program.Role {
	if strings.Contains(key, "dir") {
		return program.Fill
	}
	return program.Change
}

func looksLikePath(value string) bool {
	return value[0] == '/' || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value[1:], `:\`)
}
