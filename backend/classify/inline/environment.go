package inline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// environment matches a language's name for the environment, and the variable that is taken from it, if any.
	environment = pattern(`(?:\bos\.environb?|\benviron|\b(?:process|Bun|Deno)\.env|[$%]_?ENV|\bENV(?:IRON)?|\bgetenv|\bGetenv|\bget_env|\bdotenv_values|log\((?:require\(.dotenv.\)|dotenv)\.config|\bconfig\(\)\.parsed)\b(?:(?:\.get|\.fetch)?\s*[(\[{]\s*\\?["':]?([A-Za-z_]\w*)|\.([A-Z_]\w*|[a-z]+_\w+))?`)
	// appSetting matches a value that a framework keeps for the program, as in Django's settings.SECRET_KEY.
	appSetting = pattern(`\b(?:settings|credentials|secrets)(?:\.dig\(:|\.|\[["':])(\w+)`)
	// naming matches the start of a line that gives a name to what follows.
	naming      = pattern(`^\s*(?:(?:const|let|var|my) )?\$?(\w+)\s*:?=\s*(?:dict\(|os\.)?$`)
	identifier  = pattern(`\w+`)
	testOpening = pattern(`(?:\b(?:bool|len|Boolean)\(|\btypeof |!|["'] (?:not )?in |["'] if )(?:os\.)?$`)
	testEnding  = pattern(`^(?:["'][)\]])?(?:\.length\b| is (?:not )?None| \? ["'])`)
	// printing matches a line that shows something.
	printing     = pattern(`(?:print|\blog\b|\bputs\b|\bpp? |\becho\b|dump|\bsay\b|stdout|console\.|\bwarn\b|inspect)`)
	filterAccess = pattern(`(?:\$ENV|(?:^|[^\w."'$/-])(?:str)?env)\b(?:[.(\[]"?(\w+))?`)
	emptying     = pattern(`open\(\s*["']([^"']+)["']\s*,\s*["']wb?["']\s*\)\s*(?:\.close\(\)|\.truncate\(0?\)|\.write\(["']{2}\)|$)` +
		`|(?:writeFileSync|File\.write|file_put_contents)\(\s*["']([^"']+)["']\s*,\s*["']{2}\s*\)|Path\(["']([^"']+)["']\)\.write_text\(["']{2}\)|truncateSync\(["']([^"']+)["']`)
)

// environmentSigns spare most lines the expressions.
var environmentSigns = []string{"env", "ENV", "settings", "credentials", "secrets"}

// Environment returns the variables that code plainly prints, or reports that it may print all of them.
// Code of one line prints what it mentions; in longer code the line must print, or give the value a name that one prints.
func Environment(code string) (names []string, whole bool) {
	code = strings.TrimSpace(code)
	oneLine, prints := !strings.Contains(code, "\n"), sync.OnceValue(func() bool { return printing().MatchString(code) })
	// held gives the variable that each name in the code stands for, which is "" for all of them.
	held := map[string]string{}
	show := func(name string) {
		if whole = whole || name == ""; name != "" && len(names) < maxFindings {
			names = append(names, name)
		}
	}
	for line := range strings.Lines(code) {
		line = line[:min(len(line), 1<<16)]
		if len(held) == 0 && !slices.ContainsFunc(environmentSigns, func(sign string) bool { return strings.Contains(line, sign) }) {
			continue
		}
		shows := printing().MatchString(line) || oneLine && !strings.Contains(line, "=")
		for _, at := range environment().FindAllStringSubmatchIndex(line, maxFindings) {
			name, before, rest := line[max(at[2], at[4], 0):max(at[3], at[5], 0)], line[:at[0]], line[at[1]:]
			if name != strings.ToUpper(name) {
				name = ""
			}
			switch {
			case onlyTests(before, rest), strings.HasSuffix(before, "import "):
			case name == "" && (strings.HasPrefix(rest, ".setdefault") || strings.HasPrefix(rest, ".update") || strings.HasPrefix(rest, ".pop")):
			case shows, name == "" && strings.Contains(line, "for") && prints():
				show(name)
			case len(before) < maxNameBytes && len(held) < maxFindings:
				if match := naming().FindStringSubmatch(before); match != nil {
					held[match[1]] = name
				}
			}
		}
		if !shows {
			continue
		}
		for _, at := range appSetting().FindAllStringSubmatchIndex(line, maxFindings) {
			if rest := line[at[1]:]; !strings.HasPrefix(rest, "(") && !onlyTests(line[:at[0]], rest) {
				show(strings.ToUpper(line[at[2]:at[3]]))
			}
		}
		for _, at := range identifier().FindAllStringIndex(line, maxFindings) {
			if name, holds := held[line[at[0]:at[1]]]; holds && !onlyTests(line[:at[0]], line[at[1]:]) {
				show(name)
			}
		}
	}
	return names, whole
}

// onlyTests reports whether the code around a value asks no more than whether it is set, or how long it is.
func onlyTests(before, after string) bool {
	const reach = 16
	return testOpening().MatchString(before[max(0, len(before)-reach):]) || testEnding().MatchString(after[:min(len(after), reach)])
}

// FilterEnvironment is [Environment] for a filter of jq or yq.
func FilterEnvironment(filter string) (names []string, whole bool) {
	for _, match := range filterAccess().FindAllStringSubmatch(filter, maxFindings) {
		names, whole = append(names, match[1]), whole || match[1] == ""
	}
	return names, whole
}

// Emptied returns the files that code plainly leaves empty.
func Emptied(code string) (names []string) {
	if len(code) > 1<<12 {
		return nil // a longer program is not read that closely
	}
	for _, match := range emptying().FindAllStringSubmatch(code, maxFindings) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}
