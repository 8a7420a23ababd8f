package recipe

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var justfileNames = []string{"justfile", "Justfile", ".justfile", "JUSTFILE", ".Justfile"}

// justfile is one module: a file with all that it imports.
type justfile struct {
	path    string
	recipes map[string]*justRecipe
	// first is the default recipe.
	first *justRecipe
	// variables and settings hold expressions; order has the variables' names.
	variables, settings map[string]tokens
	order               []string
	aliases             map[string]string
	// modules has the paths where each may be.
	modules map[string][]string
	// values are the variables worked out so far.
	values map[string]string
}

type justRecipe struct {
	name, file, header string
	attributes         map[string]tokens
	parameters         []parameter
	before, after      []dependency
	lines              []string
}

type parameter struct {
	name     string
	variadic bool
	fallback tokens
}

type dependency struct {
	name string
	args tokens
}

type tokens []string

var justToken = regexp.MustCompile(`^(?s:'''.*?'''|""".*?"""|` + "```.*?```|`[^`]*`" + `|'[^']*'|"(?:[^"\\]|\\.)*"|[\w-]+(?:::[\w-]+)*|:=|&&|\|\||==|!=|=~|#[^\n]*|\\\n|.)`)

// lexLine returns the tokens up to the first line end outside brackets and quotes, and the text after it.
func lexLine(text string) (line tokens, rest string) {
	depth := 0
	for text = strings.TrimLeft(text, " \t"); text != ""; text = strings.TrimLeft(text, " \t") {
		token := text[:1]
		if !strings.ContainsAny(token, "\n()[]{},+/*$@") {
			token = justToken.FindString(text)
		}
		text = text[len(token):]
		switch token {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case "'", `"`, "`": // never closed
			return append(line, token), ""
		case "\n":
			if depth <= 0 {
				return line, text
			}
			continue
		}
		if token[0] != '#' && token != "\\\n" {
			line = append(line, token)
		}
	}
	return line, ""
}

func (t tokens) at(i int) string {
	if i < len(t) {
		return t[i]
	}
	return ""
}

// operand splits off one token, with the brackets that it opens or that follow a function's name.
func (t tokens) operand() (first, rest tokens) {
	depth := 0
	for i, token := range t {
		switch token {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth <= 0 && (i > 0 || t.at(1) != "(" || !isName(token)) {
			return t[:i+1], t[i+1:]
		}
	}
	return t, nil
}

func isName(token string) bool {
	return token != "" && (token[0] == '_' || token[0]|0x20 >= 'a' && token[0]|0x20 <= 'z')
}

func (p *planner) loadJustfile(path string) *justfile {
	f := &justfile{
		path: path, recipes: map[string]*justRecipe{}, variables: map[string]tokens{}, settings: map[string]tokens{},
		aliases: map[string]string{}, modules: map[string][]string{}, values: map[string]string{},
	}
	p.importJust(f, []string{path}, map[string]bool{})
	return f
}

// importJust reads the last of a chain of imports.
func (p *planner) importJust(f *justfile, chain []string, seen map[string]bool) {
	path := chain[len(chain)-1]
	if slices.Contains(chain[:len(chain)-1], path) || len(chain) > maxIncludeDepth {
		p.giveUp(path, WhyCyclic)
		return
	}
	if seen[path] {
		return
	}
	seen[path] = true
	text, ok := p.read(path)
	if !ok {
		return
	}
	p.restsOn(path, text)
	// What a file defines itself wins over what it imports.
	for _, name := range f.parse(path, text) {
		p.importJust(f, append(slices.Clip(chain), from(filepath.Dir(path), name)), seen)
	}
}

func (f *justfile) parse(path, text string) (imports []string) {
	attributes := map[string]tokens{}
	for text != "" {
		t, rest := lexLine(text)
		header := strings.TrimSpace(text[:len(text)-len(rest)])
		text = rest
		if t.at(0) == "export" && t.at(2) == ":=" {
			t = t[1:]
		}
		colon := slices.Index(t, ":")
		switch {
		case len(t) == 0:
			continue
		case t[0] == "[":
			for t = t[1:]; len(t) > 0; {
				var one tokens
				one, t = t.operand()
				if t.at(0) == ":" {
					one, t = t[:min(2, len(t))], append(tokens{one[0]}, t[min(2, len(t)):]...)
					attributes[t[0]], t = one[1:], t[1:]
				} else {
					attributes[one[0]] = one[1:]
				}
			}
			continue
		case t.at(1) == ":=":
			if f.variables[t[0]] == nil || path == f.path {
				f.variables[t[0]], f.order = t[2:], append(f.order, t[0])
			}
		case colon >= 0:
			r := newJustRecipe(t[:colon], t[colon+1:])
			r.file, r.header, r.attributes = path, header, attributes
			r.lines, text = indented(text)
			f.add(r)
		case t[0] == "alias":
			f.aliases[t.at(1)] = t.at(3)
		case t[0] == "set":
			f.settings[t.at(1)] = append(t[min(3, len(t)):], "true")
		case t[0] == "import":
			imports = append(imports, unquoted(t[len(t)-1]))
		case t[0] == "mod":
			f.addModule(filepath.Dir(path), slices.DeleteFunc(t[1:], func(token string) bool { return token == "?" }))
		}
		attributes = map[string]tokens{}
	}
	return imports
}

func (f *justfile) add(r *justRecipe) {
	has := func(name string) bool { return r.attributes[name] != nil }
	if has("windows") && !has("unix") && !has("linux") && !has("macos") {
		return
	}
	// Twins for different systems share a name, and any of them may be the one.
	if twin := f.recipes[r.name]; twin != nil && twin.file == r.file {
		twin.lines = append(append(twin.lines, "# "+r.header), r.lines...)
		twin.before = append(twin.before, r.before...)
	} else if twin == nil {
		f.recipes[r.name] = r
	}
	if f.first == nil || has("default") {
		f.first = f.recipes[r.name]
	}
}

func (f *justfile) addModule(dir string, t tokens) {
	name := t.at(0)
	places := []string{filepath.Join(dir, name+".just")}
	folder := filepath.Join(dir, name)
	if len(t) > 1 {
		folder = from(dir, unquoted(t[len(t)-1]))
		places = nil
	}
	for _, file := range append([]string{"mod.just"}, justfileNames...) {
		places = append(places, filepath.Join(folder, file))
	}
	f.modules[name] = append(places, folder)
}

func newJustRecipe(head, tail tokens) *justRecipe {
	if head.at(0) == "@" {
		head = head[1:]
	}
	r := &justRecipe{name: head.at(0)}
	variadic := false
	for head = head[min(1, len(head)):]; len(head) > 0; {
		token := head[0]
		switch head = head[1:]; {
		case token == "+" || token == "*":
			variadic = true
		case token == "=" && len(r.parameters) > 0:
			r.parameters[len(r.parameters)-1].fallback, head = head.operand()
		case isName(token):
			r.parameters = append(r.parameters, parameter{name: token, variadic: variadic})
		}
	}
	for list := &r.before; len(tail) > 0; {
		switch tail[0] {
		case "&&":
			list, tail = &r.after, tail[1:]
		case "(":
			var call tokens
			call, tail = tail.operand()
			*list = append(*list, dependency{call.at(1), call[min(2, len(call)-1) : len(call)-1]})
		default:
			*list, tail = append(*list, dependency{name: tail[0]}), tail[1:]
		}
	}
	return r
}

// indented splits off a recipe's body, without its indentation.
func indented(text string) (lines []string, rest string) {
	indentation := ""
	for text != "" && strings.IndexByte(" \t\n", text[0]) >= 0 {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if body := strings.TrimLeft(line, " \t"); indentation == "" && body != "" {
			indentation = line[:len(line)-len(body)]
		}
		if indentation != "" {
			lines = append(lines, strings.TrimPrefix(line, indentation))
		}
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines, text
}

var justEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`, "\\\n", "")

func unquoted(token string) string {
	width := 1
	if len(token) >= 6 && token[1] == token[0] && token[2] == token[0] {
		width = 3
	}
	if len(token) < 2*width {
		return Unknown
	}
	text := token[width : len(token)-width]
	if token[0] == '"' {
		return justEscapes.Replace(text)
	}
	return text
}
