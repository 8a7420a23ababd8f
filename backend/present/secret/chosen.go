package secret

import (
	"regexp"
	"strings"
)

// passwordSigns are common in passwords, and rare inside other words.
const passwordSigns = "!@#$%^&*"

// reach is how far a cue may be from a password.
const reach = 80

var (
	passwordCues = []string{"pass", "pwd"}
	// accessCues are parts of the words that are used around a secret.
	accessCues = strings.Fields(`pass pwd secret token cred auth login logon signin key hash crypt user admin root base64 unlock basic config connect smtp ftp imap ldap`)
	// plainLeads end the names of values that are names themselves.
	plainLeads = strings.Fields(`name context cluster namespace project branch database tag host region profile`)
	// numberedTerm matches the names in computing that hold a digit.
	numberedTerm = regexp.MustCompile(`x86_64|(?i:oauth|auth|sha|md|base|utf|ed|x|ec|pkcs|aes|rsa|argon|pbkdf|[hre]s|ipv|http|tls|u?int|float|python|sqlite|psycopg|boto|urllib|arm|amd|win|route|latin|fido|web|linux)-?\d+(?:$|[^a-z\d])|(?i:2fa|e2e|i18n|a11y|k8s|[a-z]4j|mb4|argon2id)|(?:\b[sv]|[SV])\d(?:$|[^a-z\d])`)
)

// chosen hides the word at start if it is shaped like a password and the words around it speak of access.
// It catches what no name or table explains: the arguments of unknown programs and functions, SQL rows and prose.
func (r *reading) chosen(start int) {
	const shortest, longest = 7, 64
	text := r.text
	if start > 0 && !is(text, start-1, space|quote) && strings.IndexByte(":=(,", text[start-1]) < 0 {
		return
	}
	end, signs := start, 0
	for ; end-start <= longest; end++ {
		if is(text, end, inName) {
			continue
		} else if strings.IndexByte(passwordSigns, at(text, end)) < 0 {
			break
		}
		signs++
	}
	if end-start < shortest || end < len(text) && !is(text, end, space|quote) && strings.IndexByte(`,;)\|`, text[end]) < 0 {
		return
	}
	value := strings.TrimRight(text[start:end], ".")
	if !hasPasswordShape(value) || strings.HasPrefix(text[end:], " =") || strings.HasPrefix(text[end:], " :=") {
		return
	}
	if lead := leadOf(text, start, r.label); at(text, start-1) != ':' && (endsIn(lead, idEndings) || endsIn(lead, plainLeads)) {
		return
	}
	cues := accessCues
	if letters := skip(value, 0, letter); letters == len(value)-1 {
		// One last digit is more often a variable's.
		cues = passwordCues
	}
	around := before(text, start, reach) + " " + strings.ToLower(text[end:min(len(text), end+reach)]+" "+r.label[max(0, len(r.label)-reach):])
	if signs > 0 && classesIn(value)&alphanumeric == alphanumeric && !strings.ContainsAny(value, "@#$%") || hasCue(around, cues) || hasCue(strings.ToLower(r.earlier), passwordCues) {
		r.hide(start, start+len(value))
	}
}

// hasCue ignores a cue that is a folder, as in /Users/.
func hasCue(text string, cues []string) bool {
	for _, cue := range cues {
		for i := seekText(text, 0, cue); i < len(text); i = seekText(text, i+1, cue) {
			if at(text, skip(text, i, letter)) != '/' {
				return true
			}
		}
	}
	return false
}

// hasPasswordShape is a stricter [looksChosen], for a value that nothing names. It leaves out versions, ids and numbered names.
func hasPasswordShape(value string) bool {
	has := classesIn(value)
	if has&lower == 0 || has&digit == 0 || !is(value, 0, alphanumeric) || strings.Contains(value, ".") || isHex(value) || skip(value, skip(value, 0, digit), lower) == len(value) {
		return false
	}
	if len(value) > 20 && strings.HasPrefix(value, "Test") || len(value) > 28 && !looksRandom(value) {
		return false
	}
	if name, version, ok := strings.Cut(value, "@"); ok && classesIn(name)&upper == 0 && skip(strings.TrimLeft(version, "v^"), 0, digit) > 0 && len(version) <= 3 {
		return false
	}
	if has&upper == 0 && has&joiner != 0 && !strings.ContainsAny(value, passwordSigns) && isSlug(value) {
		return false
	}
	return classesIn(numberedTerm.ReplaceAllString(value, ""))&digit != 0
}

// isSlug tells a name such as tls-cert-2024 or api-7d9f8b6c5d-x2k4q from words with digits put into them.
func isSlug(value string) bool {
	mixed := false
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(piece) >= 7 && isHex(piece) {
			return true
		}
		mixed = mixed || len(piece) >= 6 && classesIn(piece) == lower|digit
	}
	return !mixed
}
