package secret

import (
	"regexp"
	"strings"
)

const (
	secretName = `(?:passw(?:or)?d|passphrase|pwd\b|[_.-]pass\b|secret|token|credential|cookie|(?:api|access|private|signing|license|encryption|master)[_-]?key|_key\b|[_-]auth\b)`
	// A value is quoted, perhaps with its quotes escaped or its end cut off, or else runs to a separator.
	secretValue = `(\\"(?:[^\\]|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|'[^']*'?|(?:[^\s"'&;|\\]|\\[^"n])+)`
)

// secretForms are the ways that secrets appear. In each, the first group is the
// secret. A pattern runs only if the text holds one of its cues, as most text holds none.
var secretForms = []struct {
	cues    []string
	pattern *regexp.Regexp
}{
	{[]string{"private key"}, regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)`)},
	{[]string{"authorization", "cookie"}, regexp.MustCompile(`(?i)(?:authorization|cookie)\\?["']?\s*[:=]\s*\\?["']?([^"'\n\\]+)`)},
	{[]string{"bearer"}, regexp.MustCompile(`(?i)\bbearer\s+([\w.~+/=-]{8,})`)},
	{[]string{"://"}, regexp.MustCompile(`://[^\s/:@"']*:([^\s/"']+)@`)},
	{[]string{"://"}, regexp.MustCompile(`(?i)://[^\s"']*[?&](?:key|sig|signature|x-amz-signature|code|auth)=([^\s&"']+)`)},
	{[]string{"hooks.slack.com", "/webhooks/"}, regexp.MustCompile(`(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]+)`)},
	{nameCues, regexp.MustCompile(`(?i)` + secretName + `(?:[_.-][\w.-]*|key|s)?\\?["']?\s*[:=]\s*` + secretValue)},
	{nameCues, regexp.MustCompile(`(?i)(?:\s--?[\w-]*|\sset\s+[\w./:-]*)` + secretName + `\s+` + secretValue)},
	{nameCues, regexp.MustCompile(`(?i)"(?:name|key)"\s*:\s*"[\w.-]*` + secretName + `[\w.-]*"\s*,\s*"value"\s*:\s*` + secretValue)},
	{[]string{"curl"}, regexp.MustCompile(`\bcurl\b[^|;&]*?\s(?:-[a-zA-Z]*u|--user)[\s=]*["']?[^\s:"']*:([^\s"']+)`)},
	{[]string{"mysql", "mariadb"}, regexp.MustCompile(`\b(?:mysql\w*|mariadb[\w-]*)\s(?:[^|;&]*?\s)?-p` + secretValue)},
	{[]string{"sshpass", "login", "mongo"}, regexp.MustCompile(`\b(?:sshpass|login|mongo\w*)\s(?:[^|;&]*?\s)??-p\s*` + secretValue)},
	{[]string{"redis-cli"}, regexp.MustCompile(`\bredis-cli\s(?:[^|;&]*?\s)?-a\s+` + secretValue)},
	{[]string{"secret set"}, regexp.MustCompile(`\bsecret set\s[^|;&]*?(?:-b|--body)[\s=]+` + secretValue)},
	{[]string{"-stdin", "--with-token", "sudo -s", "chpasswd"}, regexp.MustCompile(`\b(?:echo|printf)\s+(?:-n\s+|'?%s'?\s+)?` + secretValue + `\s*\|[^|;&]*(?:-stdin|--with-token|sudo -S|chpasswd)`)},
	{[]string{"identified by", "password '"}, regexp.MustCompile(`(?i)\b(?:identified by|password)\s+('[^']*'?)`)},
	{
		[]string{"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "sk-", "_live_", "_test_", "xox", "xapp-", "akia", "asia", "aiza", "npm_", "hf_", "pypi-", "ntn_", "lin_api_", "eyj"},
		regexp.MustCompile(`\b((?:gh[posur]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|xapp-|AIza|pypi-|ntn_|lin_api_)[\w-]{10,}|(?:npm|hf)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w.-]+)`),
	},
}

var nameCues = []string{"pass", "pwd", "secret", "token", "credential", "cookie", "key", "auth"}

// cue is a word that calls for one of secretForms, by the bit of its position.
type cue struct {
	word string
	form uint64
}

// cueSlot hashes the first three bytes of a text.
func cueSlot(text string) uint {
	return (uint(text[0])*961 + uint(text[1])*31 + uint(text[2])) % uint(len(cuesBySlot{}))
}

type cuesBySlot [2048][]cue

var cues = func() (slots cuesBySlot) {
	for i, form := range secretForms {
		for _, word := range form.cues {
			slots[cueSlot(word)] = append(slots[cueSlot(word)], cue{word, 1 << i})
		}
	}
	return slots
}()

// cuedForms finds every cue in one pass.
func cuedForms(text string) (forms uint64) {
	for text = strings.ToLower(text); len(text) >= 3; text = text[1:] {
		for _, c := range cues[cueSlot(text)] {
			if strings.HasPrefix(text, c.word) {
				forms |= c.form
			}
		}
	}
	return forms
}

// HideEvident is a narrower [Hide] whose answers never change. It decides what is refused,
// and stored policies and routines are checked again, so it must not learn new forms.
func HideEvident(text string) string {
	spans := randomRuns(text)
	cued := cuedForms(text)
	for i, form := range secretForms {
		if cued&(1<<i) != 0 {
			for _, match := range form.pattern.FindAllStringSubmatchIndex(text, -1) {
				spans = append(spans, insideQuotes(text, match[2], match[3]))
			}
		}
	}
	return cover(text, spans)
}

// insideQuotes narrows a span to leave its quotes standing.
func insideQuotes(text string, start, end int) span {
	for _, quote := range []string{`\"`, `"`, `'`} {
		if value, ok := strings.CutPrefix(text[start:end], quote); ok {
			start += len(quote)
			return span{start: start, end: start + len(strings.TrimSuffix(value, quote))}
		}
	}
	return span{start: start, end: end}
}

// randomRuns finds long runs that mix cases and digits as only generated keys
// do. Names in CamelCase have too few capitals, and those in paths do not count.
func randomRuns(text string) []span {
	const shortestKey = 32
	var spans []span
	start, upper, lower, numbers, inPath := 0, 0, 0, 0, false
	for i, previous := 0, byte(' '); i <= len(text); i++ {
		var c byte
		if i < len(text) {
			c = text[i]
		}
		switch {
		case c >= 'a' && c <= 'z':
			lower++
		case c >= 'A' && c <= 'Z':
			upper++
		case c >= '0' && c <= '9':
			if previous < '0' || previous > '9' {
				numbers++
			}
		default:
			if i-start >= shortestKey && !inPath && numbers >= 2 && 3*min(upper, lower) >= max(upper, lower) {
				spans = append(spans, span{start: start, end: i})
			}
			start, upper, lower, numbers = i+1, 0, 0, 0
			inPath = inPath && !strings.ContainsRune(wordBreaks, rune(c)) || c == '/' && strings.ContainsRune(wordBreaks+"~.", rune(previous))
		}
		previous = c
	}
	return spans
}

const wordBreaks = " \t\n\"'=,"
