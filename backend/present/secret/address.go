package secret

import (
	"regexp"
	"strings"
)

// webhookPaths are followed by what lets anyone post.
var webhookPaths = strings.Fields(`hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ /api/webhooks/ api.telegram.org/bot
	/IncomingWebhook/ hooks.zapier.com/hooks/catch/ /with/key/ hc-ping.com/ .infura.io/v3/ .alchemy.com/v2/`)

// url reads an address whose scheme ends at start, and returns where its host begins.
func (r *reading) url(start int) int {
	text := r.text
	end := start
	for end < len(text) && !is(text, end, space|quote) && !strings.HasPrefix(text[end:], "://") {
		end++
	}
	address := text[start:end]
	r.inURL = end
	for _, path := range webhookPaths {
		if i := strings.Index(address, path); i >= 0 {
			r.hideValue(text, start+i+len(path), end)
		}
	}
	authority := address
	if i := strings.IndexAny(address, "/?#;"); i >= 0 {
		authority = address[:i]
	}
	user, password, hasPassword := strings.Cut(authority, ":")
	sign := strings.LastIndexByte(authority, '@')
	port := skip(password, 0, digit)
	// A password may hold the signs that end a host. Only a port tells the two apart.
	isPort := port > 0 && port <= 5 && !is(password, port, letter) || strings.ContainsAny(user, "[$") || strings.HasPrefix(password, "$")
	if hasPassword && sign < 0 && !isPort {
		if sign = strings.LastIndexByte(address, '@'); sign < 0 && r.cut && end == len(text) {
			sign = len(address)
		}
	} else if later := strings.LastIndexByte(address, '@'); sign >= 0 && len(user) < sign && !strings.ContainsAny(authority[sign:], ".:") && later > sign {
		sign = later
	}
	if sign < 0 {
		return start
	}
	user = address[:min(len(user), sign)]
	password = address[min(len(user)+1, sign):sign]
	takesToken := hasAny(before(text, start, 8), strings.HasSuffix, tokenSchemes)
	if password == "" && (takesToken && !commonUsers[user] || looksChosen(user) && len(user) >= 12) || password == "x-oauth-basic" || len(password) == 1 || isKnownToken(user) || len(user) >= shortestRandom && looksChosen(user) {
		r.hideValue(text, start, start+len(user))
	}
	r.hideValue(text, start+sign-len(password), start+sign)
	return start + sign
}

var (
	commonUsers = setOf("git user admin root oauth2 token")
	// tokenSchemes take a token in the place of a user's name.
	tokenSchemes = strings.Fields("http:// https:// ws:// wss:// nats:// redis:// rediss://")
)

// pgpass is the rest of a line of .pgpass, after its host.
var pgpass = regexp.MustCompile(`^:(?:\d{4,5}|\*):[\w*-]+:[\w*.-]+:([^\s"']+)`)

// login reads user:password@host with no scheme, and Oracle's user/password@host. The sign between is at i.
func (r *reading) login(i int) {
	const longest = 64
	text := r.text[:min(len(r.text), i+longest)]
	if is(text, i+1, digit) || at(text, i+1) == '*' {
		if line := r.text[i:min(len(r.text), i+4*longest)]; at(text, skip(text, i+2, digit)) == ':' {
			if match := pgpass.FindStringSubmatchIndex(line); match != nil {
				r.hideValue(r.text, i+match[2], i+match[3])
			}
		}
	}
	end := i + 1
	for end < len(text) && !is(text, end, space|quote) && text[end] != ':' && text[end] != '/' {
		end++
	}
	sign := strings.LastIndexByte(text[i:end], '@')
	if sign < 2 {
		return
	}
	password, host := text[i+1:i+sign], text[i+sign+1:end]
	switch {
	case strings.HasPrefix(host, "tcp(") || strings.HasPrefix(host, "unix("), strings.HasSuffix(before(text, i, 40), "jdbc:oracle"):
	case text[i] == '/' && !strings.Contains(before(text, i, 40), ":thin:"), !looksChosen(password), !is(host, 0, alphanumeric),
		strings.HasPrefix(host, "sha"), strings.HasSuffix(before(text, i, 6), "mailto"), strings.HasSuffix(text[:i], "npm"):
		return
	}
	r.hideValue(text, i+1, i+sign)
}
