package recipe

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	manifestName = "package.json"
	pnpmListName = "pnpm-workspace.yaml"
)

// manifest is what a package.json says about scripts and workspaces.
type manifest struct {
	dir, name  string
	scripts    map[string]string
	workspaces []string
	needs      []string
}

func (m *manifest) path() string { return filepath.Join(m.dir, manifestName) }

// manifestAt returns nil if the folder has none that can be read.
func (p *planner) manifestAt(dir string) *manifest {
	if m, seen := p.manifests[dir]; seen {
		return m
	}
	if p.manifests == nil {
		p.manifests = map[string]*manifest{}
	}
	p.manifests[dir] = nil
	m := &manifest{dir: dir}
	text, ok := p.read(m.path())
	if !ok {
		return nil
	}
	// A struct would also take "Scripts" for "scripts", which no package manager does.
	var fields map[string]any
	if json.Unmarshal([]byte(text), &fields) != nil {
		p.giveUp(m.path(), "is not valid JSON")
		return nil
	}
	m.name, _ = fields["name"].(string)
	m.scripts = textFields(fields["scripts"])
	for _, field := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for name := range textFields(fields[field]) {
			m.needs = append(m.needs, name)
		}
	}
	listed := fields["workspaces"]
	if object, ok := listed.(map[string]any); ok {
		listed = object["packages"]
	}
	patterns, _ := listed.([]any)
	for _, pattern := range patterns {
		if text, ok := pattern.(string); ok {
			m.workspaces = append(m.workspaces, text)
		}
	}
	p.manifests[dir] = m
	return m
}

func textFields(value any) map[string]string {
	object, _ := value.(map[string]any)
	texts := make(map[string]string, len(object))
	for name, field := range object {
		if text, ok := field.(string); ok {
			texts[name] = text
		}
	}
	return texts
}

// current is the package that the call's folder belongs to.
func (p *planner) current() []*manifest {
	if path := p.nearest(p.Dir, manifestName); path != "" {
		return p.packageAt(filepath.Dir(path))
	}
	return nil
}

func (p *planner) packageAt(dir string) []*manifest {
	if m := p.manifestAt(dir); m != nil {
		return []*manifest{m}
	}
	return nil
}

// workspace finds the folder at or above the call's that lists packages, and those packages.
func (p *planner) workspace() (root string, members []*manifest) {
	for dir := p.Dir; ; dir = filepath.Dir(root) {
		path := p.nearest(dir, pnpmListName, manifestName)
		if path == "" {
			return p.Dir, nil
		}
		root = filepath.Dir(path)
		list, _ := p.read(filepath.Join(root, pnpmListName))
		patterns := pnpmPatterns(list)
		if m := p.manifestAt(root); m != nil {
			patterns = append(patterns, m.workspaces...)
		}
		if len(patterns) > 0 {
			return root, p.members(root, patterns)
		}
		if root == filepath.Dir(root) {
			return p.Dir, nil
		}
	}
}

var (
	pnpmList    = regexp.MustCompile(`(?m)^["']?packages["']?[ \t]*:((?:.*)(?:\n(?:[ \t#\]-].*)?)*)`)
	yamlComment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	yamlItem    = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s,\[\]-][^\s,\]]*`)
)

func pnpmPatterns(text string) (patterns []string) {
	if list := pnpmList.FindStringSubmatch(text); list != nil {
		for _, item := range yamlItem.FindAllString(yamlComment.ReplaceAllString(list[1], ""), -1) {
			patterns = append(patterns, strings.Trim(item, `"'`))
		}
	}
	return patterns
}

// anyDepth is what ** stands for in a list of workspaces.
var anyDepth = []string{".", "*", "*/*", "*/*/*"}

func (p *planner) members(root string, patterns []string) (members []*manifest) {
	var dirs []string
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return matchesFolder(root, excluded, dir) })
			continue
		}
		for _, levels := range anyDepth {
			for _, name := range p.disk.Glob(root, strings.ReplaceAll(pattern, "**", levels)+"/"+manifestName) {
				if !strings.Contains(name, "node_modules/") {
					dirs = append(dirs, filepath.Dir(from(root, name)))
				}
			}
			if !strings.Contains(pattern, "**") {
				break
			}
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if dir != root {
			members = append(members, p.packageAt(dir)...)
		}
	}
	return members
}

func matchesFolder(base, pattern, dir string) bool {
	relative, err := filepath.Rel(base, dir)
	if filepath.IsAbs(pattern) {
		relative = dir
	}
	return err == nil && matches(filepath.ToSlash(filepath.Clean(pattern)), filepath.ToSlash(relative))
}

// matches errs towards a match where a pattern would be slow to try.
func matches(pattern, name string) bool {
	return strings.Count(pattern, "{") > 4 || strings.Count(pattern, "*") > 8 || doublestar.MatchUnvalidated(pattern, name)
}

// filtered applies selectors such as web, @app/*, ./packages/a, web... and !docs. One that depends on
// git's history, or on a computed word, selects all.
func (p *planner) filtered(all []*manifest, selectors []string) []*manifest {
	chosen := map[*manifest]bool{}
	narrowed := false
	for _, selector := range selectors {
		selector, excludes := strings.CutPrefix(selector, "!")
		if excludes && (!known(selector) || strings.Contains(selector, "[")) {
			continue
		}
		narrowed = narrowed || !excludes
		for _, m := range p.selected(all, selector) {
			if wanted, said := chosen[m]; wanted || !said {
				chosen[m] = !excludes
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(m *manifest) bool {
		wanted, said := chosen[m]
		return !wanted && (said || narrowed)
	})
}

func (p *planner) selected(all []*manifest, selector string) []*manifest {
	selector, withNeeded := strings.CutSuffix(selector, "...")
	selector, withNeeding := strings.CutPrefix(selector, "...")
	selector, _, _ = strings.Cut(strings.Trim(selector, "^"), "[")
	if strings.HasPrefix(selector, "{") {
		selector = strings.Trim(selector, "{}")
	}
	flat := strings.NewReplacer("/", ":") // a star in a name also spans its scope
	var found []*manifest
	taken := map[*manifest]bool{}
	for _, m := range all {
		if selector == "" || !known(selector) || matches(flat.Replace(selector), flat.Replace(m.name)) || strings.HasSuffix(m.name, "/"+selector) ||
			matchesFolder(p.Dir, selector, m.dir) || p.Words[0] == "npm" && matchesFolder(p.Dir, selector+"/**", m.dir) {
			found, taken[m] = append(found, m), true
		}
	}
	for i := 0; i < len(found) && (withNeeded || withNeeding); i++ {
		for _, m := range all {
			if !taken[m] && (withNeeded && slices.Contains(found[i].needs, m.name) || withNeeding && slices.Contains(m.needs, found[i].name)) {
				found, taken[m] = append(found, m), true
			}
		}
	}
	return found
}
