package secret

import "strings"

// pairing is how a value is set beside its name, which says where a bare value ends.
type pairing struct {
	// spaced is set for "name: value" and "name = value", where the value may be code.
	spaced bool
	// toLineEnd is set for headers and the lines of settings files, and inList for connection strings.
	toLineEnd, inList bool
	// within is the quote that opened just before the name, if any.
	within byte
}

// named hides the value that the name between start and end is given, if that is a secret. It returns how far it has hidden.
func (r *reading) named(start, end int) int {
	text := r.text
	name, i := text[start:end], end
	if at(text, i) == '\\' && is(text, i+1, quote) {
		i++
	}
	// A quote that a word follows opens a value.
	quoted := is(text, i, quote) && !is(text, i+1, alphanumeric)
	if quoted {
		i++
	}
	if at(text, i) == ']' {
		i++
	}
	sign := skip(text, i, blank)
	switch c := at(text, sign); {
	case at(text, start-1) == '<' && (c == '>' || sign > end):
		return r.element(name, end)
	case c == '=' || c == ':' && at(text, sign+1) != ':' || c == '?' && at(text, sign+1) == '=':
		return r.assigned(start, end, sign, quoted)
	case c == '(' && sign == end && is(text, sign+1, quote):
		return r.called(name, sign+1)
	case c == ',' && quoted && r.isFirstArgument(start), c == ')' && quoted && at(text, sign+1) == '.':
		// As in define('DB_PASSWORD', 'X'), getByLabel('Password').fill('X') and $('#password').value = 'X'.
		from := skip(text, sign+1, blank)
		if c == ')' {
			from = skip(text, skip(text, skip(text, from, inName), blank)+1, blank)
		}
		if is(text, from, quote) && namesSecret(name) {
			return r.value(text, from, certain, pairing{})
		}
	case sign > end && !quoted && name[0] != '-' && sign < len(text):
		return r.spoken(name, start, sign)
	}
	return end
}

func (r *reading) isFirstArgument(start int) bool {
	lead := r.text[max(0, start-40):start]
	open := strings.LastIndexByte(lead, '(')
	return open >= 0 && is(lead, open+1, quote) && !strings.Contains(lead[open:], ",")
}

// called reads setPassword("X"), whose argument is at i.
func (r *reading) called(name string, i int) int {
	name = name[strings.LastIndexByte(name, '.')+1:]
	if level := secrecyOf(name); level != public && (hasPrefixFold(name, "set") || name == "PASSWORD") {
		return r.value(r.text, i, level, pairing{})
	} else if level != public || name == "login" {
		// The secret is the only argument, or follows a user's name.
		next := skip(r.text, r.stringEnd(i)+1, blank)
		if at(r.text, next) == ',' {
			if i = skip(r.text, next+1, blank); (name == "login" || name == "auth") && is(r.text, i, quote) {
				return r.value(r.text, i, certain, pairing{})
			}
		}
		if is(r.text, i, quote) {
			return r.value(r.text, i, doubtful, pairing{})
		}
	}
	return i
}

// stringEnd is closing for a short string.
func (r *reading) stringEnd(i int) int { return closing(r.text[:min(len(r.text), i+100)], i) }

// element reads XML whose tag's name ends at i.
func (r *reading) element(name string, i int) int {
	text := r.text
	level := r.levelOf(name, i)
	open := seekText(text[:min(len(text), i+200)], i, ">")
	if at(text, open) != '>' || text[open-1] == '/' || level == public && !isOneOf(namingNames, name) {
		return i
	}
	start := open + 1
	end := seekText(text, start, "<")
	if strings.HasPrefix(text[start:], "<![CDATA[") && level == certain {
		start += len("<![CDATA[")
		end = seekText(text, start, "]]>")
	} else if !strings.HasPrefix(text[end:], "</") && (end < len(text) || !r.cut) {
		return i
	}
	value := strings.TrimSpace(text[start:end])
	if isOneOf(namingNames, name) && namesSecret(value) {
		r.awaited = end + neighbourhood
	} else if value != "" && level.covers(value) {
		r.hideValue(text, start, end)
		return end
	}
	return i
}

// neighbourhood is how far a value may be from the name that it goes with.
const neighbourhood = 60

// levelOf is the secrecy of a name at i, which a name just before it may have raised.
func (r *reading) levelOf(name string, i int) secrecy {
	if i < r.awaited && (isOneOf(valueNames, name) || name == "string") {
		r.awaited = 0
		return certain
	}
	return secrecyOf(name)
}

// assigned reads name=value and name: value.
func (r *reading) assigned(start, end, sign int, quoted bool) int {
	text := r.text
	name, from := text[start:end], sign+1
	if c := at(text, from); c == '=' && text[sign] != '=' || c == '>' {
		from++
	} else if c == '=' && at(text, from+1) == '=' {
		from += 2
	} else if c == '=' {
		if from++; is(text, from, digit) && at(text, skip(text, from, digit)) == '.' {
			// A package's version.
			return end
		}
	}
	if text[sign] == ':' || sign > end || is(text, skip(text, from, blank), quote) {
		from = skip(text, from, blank)
	}
	if isOneOf(namingNames, name) {
		first := skip(text, from, quote)
		last := skip(text[:min(len(text), first+100)], first+strings.Count(text[first:min(len(text), first+1)], "#"), inName)
		if last > first && namesSecret(text[first:last]) {
			if r.awaited = last + neighbourhood; name == "kind" {
				// A Kubernetes Secret's metadata comes before its data.
				r.awaited = last + 8*neighbourhood
			} else if is(text, last, quote) && at(text, last+1) == '>' {
				return r.element("password", last)
			}
			return end
		}
	}
	level := r.levelOf(name, start)
	inQuery := at(text, start-1) == '?' || at(text, start-1) == '&'
	switch {
	case level == doubtful && inQuery && start < r.inURL:
		level = certain
	case level == public, name == "PASS" && text[sign] == ':', text[sign] == ':' && from == sign+1 && !quoted && at(text, start-1) == '/' && !is(text, start-2, space|quote):
		return end
	case text[sign] == ':' && from == sign+1 && !quoted && at(text, start-1) == ':':
		// Part of a longer name, as in an ARN.
		return end
	}
	lead := start
	for lead > 0 && (is(text, lead-1, blank) || text[lead-1] == '-') {
		lead--
	}
	how := pairing{spaced: from > sign+1 || sign > end, inList: at(text, lead-1) == ';' && classesIn(name)&lower != 0}
	header := strings.HasSuffix(before(text, end, 13), "authorization") || strings.HasSuffix(before(text, end, 6), "cookie")
	how.toLineEnd = header && text[sign] == ':' || how.spaced && (lead == 0 || is(text, lead-1, newline))
	if !quoted && is(text, start-1, quote) {
		how.within = text[start-1]
	}
	if c := at(text, from); level == certain && ((c == '|' || c == '>') && how.toLineEnd || classes[c] == newline && (name == "data" || name == "stringData")) {
		return r.block(from, start-lead)
	}
	return r.value(text, from, level, how)
}

// block hides a YAML block: the lines after i that are indented by more than its name.
func (r *reading) block(i, indent int) int {
	text := r.text
	end := seek(text, i, newline)
	start := skip(text, end, space)
	for end < len(text) {
		line := skip(text, end, newline)
		if skip(text, line, blank)-line <= indent {
			break
		}
		end = seek(text, line, newline)
	}
	r.hide(start, end)
	return end
}

// spoken reads a name and a value with only a space between, as in .netrc, SQL and "the password is X".
func (r *reading) spoken(name string, start, from int) int {
	text := r.text
	level := secrecyOf(name)
	if level == public || level == doubtful && name != "key" && classesIn(name)&joiner == 0 || at(text, start-1) == '/' || strings.HasSuffix(name, ".") {
		return start
	}
	if next := text[from:skip(text[:min(len(text), from+100)], from, inName)]; name == "secret" && classesIn(next)&(upper|joiner) == joiner && isSlug(next) {
		// The name of a stored secret.
		return start
	}
	if level == certain && strings.HasPrefix(text[from:], "is: ") {
		return r.value(text, from+len("is: "), certain, pairing{})
	}
	for _, filler := range []string{"is ", "to ", "0 ", "5 ", "7 "} {
		if strings.HasPrefix(text[from:], filler) {
			from += len(filler)
		}
	}
	if c := at(text, from); (c == 'N' || c == 'E') && at(text, from+1) == '\'' {
		from++
	}
	lead := before(text, start, 40)
	inSQL := strings.EqualFold(name, "password") && (at(text, from) == '\'' || strings.HasPrefix(text[from:], `\'`))
	inNetrc := name == "password" && strings.Contains(lead, "login ")
	// The name may be the end of a longer one, as in npm's //host/:_authToken.
	lead = before(text, start, 100)
	lead = lead[:strings.LastIndexByte(lead, ' ')+1]
	isSet := hasAny(lead, strings.HasSuffix, setters) && (classesIn(name)&(joiner|upper) != 0 || strings.HasSuffix(lead, "config set "))
	if level == certain && (inSQL || inNetrc || isSet || name == "requirepass" || name == "masterauth") && at(text, from) != '-' && at(text, from) != '<' {
		return r.value(text, from, certain, pairing{})
	}
	return r.value(text, from, doubtful, pairing{spaced: true})
}

var setters = []string{"set ", "setx ", "setenv ", "env ", "-x ", "-gx ", "-ux ", "config ", "--global "}

// value hides the value that starts at i, if its name's secrecy covers it. It returns how far it has hidden.
func (f *finder) value(text string, i int, level secrecy, how pairing) int {
	if level == doubtful {
		// Nothing may be hidden, and the text then read again, so only so much is looked at.
		text = text[:min(len(text), i+200)]
	}
	if at(text, i) == '$' && at(text, i+1) == '\'' || is(text, i, letter) && at(text, i+1) == '"' && how.spaced {
		i++
	}
	start, end := i, i
	switch c := at(text, i); {
	case c == '\\' && is(text, i+1, quote):
		start = i + 2
		end = seekText(text, start, text[i:start])
	case c == how.within && c != 0 && (is(text, i+1, space) || i+1 == len(text) || strings.IndexByte(";,)", text[i+1]) >= 0):
	case strings.HasPrefix(text[min(i, len(text)):], `"""`) || strings.HasPrefix(text[min(i, len(text)):], `'''`):
		start = i + 3
		end = seekText(text, start, text[i:start])
	case classes[c] == quote:
		start, end = i+1, closing(text, i)
		// Quotes may follow each other, as in 'it''s' and 'it'\''s'.
		for {
			if is(text, end+1, quote) && !is(text, end+2, space) && end+2 < len(text) && text[end+1] == c {
				end = closing(text, end+1)
			} else if rest := text[min(end+1, len(text)):]; strings.HasPrefix(rest, `\''`) {
				end = closing(text, end+3)
			} else if strings.HasPrefix(rest, `"'"'`) {
				end = closing(text, end+4)
			} else {
				break
			}
		}
	case c == '{' && how.inList:
		end = seekText(text, i, "}")
	case (c == '(' || c == '[') && is(text, i+1, quote) && level == certain:
		// A user's name and a password.
		if comma := closing(text[:min(len(text), i+100)], i+1) + 1; at(text, comma) == ',' && is(text, skip(text, comma+1, blank), quote) {
			start = skip(text, comma+1, blank) + 1
			end = closing(text, start-1)
		}
	case c == '{' || c == '[' || c == '(' || c == '$' && (at(text, i+1) == '(' || strings.HasPrefix(text[i:], "${{")):
	default:
		if end = bareEnd(text, i, how); how.spaced && isCode(text[start:end]) {
			return i
		}
	}
	if start >= end || !level.covers(text[start:end]) {
		return i
	}
	f.hideValue(text, start, end)
	return end
}

// bareEnd returns where a value without quotes ends.
func bareEnd(text string, start int, how pairing) int {
	i := start
scan:
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case classes[c] == newline, classes[c] == blank && !how.toLineEnd && !how.inList && how.within == 0:
			break scan
		case classes[c] == quote && (c == how.within || !is(text, i+1, alphanumeric)):
			break scan
		case c == '\\' && (is(text, i+1, quote|newline) || at(text, i+1) == 'n' && !is(text, i+2, lower)), c == '<' && at(text, i+1) == '/':
			break scan
		case c == '\\':
			i++
		case strings.IndexByte(";&|,", c) >= 0 && !how.toLineEnd:
			// These end a value unless it plainly goes on.
			next := skip(text, i+1, inName)
			if how.inList && c == ';' || at(text, next) == '=' || is(text, i+1, space|quote) || i+1 == len(text) || text[i+1] == c {
				break scan
			}
		}
	}
	i = min(i, len(text))
	if !strings.ContainsAny(text[start:i], "({") {
		return start + len(strings.TrimRight(text[start:i], " \t)}"))
	}
	return i
}

// isCode reports whether a bare value is an expression or a type, such as user.token, read() or string.
func isCode(value string) bool {
	value = strings.TrimRight(value, ",;")
	end := skip(value, 0, inName)
	first := value[:end]
	if classesIn(first)&digit != 0 || first == "" {
		return false
	}
	return at(value, end) == '(' || at(value, end) == '[' || emptyWords[first] && (end == len(value) || strings.IndexByte(",)", value[end]) >= 0) || first == "await" || first == "new" ||
		end == len(value) && (secrecyOf(first) != public && classesIn(first)&(upper|joiner) != 0 && !strings.Contains(first, "-") || hasAny(first, strings.HasPrefix, owners))
}

var owners = strings.Fields("self. this. process. os. config. settings. env. req. request. var. props. args. opts. options.")
