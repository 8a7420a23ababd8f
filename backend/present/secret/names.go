package secret

import (
	"regexp"
	"strings"
	"unicode"
)

// secrecy is what a name says of its value.
type secrecy uint8

const (
	public secrecy = iota
	// doubtful names, such as "key", hold a secret only if the value looks like one.
	doubtful
	certain
)

var (
	// secretEndings end a part of a name, as in PGPASSWORD.
	secretEndings = strings.Fields(`password passwords passwd passphrase passcode passwort secret token credential credentials cookie
		authorization apikey accesskey secretkey privatekey authkey accountkey masterkey licensekey appkey passkey mnemonic
		storepass keypass requirepass masterauth rootpw bindpw sshpass dbpass adminpass userpass authpass secretstring`)
	// secretLastParts mean a secret only at the end of a name.
	secretLastParts   = setOf(`pass pwd pw pswd auth creds psk pin otp totp pat jwt bearer cvv cvc sas sessionid phpsessid jsessionid`)
	doubtfulLastParts = setOf(`key keys sig signature code session sid salt pepper seed license hmac secrets tokens cookies login webhook`)
	// keyKinds make a key a secret.
	keyKinds = setOf(`api access account private signing license licence encryption master secret shared auth app application client admin
		subscription service session storage consumer deploy unseal recovery ssh tls hmac jwt aes write functions preshared activation role wpa wep wifi record`)
	// plainKeys are the kinds of key that only name a thing.
	plainKeys = setOf(`issue project foreign sort partition cache public pub idempotency object parameter tag row hash range space parent s3 host`)
	// aboutSecret end names that describe a secret without holding it.
	aboutSecret = setOf(`file files path dir folder url uri endpoint name names id ids arn type kind length len count limit size ttl expiry expires
		expiration at time timeout policy field label prompt helper store provider method mode enabled required stdin env var ref header
		prefix format version usage budget command cmd user username scope scopes error lifetime days age fd source hint reset
		go js ts tsx jsx py rb rs java md txt json yaml yml toml html css sh`)
	// aboutFirst begin names that are switches, or that count or page through something.
	aboutFirst = setOf(`no has is use max min num ask skip show with without page next continuation`)
	// namingNames say what a neighbouring value is for, and valueNames hold it.
	namingNames = setOf(`name key kind selector label field element id type placeholder parameterkey optionname variable locator target path header property description`)
	valueNames  = setOf(`value values val text parametervalue content input keys default data stringvalue`)

	secretStarts, neighbourStarts sieve
)

func init() {
	for _, set := range []map[string]bool{secretLastParts, doubtfulLastParts, setOf(strings.Join(secretEndings, " ")), setOf("phrase string")} {
		for word := range set {
			secretStarts.add(word)
		}
	}
	for _, set := range []map[string]bool{namingNames, valueNames} {
		for word := range set {
			neighbourStarts.add(word)
		}
	}
}

func isOneOf(set map[string]bool, name string) bool {
	return name != "" && neighbourStarts.mayHold(name) && set[strings.ToLower(name)]
}

// mayNameSecret is a quick test that most names fail.
func mayNameSecret(name string) bool {
	for i := 0; i+2 < len(name); i++ {
		if secretStarts.mayHold(name[i : i+3]) {
			return true
		}
	}
	return len(name) >= 2 && strings.EqualFold(name[len(name)-2:], "pw")
}

// secrecyOf judges a name in any style: DB_PASS, --api-key, clientSecret, input[type=password].
func secrecyOf(name string) secrecy {
	const longest = 100
	if name = name[max(0, len(name)-longest):]; !mayNameSecret(name) {
		return public
	}
	parts := nameParts(make([]string, 0, 8), name)
	if len(parts) == 0 || aboutFirst[parts[0]] && !strings.Contains(name, "_PUBLIC_") && !strings.HasPrefix(name, "NEXT_") {
		return public
	}
	last, previous := parts[len(parts)-1], ""
	if len(parts) > 1 {
		previous = parts[len(parts)-2]
	}
	switch {
	case last == "id" && (previous == "secret" || previous == "session"):
		return doubtful
	case aboutSecret[last]:
		return public
	case last == "key" && plainKeys[previous]:
		return public
	case secretLastParts[last], last == "key" && previous != "" && classesIn(name)&lower == 0,
		last == "phrase" && (previous == "seed" || previous == "recovery"),
		last == "string" && previous == "secure", last == "data" && previous == "string":
		return certain
	}
	level := public
	for i, part := range parts {
		if hasAny(part, strings.HasSuffix, secretEndings) || part == "key" && i > 0 && keyKinds[parts[i-1]] {
			return certain
		} else if secretLastParts[part] || part == "key" {
			level = doubtful
		}
	}
	if doubtfulLastParts[last] || strings.HasSuffix(last, "pass") || strings.HasSuffix(last, "pwd") || strings.HasSuffix(last, "key") {
		return doubtful
	}
	return level
}

// isSecretFile reports whether a file is named for the one secret that it holds, as db_password.txt is.
func isSecretFile(file string) bool {
	name := strings.TrimSuffix(file[strings.LastIndexByte(file, '/')+1:], ".txt")
	return !isFileName(name) && secrecyOf(name) == certain || strings.HasSuffix(name, ".key")
}

// mentionsSecret reports whether any word of a text is the name of a secret.
func mentionsSecret(text string) bool {
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > unicode.MaxASCII || r == '.' || classes[r]&inName == 0 }) {
		if name != "pwd" && secrecyOf(name) == certain {
			return true
		}
	}
	return false
}

// nameParts appends the words of a name, in lower case.
func nameParts(parts []string, name string) []string {
	for i := seek(name, 0, letter); i < len(name); i = seek(name, i, letter) {
		start := i
		if i = skip(name, i, upper); i-start > 1 && is(name, i, lower) {
			i--
		} else {
			i = skip(name, i, lower)
		}
		parts = append(parts, strings.ToLower(name[start:i]))
	}
	return parts
}

// covers reports whether a value under a name of this secrecy is a secret.
func (s secrecy) covers(value string) bool {
	return s == certain || s == doubtful && len(value) >= 8 && looksChosen(value)
}

// looksChosen tells a password or a key from a word, a number, a path or a piece of code.
func looksChosen(value string) bool {
	has := classesIn(value)
	switch {
	case len(value) < 6 || has&letter == 0 || has&space != 0 || value[0] == '-' || strings.ContainsAny(value, "()[]{}<>|\\") || isFileName(value):
		return false
	case has&upper == 0 && strings.Contains(value, "/"), has&lower == 0 && has&joiner != 0 && len(value) < 16:
		return false
	}
	return has&digit != 0 || strings.ContainsAny(value, "!@#%^") || len(value) >= 12 && looksRandom(value)
}

func isFileName(value string) bool {
	dot := strings.LastIndexByte(value, '.')
	return dot > 0 && len(value)-dot <= 5 && is(value, dot+1, lower) && skip(value, dot+1, lower) == len(value)
}

var (
	emptyWords = setOf(`true false null nil none undefined yes no on off string str bool boolean int number required optional any include omit same-origin`)
	reference  = regexp.MustCompile(`^(?:(?:Bearer|Basic|[Tt]oken) )?(?:\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+|\{[\w.]+\}|\{\{.*|\(.*)|%\w+%|\{\{.*\}\}|<[a-zA-Z_ -]+>|\*+|\[redacted\]?)$`)
	plainPath  = regexp.MustCompile(`^(?:(?:~|\.\.?|\$HOME)/[\w./-]*|/(?:home|Users|tmp|etc|var|run|opt|usr|dev|mnt|root|srv)/[\w./-]*)$`)
)

// isPlaceholder reports whether a value is a switch, a variable or a path, which say where a secret is at most.
func isPlaceholder(value string) bool {
	if len(value) <= len("same-origin") && emptyWords[strings.ToLower(value)] {
		return true
	}
	return len(value) < 300 && (strings.ContainsAny(value, "$%{<*[") && reference.MatchString(value) || strings.Contains(value, "/") && plainPath.MatchString(value))
}
