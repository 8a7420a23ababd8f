package program

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

var (
	previewOptions = verb.NewSet("dry-run dryrun dry what-if whatif pretend simulate noop")
	previewValues  = verb.NewSet("true client server 1 yes")
	// switchWords are in the names of options that take no value, so that the next word is an option of its own.
	switchWords = verb.NewSet(`f r y a d n q v i rf force yes all recursive verbose quiet silent approve no hard volumes global dev cascade now wait confirm
		delete prune purge destroy remove invert rmdirs seed interactive debug reset loss fresh orphans`)
	// helpfulPrograms show their help without running anything of the project's.
	helpfulPrograms = verb.NewSet("git gh glab docker podman kubectl helm terraform tofu aws gcloud az pip pip3")
	// redirectingWords are in the names of options that send a look-up elsewhere, or make it do more.
	redirectingWords = verb.NewSet(`endpoint url server host hostname registry index proxy config kubeconfig userconfig globalconfig apiserver exec pack plugin
		web browser editor out file dir directory save write fix download renderer insecure api address cache update flags cli repository`)
	// hostAndPath matches a word such as example.com/owner/repo.
	hostAndPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]+(?:\.[\w-]+)+(?::\d+)?/`) })
)

// passed reports whether the call surely has an option for which test holds.
func (j *judgement) passed(test func(name, value string) bool) bool {
	// On some systems rm and its kin take a late option for one more file.
	lateCounts := len(j.names) > 0 || j.rule.traits&verbs != 0 || j.leaf().subcommands != nil || !j.rule.hasFileOperands()
	for i, word := range j.call.Words[1:] {
		name, value, _ := strings.Cut(word, "=")
		if word == "--" {
			break
		}
		if !strings.HasPrefix(word, "-") || !test(strings.ToLower(strings.TrimLeft(name, "-")), value) {
			continue
		}
		parsed := slices.ContainsFunc(j.options, func(o given) bool { return o.name == name && (lateCounts || !o.late) })
		if parsed && !j.mayTakeValue(j.call.Words[i]) {
			return true
		}
	}
	return false
}

func (r *rule) hasFileOperands() bool {
	return slices.ContainsFunc(r.operands, func(role Role) bool { return role == Change || role == Write })
}

func (j *judgement) mayTakeValue(word string) bool {
	if !strings.HasPrefix(word, "-") || strings.Contains(word, "=") {
		return false
	}
	if o, known := j.lookUp(word); known {
		return o.role != ""
	}
	words := verb.Split(word[:min(len(word), maxVerbBytes)])
	return len(words) > 0 && !switchWords.Has(words[len(words)-1]) && words[0] != "no" && words[0] != "invert" && (word[1] == '-' || strings.Trim(word[1:], "afqrRvy") != "")
}

func (j *judgement) asksHelp() bool {
	// -h is as often a host, which would follow it.
	_, declared := j.lookUp("-h")
	short := !declared && j.call.Words[len(j.call.Words)-1] == "-h"
	return j.passed(func(name, value string) bool { return value == "" && (name == "help" || name == "h" && short) })
}

func (j *judgement) previews() bool {
	contradicted := slices.ContainsFunc(j.options, func(o given) bool {
		name := strings.TrimLeft(o.name, "-")
		return strings.HasPrefix(name, "no-dry") || previewOptions.Has(name) && o.value != "" && !previewValues.Has(o.value)
	})
	return !contradicted && (j.passed(func(name, _ string) bool { return previewOptions.Has(name) }) || j.says("preview", true) != nil)
}

// lowerPreview takes the sting from help and dry runs. Code or a command that the call is given may still run.
func (j *judgement) lowerPreview() (previews bool) {
	if j.Class == action.Read || j.hasProgram || j.Commands != nil || j.call.Loose || j.Why == WhyOpaque || len(j.options) > maxVerbBytes {
		return false
	}
	help := j.asksHelp() || len(j.names) == 0 && len(j.operands) > 0 && j.operands[0] == "help" && j.leaf().subcommands != nil
	if !help && !j.previews() {
		return false
	}
	if j.Class == action.Destructive || help && j.Class == action.Write {
		j.Class, j.Why, j.Removes, j.Edit = action.Write, "only says what it would do", false, false
		for i, file := range j.Files {
			if file.Role == Change || file.Role == Write {
				j.Files[i].Role = Any
			}
		}
	}
	if help && j.Class == action.Write && helpfulPrograms.Has(j.Program) && len(j.options) == 1 && j.has("--help", "-help") && !j.redirected {
		j.Class, j.Why, j.Guarded = action.Read, WhyLooks, ""
	}
	return true
}

// lowerLookUp makes a read of a call that only asks the service which its program is set up for.
func (j *judgement) lowerLookUp() {
	if j.Class != action.Write || j.redirected || j.call.Loose || j.hasProgram || j.says("lookup", true) == nil {
		return
	}
	for _, word := range j.call.Words[1:] {
		_, value, _ := strings.Cut(word, "=")
		inStore := strings.HasPrefix(word, "s3://") || strings.HasPrefix(word, "gs://")
		if strings.Contains(word, "://") && !inStore || strings.HasPrefix(word, Unknown) || hostAndPath().MatchString(word) || hostAndPath().MatchString(value) {
			return
		}
	}
	for _, o := range j.options {
		if o.role == address || o.role == Write || o.role == Read || hostAndPath().MatchString(o.value) ||
			o.name != "--no-cli-pager" && o.name != "--api-group" && redirects(o.name) {
			return
		}
	}
	j.Class, j.Why = action.Read, "only looks something up"
}

// redirects also knows the shortened names that git and npm accept.
func redirects(option string) bool {
	name := strings.TrimLeft(option[:min(len(option), maxVerbBytes)], "-")
	return slices.ContainsFunc(verb.Split(name), redirectingWords.Has) ||
		len(name) > 1 && slices.ContainsFunc([]string{"upload-pack", "registry", "userconfig", "endpoint-url", "exec", "proxy", "refmap", "update-head-ok"}, func(long string) bool { return strings.HasPrefix(long, name) })
}
