package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

const (
	// maxShownBytes is the longest script that a card has whole. Of a longer one it has the start and the marked lines.
	maxShownBytes = 32 << 10
	shownStart    = 60
	// maxMarks bounds each kind of mark in one script.
	maxMarks = 20
	// maxShown is how many scripts a card has before it only names those that have nothing to say.
	maxShown = 30
)

type shownScript struct {
	action.Script
	// quiet keeps it off the card unless it has something to say.
	quiet bool
	lines int
}

// show returns the card's entry for a script, which is quiet until a caller says otherwise.
func (r *reading) show(name, text string) *shownScript {
	name = strings.ReplaceAll(name, program.Unknown, "…")
	for _, script := range r.named[name] {
		if text == "" || script.Text == text {
			return script
		}
	}
	script := &shownScript{action.Script{Name: name, Text: strings.ReplaceAll(text, program.Unknown, "…")}, true, 1 + strings.Count(text, "\n")}
	r.shown, r.named[name] = append(r.shown, script), append(r.named[name], script)
	return script
}

// unread says that text would run which could not be read. No choice can then follow it.
func (r *reading) unread(name, why string) {
	if !r.at.doubtful {
		script := r.show(name, "")
		script.Unread, r.basis.inexact = cmp.Or(script.Unread, why), true
	}
}

// giveUp is unread for the script that is being judged.
func (r *reading) giveUp(why string) { r.unread(r.at.script.Name, why) }

func (s *shownScript) mark(line int, why string, raises bool) {
	line = min(max(line, 1), s.lines)
	count := 0
	for i, mark := range s.Marks {
		if mark.Line == line {
			if raises && !mark.Raises {
				s.Marks[i] = action.Mark{Line: line, Why: why, Raises: true}
			}
			return
		}
		if mark.Raises == raises {
			count++
		}
	}
	if count < maxMarks {
		s.Marks = append(s.Marks, action.Mark{Line: line, Why: why, Raises: raises})
	}
}

// weigh takes in a command of a script, in place of adding it as a part.
func (r *reading) weigh(part *action.Part) {
	r.commands++
	r.steps += len(part.Paths) / 4
	private := r.private
	r.private = nil
	clear(r.seenPrivate)
	c := r.latest
	if c == nil || &c.part != part {
		return // a remark on the shell's syntax
	}
	r.noteStop()
	if len(r.latestArgv) > 0 && r.at.functions[r.latestArgv[0]] != nil && c.redirected == nil {
		return
	}
	if len(part.Hosts) > 0 || part.Why == program.WhyNetwork {
		r.at.fetchedAt = r.at.line
	}
	spared := false
	switch part.Class {
	case action.Destructive:
		spared = !r.weighDestructive(c)
	case action.Device:
		if r.point(part.Why) {
			r.raise(r.at.script, action.Device, part.Why)
			r.typed.part.Flash = cmp.Or(r.typed.part.Flash, part.Flash)
		}
	default:
	}
	if part.Guarded != "" && r.plainlyGuarded(c, spared) && r.point(part.Guarded) {
		r.typed.part.Guarded = cmp.Or(r.typed.part.Guarded, part.Guarded)
	}
	// A target such as lib-release says less than its recipe, which has been read.
	if part.Outward && (!c.followed || c.innermost.Program != "make" || len(c.layers) > 1) && r.point(part.OutwardWhy) {
		r.typed.actOutward("runs " + r.at.script.Name + ", which " + part.OutwardWhy)
	}
	for _, read := range private {
		r.weighPrivate(c, read)
	}
	r.noteChanges(c)
}

func (r *reading) noteStop() {
	if r.finder.StoppedShort() && !r.at.doubtful {
		r.typed.part.Unseen = "runs a script that reaches more files than could be checked in time"
	}
}

// point marks the current line for what it does, and reports whether that counts for the typed command.
func (r *reading) point(why string) bool {
	if r.at.doubtful {
		why += ", if it is reached"
	}
	r.at.script.mark(r.at.line, why, !r.at.doubtful)
	return !r.at.doubtful
}

func (r *reading) raise(script *shownScript, class action.Class, why string) {
	raise(&r.typed.part, class, fmt.Sprintf("runs %s, which %s", script.Name, why))
}

// plainlyGuarded leaves out what is guarded only since an unknown name or folder could be anything.
func (r *reading) plainlyGuarded(c *command, spared bool) bool {
	if c.innermost.Program == "husky" && len(c.part.Paths) == 0 {
		return false // it only points git at .husky, which is guarded itself
	}
	if c.innermost.Guarded != "" || !spared && !c.changesUnknown && c.inner.sure() {
		return true
	}
	return slices.ContainsFunc(c.part.Paths, func(path action.Path) bool {
		return path.Access != action.Reads && r.finder.GuardByName(path) != ""
	})
}

// weighPrivate passes on the read of a private file that is there, and of any other secret that is plainly printed.
func (r *reading) weighPrivate(c *command, read action.Part) {
	plain := read.Key != "" && len(read.Paths) > 0 && r.finder.Exists(read.Paths[0].Resolved)
	if len(read.Paths) == 0 && read.Key != "" && !r.at.captured && c.redirected == nil {
		name := c.innermost.Program
		plain = name == "env" || name == "printenv" || !r.at.piped && (name == "echo" || name == "printf" || c.reveals != "" && name != "set")
	}
	if plain && !r.at.doubtful && r.point(read.Why) && r.typed.firstSight(read.Key+read.Text) {
		r.typed.private = append(r.typed.private, read)
	}
}

// weighDestructive reports whether a command's destruction is plain.
func (r *reading) weighDestructive(c *command) bool {
	why, fetched := c.part.Why, r.at.fetchedAt == r.at.line
	switch targets, ofFiles := r.targets(c); {
	case c.innermost.Program == program.Unknown && (c.inner.source == r.at.source || !fetched):
		return false
	case why == program.WhyOpaque && !fetched:
		r.at.script.mark(r.at.line, "runs text that is put together only then", false)
		return false
	case why == program.WhyOpaque, c.innermost.Program == program.Unknown:
		why = "runs text from the network, which cannot be inspected"
	case ofFiles:
		return r.weighDeletion(c, targets)
	case r.tidiesByName(c):
		return false
	case r.aimsAtUnknown(c):
		r.at.script.mark(r.at.line, whyUnknownTarget, false)
		return false
	}
	if r.point(why) {
		r.raise(r.at.script, action.Destructive, why)
	}
	return true
}

// tidiesByName recognises a build tool's own clean-up, such as "gulp clean" or "jest --clearCache", and
// a runner whose words are only the names of scripts that have been read.
func (r *reading) tidiesByName(c *command) bool {
	words := verb.Split(strings.Join(r.latestArgv[:min(len(r.latestArgv), maxRounds)], " "))
	onlyCalls := c.followed && slices.Contains([]string{"run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently"}, c.innermost.Program)
	return onlyCalls || c.part.Why == "deletes build output" ||
		buildTools.Has(c.innermost.Program) && slices.ContainsFunc(words, tidyWords.Has) && !slices.ContainsFunc(words, storeWords.Has)
}

var (
	buildTools = verb.NewSet(`npm pnpm yarn bun deno gulp grunt nx turbo lerna jest vitest tsc tsup tsdown vite rollup webpack parcel gatsby docusaurus hexo jekyll hugo
		next nuxi nuxt astro rescript bsb node-gyp bob expo cargo go dotnet swift dune stack cabal mix rake mvn mvnw gradle gradlew sbt bazel ninja cmake meson hatch setup.py latexmk`)
	tidyWords  = verb.NewSet("clean cleanup clear empty")
	storeWords = verb.NewSet("db database data schema tables volumes bucket storage uploads redis prod production")
)

// aimsAtUnknown recognises commands such as "docker rm $id". SQL and code say themselves what they delete.
func (r *reading) aimsAtUnknown(c *command) bool {
	argv := r.latestArgv
	return len(argv) > 0 && strings.Trim(argv[len(argv)-1], program.Unknown+"…") == "" && strings.HasPrefix(c.part.Why, "deletes") &&
		!slices.ContainsFunc(argv, func(word string) bool { return strings.Contains(word, " ") })
}

// scripts returns what the card shows.
func (r *reading) scripts() (scripts []action.Script) {
	var others []string
	for _, script := range r.shown {
		switch {
		case script.Unread != "" || slices.ContainsFunc(script.Marks, func(mark action.Mark) bool { return mark.Raises }), !script.quiet && len(scripts) < maxShown:
			slices.SortFunc(script.Marks, func(a, b action.Mark) int { return a.Line - b.Line })
			scripts = append(scripts, excerpt(script.Script))
		case !script.quiet:
			others = append(others, "# "+script.Name)
		}
	}
	if others != nil {
		scripts = append(scripts, excerpt(action.Script{Name: fmt.Sprintf("%d more, by name", len(others)), Text: strings.Join(others, "\n")}))
	}
	return scripts
}

// excerpt cuts a long script down to its start and the lines around its marks.
func excerpt(script action.Script) action.Script {
	if len(script.Text) <= maxShownBytes {
		return script
	}
	const around, widest = 2, 1000
	lines := strings.Split(strings.TrimSuffix(script.Text, "\n"), "\n")
	marks := script.Marks
	var kept []string
	next := 1 // the first line that is neither kept nor accounted for
	keep := func(from, to int) {
		if from > next {
			kept = append(kept, fmt.Sprintf("# … lines %d to %d are not shown", next, from-1))
		}
		for next = max(next, from); next <= min(to, len(lines)); next++ {
			line := lines[next-1]
			if len(line) > widest {
				line = strings.ToValidUTF8(line[:widest], "") + " …"
			}
			kept = append(kept, line)
		}
	}
	keep(1, shownStart)
	for i := range marks {
		keep(marks[i].Line-around, marks[i].Line+around)
		marks[i].Line += len(kept) - (next - 1)
	}
	keep(len(lines)+1, 0)
	script.Text = strings.Join(kept, "\n")
	return script
}
