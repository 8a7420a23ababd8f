package recipe

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxUses is for how many targets one rule's recipe is followed. A pattern rule says the same of each.
	maxUses = 8
	// maxChain bounds prerequisites of prerequisites.
	maxChain = 200
	// handedDown carries the command line's variables to a make that a recipe starts, one to a line.
	handedDown = "MAKEOVERRIDES"
)

// makeRun is one call of make, on its way through the targets.
type makeRun struct {
	*makefile
	// done is false for a target whose prerequisites are being followed.
	done  map[string]bool
	phony map[string]bool
	// placed is where each rule's recipe is in the plan.
	placed map[*rule]int
	uses   map[*rule]int
	dry    bool
}

var makeLetters = map[byte]string{'C': "--directory", 'f': "--file", 'I': "--include-dir", 'o': "--old-file", 'W': "--what-if", 'E': "--eval"}

// spreadLetters rewrites bundles such as -sCsrc as one option to a word.
func spreadLetters(words []string) (spread []string) {
	for _, word := range words {
		if len(word) < 2 || word[0] != '-' || word[1] == '-' {
			spread = append(spread, word)
			continue
		}
		for i := 1; i < len(word); i++ {
			long, valued := makeLetters[word[i]]
			if valued && i+1 < len(word) {
				long += "=" + word[i+1:]
			}
			if spread = append(spread, cmp.Or(long, "-"+word[i:i+1])); valued || word[i] == 'O' {
				break
			}
		}
	}
	return spread
}

func (p *planner) make(words []string) {
	o := options{}
	operands := o.takeAll(spreadLetters(words), "--directory --file --makefile --include-dir --old-file --what-if --eval")
	for _, dir := range o["--directory"] {
		p.Dir = from(p.Dir, dir)
	}
	files := o.values("--file --makefile")
	if o.on("-h --help -v --version") || !known(p.Dir+strings.Join(files, "")) {
		return
	}
	if len(files) == 0 {
		if files = []string{p.firstIn(p.Dir, "GNUmakefile", "makefile", "Makefile")}; files[0] == "" {
			return
		}
	}
	m := &makefile{planner: p, variables: map[string]makeVariable{}, rules: map[string][]*rule{}, local: map[string][]assignment{}, includeDirs: o["--include-dir"]}
	var goals, settings []string
	if inherited, _ := p.Variable(handedDown); inherited != "" && known(inherited) {
		operands = append(strings.Split(inherited, "\n"), operands...)
	}
	for _, operand := range operands {
		if a, ok := parseAssignment(operand); ok {
			a.overrides, settings = true, append(settings, a.name+"="+a.value)
			m.assign(a)
		} else if strings.Trim(operand, "0123456789") != "" || !o.on("-j -l --jobs") {
			goals = append(goals, strings.TrimPrefix(operand, "./"))
		}
	}
	dir := filepath.ToSlash(p.Dir)
	m.bind(map[string]string{"CURDIR": dir, "PWD": dir, "MAKECMDGOALS": strings.Join(goals, " ")})
	first := from(p.Dir, files[0])
	m.open = []string{first}
	m.parse(strings.Join(o["--eval"], "\n"))
	m.open = nil
	for _, file := range files {
		if file == "-" {
			p.giveUp(from(p.Dir, "Makefile"), "comes from make's input, which cannot be read")
		}
		m.loadListed(from(p.Dir, file))
	}
	run := &makeRun{makefile: m, dry: o.on("-n -q -t --dry-run --just-print --recon --question --touch")}
	run.follow(goals)
	p.Work += m.work
	settings = append(settings, handedDown+"="+strings.Join(settings, "\n"))
	for i := range p.Recipes {
		p.Recipes[i].Settings = settings
	}
	if m.exhausted() && !slices.ContainsFunc(p.Recipes, func(r Recipe) bool { return r.Unread == WhyCyclic }) {
		p.giveUp(first, WhyLong)
	}
}

// noteShellCalls puts in the plan what reading a line has run.
func (m *makefile) noteShellCalls(line string) {
	if len(m.ran) == 0 {
		return
	}
	name := "$(shell …) in " + m.shown(m.open[len(m.open)-1])
	if len(m.Recipes) == 0 || m.Recipes[len(m.Recipes)-1].Name != name {
		m.Recipes = append(m.Recipes, Recipe{Name: name, Dir: m.Dir})
	}
	r := &m.Recipes[len(m.Recipes)-1]
	number := 1
	if len(r.Steps) > 0 {
		number, line = r.Steps[len(r.Steps)-1].Line+1, "\n"+line
	}
	r.Text += line
	m.work += len(r.Text) / 16
	r.Steps = append(r.Steps, m.takeShellCalls(number)...)
}

func (m *makefile) takeShellCalls(line int) (steps []Step) {
	for _, text := range m.ran {
		steps = append(steps, Step{line, text})
	}
	m.ran = nil
	return steps
}

func (r *makeRun) follow(goals []string) {
	r.done, r.phony, r.placed, r.uses = map[string]bool{}, map[string]bool{}, map[*rule]int{}, map[*rule]int{}
	for _, list := range r.rules[".PHONY"] {
		for _, name := range list.needs {
			r.phony[name] = true
		}
	}
	r.Products = map[string]bool{}
	for target, rules := range r.rules {
		if !r.phony[target] && slices.ContainsFunc(rules, hasRecipe) {
			r.Products[from(r.Dir, target)] = true
		}
	}
	if len(goals) == 0 {
		goals = strings.Fields(r.value(".DEFAULT_GOAL"))
	}
	// Make first brings its own files up to date, but one that is there is taken to be so.
	for name := range strings.FieldsSeq(r.value("MAKEFILE_LIST")) {
		if r.rules[name] != nil && !r.disk.Exists(from(r.Dir, name)) {
			r.build(name, 0)
		}
	}
	for _, goal := range goals {
		r.build(goal, 0)
	}
}

func hasRecipe(r *rule) bool { return len(r.lines) > 0 }

// build follows a target whether or not it is up to date, since a choice outlasts that.
func (r *makeRun) build(target string, depth int) {
	if finished, seen := r.done[target]; seen || !known(target) || r.exhausted() {
		if seen && !finished && r.rules[target] != nil {
			r.giveUp(r.rules[target][0].file, WhyCyclic)
		}
		return
	}
	if depth > maxChain {
		r.work = maxMakeWork
	}
	r.done[target] = false
	defer func() { r.done[target] = true }()
	for _, a := range r.local[target] {
		defer r.keep(a.name)()
		r.assign(a)
	}
	rules, stemText := r.rules[target], ""
	if !slices.ContainsFunc(rules, hasRecipe) && !r.phony[target] {
		if found, text := r.implicit(target); found != nil {
			rules, stemText = append([]*rule{found}, rules...), text
			r.Products[from(r.Dir, target)] = true
		} else if rules == nil && !r.disk.Exists(from(r.Dir, target)) {
			rules = r.rules[".DEFAULT"]
		}
	}
	var needs []string
	for _, each := range rules {
		if each.stemOf != "" {
			stemText, _ = stem(each.stemOf, target)
		}
		for _, need := range each.needs {
			needs = append(needs, strings.Replace(need, "%", stemText, 1))
		}
	}
	r.work += len(needs) * referenceCost / 4
	for _, need := range needs {
		if need != target {
			r.build(need, depth+1)
		}
	}
	for _, each := range rules {
		if r.uses[each]++; hasRecipe(each) && (r.uses[each] <= maxUses || r.phony[target]) {
			r.addRecipe(each, target, stemText, needs)
		}
	}
}

// implicit finds the pattern rule with the shortest stem whose prerequisites are there or can be made.
func (r *makeRun) implicit(target string) (found *rule, stemText string) {
	r.work += len(r.patterns)
	for _, candidate := range r.patterns {
		for _, pattern := range candidate.targets {
			text, ok := stem(pattern, target)
			if !ok || !hasRecipe(candidate) || found != nil && len(text) >= len(stemText) || pattern == "%" && r.disk.Exists(from(r.Dir, target)) {
				continue
			}
			if !slices.ContainsFunc(candidate.needs, func(need string) bool {
				need = strings.Replace(need, "%", text, 1)
				r.work += 16 * referenceCost
				return known(need) && r.rules[need] == nil && !r.phony[need] && !r.disk.Exists(from(r.Dir, need))
			}) {
				found, stemText = candidate, text
			}
		}
	}
	return found, stemText
}

func (r *makeRun) addRecipe(source *rule, target, stemText string, needs []string) {
	all := strings.Join(needs, " ")
	first, _ := cutWord(all)
	defer r.bind(map[string]string{
		"@": target, "@D": path.Dir(target), "@F": path.Base(target), "<": first, "<D": path.Dir(first), "<F": path.Base(first),
		"^": all, "+": all, "?": all, "*": cmp.Or(stemText, strings.TrimSuffix(target, path.Ext(target))),
	})()
	var steps []Step
	number := 2
	for _, line := range source.lines {
		expanded := r.expand(line)
		steps = append(steps, r.takeShellCalls(number)...)
		// A variable may hold several lines, each of which gets a shell.
		for _, command := range logicalLines(expanded) {
			text := strings.TrimLeft(command, "@-+ \t")
			if !r.dry || strings.Contains(command[:len(command)-len(text)], "+") {
				steps = append(steps, Step{number, text})
			}
		}
		number += 1 + strings.Count(line, "\n")
	}
	if r.rules[".ONESHELL"] != nil && len(steps) > 0 {
		steps = []Step{joined(steps)}
	}
	at, placed := r.placed[source]
	if !placed {
		at = len(r.Recipes)
		r.placed[source] = at
		if len(source.targets) > 0 && strings.Contains(source.targets[0], "%") {
			target = source.targets[0]
		}
		r.Recipes = append(r.Recipes, Recipe{
			Name: target + " in " + r.shown(source.file), Text: source.header + "\n\t" + strings.Join(source.lines, "\n\t"), Dir: r.Dir,
		})
	}
	r.Recipes[at].Steps = append(r.Recipes[at].Steps, steps...)
}

// joined makes one shell's text of steps.
func joined(steps []Step) Step {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = step.Shell
	}
	return Step{steps[0].Line, strings.Join(lines, "\n")}
}
