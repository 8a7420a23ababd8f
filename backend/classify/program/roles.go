package program

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
)

// The roles that are settled inside this package. tables/README.md explains each.
const (
	text     Role = "text"
	chdir    Role = "chdir"
	folder   Role = "folder"
	glob     Role = "glob"
	skip     Role = "skip"
	skipDir  Role = "skipdir"
	fileType Role = "type"
	levels   Role = "depth"
	host     Role = "host"
	address  Role = "url"
	data     Role = "data"
	revision Role = "revision"
	mount    Role = "mount"
	sed      Role = "sed"
	awk      Role = "awk"
	source   Role = "source"
	device   Role = "device"
	target   Role = "target"
	firmware Role = "firmware"
	// These take every word that follows.
	wrapped     Role = "command"
	script      Role = "script"
	shellLine   Role = "line"
	windowsLine Role = "windows"
)

var allRoles = []Role{
	Any, Name, List, Read, Search, Skim, Write, Append, Update, Change, Fill, Copy, Move, Link, Into, Shell, Code, SQL,
	text, chdir, folder, glob, skip, skipDir, fileType, levels, host, address, data, revision, mount, sed, awk, source, device, target, firmware,
	wrapped, script, shellLine, windowsLine,
}

// fileTypes are the names that rg's common types select. Any other may select anything.
var fileTypes = map[string]string{
	"go": "*.go", "py": "*.{py,pyi}", "python": "*.{py,pyi}", "js": "*.{js,jsx,mjs,cjs,vue}", "ts": "*.{ts,tsx,mts,cts}", "typescript": "*.{ts,tsx,mts,cts}", "rust": "*.rs",
	"java": "*.{java,jsp,jspx,properties}", "kotlin": "*.{kt,kts}", "c": "*.{c,h}", "cpp": "*.{c,cc,cpp,cxx,h,hh,hpp}", "cs": "*.cs", "csharp": "*.cs", "swift": "*.swift",
	"ruby": "*.{rb,rake,gemspec}", "php": "*.php", "md": "*.{md,mdx}", "markdown": "*.{md,mdx}", "css": "*.{css,scss}", "html": "*.{htm,html}", "sql": "*.sql",
	"json": "*.json", "yaml": "*.{yaml,yml}", "toml": "*.toml", "vue": "*.vue", "svelte": "*.svelte",
}

// writtenBy finds the files that a script of sed or awk writes.
var writtenBy = sync.OnceValue(func() map[Role]*regexp.Regexp {
	return map[Role]*regexp.Regexp{
		sed: regexp.MustCompile(`(?m)(?:^|[^\w ]|\d|[/|#][gpiI]+) *[wW](?: +|\b)(\S+)$`),
		awk: regexp.MustCompile(`>\s*"([^"]+)"`),
	}
})

const (
	// maxCodeDepth bounds commands inside code inside commands.
	maxCodeDepth = 2
	// maxDetailBytes bounds the details that grow with each argument.
	maxDetailBytes = 4096
)

func (r Role) takesRest() bool {
	return r == wrapped || r == script || r == shellLine || r == windowsLine
}

func (j *judgement) applyRoles() {
	for _, o := range j.options {
		// After a script's name, such an option may be the script's own.
		if o.role == chdir && j.path[0].base.traits&globalOptions != 0 && (o.at != j.path[0] || o.late) {
			o.role = folder
		}
		if o.role != "" {
			j.take(o.role, o.value)
		}
	}
	files := len(j.Files)
	for i, operand := range j.operands {
		role := j.rule.roleOf(i)
		if role.takesRest() {
			j.takeRest(role, j.operands[i:])
			break
		}
		if j.rule.last != "" && i == len(j.operands)-1 && i > 0 {
			role = j.rule.last
		}
		j.take(role, operand)
	}
	if j.rule.traits&here != 0 && len(j.Files) == files {
		j.take(j.rule.roleOf(len(j.rule.operands)), ".")
	}
	if j.rule.traits&prints != 0 {
		j.notePrinted(j.Files[files:])
	}
}

// notePrinted records the names that a listing or an echo puts out.
func (j *judgement) notePrinted(listed []File) {
	role := Skim
	if j.rule.traits&hidden != 0 {
		role = Search
	}
	for _, file := range listed {
		j.Printed = append(j.Printed, File{file.Name, role})
	}
	if len(listed) == 0 {
		for _, operand := range j.operands {
			j.Printed = append(j.Printed, File{operand, Read})
		}
	}
}

func (j *judgement) takeRest(role Role, words []string) {
	if role == script && (words[0] == "-" || words[0] == "/dev/stdin") {
		return
	}
	j.hasProgram = true
	switch role {
	case shellLine:
		j.take(Shell, strings.Join(words, " "))
	case windowsLine:
		j.take(windowsLine, strings.Join(words, " "))
	case script:
		j.take(source, words[0])
		// A script with a computed name is still a file, not uninspected text.
		j.Wrapped = append([]string{strings.ReplaceAll(words[0], Unknown, "….sh")}, words[1:]...)
	default:
		for len(words) > 0 && strings.Contains(words[0], "=") && !strings.HasPrefix(words[0], Unknown) {
			j.Settings, words = append(j.Settings, words[0]), words[1:]
		}
		if len(words) > 0 {
			j.Wrapped = words
		}
	}
}

// take gives one word its role.
func (j *judgement) take(role Role, word string) {
	switch role {
	case text:
	case chdir:
		if path.IsAbs(word) || action.ExpandHome(word, "") != word {
			j.Dir = ""
		}
		if j.Dir = path.Join(j.Dir, word); len(j.Dir) > maxDetailBytes {
			j.Dir = Unknown
		}
	case folder:
		j.Folders = append(j.Folders, word)
		j.takeFile(Name, word)
	case glob:
		j.Filter.Globs = append(j.Filter.Globs, word)
	case skip:
		j.Filter.Globs = append(j.Filter.Globs, "!"+word)
	case skipDir:
		if !strings.ContainsAny(word, "[{") {
			j.Filter.SkipDirs = append(j.Filter.SkipDirs, strings.TrimSuffix(word, "/"))
		}
	case fileType:
		j.Filter.Types = append(j.Filter.Types, cmp.Or(fileTypes[word], "*"))
	case levels:
		j.Filter.Depth, _ = strconv.Atoi(word) // what is no number sets no limit
	case host, address:
		j.takeAddress(word)
	case data: // curl's "@file" and "name=@file"
		if i := strings.IndexAny(word, "@<"); i >= 0 && !strings.ContainsAny(word[:i], " {\"") {
			name, _, _ := strings.Cut(word[i+1:], ";")
			j.takeFile(Read, name)
		}
	case revision: // git's "HEAD:path"
		j.takeFile(Read, word[strings.LastIndexByte(word, ':')+1:])
	case mount:
		if name, _, _ := strings.Cut(word, ":"); strings.ContainsAny(name, "/.") {
			j.takeFile(Any, name)
		}
	case device:
		j.flash.Device = word
	case target:
		j.flash.Target = word
	case firmware:
		j.takeFirmware(word)
	case Shell, windowsLine, Code, SQL, sed, awk, source:
		j.takeProgram(role, word)
	default:
		j.takeFile(role, word)
	}
}

func (j *judgement) takeProgram(role Role, program string) {
	j.hasProgram = true
	computed := strings.Contains(program, Unknown)
	switch role {
	case Shell:
		j.Scripts = append(j.Scripts, program)
	case windowsLine:
		j.WindowsScripts = append(j.WindowsScripts, program)
	case source:
		if strings.HasPrefix(program, "/dev/fd/") || program == "/dev/stdin" {
			j.Raise(action.Destructive, WhyOpaque)
		}
		j.takeFile(Read, program)
	case sed:
		if computed || !inline.SedOnlyPrints(program) {
			j.Raise(action.Write, "has a script that may write files or run commands")
			j.mentionWords(program)
			j.takeWritten(role, program)
		}
		j.Empties = j.Empties || j.has("-i", "-I", "--in-place") && slices.Contains([]string{"d", "1,$d", "/^/d", "/.*/d"}, strings.ReplaceAll(program, " ", ""))
	case awk:
		if computed || !inline.AwkOnlyPrints(program) {
			j.Raise(action.Write, "has a script that may write files or run commands")
			j.inspect(Code, program, j.depth)
			j.takeWritten(role, program)
		}
		j.noteVariables(program)
	default:
		j.RunsComputed = j.RunsComputed || computed
		j.inspect(role, program, j.depth)
	}
}

func (j *judgement) takeWritten(language Role, program string) {
	for _, match := range writtenBy()[language].FindAllStringSubmatch(program, maxVerbBytes) {
		j.takeFile(Append, match[1])
	}
}

// noteVariables takes in what a piece of code reads from the environment.
func (e *Effect) noteVariables(program string) {
	names, whole := inline.Environment(program)
	if e.Variables = append(e.Variables, names...); whole {
		e.Reveals = WhyEnvironment
	}
}

func (j *judgement) mentionWords(program string) {
	for word := range strings.FieldsSeq(program) {
		j.Files = append(j.Files, File{word, Mention})
	}
}

// Inspect raises the effect by what a piece of Code or SQL plainly does.
func (e *Effect) Inspect(language Role, program string) { e.inspect(language, program, 0) }

func (e *Effect) inspect(language Role, program string, depth int) {
	if language == Code && strings.TrimSpace(program) == Unknown {
		e.Raise(action.Destructive, WhyOpaque)
	}
	if language == SQL {
		if inline.SQL(program) == action.Destructive {
			e.Raise(action.Destructive, whyDatabase)
		}
		return
	}
	if language == Request {
		if inline.BodyDeletes(program) {
			e.Raise(action.Destructive, whyRequest)
		}
		return
	}
	e.noteVariables(program)
	found := inline.Code(program)
	for _, name := range inline.Emptied(program) {
		e.Files, e.Empties = append(e.Files, File{name, Write}), true
	}
	if found.Deletes {
		e.Raise(action.Destructive, "runs code that deletes something")
	}
	for _, name := range found.Names {
		e.Files = append(e.Files, File{name, Mention})
	}
	for _, line := range found.Commands {
		e.inspectLine(line, depth)
	}
}

func (j *judgement) takeFile(role Role, name string) {
	if name == "" || name == "-" {
		return
	}
	if local, ok := FileURL(name); ok {
		name = local
	}
	if role == Any || j.rule.traits&remote != 0 {
		if found := remoteHost(name, j.rule.traits&remote != 0); found != "" {
			j.Hosts = append(j.Hosts, found)
			return
		}
	}
	if j.rule.traits&deep != 0 {
		switch role {
		case Read:
			role = Search
		case Write, Append:
			role = Change
		case Name:
			role = List
		default:
		}
	}
	if role == Skim && j.rule.traits&hidden != 0 {
		role = Search
	}
	if role == Write && !IsSink(name) {
		j.Edit = j.Edit || j.Class == action.Read
		if j.Class == action.Read {
			j.Class, j.Why = action.Write, WhyEdits
		}
	}
	j.Files = append(j.Files, File{name, role})
}

// IsSink reports whether writing to name changes no file.
func IsSink(name string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2", "/dev/fd/" + Unknown}, name)
}

// takeFirmware keeps the words that look like images, and passes over addresses and verbs.
func (j *judgement) takeFirmware(word string) {
	if _, image, ok := strings.Cut(word, ":w:"); ok { // avrdude's flash:w:file:i
		word, _, _ = strings.Cut(image, ":")
	}
	if strings.ContainsAny(word, "./@") {
		if len(j.flash.Firmware) < maxDetailBytes {
			j.flash.Firmware = strings.TrimPrefix(j.flash.Firmware+", "+word, ", ")
		}
		j.takeFile(Name, word)
	}
}
