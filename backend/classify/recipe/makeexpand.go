package recipe

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxMakeWork bounds the bytes that one call expands, since a value can double with each line.
	maxMakeWork = 32 << 20
	// referenceCost is what one reference counts for, in bytes.
	referenceCost = 32
	maxMakeDepth  = 100
)

// makeDefaults are the built-in variables that recipes commonly start with.
var makeDefaults = map[string]string{
	"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "CPP": "cc -E", "AR": "ar", "AS": "as", "LD": "ld", "SHELL": "/bin/sh",
	"COMPILE.c": "cc -c", "COMPILE.cc": "g++ -c", "COMPILE.cpp": "g++ -c", "COMPILE.S": "cc -c", "LINK.c": "cc", "LINK.o": "cc", "LINK.cc": "g++", "LINK.cpp": "g++",
	"MAKE_VERSION": Unknown, "MAKELEVEL": Unknown,
}

func (m *makefile) exhausted() bool { return m.work >= maxMakeWork }

// lookUp takes a variable that nothing here sets for empty, as it is unless the person's environment has it.
func (m *makefile) lookUp(name string) makeVariable {
	if v, defined := m.variables[name]; defined {
		return v
	}
	if !known(name) {
		return makeVariable{value: Unknown, simple: true}
	}
	if value, set := m.Variable(name); set {
		return makeVariable{value: value, simple: true}
	}
	return makeVariable{value: makeDefaults[name], simple: true}
}

// referenceEnd returns the index of the last byte of the reference that starts at text[at].
func referenceEnd(text string, at int) int {
	opener, closer := text[at+1], byte(')')
	if opener == '{' {
		closer = '}'
	} else if opener != '(' {
		return at + 1
	}
	for i, depth := at+1, 0; i < len(text); i++ {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func (m *makefile) expand(text string) string {
	if m.work += len(text); !strings.Contains(text, "$") {
		return text
	}
	if m.depth++; m.depth > maxMakeDepth {
		m.work = maxMakeWork
	}
	defer func() { m.depth-- }()
	var out strings.Builder
	for !m.exhausted() {
		at := strings.IndexByte(text, '$')
		if at < 0 || at == len(text)-1 {
			return out.String() + text
		}
		end := referenceEnd(text, at)
		value := "$"
		if end > at+1 {
			value = m.reference(text[at+2 : end])
		} else if text[end] != '$' {
			value = m.value(text[end : end+1])
		}
		out.WriteString(text[:at])
		text = text[min(end+1, len(text)):]
		if value == "" && strings.HasPrefix(text, "/") { // a folder that the environment must give
			value = Unknown
		}
		out.WriteString(value)
		m.work += len(value) + referenceCost
	}
	return Unknown
}

func (m *makefile) value(name string) string {
	v := m.lookUp(name)
	if v.simple {
		return v.value
	}
	return m.expand(v.value)
}

// bind gives variables values until the returned function is called.
func (m *makefile) bind(values map[string]string) (restore func()) {
	restores := make([]func(), 0, len(values))
	for name, value := range values {
		restores = append(restores, m.keep(name))
		m.variables[name] = makeVariable{value: value, simple: true}
	}
	return func() {
		for _, each := range restores {
			each()
		}
	}
}

func (m *makefile) keep(name string) (restore func()) {
	if old, defined := m.variables[name]; defined {
		return func() { m.variables[name] = old }
	}
	return func() { delete(m.variables, name) }
}

// splitArguments cuts at the commas outside brackets, into at most limit pieces.
func splitArguments(text string, limit int) (args []string) {
	start, depth := 0, 0
	for i := 0; i < len(text) && len(args) < limit-1; i++ {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		case ',':
			if depth == 0 {
				args, start = append(args, text[start:i]), i+1
			}
		}
	}
	return append(args, text[start:])
}

func (m *makefile) reference(inside string) string {
	if at := indexOutside(inside, " \t\n"); at > 0 && !strings.ContainsAny(inside[:at], ":$") {
		return m.function(inside[:at], strings.TrimLeft(inside[at:], " \t\n"))
	}
	name := m.expand(inside)
	if name, change, ok := strings.Cut(name, ":"); ok {
		before, after, _ := strings.Cut(change, "=")
		if !strings.Contains(before, "%") {
			before, after = "%"+before, "%"+after
		}
		return m.substitute(before, after, m.value(name))
	}
	return m.value(name)
}

// maxCallArguments is how many of a call's arguments are bound.
const maxCallArguments = 12

// function evaluates the functions that decide which of their arguments to expand.
func (m *makefile) function(name, text string) string {
	switch name {
	case "shell":
		return m.shell(m.expand(text))
	case "eval":
		if text = m.expand(text); len(m.open) > 0 {
			m.parse(text)
		}
		return ""
	case "error", "warning", "info":
		m.expand(text)
		return ""
	case "if":
		args := append(splitArguments(text, 3), "", "")
		switch condition := strings.TrimSpace(m.expand(args[0])); {
		case condition == "":
			return m.expand(args[2])
		case strings.Trim(condition, Unknown+" ") != "":
			return m.expand(args[1])
		}
		return Unknown
	case "or", "and":
		value := ""
		for _, arg := range splitArguments(text, len(text)) {
			if value = strings.TrimSpace(m.expand(arg)); (value != "") == (name == "or") {
				break
			}
		}
		return value
	case "foreach":
		args := append(splitArguments(text, 3), "", "")
		variable := strings.TrimSpace(m.expand(args[0]))
		return m.eachWord(m.expand(args[1]), func(word string) string {
			defer m.bind(map[string]string{variable: word})()
			return m.expand(args[2])
		})
	case "call":
		args, values := splitArguments(text, maxCallArguments), map[string]string{}
		args = append(args, make([]string, maxCallArguments-len(args))...)
		for i, arg := range args {
			values[strconv.Itoa(i)] = m.expand(arg)
		}
		defer m.bind(values)()
		return m.value(strings.TrimSpace(values["0"]))
	}
	limit := 1
	if among(name, "subst patsubst wordlist") {
		limit = 3
	} else if among(name, "filter filter-out findstring addprefix addsuffix word") {
		limit = 2
	}
	var args [3]string
	for i, arg := range splitArguments(text, limit) {
		args[i] = m.expand(arg)
	}
	return m.textFunction(name, args[0], args[1], args[2])
}

func (m *makefile) textFunction(name, a, b, c string) string {
	switch name {
	case "subst":
		if m.work += strings.Count(c, a) * len(b); m.exhausted() || a == "" {
			return c
		}
		return strings.ReplaceAll(c, a, b)
	case "patsubst":
		return m.substitute(strings.TrimSpace(a), strings.TrimSpace(b), c)
	case "findstring":
		if strings.Contains(b, a) {
			return a
		} else if known(a + b) {
			return ""
		}
	case "filter", "filter-out":
		return m.filter(strings.Fields(a), b, name == "filter")
	case "addprefix":
		return m.eachWord(b, func(word string) string { return strings.TrimSpace(a) + word })
	case "addsuffix":
		return m.eachWord(b, func(word string) string { return word + strings.TrimSpace(a) })
	case "strip":
		return strings.Join(strings.Fields(a), " ")
	case "sort":
		return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(a))), " ")
	case "firstword":
		return nthWord(a, "1")
	case "lastword":
		return nthWord(a, strconv.Itoa(len(strings.Fields(a))))
	case "word":
		return nthWord(b, a)
	case "words":
		if known(a) {
			return strconv.Itoa(len(strings.Fields(a)))
		}
	case "value":
		return m.lookUp(a).value
	case "dir", "notdir", "basename", "suffix", "abspath", "realpath", "wildcard":
		return m.eachWord(a, func(word string) string { return m.fileFunction(name, word) })
	}
	return Unknown
}

func (m *makefile) fileFunction(function, name string) string {
	dir, base := path.Split(name)
	switch {
	case !known(name) && function == "wildcard":
		return name
	case !known(name) && function != "notdir":
		return Unknown
	case function == "dir" && dir == "":
		return "./"
	case function == "dir":
		return dir
	case function == "notdir":
		return base
	case function == "basename":
		return strings.TrimSuffix(name, path.Ext(name))
	case function == "suffix":
		return path.Ext(name)
	case function == "wildcard":
		m.work += 16 * referenceCost
		return strings.Join(m.disk.Glob(m.Dir, name), " ")
	}
	return filepath.ToSlash(from(m.Dir, name))
}

func nthWord(list, number string) string {
	words := strings.Fields(list)
	n, err := strconv.Atoi(strings.TrimSpace(number))
	switch {
	case err != nil:
		return Unknown
	case n < 1 || n > len(words):
		return ""
	}
	return words[n-1]
}

func (m *makefile) eachWord(list string, change func(string) string) string {
	var results []string
	for word := range strings.FieldsSeq(list) {
		result := change(word)
		if m.work += len(result) + 1; m.exhausted() {
			return Unknown
		}
		if result != "" {
			results = append(results, result)
		}
	}
	return strings.Join(results, " ")
}

func (m *makefile) filter(patterns []string, list string, keepsMatches bool) string {
	if !known(strings.Join(patterns, "")) {
		return Unknown
	}
	return m.eachWord(list, func(word string) string {
		m.work += len(patterns)
		matched := slices.ContainsFunc(patterns, func(pattern string) bool {
			_, ok := stem(pattern, word)
			return ok
		})
		if matched == keepsMatches || !known(word) {
			return word
		}
		return ""
	})
}

// stem returns what the % of a pattern stands for in name.
func stem(pattern, name string) (text string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == name
	}
	if text, ok = strings.CutPrefix(name, prefix); !ok {
		return "", false
	}
	return strings.CutSuffix(text, suffix)
}

func (m *makefile) substitute(pattern, replacement, list string) string {
	return m.eachWord(list, func(word string) string {
		if text, ok := stem(pattern, word); ok {
			return strings.Replace(replacement, "%", text, 1)
		}
		return word
	})
}

// shell notes text that make runs while it expands, and returns what is known of its output.
func (m *makefile) shell(text string) string {
	switch words := strings.Fields(text); {
	case len(words) == 1 && words[0] == "pwd":
		return filepath.ToSlash(m.Dir)
	case len(words) == 2 && words[0] == "dirname" && !strings.ContainsAny(words[1], "$`'\""+Unknown):
		return path.Dir(words[1])
	}
	m.ran = append(m.ran, text)
	return Unknown
}
