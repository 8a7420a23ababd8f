package program

import (
	"net/url"
	"strings"
)

func (j *judgement) takeAddress(word string) {
	if name, ok := FileURL(word); ok {
		j.takeFile(Read, name)
	} else if found := Host(word); found != "" {
		j.Hosts = append(j.Hosts, found)
	}
}

// remoteHost returns the host of a URL or of "user@host:path". With bare, "host:path" counts too.
func remoteHost(word string, bare bool) string {
	before, after, ok := strings.Cut(word, ":")
	switch {
	case !ok || len(before) < 2 || strings.ContainsAny(before, "/ =") || before == "file":
		return ""
	case strings.HasPrefix(after, "//"):
		return Host(word)
	case bare || strings.Contains(before, "@") && strings.Contains(before, "."):
		return Host(before)
	}
	return ""
}

// Host returns the lower-case host of a URL, whose scheme may be left out, or "".
func Host(address string) string {
	if scheme, rest, ok := strings.Cut(address, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		address = rest
	}
	// Only the authority is parsed: a flaw in the path must not hide the host.
	if end := strings.IndexAny(address, `/?#\`); end >= 0 {
		address = address[:end]
	}
	parsed, err := url.Parse("//" + address[strings.LastIndexByte(address, '@')+1:])
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
}

// FileURL returns the path that a file: URL names.
func FileURL(address string) (name string, ok bool) {
	const scheme = "file:/"
	if len(address) < len(scheme) || !strings.EqualFold(address[:len(scheme)], scheme) {
		return "", false
	}
	name = address[len(scheme)-1:]
	if authority, ok := strings.CutPrefix(name, "//"); ok {
		_, rest, _ := strings.Cut(authority, "/")
		name = "/" + rest
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return name, true
}
