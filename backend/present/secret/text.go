package secret

import "strings"

// reading is one pass over the words of one layer.
type reading struct {
	*finder
	text, label string
	// The places up to which the text is an address, has been judged for randomness, and has been decoded.
	inURL, judged, decoded int
	// awaited is how far a "value" may be from a "name" that was a secret's.
	awaited int
	// needsShell is set once some secret can be told only from a command's words.
	needsShell   bool
	programsSeen int
}

// read finds the secrets in a text of any kind.
func (f *finder) read(text, label string) {
	r := reading{finder: f, text: text, label: label}
	for i := 0; i < len(text); {
		c := text[i]
		if classes[c]&inName != 0 {
			// Most words of prose need no closer look.
			end := skip(text, i, lower)
			if at(text, end) == ' ' && end-i < shortestToken && !wordStarts.mayHold(text[i:end]) && is(text, end+1, letter) && text[end-1] != 'd' {
				i = end + 1
			} else {
				end = skip(text, end, inName)
				i = max(end, r.word(i, end))
			}
			continue
		}
		switch {
		case (c == '{' || c == '[') && startsJSON(text, i):
			i = f.json(text, i)
			continue
		case c == '\\' && strings.IndexByte("nrt", at(text, i+1)) >= 0 && !hasPrefixFold(text[i+1:], "token"):
			r.escaped(i)
			i++
		case c == '%' || c == kelvin[0]:
			r.readEncoded(i)
		case c == '\\' && at(text, i+1) == '"':
			r.needsShell = true
		}
		i++
	}
	if r.needsShell {
		f.shell(text)
	}
}

// wordStarts are how the plain words begin that can lead to a secret.
var wordStarts = func() (s sieve) {
	for _, words := range []map[string]bool{leadWords, secretLastParts, setOf(strings.Join(secretEndings, " ")), setOf("key api access client")} {
		for word := range words {
			s.add(word)
		}
	}
	for program := range uses {
		s.add(program)
	}
	return s
}()

// escaped looks for a token straight after an escape, where it seems to be in a path.
func (r *reading) escaped(i int) {
	if i >= r.judged && !is(r.text, i+2, lower) {
		r.judged = r.generated(r.text, i+2, r.label, false)
	}
}

// word reads a run of letters, digits and joiners, and what it introduces. It returns how far it has hidden.
func (r *reading) word(start, end int) int {
	text := r.text
	name := text[start:end]
	if start >= r.judged && (len(name) >= shortestRandom || is(text, end, base64Sign)) {
		for i := start; i < end; i = r.judged + 1 {
			r.judged = r.generated(text, i, r.label, start < r.inURL)
		}
	}
	if isKnownToken(name) {
		r.hide(start, start+len(strings.TrimRight(name, ".")))
		return end
	}
	if start >= r.inURL && (classesIn(name)&digit != 0 || strings.IndexByte(passwordSigns, at(text, end)) >= 0) {
		r.chosen(start)
	}
	if strings.HasPrefix(text[end:], "://") {
		return r.url(end + len("://"))
	}
	if wordStarts.mayHold(name) {
		r.noteProgram(start, end)
		if next := r.phrase(start, end); next > end {
			return next
		}
	}
	r.needsShell = r.needsShell || (name == "echo" || name == "printf" || name == "cat") && r.writesSecretFile(end)
	if name[0] == '-' {
		if strings.HasSuffix(name, "--BEGIN") {
			return r.pem(end)
		}
		r.needsShell = r.needsShell || at(text, end) != '=' && (secrecyOf(name) != public || readsSecret(name))
	}
	if at(text, end) == ':' && start >= r.inURL || at(text, end) == '/' && start >= r.inURL && !is(text, start-1, base64Sign) {
		r.login(end)
	}
	return r.named(start, end)
}

// writesSecretFile reports whether the line that goes on at i is sent to a file that is named like a secret.
func (r *reading) writesSecretFile(i int) bool {
	line := r.text[i:min(len(r.text), i+200)]
	line = line[:seek(line, 0, newline)]
	start := skip(line, seekText(line, 0, ">")+1, blank|quote)
	return start < len(line) && isSecretFile(line[start:seek(line, start, space|quote)])
}

// pem hides the body of a private key, whose heading goes on at i.
func (r *reading) pem(i int) int {
	heading := seekText(r.text[:min(len(r.text), i+60)], i, "-----")
	if !strings.Contains(r.text[i:heading], "PRIVATE") && !strings.Contains(r.text[i:heading], "Static key") {
		return i
	}
	start := min(len(r.text), heading+len("-----"))
	end := seekText(r.text, start, "-----END")
	r.hide(start, end)
	return end
}

// leadWords are followed by a secret with no sign between.
var leadWords = setOf("bearer basic identified send")

// phrase reads "Bearer X", SQL's "IDENTIFIED BY X" and Expect's "send X". It returns how far it has hidden.
func (r *reading) phrase(start, end int) int {
	text := r.text
	if !is(text, end, space) || end-start > len("identified") {
		return end
	}
	from := skip(text, end, space)
	switch strings.ToLower(text[start:end]) {
	case "bearer", "basic":
		to := from
		for is(text, to, inName|base64Sign) || at(text, to) == '=' || at(text, to) == '~' {
			to++
		}
		if value := text[from:to]; len(value) >= 8 && (looksChosen(value) || strings.HasSuffix(value, "=") || text[start] == 'B' && end-start == len("bearer") && !hasPrefixFold(value, "auth")) {
			r.hide(from, to)
			return to
		}
	case "send":
		if strings.Contains(before(text, start, 40), "assword") && (is(text, from, quote) || at(text, from) == '\\') {
			return r.value(text, from, certain, pairing{})
		}
	case "identified":
		for range 4 {
			next := skip(text, skip(text, from, inName), space)
			if word := strings.TrimSpace(text[from:next]); strings.EqualFold(word, "by") || strings.EqualFold(word, "as") {
				if hasPrefixFold(text[next:], "password ") {
					return end
				} else if text[start] == 'I' || is(text, next, quote) || at(text, next) == '\\' {
					return r.value(text, next, certain, pairing{})
				}
				return r.value(text, next, doubtful, pairing{})
			}
			from = next
		}
	}
	return end
}
