// Package secret says which names and texts hold secrets. It does no I/O.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"byleave/backend/classify/verb"
)

// maxNameBytes is the longest text that is taken for the name of a setting.
const maxNameBytes = 128

var (
	// sureEndings mark a secret in any word of a name, as in PGPASSWORD or SECRET_KEY_BASE.
	sureEndings = []string{"token", "secret", "secrets", "password", "passwd", "passphrase", "credential", "credentials", "apikey", "accesskey", "secretkey", "privatekey", "privkey", "authident"}
	// lastWords mark one only at the end of a name.
	lastWords = verb.NewSet("key keys pass pw pwd auth authorization pat dsn cookie salt jwt bearer creds mnemonic webhook pepper sshpass sas")
	// aboutWords end the name of a fact about a secret, and keyKinds come before a key that opens nothing.
	aboutWords = verb.NewSet(`path file dir name type helper command cmd url uri endpoint count limit length size ttl expiry timeout method mode header provider store var env enabled required prompt
		sock prefix domain host port user username ref arn`)
	keyKinds        = verb.NewSet("public pub publishable cache sort primary foreign partition hot short idempotency env row object")
	variableEndings = verb.NewSet("sk session signature hmac otp totp pin passcode seed phrase license headers pem cert")
	// stores put their password in their address.
	stores       = verb.NewSet("database db postgres postgresql pg mysql mongo mongodb redis amqp rabbitmq broker smtp webhook connection conn jdbc direct cloudinary mssql elasticsearch nats rabbit clickhouse neon hook")
	addressWords = verb.NewSet("url uri string str")
)

// Name reports whether a variable or a setting is named like a secret.
func Name(name string) bool {
	words := verb.Split(name[:min(len(name), maxNameBytes)])
	if len(words) > 1 && addressWords.Has(words[len(words)-1]) && slices.ContainsFunc(words, stores.Has) {
		return true
	}
	if name == "PWD" || len(words) == 0 || aboutWords.Has(words[len(words)-1]) {
		return false
	}
	// A variable's name often goes on, as STRIPE_KEY_LIVE does.
	for end := range words {
		if namesCredential(words[:end+1]) || end > 0 && words[end-1] == "service" && (words[end] == "role" || words[end] == "account") {
			return true
		}
	}
	return len(words) > 1 && variableEndings.Has(words[len(words)-1])
}

func namesCredential(words []string) bool {
	if len(words) == 0 || aboutWords.Has(words[len(words)-1]) {
		return false
	}
	for i, word := range words {
		if slices.ContainsFunc(sureEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }) ||
			word == "key" && i > 0 && (words[i-1] == "api" || words[i-1] == "access" || words[i-1] == "private") {
			return true
		}
	}
	return lastWords.Has(words[len(words)-1]) && (len(words) == 1 || !keyKinds.Has(words[len(words)-2]))
}

// takesCredential leaves out the settings with which charts point at a secret, such as existingSecret and passwordKey.
func takesCredential(words []string) bool {
	points := len(words) > 1 && (words[0] == "existing" || slices.Equal(words[len(words)-2:], []string{"password", "key"}))
	return !points && namesCredential(words)
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// setting covers name=value, "name": "value", <name>value, key="name" value="…" and 'NAME', 'value'.
	setting = pattern(`(?:([\w.-]+)(?:\\?(?:["']\]?)?[ \t]*(?:=>|[:=>])|" value=|"[ \t])|(--[\w-]+|(?:['"]|\b)[A-Z]+_[A-Z_]+)(?:["'],\s*|[ \t]))[ \t]*\\?["']?(?:(?i:bearer|basic|token) )?([^\s"'<,;\\&]+)`)
	// unmistakable are a password in an address, and tokens whose issuers give them a prefix.
	unmistakable     = pattern(`://[^\s/:@"']*:[^\s/@"'$%{<*][^\s/@"']*@|https?://[\w-]{20,}@|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|npm_|AKIA|AIza|hf_)[\w-]*\d[\w-]{12,}|\bAKIA[A-Z0-9]{16}\b|hooks\.slack\.com/services/\w`)
	kubernetesSecret = pattern(`(?ms)^kind: Secret\s.*^(?:stringD|d)ata:\s+\S+: +["']?[\w|]|^(?:stringD|d)ata:\s+\S+: +["']?\w.*^kind: Secret\s`)
	placeholder      = pattern(`^(?:[$%{\[(<*#~/!@]|\./|(?i:true|false|null|none|nil|yes|no|on|off|x{3,}|\.{3}|\d{1,3})$|(?i:your[-_]|env[:.(\[]|os\.|process\.|getenv)|[A-Z]+(?:_[A-Z]+)+$)`)
	// reference is a dependency's version, as for jsonwebtoken, the next option or a page, or says where a secret is kept.
	reference = pattern(`^(?:(?:[\^=>]+v?\d+|v?\d{1,4}\.(?:\d{1,4}|[x*]))(?:\.(?:\d{1,4}|[x*]))*(?:-[a-z]+[\d.]*|\+\d+)?$|[a-z]+\.[\w.]+:[\w-]+:\d+\.\d|--[a-z]|[\w/-]+\.(?:md|rst|html)$|(?:workspace|catalog|npm|jsr|file|link|arn|op|vault|ssm):)`)
	// bundlerLogin is a setting that is named for a gem server.
	bundlerLogin = pattern(`(?m)^BUNDLE_\w+__\w+: "?[\w%-]+:[^\s/"]|^BUNDLE_\w+__(?:COM|ORG|IO|NET): "?[\w-]{16}`)
)

// wellKnown are passwords that are no secret.
var wellKnown = verb.NewSet("password pass postgres root admin guest test example changeme change-me secret mysql user dev read write required optional password123 credentials")

// KeyIn reports whether text holds a private key.
func KeyIn(text string) bool {
	return strings.Contains(text, "PRIVATE KEY-----") || strings.Contains(text, "PRIVATE KEY BLOCK-----") || strings.Contains(text, "AGE-SECRET-KEY-1") ||
		strings.Contains(text, `"private_key"`) && strings.Contains(text, `"service_account"`)
}

// In reports whether settings give any value to something that is named like a secret.
func In(text string) bool { return holds(text, func(string, string) bool { return true }) }

// PlainlyIn is [In] for a file that seldom holds a secret: the value must look like one too.
func PlainlyIn(text string) bool {
	return holds(text, func(name, value string) bool {
		name = strings.ToLower(name)
		if strings.Trim(value, "0123456789_.") == "" && len(value) < 10 && !strings.Contains(name, "pass") {
			return false // an amount, such as a budget of tokens
		}
		if containsAny(name, []string{"password", "secret", "token", "api", "access", "private"}) {
			// A capitalised word is a label.
			isWord := len(value) >= 8 && value == strings.ToLower(value) && !strings.ContainsAny(value, "._:|") && !strings.Contains(value, "pass")
			return (isWord || len(value) >= 6 && strings.ContainsAny(value, "0123456789-!+")) && !strings.ContainsAny(value, "()")
		}
		return len(value) >= 12 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, "()")
	})
}

// Each expression finds secrets only in lines with one of its signs, which spares most lines that work.
var (
	settingSigns = []string{"key", "token", "secret", "pass", "pwd", "_pw", "auth", "cred", "_pat", "dsn", "cookie", "salt", "jwt", "bearer", "mnemonic", "webhook", "pepper"}
	tokenSigns   = []string{"@", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "sk-", "_live_", "npm_", "AKIA", "AIza", "hf_", "hooks.slack"}
)

func containsAny(text string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

func holds(text string, counts func(name, value string) bool) bool {
	if KeyIn(text) || isStore(text) {
		return true
	}
	previous := ""
	for line := range strings.Lines(text) {
		// A list of arguments, or of names and values, has the value on the next line.
		joined := previous + line
		if strings.Contains(previous, "name") {
			_, value, _ := strings.Cut(line, "value")
			joined = strings.TrimRight(previous, "\"', \r\n") + value + "\n" + line
		}
		if containsAny(line, tokenSigns) && holdsToken(line) || containsAny(strings.ToLower(joined), settingSigns) && setsSecret(joined, counts) {
			return true
		}
		if previous = ""; len(line) < maxNameBytes && (strings.Contains(line, "--") || strings.Contains(line, "name")) {
			previous = line
		}
	}
	return false
}

// isStore recognises the formats whose every value is a secret: a Kubernetes secret, Composer's and Bundler's logins, and saved cookies.
func isStore(text string) bool {
	return strings.Contains(text, "kind: Secret") && !strings.Contains(text, "ENC[") && kubernetesSecret().MatchString(text) ||
		strings.Contains(text, "BUNDLE_") && bundlerLogin().MatchString(text) ||
		containsAny(text, []string{`"github-oauth": {`, `"github-oauth":{"`, `"gitlab-token"`, `"gitlab-oauth"`}) ||
		strings.Contains(text, "HTTP Cookie File") && strings.Contains(text, "\t") || strings.Contains(text, `"cookies"`) && strings.Contains(text, `"httpOnly"`)
}

// Bare reports whether a file such as token.txt is named for a secret, and holds one value and nothing else.
func Bare(name, text string) bool {
	text = strings.TrimRight(strings.TrimSpace(text), "=")
	return text != "" && !strings.ContainsAny(text, " \n=") && !placeholder().MatchString(text) && namesCredential(verb.Split(strings.TrimSuffix(name, ".txt")))
}

func holdsToken(line string) bool {
	return slices.ContainsFunc(unmistakable().FindAllString(line, -1), func(found string) bool {
		_, password, _ := strings.Cut(strings.TrimPrefix(found, "://"), ":")
		return !wellKnown.Has(strings.TrimSuffix(password, "@")) && !strings.HasSuffix(found, "EXAMPLE")
	})
}

func setsSecret(text string, counts func(name, value string) bool) bool {
	for {
		at := setting().FindStringSubmatchIndex(text)
		if at == nil {
			return false
		}
		name, value := text[max(at[2], at[4]):max(at[3], at[5])], text[at[6]:at[7]]
		if name != "key" && len(name) <= maxNameBytes && takesCredential(verb.Split(name)) && !wellKnown.Has(value) &&
			!placeholder().MatchString(value) && !reference().MatchString(value) && counts(name, value) {
			return true
		}
		// A value can hold another setting, as an address or a list of arguments does.
		text = text[max(at[6], at[7]-maxNameBytes):]
	}
}
