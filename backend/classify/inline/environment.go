package inline

import (
	"regexp"
	"strings"
	"sync"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// environment matches a language's name for the environment, and the variable that is taken from it, if any.
	environment = pattern(`(?:\bos\.environb?|\benviron|\b(?:process|Bun|Deno)\.env|[$%]_?ENV|\bENV(?:IRON)?|\bgetenv|\bGetenv|\bget_env|\bdotenv_values)\b(?:(?:\.get|\.fetch)?\s*[(\[{]\s*\\?["':]?([A-Za-z_]\w*)|\.([A-Z_]\w*|[a-z]+_\w+))?`)
	// printing matches a line that shows something.
	printing     = pattern(`(?:print|\blog\b|\bputs\b|\bpp? |\becho\b|dump|\bsay\b|stdout|console\.|\bwarn\b|inspect)`)
	filterAccess = pattern(`(?:\$ENV|(?:^|[^\w."'$/-])(?:str)?env)\b(?:[.(\[]"?(\w+))?`)
	emptying     = pattern(`open\(\s*["']([^"']+)["']\s*,\s*["']wb?["']\s*\)\s*(?:\.close\(\)|\.truncate\(0?\)|\.write\(["']{2}\)|$)` +
		`|(?:writeFileSync|File\.write|file_put_contents)\(\s*["']([^"']+)["']\s*,\s*["']{2}\s*\)|Path\(["']([^"']+)["']\)\.write_text\(["']{2}\)|truncateSync\(["']([^"']+)["']`)
)

// Environment returns the variables that code plainly prints, or reports that it may print all of them.
// Code of one line prints what it mentions; in longer code the same line must print.
func Environment(code string) (names []string, whole bool) {
	code = strings.TrimSpace(code)
	oneLine, prints := !strings.Contains(code, "\n"), sync.OnceValue(func() bool { return printing().MatchString(code) })
	for line := range strings.Lines(code) {
		if !strings.Contains(line, "env") && !strings.Contains(line, "ENV") {
			continue
		}
		line = line[:min(len(line), 1<<16)]
		shows := printing().MatchString(line) || oneLine && !strings.Contains(line, "=")
		for _, at := range environment().FindAllStringSubmatchIndex(line, maxFindings) {
			name, rest := line[max(at[2], at[4], 0):max(at[3], at[5], 0)], line[at[1]:]
			switch {
			case name != "" && name == strings.ToUpper(name):
				if shows && len(names) < maxFindings {
					names = append(names, name)
				}
			case strings.HasPrefix(rest, ".setdefault"), strings.HasPrefix(rest, ".update"), strings.HasPrefix(rest, ".pop"), strings.HasSuffix(line[:at[0]], "import "):
			case shows, strings.Contains(line, "for") && prints():
				whole = true
			}
		}
	}
	return names, whole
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
