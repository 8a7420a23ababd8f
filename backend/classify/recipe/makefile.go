package recipe

import (
	"path/filepath"
	"slices"
	"strings"
)

// maxIncludeDepth bounds files that include files, in make and in just.
const maxIncludeDepth = 16

// makefile is what make knows once it has read its files.
type makefile struct {
	*planner
	variables map[string]makeVariable
	// rules has the rules for each target, and patterns those with a % in their target.
	rules    map[string][]*rule
	patterns []*rule
	// local has the assignments that hold for one target and its prerequisites.
	local       map[string][]assignment
	includeDirs []string
	// open are the files that are being read, the innermost last.
	open []string
	// ran has the text of the $(shell …) calls that are not yet in a recipe.
	ran []string
	// work counts bytes expanded, and depth the expansions inside each other.
	work, depth int
	// inert is cleared once the file being read is more than a list of prerequisites.
	inert bool
}

type makeVariable struct {
	value string
	// simple is set if the value is expanded already, and fixed if it comes from the command line.
	simple, fixed bool
}

type assignment struct {
	name, operator, value string
	overrides             bool
}

type rule struct {
	file, header string
	targets      []string
	// stemOf is the target pattern of a static pattern rule.
	stemOf string
	needs  []string
	lines  []string
}

// branch is an open conditional. Where its test cannot be settled, all its branches count.
type branch struct{ active, settled bool }

func (m *makefile) load(path string) {
	if slices.Contains(m.open, path) && len(m.open) > maxIncludeDepth/2 { // a conditional may end it sooner
		m.giveUp(path, WhyCyclic)
		m.work = maxMakeWork
	}
	if m.exhausted() {
		return
	}
	text, ok := m.read(path)
	if !ok {
		return
	}
	outer := m.inert
	m.inert, m.open = true, append(m.open, path)
	m.parse(text)
	// Compilers rewrite their lists of prerequisites with every build.
	if !m.inert || len(m.open) == 1 {
		m.restsOn(path, text)
	}
	m.inert, m.open = outer, m.open[:len(m.open)-1]
}

// logicalLines keeps a line that ends in a backslash together with the next.
func logicalLines(text string) (lines []string) {
	start, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		line = strings.TrimSuffix(line, "\n")
		if (len(line)-len(strings.TrimRight(line, `\`)))%2 == 0 || end == len(text) {
			lines, start = append(lines, strings.TrimSuffix(text[start:end], "\n")), end
		}
	}
	return lines
}

// plainLine joins a line's pieces and drops its comment.
func plainLine(line string) string {
	if strings.Contains(line, "\\\n") {
		pieces := strings.Split(line, "\\\n")
		for i, piece := range pieces {
			pieces[i] = strings.TrimSpace(piece)
		}
		line = strings.Join(pieces, " ")
	}
	if at := indexOutside(line, "#"); at >= 0 {
		line = line[:at]
	}
	return strings.TrimSpace(strings.ReplaceAll(line, `\#`, "#"))
}

// indexOutside finds the first of some bytes that is neither escaped nor inside a reference.
func indexOutside(text, wanted string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '$' && i+1 < len(text):
			i = referenceEnd(text, i)
		case strings.IndexByte(wanted, text[i]) >= 0:
			return i
		}
	}
	return -1
}

func cutWord(text string) (word, rest string) {
	if at := strings.IndexAny(text, " \t"); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

func (m *makefile) parse(text string) {
	var current *rule
	branches := []branch{{active: true}}
	for lines := logicalLines(text); len(lines) > 0 && !m.exhausted(); lines = lines[1:] {
		active := branches[len(branches)-1].active
		prefix := "\t"
		if chosen := m.variables[".RECIPEPREFIX"].value; chosen != "" {
			prefix = chosen[:1]
		}
		if command, ok := strings.CutPrefix(lines[0], prefix); ok && current != nil {
			if m.inert = false; active {
				current.lines = append(current.lines, command)
			}
			continue
		}
		line := plainLine(lines[0])
		m.inert = m.inert && !strings.ContainsAny(line, "$=;") && (line == "" || strings.Contains(line, ":"))
		if line == "" || m.conditional(&branches, line) {
			continue
		}
		current = nil
		line, overrides := withoutModifiers(line)
		if word, rest := cutWord(line); word == "define" {
			var body string
			if body, lines = definition(lines); active {
				a, ok := parseAssignment(rest)
				if !ok {
					a = assignment{name: rest, operator: "="}
				}
				a.value, a.overrides = body, overrides
				m.assign(a)
			}
		} else if active {
			current = m.statement(line, overrides)
			m.noteShellCalls(line)
		}
	}
}

func withoutModifiers(line string) (rest string, overrides bool) {
	for {
		word, rest := cutWord(line)
		if word != "export" && word != "override" && word != "private" || rest == "" || strings.IndexByte(":=+?", rest[0]) >= 0 {
			return line, overrides
		}
		line, overrides = rest, overrides || word == "override"
	}
}

// definition returns the body of the define in lines[0], and the lines from its endef on.
func definition(lines []string) (body string, rest []string) {
	depth := 0
	for i, line := range lines {
		line, _ = withoutModifiers(plainLine(line))
		switch word, _ := cutWord(line); word {
		case "define":
			depth++
		case "endef":
			if depth--; depth == 0 {
				return strings.Join(lines[1:i], "\n"), lines[i:]
			}
		}
	}
	return "", lines[len(lines)-1:]
}

// conditional follows ifeq and its kin, and reports whether line is one of them.
func (m *makefile) conditional(branches *[]branch, line string) bool {
	word, rest := cutWord(strings.Replace(line, "eq(", "eq (", 1))
	last := len(*branches) - 1
	switch word {
	case "ifeq", "ifneq", "ifdef", "ifndef":
		next := branch{settled: true}
		if (*branches)[last].active {
			next = m.test(word, rest)
		}
		*branches = append(*branches, next)
	case "else":
		if top := &(*branches)[last]; last > 0 && top.settled {
			top.active = false
		} else if last > 0 {
			*top = m.test(cutWord(strings.Replace(rest, "eq(", "eq (", 1)))
		}
	case "endif":
		*branches = (*branches)[:max(1, last)]
	default:
		return false
	}
	return true
}

func (m *makefile) test(word, rest string) branch {
	var left, right string
	switch {
	case word == "":
	case word == "ifdef" || word == "ifndef":
		left = m.lookUp(strings.TrimSpace(m.expand(rest))).value
	case strings.HasPrefix(rest, "("):
		sides := append(splitArguments(strings.TrimSuffix(rest[1:], ")"), 2), "")
		left, right = strings.TrimSpace(m.expand(sides[0])), strings.TrimSpace(m.expand(sides[1]))
	default:
		sides := append(strings.FieldsFunc(strings.NewReplacer(`""`, `"$()"`, `''`, `"$()"`).Replace(rest), func(r rune) bool { return r == '"' || r == '\'' }), "")
		left, right = m.expand(sides[0]), m.expand(sides[max(0, len(sides)-2)])
	}
	m.noteShellCalls(word + " " + rest)
	if !known(left + right) {
		return branch{active: true}
	}
	holds := (left == right) == (word != "ifneq" && word != "ifdef")
	return branch{active: holds, settled: holds}
}

func parseAssignment(line string) (a assignment, ok bool) {
	at := indexOutside(line, ":=")
	if at < 0 {
		return a, false
	}
	end := len(line) - len(strings.TrimLeft(line[at:], ":"))
	if end == len(line) || line[end] != '=' {
		return a, false
	}
	if at == end && at > 0 && strings.IndexByte("+?!", line[at-1]) >= 0 {
		at--
	}
	return assignment{name: strings.TrimSpace(line[:at]), operator: line[at : end+1], value: strings.TrimSpace(line[end+1:])}, true
}

func (m *makefile) assign(a assignment) {
	name := m.expand(a.name)
	old := m.lookUp(name)
	_, defined := m.variables[name]
	next := makeVariable{value: a.value, fixed: a.overrides}
	switch a.operator {
	case "=":
	case "?=":
		if defined || old.value != "" {
			return
		}
	case "+=":
		if next.simple = defined && old.simple; next.simple {
			next.value = m.expand(a.value)
		}
		next.value = strings.TrimSpace(old.value + " " + next.value)
		m.work += len(next.value) / 16
	case "!=":
		next.value, next.simple = m.shell(m.expand(a.value)), true
	default:
		next.value, next.simple = m.expand(a.value), true
	}
	if !old.fixed || a.overrides {
		m.variables[name] = next
	}
}

// statement takes in any other line, and returns the rule that it opens.
func (m *makefile) statement(line string, overrides bool) *rule {
	if a, ok := parseAssignment(line); ok {
		a.overrides = overrides
		m.assign(a)
		return nil
	}
	switch word, rest := cutWord(line); word {
	case "include", "-include", "sinclude":
		m.include(m.names(m.expand(rest)), word == "include" && !strings.Contains(rest, "wildcard"))
		return nil
	case "undefine":
		delete(m.variables, m.expand(rest))
		return nil
	case "vpath", "unexport":
		return nil
	}
	header := line
	colon := indexOutside(line, ":")
	if colon < 0 { // a call may give a rule
		line = strings.ReplaceAll(m.expand(line), "$", "$$")
		if colon = indexOutside(line, ":"); colon < 0 {
			return nil
		}
	}
	r := &rule{file: m.open[len(m.open)-1], header: header, targets: m.names(m.expand(strings.TrimSuffix(line[:colon], "&")))}
	needs := strings.TrimSpace(strings.TrimLeft(line[colon:], ":"))
	if at := indexOutside(needs, ";="); at >= 0 && needs[at] == ';' {
		r.header, r.lines, needs = line[:colon]+": "+needs[:at], []string{needs[at+1:]}, needs[:at]
	}
	needs, overrides = withoutModifiers(needs)
	if a, ok := parseAssignment(needs); ok {
		a.overrides = overrides
		for _, target := range r.targets {
			m.local[target] = append(m.local[target], a)
		}
		return nil
	}
	needs = m.expand(needs)
	if pattern, rest, static := strings.Cut(needs, ":"); static {
		r.stemOf, needs = strings.TrimSpace(pattern), rest
	}
	r.needs = m.names(strings.ReplaceAll(needs, "|", " "))
	m.addRule(r)
	return r
}

// names splits a list of files, and expands its globs.
func (m *makefile) names(list string) (names []string) {
	for name := range strings.FieldsSeq(list) {
		if strings.ContainsAny(name, "*?") && known(name) {
			names = append(names, m.disk.Glob(m.Dir, name)...)
		} else {
			names = append(names, strings.TrimPrefix(name, "./"))
		}
	}
	return names
}

func (m *makefile) include(names []string, required bool) {
	for _, name := range names {
		if strings.Trim(filepath.Base(name), Unknown) == "" {
			if required {
				m.giveUp(m.open[len(m.open)-1], "includes a file whose name is settled only when it runs")
			}
			continue
		}
		if !known(name) { // as in config-$(shell uname).mk, which is any that fits
			candidates := m.disk.Glob(m.Dir, strings.ReplaceAll(name, Unknown, "*"))
			if strings.HasPrefix(name, Unknown+"/") {
				candidates = append(candidates, m.disk.Glob(m.Dir, "."+strings.ReplaceAll(name[1:], Unknown, "*"))...)
			}
			m.include(slices.DeleteFunc(candidates, func(candidate string) bool {
				return !known(candidate) || slices.Contains(m.open, from(m.Dir, candidate))
			}), false)
			continue
		}
		path := from(m.Dir, name)
		for _, dir := range m.includeDirs {
			if !m.disk.Exists(path) {
				path = from(from(m.Dir, dir), name)
			}
		}
		m.loadListed(path)
	}
}

func (m *makefile) loadListed(path string) {
	m.variables["MAKEFILE_LIST"] = makeVariable{value: m.variables["MAKEFILE_LIST"].value + " " + Shown(m.Dir, path), simple: true}
	m.load(path)
}

func (m *makefile) addRule(r *rule) {
	if len(r.targets) == 1 && len(r.needs) == 0 { // ".c.o" is the old way to write "%.o: %.c"
		if suffixes := strings.Split(r.targets[0], "."); len(suffixes) == 3 && suffixes[0] == "" && suffixes[1] != "" && !strings.Contains(r.targets[0], "/") {
			r.targets, r.needs = []string{"%." + suffixes[2]}, []string{"%." + suffixes[1]}
		}
	}
	if slices.ContainsFunc(r.targets, func(target string) bool { return strings.Contains(target, "%") }) {
		m.patterns = append(m.patterns, r)
		return
	}
	for _, target := range r.targets {
		m.rules[target] = append(m.rules[target], r)
		if m.variables[".DEFAULT_GOAL"].value == "" && (target != "" && target[0] != '.' || strings.Contains(target, "/")) {
			m.variables[".DEFAULT_GOAL"] = makeVariable{value: target, simple: true}
		}
	}
}
