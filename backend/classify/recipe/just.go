package recipe

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// maxJustWork bounds the bytes that one call of just works out.
const maxJustWork = 8 << 20

// justRun is one call of just, on its way through the recipes.
type justRun struct {
	*planner
	root *justfile
	// dir is where the root's recipes run, if an option says so.
	dir     string
	modules map[string]*justfile
	// done is false for a recipe whose dependencies are being followed.
	done map[string]bool
	// ran has the text of backticks that are not yet in a recipe.
	ran         []string
	work, depth int
	alone       bool
}

func (p *planner) just(words []string) {
	const valued = "-f --justfile -d --working-directory --shell --shell-arg --color --dotenv-path -E --dotenv-filename --chooser"
	o, overrides := options{}, map[string]string{}
	for words = slices.Clone(words); len(words) > 0; words = words[1:] {
		if at := slices.Index(words, "--set"); at >= 0 && at+2 < len(words) {
			words = slices.Replace(words, at, at+3, words[at+1]+"="+words[at+2])
		}
		if words = o.take(words, valued); len(words) == 0 {
			break
		}
		name, value, assigns := strings.Cut(words[0], "=")
		if !assigns && name != "--" {
			break
		}
		overrides[name] = value
	}
	if o.on("-h --help -V --version -l --list -n --dry-run -s --show --summary --dump --fmt --init --variables --groups --completions -e --edit") {
		return
	}
	if len(words) > 0 && strings.Contains(words[0], "/") { // "just web/build" starts in web
		dir, name := filepath.Split(words[0])
		p.Dir, words = from(p.Dir, dir), append(strings.Fields(name), words[1:]...)
	}
	path := p.nearest(p.Dir, justfileNames...)
	for _, name := range o.values("-f --justfile") {
		path = from(p.Dir, name)
	}
	if path == "" || !known(path) {
		return
	}
	r := &justRun{planner: p, root: p.loadJustfile(path), modules: map[string]*justfile{}, done: map[string]bool{}, alone: o.on("--no-deps")}
	for _, name := range o.values("-d --working-directory") {
		r.dir = from(p.Dir, name)
	}
	maps.Copy(r.root.values, overrides)
	r.evaluateAll(r.root)
	for first := true; (first || len(words) > 0) && !o.on("--evaluate"); first = false {
		words = r.invoke(r.root, words)
	}
	if p.Work += r.work; r.work > maxJustWork {
		p.giveUp(path, WhyLong)
	}
}

// invoke runs the recipe that words start with, and returns those that it leaves.
func (r *justRun) invoke(f *justfile, words []string) []string {
	if len(words) == 0 {
		if f.first != nil {
			r.run(f, f.first, nil)
		}
		return nil
	}
	if r.work += len(words) + referenceCost*referenceCost; r.work > maxJustWork {
		return nil
	}
	name := cmp.Or(f.aliases[words[0]], words[0])
	if recipe := f.recipes[name]; recipe != nil {
		count := min(len(recipe.parameters), len(words)-1)
		if count > 0 && recipe.parameters[count-1].variadic {
			count = len(words) - 1
		}
		r.run(f, recipe, words[1:1+count])
		return words[1+count:]
	}
	names := strings.Split(name, "::")
	if module := r.module(f, names[0]); module != nil {
		return r.invoke(module, append(names[1:], words[1:]...))
	}
	if above := r.nearest(filepath.Dir(filepath.Dir(f.path)), justfileNames...); f.settings["fallback"].at(0) == "true" && above != "" && above != f.path {
		return r.invoke(r.loaded(above), words)
	}
	return nil
}

func (r *justRun) module(f *justfile, name string) *justfile {
	for _, path := range f.modules[name] {
		if r.disk.Exists(path) {
			return r.loaded(path)
		}
	}
	return nil
}

func (r *justRun) loaded(path string) *justfile {
	if r.modules[path] == nil {
		r.modules[path] = r.loadJustfile(path)
		r.evaluateAll(r.modules[path])
	}
	return r.modules[path]
}

func (r *justRun) folder(f *justfile) string {
	dir := filepath.Dir(f.path)
	if f == r.root {
		dir = cmp.Or(r.dir, dir)
	}
	if setting := f.settings["working-directory"]; setting != nil {
		return from(dir, unquoted(setting[0]))
	}
	return dir
}

// evaluateAll works out every variable, as just does whichever recipe runs.
func (r *justRun) evaluateAll(f *justfile) {
	for _, name := range f.order {
		r.variable(f, nil, name)
	}
	if len(r.ran) == 0 {
		return
	}
	recipe := Recipe{Name: "backticks in " + r.shown(f.path), Text: strings.Join(r.ran, "\n"), Dir: r.folder(f)}
	line := 1
	for _, text := range r.ran {
		recipe.Steps = append(recipe.Steps, Step{line, text})
		line += 1 + strings.Count(text, "\n")
	}
	r.Recipes, r.ran = append(r.Recipes, recipe), nil
}

func (r *justRun) run(f *justfile, recipe *justRecipe, args []string) {
	call := recipe.file + "\x00" + recipe.name + quoted(args)
	if finished, seen := r.done[call]; seen || r.depth > maxChain || r.work > maxJustWork {
		if !finished && r.work <= maxJustWork {
			r.giveUp(recipe.file, WhyCyclic)
			r.work = maxJustWork + 1
		}
		return
	}
	r.done[call], r.depth, r.work = false, r.depth+1, r.work+len(call)+len(recipe.lines)+referenceCost*referenceCost
	defer func() { r.done[call], r.depth = true, r.depth-1 }()
	values := map[string]string{}
	for i, each := range recipe.parameters {
		switch {
		case i >= len(args) && each.fallback != nil:
			values[each.name] = r.evaluate(f, values, each.fallback)
			args = append(slices.Clip(args), values[each.name])
		case i >= len(args):
			values[each.name] = ""
		case each.variadic:
			values[each.name] = strings.Join(args[i:], " ")
		default:
			values[each.name] = args[i]
		}
	}
	r.depend(f, values, recipe.before)
	if len(recipe.lines) > 0 || len(r.ran) > 0 {
		r.addRecipe(f, recipe, values, args)
	}
	r.depend(f, values, recipe.after)
}

func (r *justRun) depend(f *justfile, values map[string]string, dependencies []dependency) {
	for _, each := range dependencies {
		words := []string{each.name}
		for rest := each.args; len(rest) > 0; {
			var value string
			value, rest = r.expression(f, values, rest)
			words = append(words, value)
		}
		if !r.alone {
			r.invoke(f, words)
		}
	}
}

func (r *justRun) addRecipe(f *justfile, source *justRecipe, values map[string]string, args []string) {
	recipe := Recipe{
		Name: source.name + " in " + r.shown(source.file), Text: strings.Join(append([]string{source.header}, source.lines...), "\n    "),
		Dir: r.folder(f), Args: args,
	}
	if source.attributes["no-cd"] != nil {
		recipe.Dir = r.Dir
	} else if dir := source.attributes["working-directory"]; len(dir) > 0 {
		recipe.Dir = from(recipe.Dir, r.evaluate(f, nil, dir))
	}
	for _, known := range []map[string]string{f.values, values} {
		for _, name := range slices.Sorted(maps.Keys(known)) {
			recipe.Settings = append(recipe.Settings, name+"="+known[name])
		}
		r.work += len(known) * referenceCost
	}
	body := strings.Join(source.lines, "\n")
	interpreter, whole := Interpreter(body), source.attributes["script"] != nil || strings.HasPrefix(body, "#!")
	if named := source.attributes["script"]; len(named) > 1 {
		interpreter = unquoted(named[1])
	} else if named := f.settings["shell"]; !whole && len(named) > 1 {
		interpreter = filepath.Base(unquoted(named[1]))
	}
	lines := []string{body}
	if !whole {
		lines = logicalLines(body)
	}
	number := 2 + strings.Count(source.header, "\n")
	for _, line := range lines {
		text := strings.TrimLeft(r.interpolate(f, values, line), "@-")
		for _, command := range r.ran {
			recipe.Steps = append(recipe.Steps, Step{number, command})
		}
		if r.ran = nil; IsShell(interpreter) {
			recipe.Steps = append(recipe.Steps, Step{number, text})
		}
		number += 1 + strings.Count(line, "\n")
	}
	r.Recipes = append(r.Recipes, recipe)
}

func (r *justRun) interpolate(f *justfile, values map[string]string, line string) string {
	var out strings.Builder
	for r.work += len(line); r.work <= maxJustWork; {
		before, rest, found := strings.Cut(line, "{{")
		if out.WriteString(before); !found {
			return out.String()
		}
		if after, escaped := strings.CutPrefix(rest, "{{"); escaped {
			out.WriteString("{{")
			line = after
			continue
		}
		inside, after, _ := strings.Cut(rest, "}}")
		expression, _ := lexLine(inside)
		out.WriteString(r.evaluate(f, values, expression))
		line = after
	}
	return Unknown
}

func (r *justRun) variable(f *justfile, values map[string]string, name string) string {
	if value, ok := values[name]; ok {
		return value
	}
	if _, ok := f.values[name]; !ok && f.variables[name] != nil {
		f.values[name] = Unknown // for one that refers to itself
		f.values[name] = r.evaluate(f, nil, f.variables[name])
	}
	if value, ok := f.values[name]; ok {
		return value
	}
	return Unknown
}

func (r *justRun) evaluate(f *justfile, values map[string]string, t tokens) string {
	value, _ := r.expression(f, values, t)
	return value
}

// expression works out the expression that t starts with, and returns the tokens after it.
func (r *justRun) expression(f *justfile, values map[string]string, t tokens) (value string, rest tokens) {
	r.depth++
	defer func() { r.depth-- }()
	if r.work += len(t); r.depth > 2*maxChain || r.work > maxJustWork {
		r.work = maxJustWork + 1
		return Unknown, nil
	}
	if t.at(0) == "if" {
		return r.choice(f, values, t[1:])
	}
	if rest = t; len(t) > 0 && t[0] != "/" {
		t, rest = t.operand()
		value = r.operand(f, values, t)
	}
	if operator := rest.at(0); among(operator, "+ / || &&") {
		var right string
		switch right, rest = r.expression(f, values, rest[1:]); {
		case operator == "+":
			value += right
		case operator == "/":
			value += "/" + right
		case (operator == "||") == (value == ""):
			value = right
		}
	}
	r.work += len(value)
	return value, rest
}

func (r *justRun) choice(f *justfile, values map[string]string, t tokens) (value string, rest tokens) {
	left, rest := r.expression(f, values, t)
	operator := rest.at(0)
	right, rest := r.expression(f, values, rest[min(1, len(rest)):])
	then, rest := rest.operand()
	otherwise, rest := r.expression(f, values, rest[min(1, len(rest)):])
	switch value = r.evaluate(f, values, then); {
	case !known(left+right) || operator == "=~":
		return Unknown, rest
	case (left == right) == (operator == "=="):
		return value, rest
	}
	return otherwise, rest
}

func (r *justRun) operand(f *justfile, values map[string]string, t tokens) string {
	switch first := t[0]; {
	case first == "(" || first == "{":
		return r.evaluate(f, values, t[1:])
	case first[0] == '`':
		r.ran = append(r.ran, unquoted(first))
		return Unknown
	case first[0] == '"' || first[0] == '\'':
		return unquoted(first)
	case len(t) == 1:
		return r.variable(f, values, first)
	}
	var args tokens
	for rest := t[2:]; len(rest) > 1; rest = rest[min(1, len(rest)):] {
		var value string
		value, rest = r.expression(f, values, rest)
		args = append(args, value)
	}
	switch strings.Replace(t[0], "_directory", "_dir", 1) {
	case "justfile_dir":
		return filepath.Dir(r.root.path)
	case "source_dir":
		return filepath.Dir(f.path)
	case "invocation_dir":
		return r.start
	case "justfile":
		return r.root.path
	case "just_executable":
		return "just"
	case "home_dir":
		args = tokens{"HOME"}
		fallthrough
	case "env", "env_var", "env_var_or_default":
		if value, set := r.Variable(args.at(0)); set {
			return value
		} else if len(args) > 1 {
			return args[1]
		}
	case "quote":
		return quoted([]string{args.at(0)})[1:]
	case "join":
		return strings.Join(args, "/")
	case "shell":
		r.ran = append(r.ran, args.at(0))
	}
	return Unknown
}
