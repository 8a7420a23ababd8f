package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/place"
)

// specials read the few grammars that a table line cannot state. It is filled
// by init because its functions lead back to the tables.
var specials map[string]func(*judgement)

func init() {
	specials = map[string]func(*judgement){
		"find": find, "fd": fd, "xargs": xargs, "parallel": parallel, "eval": eval, "dd": dd, "tar": tar,
		"checkout": gitCheckout, "openocd": openocd, "log": byleaveLog, "request": request, "words": statementWords,
		"sed": sedBackup, "graphql": graphQL, "env": env, "printenv": printenv, "jq": jq, "set": set, "reset": resetsBranch, "rg": rg, "gitgrep": gitGrep, "listed": gitListed, "cargo": cargoClean,
	}
}

func replaced(words []string, placeholder, with string) []string {
	result := make([]string, len(words))
	for i, word := range words {
		result[i] = strings.ReplaceAll(word, placeholder, with)
	}
	return result
}

func fd(j *judgement) {
	i := slices.IndexFunc(j.tail, func(word string) bool {
		return word == "-x" || word == "-X" || word == "--exec" || word == "--exec-batch"
	})
	if i >= 0 && i+1 < len(j.tail) {
		listing := j.call
		listing.Words = listing.Words[:i+1]
		j.Effect, j.unproved = judge(listing, j.depth), false
		// fd has more placeholders than {}, and lets options follow a ";".
		if slices.ContainsFunc(j.tail[i+1:], func(word string) bool { return word == ";" || word != "{}" && strings.Contains(word, "{") }) {
			j.unproved, j.Filter = true, place.Filter{Hidden: true}
		}
		j.Commands = append(j.Commands, append(replaced(j.tail[i+1:], "{}", FoundName), FoundName))
		return
	}
	for _, o := range j.options {
		if o.name == "-e" || o.name == "--extension" {
			j.OnlyFiles = true
			j.Filter.Types = append(j.Filter.Types, "*."+strings.TrimPrefix(o.value, "."))
		}
	}
}

func xargs(j *judgement) {
	j.Feeds = true
	if j.Wrapped == nil {
		return
	}
	for _, o := range j.options {
		if o.name == "-I" || o.name == "-J" || o.name == "-i" || o.name == "--replace" {
			j.Wrapped = replaced(j.Wrapped, cmp.Or(o.value, "{}"), Unknown)
			return
		}
	}
	j.Wrapped = append(slices.Clip(j.Wrapped), Unknown)
}

func parallel(j *judgement) {
	j.Feeds = true
	for i, line := range j.Scripts {
		line, _, _ = strings.Cut(line, ":::")
		j.Scripts[i] = strings.ReplaceAll(line, "{}", Unknown) + " " + Unknown
	}
}

func eval(j *judgement) {
	if slices.ContainsFunc(j.tail, func(word string) bool { return strings.Contains(word, Unknown) }) {
		j.Raise(action.Destructive, WhyOpaque)
	}
}

// sedBackup notes the copies that -i keeps, whose suffix can lead to any name.
func sedBackup(j *judgement) {
	files := j.Files
	for _, o := range j.options {
		if o.name != "-i" && o.name != "--in-place" || o.value == "" {
			continue
		}
		pattern := o.value
		if !strings.Contains(pattern, "*") {
			pattern = "*" + pattern
		}
		if len(pattern) > maxVerbBytes || len(j.options) > maxVerbBytes {
			j.Guarded = "keeps copies under names that are too many or too long to check"
			return
		}
		for _, file := range files {
			if file.Role == Update {
				j.takeFile(Write, strings.ReplaceAll(pattern, "*", file.Name))
			}
		}
	}
}

func dd(j *judgement) {
	for _, operand := range j.operands {
		switch key, name, _ := strings.Cut(operand, "="); key {
		case "if":
			j.takeFile(Read, name)
			j.Empties = j.Empties || name == "/dev/null" || name == "/dev/zero"
		case "count":
			j.Empties = j.Empties || name == "0"
		case "of":
			j.takeFile(Write, name)
		}
	}
}

// tar reads the old spelling "tar czf a b" as "tar -czf a b".
func tar(j *judgement) {
	if len(j.tail) > 0 && j.tail[0] != "" && j.tail[0][0] != '-' && j.tail[0][0] != Unknown[0] {
		call, letters := j.call, j.tail[0]
		if before, after, ok := strings.Cut(letters, "f"); ok {
			letters = before + after + "f" // its value is the next word, wherever it stands
		}
		call.Words = slices.Concat(call.Words[:1], []string{"-" + letters}, j.tail[1:])
		j.Effect, j.unproved = judge(call, j.depth), false
		return
	}
	creates := j.has("-c", "-r", "-u", "--create", "--append")
	for _, o := range j.options {
		if creates && (o.name == "-f" || o.name == "--file") {
			j.takeFile(Write, o.value)
		}
	}
	if j.has("-x", "--extract") {
		j.Files = append(j.Files, File{".", Fill})
	}
}

// gitCheckout tells switching branches from overwriting files, which git spells alike.
func gitCheckout(j *judgement) {
	resetsBranch(j)
	if len(j.operands) == 0 || j.has("-b", "-B", "--orphan", "-t", "--track", "--detach") {
		return
	}
	name := j.operands[0]
	extension := strings.TrimPrefix(path.Ext(name), ".")
	fileLike := len(extension) > 0 && extension != "x" && !strings.ContainsAny(extension, "0123456789") ||
		strings.HasPrefix(name, ".") || strings.HasSuffix(name, "/") || strings.Contains(name, "*")
	if j.dashes || len(j.operands) > 1 || fileLike || j.call.Exists != nil && j.call.Exists(path.Join(j.Dir, name)) {
		j.Raise(action.Destructive, "discards changes to files")
		for _, operand := range j.operands {
			j.takeFile(Write, operand)
		}
	}
}

// openocd finds the target among its configuration files and the image among its commands.
func openocd(j *judgement) {
	for _, o := range j.options {
		words := strings.Fields(o.value)
		switch {
		case o.name == "-c" || o.name == "--command":
			if slices.Contains(words, "program") || slices.Contains(words, "write_image") {
				for _, word := range words {
					j.takeFirmware(strings.Trim(word, "{};"))
				}
			}
		case strings.HasPrefix(o.value, "interface/"):
			j.flash.Device = strings.TrimSuffix(path.Base(o.value), ".cfg")
		case strings.HasSuffix(o.value, ".cfg"):
			j.flash.Target = strings.TrimSuffix(path.Base(o.value), ".cfg")
		}
	}
}

// LogFile stands for Byleave's log, whose folder this package does not know.
const LogFile = "\x01log"

func byleaveLog(j *judgement) { j.Files = append(j.Files, File{LogFile, Read}) }

// download notes the file that is saved under the last segment of its URL.
func download(j *judgement) {
	if j.Program == "curl" && !j.has("-O", "--remote-name") {
		return
	}
	dir := "."
	for _, file := range j.Files {
		if file.Role == Fill {
			dir = file.Name
		} else if file.Role == Write && j.Program != "curl" {
			return
		}
	}
	for _, address := range j.operands {
		address, _, _ = strings.Cut(address, "?")
		j.takeFile(Write, path.Join(dir, path.Base(address)))
	}
}

// statementWords reads operands as one statement, as redis-cli takes them.
func statementWords(j *judgement) {
	for _, start := range append([]int{-1}, j.doubtful[:min(len(j.doubtful), maxVerbDepth)]...) {
		if start+1 < len(j.operands) {
			j.take(SQL, j.operands[start+1])
		}
	}
}

func resetsBranch(j *judgement) {
	for _, o := range j.options {
		if o.at == j.leaf() && (o.name == "-B" || o.name == "-C" || o.name == "--force-create") {
			j.Resets = o.value
		}
	}
}

// rg reads -u, which lifts one more filter each time.
func rg(j *judgement) {
	count := 0
	for _, word := range j.tail {
		if word == "--unrestricted" {
			count++
		} else if len(word) > 1 && word[0] == '-' && word[1] != '-' {
			count += strings.Count(word, "u")
		}
	}
	j.Filter.Hidden = count > 1
	if j.has("--type-add") {
		j.Filter.Types = nil
	}
}

// cargoClean knows where cargo builds, unless it is told otherwise.
func cargoClean(j *judgement) {
	if !j.has("--target-dir", "--manifest-path", "--config") {
		j.Files, j.Removes = append(j.Files, File{"target", Change}), true
	}
}

func env(j *judgement) {
	if j.Wrapped == nil && j.Scripts == nil && !j.has("-i", "--ignore-environment") {
		j.Reveals = WhyEnvironment
	}
}

func printenv(j *judgement) {
	if j.Variables = j.operands; len(j.operands) == 0 {
		j.Reveals = WhyEnvironment
	}
}

func set(j *judgement) {
	if len(j.tail) == 0 {
		j.Reveals = WhyEnvironment
	}
}

// jq finds the environment in a filter of jq or yq.
func jq(j *judgement) {
	for i, operand := range j.operands {
		if i > 0 && j.call.Exists != nil && j.call.Exists(operand) {
			continue
		}
		names, whole := inline.FilterEnvironment(operand)
		if j.Variables = append(j.Variables, names...); whole {
			j.Reveals = WhyEnvironment
		}
	}
}

// gitListed takes operands such as '*.go' for patterns, which git matches at any depth.
func gitListed(j *judgement) {
	j.OnlyFiles = j.names[0] == "ls-files"
	isPattern := func(word string) bool { return strings.HasPrefix(word, "*") && !strings.Contains(word, "/") }
	if len(j.operands) > 0 && !slices.ContainsFunc(j.operands, func(word string) bool { return !isPattern(word) }) {
		j.Filter.Globs, j.Printed = j.operands, []File{{".", Search}}
	} else if slices.ContainsFunc(j.operands, func(word string) bool { return strings.ContainsAny(word, "*:") }) || j.names[0] == "ls-tree" {
		j.Printed = []File{{".", Search}}
	}
}

// gitGrep searches the working folder unless it is given plain paths: its other operands are revisions or patterns.
func gitGrep(j *judgement) {
	var patterns []string
	plain := false
	for _, file := range j.Files {
		switch {
		case j.call.Exists != nil && j.call.Exists(path.Join(j.Dir, file.Name)):
			plain = true
		case strings.HasPrefix(file.Name, "*") && !strings.Contains(file.Name, "/"):
			patterns = append(patterns, file.Name)
		case strings.ContainsAny(file.Name, "*:"):
			j.Files = append(j.Files, File{".", Search})
			return
		}
	}
	if !plain || patterns != nil {
		j.Files = append(j.Files, File{".", Search})
	}
	if !plain {
		j.Filter.Globs = patterns
	}
}
