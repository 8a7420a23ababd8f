package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// specials read the few grammars that a table line cannot state. It is filled
// by init because its functions lead back to the tables.
var specials map[string]func(*judgement)

func init() {
	specials = map[string]func(*judgement){
		"find": find, "fd": fd, "xargs": xargs, "parallel": parallel, "eval": eval, "dd": dd, "tar": tar,
		"checkout": gitCheckout, "openocd": openocd, "log": byleaveLog, "download": download, "words": statementWords,
		"sed": sedBackup, "graphql": graphQL,
	}
}

// foundName stands for a name that find puts out, which never starts with a dash.
const foundName = "./" + Unknown

var (
	findFlags = verb.NewSet(`-H -L -P -E -X -x -s -d ! ( ) , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -depth
		-readable -writable -executable -nouser -nogroup -xdev -mount -follow -daystart -noleaf -ignore_readdir_race -nowarn`)
	findTests = verb.NewSet(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size -perm
		-user -group -uid -gid -links -inum -samefile -fstype -maxdepth -mindepth -mtime -atime -ctime -mmin -amin -cmin -Btime -used
		-anewer -cnewer -mnewer -Bmin -flags -context -printf`)
	findNames   = verb.NewSet("-name -iname")
	findRunners = verb.NewSet("-exec -execdir -ok -okdir")
	findWriters = verb.NewSet("-fprint -fprint0 -fprintf -fls")
)

func find(j *judgement) {
	j.unproved, j.Files, j.Hosts = false, nil, nil
	var starts []string
	role, negated, tested := List, false, false
	for words := j.tail; len(words) > 0; {
		word := words[0]
		words = words[1:]
		switch {
		case findRunners.Has(word):
			end := 0
			for end < len(words) && words[end] != ";" && (words[end] != "+" || end == 0 || words[end-1] != "{}") {
				end++
			}
			if end > 0 {
				command := replaced(words[:end], "{}", foundName)
				if end < len(words) && words[end] == "+" {
					command = append(command, foundName) // a second name can be an output, as for uniq
				}
				j.Commands = append(j.Commands, command)
			}
			words = words[min(end+1, len(words)):]
		case word == "-delete":
			j.Raise(action.Destructive, "deletes files")
			role = Change
		case findWriters.Has(word) && len(words) > 0:
			j.takeFile(Write, words[0])
			words = words[1:]
		case (findTests.Has(word) || strings.HasPrefix(word, "-newer")) && len(words) > 0:
			if findNames.Has(word) {
				j.Globs = append(j.Globs, words[0])
			}
			words, tested = words[1:], true
		case findFlags.Has(word):
			negated = negated || word == "!" || word == "-not" || word == "-prune" || word == ","
			if word == "-o" || word == "-or" {
				at := len(j.tail) - len(words) - 1
				negated = negated || at < 2 || len(words) == 0 || !findNames.Has(j.tail[at-2]) || !findNames.Has(words[0])
			}
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, Unknown) && (tested || len(starts) > 0):
			j.unproved = true
		case !tested:
			starts = append(starts, word)
		}
	}
	if negated {
		j.Globs = nil
	}
	if len(starts) == 0 {
		starts = []string{"."}
	}
	for _, start := range starts {
		j.Files = append(j.Files, File{start, role})
		j.Printed = append(j.Printed, File{start, Search})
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
		j.Commands = append(j.Commands, append(replaced(j.tail[i+1:], "{}", foundName), foundName))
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
