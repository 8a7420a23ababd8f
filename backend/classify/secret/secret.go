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
	aboutWords = verb.NewSet("path file dir name type helper command cmd url uri endpoint count limit length size ttl expiry timeout method mode header provider store var env enabled required prompt")
	keyKinds   = verb.NewSet("public pub publishable cache sort primary foreign partition hot short idempotency env row object")
	// stores put their password in their address.
	stores       = verb.NewSet("database db postgres postgresql pg mysql mongo mongodb redis amqp rabbitmq broker smtp webhook connection conn jdbc direct cloudinary")
	addressWords = verb.NewSet("url uri string str")
)

// Name reports whether a variable or a setting is named like a secret.
func Name(name string) bool {
	words := verb.Split(name[:min(len(name), maxNameBytes)])
	if len(words) > 1 && addressWords.Has(words[len(words)-1]) && slices.ContainsFunc(words, stores.Has) {
		return true
	}
	return namesCredential(words) && name != "PWD"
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

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// setting covers name=value, "name": "value", <name>value, key="name" value="…" and 'NAME', 'value'.
	setting = pattern(`(?:([\w.-]+)(?:\\?["']?[ \t]*(?:=>|[:=>])|" value=|"[ \t])|(--[\w-]+|['"][A-Z_]+)(?:["'],\s*|[ \t]))[ \t]*\\?["']?(?:(?i:bearer|basic|token) )?([^\s"'<,;\\&]+)`)
	// unmistakable are a password in an address, and tokens whose issuers give them a prefix.
	unmistakable = pattern(`://[^\s/:@"']*:[^\s/@"'$%{<*][^\s/@"']*@|https?://[\w-]{20,}@|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|npm_|AKIA|AIza|hf_)[\w-]*\d[\w-]{12,}|hooks\.slack\.com/services/\w`)
	placeholder  = pattern(`^(?:[$%{\[(<*#~/!@]|\./|(?i:true|false|null|none|nil|yes|no|on|off|x{3,}|\.{3}|\d{1,3})$|(?i:your[-_]|env[:.(\[]|os\.|process\.|getenv)|[A-Z]+(?:_[A-Z]+)+$)`)
)

// KeyIn reports whether text holds a private key.
func KeyIn(text string) bool {
	return strings.Contains(text, "PRIVATE KEY-----") || strings.Contains(text, "PRIVATE KEY BLOCK-----") || strings.Contains(text, "AGE-SECRET-KEY-1") ||
		strings.Contains(text, `"private_key"`) && strings.Contains(text, `"service_account"`)
}

// In reports whether settings give any value to something that is named like a secret.
func In(text string) bool { return holds(text, func(string) bool { return true }) }

// PlainlyIn is [In] for a file that seldom holds a secret: the value must look like one too.
func PlainlyIn(text string) bool {
	return holds(text, func(value string) bool { return len(value) >= 12 && strings.ContainsAny(value, "0123456789") })
}

func holds(text string, counts func(value string) bool) bool {
	if KeyIn(text) || unmistakable().MatchString(text) {
		return true
	}
	for {
		at := setting().FindStringSubmatchIndex(text)
		if at == nil {
			return false
		}
		name, value := text[max(at[2], at[4]):max(at[3], at[5])], text[at[6]:at[7]]
		if name != "key" && len(name) <= maxNameBytes && namesCredential(verb.Split(name)) && !placeholder().MatchString(value) && counts(value) {
			return true
		}
		// A value can hold another setting, as an address or a list of arguments does.
		text = text[max(at[6], at[7]-maxNameBytes):]
	}
}
