package recipe

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	sharedValued = "--registry --loglevel --tag --otp --access --cache --script-shell --userconfig "
	installSteps = "pnpm:devPreinstall preinstall install postinstall prepublish preprepare prepare postprepare"
	packSteps    = "prepack prepare postpack"
	publishSteps = "prepublishOnly " + packSteps + " publish postpublish"
)

// manager is the grammar of one package manager.
type manager struct {
	// valued are the options that take a value. Of these, folder moves the call and filter picks packages.
	valued, folder, filter string
	// every picks all packages.
	every string
	// installs are the commands that run the project's own install steps, and own the others that are never a script.
	installs, own string
}

var managers = map[string]manager{
	"npm": {
		valued: "--omit --include --install-strategy --before --preid -m --message", folder: "--prefix -C", filter: "-w --workspace", every: "--workspaces -ws --ws",
		installs: "install i in ins inst insta instal isnt isntall add ci clean-install ic install-clean install-test it install-ci-test cit rebuild rb",
	},
	"pnpm": {
		valued: "--reporter --workspace-concurrency --resume-from --store-dir", folder: "-C --dir --prefix", filter: "-F --filter --filter-prod", every: "-r --recursive",
		installs: "install i ci install-test it rebuild rb",
		own:      "add audit bin config create dedupe deploy dlx doctor env exec fetch import init licenses link list ls outdated patch prune remove rm root setup store uninstall unlink up update why",
	},
	"yarn": {
		valued: "--network-timeout --mutex --modules-folder --cache-folder -j --jobs --exclude --from", folder: "--cwd", filter: "--include",
		installs: "install add upgrade up",
		own:      "audit bin cache config create dedupe dlx exec global info init licenses link list node npm outdated plugin remove set unlink why",
	},
	"bun": {
		valued: "--env-file --shell --elide-lines -c --config", folder: "--cwd", filter: "-F --filter", every: "--workspaces",
		installs: "install i add a ci update",
		own:      "audit build create exec init link outdated patch pm remove repl rm test unlink upgrade x",
	},
}

func (p *planner) packageManager(words []string) {
	name := p.Words[0]
	m, o := managers[name], options{}
	valued := sharedValued + m.valued + " " + m.folder + " " + m.filter
	if name == "npm" { // it alone takes its own options after a script's name
		words = o.takeAll(words, valued)
	} else {
		words = scriptWords(name, o, words, valued)
	}
	if o.on("-h --help -v --version -g --global") {
		return
	}
	if folders := o.values(m.folder); len(folders) > 0 {
		p.Dir = from(p.Dir, folders[len(folders)-1])
	}
	if !known(p.Dir) {
		return
	}
	if len(words) == 0 && name == "yarn" {
		words = []string{"install"}
	}
	if len(words) == 0 {
		return
	}
	command, rest := words[0], words[1:]
	if among(command, m.installs+" publish pack version") {
		p.lifecycle(m, o, command, o.takeAll(rest, valued))
		return
	}
	switch {
	case among(command, m.own):
	case among(command, "run run-script rum urn"):
		if len(rest) > 0 {
			p.runNamed(p.chosen(m, o, false), o, rest[0], rest[1:])
		}
	case among(command, "t tst") && name != "yarn":
		p.runNamed(p.chosen(m, o, false), o, "test", rest)
	case command == "restart":
		for _, pkg := range p.chosen(m, o, false) {
			if _, has := pkg.scripts[command]; has {
				p.runScript(pkg, o, command, rest)
			} else {
				p.runSteps(pkg, "prerestart prestop stop poststop prestart start poststart postrestart")
			}
		}
	case name != "npm" || among(command, "test start stop") || !known(command):
		p.runNamed(p.chosen(m, o, false), o, command, rest)
	}
}

// scriptWords reads the options of pnpm, yarn and bun, which end at a script's name. Commands that only
// pick packages become options too.
func scriptWords(name string, o options, words []string, valued string) []string {
	for words = o.take(words, valued); len(words) > 1; words = o.take(words, valued) {
		switch first := words[0]; {
		case name == "yarn" && first == "workspace":
			o["--include"], words = words[1:2], words[2:]
		case name == "yarn" && first == "workspaces" && among(words[1], "run foreach"):
			o["--every"] = []string{""}
			if words = words[1:]; words[0] == "foreach" {
				o["--foreach"], words = []string{""}, o.take(words[1:], valued)
				delete(o, "-v") // which here asks for more output
			}
		case name == "pnpm" && among(first, "recursive multi m"):
			o["-r"], words = []string{""}, words[1:]
		case among(first, "run run-script"):
			return append([]string{"run"}, o.take(words[1:], valued)...)
		default:
			return words
		}
	}
	return words
}

// chosen returns the packages that a call acts on. If whole is set, the default is all of a workspace.
func (p *planner) chosen(m manager, o options, whole bool) []*manifest {
	filters, pnpm := o.values(m.filter), p.Words[0] == "pnpm"
	for _, excluded := range o["--exclude"] {
		filters = append(filters, "!"+excluded)
	}
	atRoot := pnpm && o.on("-w --workspace-root")
	every := o.on(m.every + " --every")
	if !whole && !every && !atRoot && len(filters) == 0 {
		return p.current()
	}
	root, members := p.workspace()
	inside := func(pkg *manifest) bool { return slices.Contains(p.current(), pkg) }
	if members == nil || whole && root != p.Dir && !slices.ContainsFunc(members, inside) && !slices.ContainsFunc(p.packageAt(root), inside) {
		if !pnpm || whole || atRoot {
			return p.current()
		}
		root, members = p.Dir, p.members(p.Dir, []string{"**"}) // with no list, pnpm searches
		members = append(p.packageAt(root), members...)
	}
	switch {
	case atRoot && !every && len(filters) == 0:
		return p.packageAt(root)
	case o.on("--foreach"):
		if _, nested := p.Variable("npm_lifecycle_event"); nested { // yarn then leaves out the package that asks
			return p.filtered(members, filters)
		}
		return p.filtered(append(p.packageAt(root), members...), filters)
	case whole && len(filters) == 0, atRoot, o.on("--include-workspace-root -iwr"):
		return append(p.packageAt(root), p.filtered(members, filters)...)
	}
	// The root is chosen only by its name. A pattern would have its scripts call themselves.
	named := slices.DeleteFunc(p.packageAt(root), func(pkg *manifest) bool { return !slices.Contains(filters, pkg.name) && !slices.Contains(filters, ".") })
	return append(named, p.filtered(members, filters)...)
}

// lifecycle plans the project's own steps. Those of its dependencies are not its text.
func (p *planner) lifecycle(m manager, o options, command string, operands []string) {
	if o.on("-h --help -g --global --ignore-scripts --package-lock-only --lockfile-only") {
		return
	}
	steps, installs := installSteps, false
	switch {
	case command == "publish":
		steps = publishSteps
		if p.Words[0] != "npm" {
			steps = "prepublish " + steps
		}
	case command == "pack":
		steps = packSteps
	case command == "version" && len(operands) == 0 && p.Words[0] != "yarn":
		return
	case command == "version":
		steps = "preversion version postversion"
	case o.on("--dry-run"), len(operands) > 0 && p.Words[0] == "npm":
		return
	default:
		installs = true
	}
	for _, pkg := range p.chosen(m, o, installs) {
		p.runSteps(pkg, steps)
		if among(command, "install-test it install-ci-test cit") {
			p.runScript(pkg, o, "test", nil)
		}
	}
}

// runNamed runs a script in each package. A name such as /^build:/ is one of pnpm's patterns.
func (p *planner) runNamed(packages []*manifest, o options, name string, args []string) {
	var pattern *regexp.Regexp
	if len(name) > 2 && name[0] == '/' && name[len(name)-1] == '/' {
		pattern, _ = regexp.Compile(name[1 : len(name)-1])
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	for _, pkg := range packages {
		switch {
		case pattern != nil:
			p.runMatching(pkg, pattern.MatchString, args)
		case !known(name): // any of them may run
			for _, each := range slices.Sorted(maps.Keys(pkg.scripts)) {
				p.restsOn(pkg.path(), each, pkg.scripts[each])
			}
		default:
			p.runScript(pkg, o, name, args)
		}
	}
}

func (p *planner) runMatching(pkg *manifest, wanted func(name string) bool, args []string) {
	for _, name := range slices.Sorted(maps.Keys(pkg.scripts)) {
		if wanted(name) {
			p.runScript(pkg, nil, name, args)
		}
	}
}

func (p *planner) runScript(pkg *manifest, o options, name string, args []string) {
	if _, has := pkg.scripts[name]; !has {
		p.restsOn(pkg.path()) // the name may be one of this package's programs
		return
	}
	alone := o.on("--ignore-scripts") && p.Words[0] == "npm"
	if !alone {
		p.addScript(pkg, "pre"+name, nil)
	}
	p.addScript(pkg, name, args)
	if !alone {
		p.addScript(pkg, "post"+name, nil)
	}
}

func (p *planner) runSteps(pkg *manifest, names string) {
	for name := range strings.FieldsSeq(names) {
		p.addScript(pkg, name, nil)
	}
}

func (p *planner) addScript(pkg *manifest, name string, args []string) {
	if text, has := pkg.scripts[name]; has {
		p.restsOn(pkg.path(), name, text)
		p.Recipes = append(p.Recipes, Recipe{
			Name: name + " in " + p.shown(pkg.path()), Text: text, Dir: pkg.dir, Steps: []Step{{1, text + quoted(args)}},
			Settings: []string{"INIT_CWD=" + p.start, "npm_execpath=npm", "npm_lifecycle_event=" + name},
		})
	}
}

// node plans "node --run", which has no pre and post steps.
func (p *planner) node(words []string) {
	o := options{}
	args := o.take(words, "--run -r --require --import --env-file")
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	for _, name := range o["--run"] {
		for _, pkg := range p.current() {
			p.restsOn(pkg.path())
			p.addScript(pkg, name, args)
			if !known(name) {
				p.runNamed([]*manifest{pkg}, o, name, args)
			}
		}
	}
}

// runAll plans npm-run-all, whose patterns divide names at colons.
func (p *planner) runAll(words []string) {
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	for _, task := range (options{}).takeAll(words, "--max-parallel --npm-path") {
		pattern, args, _ := strings.Cut(strings.ReplaceAll(task, " -- ", " "), " ")
		for _, pkg := range p.current() {
			p.runMatching(pkg, func(name string) bool {
				return matches(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/"))
			}, strings.Fields(args))
		}
	}
}

// concurrently takes shell text, or short forms such as npm:watch-*.
func (p *planner) concurrently(words []string) {
	const valued = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes -l --prefix-length -t --timestamp-format --hide --restart-tries --restart-after"
	for _, text := range (options{}).takeAll(words, valued) {
		tool, task, _ := strings.Cut(text, ":")
		if !among(tool, "npm pnpm yarn bun node") {
			p.Recipes = append(p.Recipes, Recipe{Name: "a command of concurrently", Text: text, Dir: p.Dir, Steps: []Step{{1, text}}})
			continue
		}
		task, _, _ = strings.Cut(task, " ")
		task, omitted, _ := strings.Cut(strings.TrimSuffix(task, ")"), "(!")
		for _, pkg := range p.current() {
			p.runMatching(pkg, func(name string) bool {
				return matches(task, name) && (omitted == "" || !strings.Contains(name, omitted))
			}, nil)
		}
	}
}

// monorepo plans turbo and lerna, which run a script in each package of a workspace.
func (p *planner) monorepo(words []string) {
	o := options{}
	tasks := o.takeAll(words, "-F --filter --scope --ignore --concurrency --cache-dir --output-logs --log-order")
	if len(tasks) > 0 && tasks[0] == "run" {
		tasks = tasks[1:]
	} else if p.Words[0] == "lerna" {
		return
	}
	if o.on("-h --help --dry --dry-run") {
		return
	}
	filters := o.values("-F --filter --scope")
	for _, ignored := range o["--ignore"] {
		filters = append(filters, "!"+ignored)
	}
	_, members := p.workspace()
	for _, task := range tasks {
		if pkg, name, one := strings.Cut(task, "#"); one {
			p.runNamed(p.filtered(members, []string{pkg}), nil, name, nil)
		} else {
			p.runNamed(p.filtered(members, filters), nil, task, nil)
		}
	}
}
