package program

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// FoundName stands for a name that find puts out, which never starts with a dash.
const FoundName = "./" + Unknown

var (
	findFlags = verb.NewSet(`-H -L -P -E -X -x -s -d ! ( ) , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -depth
		-readable -writable -executable -nouser -nogroup -xdev -mount -follow -daystart -noleaf -ignore_readdir_race -nowarn`)
	findTests = verb.NewSet(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size -perm
		-user -group -uid -gid -links -inum -samefile -fstype -maxdepth -mindepth -mtime -atime -ctime -mmin -amin -cmin -Btime -used
		-anewer -cnewer -mnewer -Bmin -flags -context -printf`)
	findNames   = verb.NewSet("-name -iname")
	findRunners = verb.NewSet("-exec -execdir -ok -okdir")
	findWriters = verb.NewSet("-fprint -fprint0 -fprintf -fls")
)

// term is one test, action or operator of find's expression.
type term struct{ name, value string }

func (t term) isOr() bool  { return t.name == "-o" || t.name == "-or" }
func (t term) isNot() bool { return t.name == "!" || t.name == "-not" }
func (t term) acts() bool {
	return findRunners.Has(t.name) || findWriters.Has(t.name) || t.name == "-delete" || t.name == "-ls" || strings.HasPrefix(t.name, "-print")
}

func find(j *judgement) {
	j.unproved, j.Files, j.Hosts = false, nil, nil
	var starts []string
	var terms []term
	role, tested := List, false
	for words := j.tail; len(words) > 0; {
		t := term{name: words[0]}
		words = words[1:]
		switch word := t.name; {
		case findRunners.Has(word):
			words, j.Roams = j.takeFoundCommand(words), j.Roams || strings.HasSuffix(word, "dir")
		case word == "-delete":
			j.Raise(action.Destructive, "deletes files")
			role, j.Removes = Change, true
		case findWriters.Has(word) && len(words) > 0:
			j.takeFile(Write, words[0])
			words = words[1:]
		case (findTests.Has(word) || strings.HasPrefix(word, "-newer")) && len(words) > 0:
			t.value, words, tested = words[0], words[1:], true
		case findFlags.Has(word):
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, Unknown) && (tested || len(starts) > 0):
			j.unproved = true
		case !tested:
			starts = append(starts, word)
			continue
		}
		terms = append(terms, t)
	}
	j.filterFound(terms)
	if len(starts) == 0 {
		starts = []string{"."}
	}
	for _, start := range starts {
		j.Files = append(j.Files, File{start, role})
		j.Printed = append(j.Printed, File{start, Search})
	}
}

func (j *judgement) takeFoundCommand(words []string) (rest []string) {
	end := 0
	for end < len(words) && words[end] != ";" && (words[end] != "+" || end == 0 || words[end-1] != "{}") {
		end++
	}
	if end > 0 {
		command := replaced(words[:end], "{}", FoundName)
		if end < len(words) && words[end] == "+" {
			command = append(command, FoundName) // a second name can be an output, as for uniq
		}
		j.Commands = append(j.Commands, command)
	}
	return words[min(end+1, len(words)):]
}

// filterFound narrows what find puts out by the tests that surely apply to all of it.
func (j *judgement) filterFound(terms []term) {
	j.Lists = !slices.ContainsFunc(terms, func(t term) bool { return t.name == "-printf" || findRunners.Has(t.name) })
	for _, t := range terms {
		j.Filter.Follows = j.Filter.Follows || t.name == "-L" || t.name == "-follow"
		if t.name == "-maxdepth" {
			j.take(levels, t.value)
		}
	}
	// "TESTS -prune -o REST" puts out only what REST does.
	for {
		at := slices.IndexFunc(terms, func(t term) bool { return t.name == "-prune" })
		if at < 0 || at+1 == len(terms) || !terms[at+1].isOr() || slices.ContainsFunc(terms[:at], term.acts) || !slices.ContainsFunc(terms[at:], term.acts) {
			break
		}
		if tests := slices.DeleteFunc(slices.Clone(terms[:at]), func(t term) bool { return t.name == "-type" && t.value == "d" }); len(tests) == 1 && tests[0].name == "-name" {
			j.take(skipDir, tests[0].value)
		}
		terms = terms[at+2:]
	}
	var names, skipped, skippedDirs []string
	alternatives, onlyFiles := false, false
	for i, t := range terms {
		negated := i > 0 && terms[i-1].isNot()
		switch {
		case t.name == ",", t.isNot() && (i+1 == len(terms) || terms[i+1].value == ""), t.acts() && i+1 < len(terms) && len(names) == 0:
			return
		case t.isOr():
			if alternatives = true; i == 0 || i+1 == len(terms) || !findNames.Has(terms[i-1].name) || !findNames.Has(terms[i+1].name) || i > 1 && terms[i-2].isNot() {
				return
			}
		case negated && t.name == "-name":
			skipped = append(skipped, "!"+t.value)
		case negated && t.name == "-path" && strings.HasPrefix(t.value, "*/") && strings.HasSuffix(t.value, "/*") && len(t.value) > 4:
			skippedDirs = append(skippedDirs, t.value[2:len(t.value)-2])
		case !negated && t.name == "-type" && t.value == "f":
			onlyFiles = true
		case !negated && findNames.Has(t.name):
			onlyFiles = onlyFiles || strings.HasPrefix(t.value, "*.")
			names = append(names, t.value)
		}
	}
	j.OnlyFiles = onlyFiles
	if j.Filter.Globs = names; !alternatives {
		j.Filter.Globs = append(j.Filter.Globs, skipped...)
		for _, name := range skippedDirs {
			j.take(skipDir, name)
		}
	}
}
