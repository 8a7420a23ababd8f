package secret

import "strings"

const (
	shortestToken  = 14
	shortestRandom = 20
	shortestHexKey = 32
	commitLength   = 40
)

// tokenPrefixes begin the keys of well-known services.
var tokenPrefixes = strings.Fields(`ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ glpat- glrt- gldt- glptt- sk- sk_ rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe
	xapp- AKIA ASIA AIza GOCSPX- ya29. npm_ hf_ pypi- ntn_ lin_api_ eyJ SG. shpat_ shpss_ dop_v1_ doo_v1_ dckr_pat_ hvs. hvb. sbp_ gsk_ xai- pplx- r8_ tskey-
	dp.st. dp.pt. glsa_ glc_ sntrys_ sntryu_ nfp_ figd_ PMAK- NRAK- ATATT pul- pscale_ dapi sq0atp- sq0csp- sqp_ squ_ xkeysib- AGE-SECRET-KEY-`)

var tokenStarts = func() (s sieve) {
	for _, prefix := range tokenPrefixes {
		s.add(prefix)
	}
	return s
}()

func isKnownToken(word string) bool {
	if len(word) < shortestToken || !tokenStarts.mayHold(word) {
		return false
	}
	for _, prefix := range tokenPrefixes {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) >= 10 {
			// Names such as npm_config_cache begin alike, but are made of short words.
			for i := 0; i < len(rest); i++ {
				start := i
				if i = skip(rest, i, alphanumeric); i-start >= 16 || i-start >= 8 && classesIn(rest[start:i])&(digit|upper) != 0 {
					return true
				}
			}
		}
	}
	return false
}

// looksRandom reports whether a run changes between cases and digits as often as only generated text does.
// Pieces in hexadecimal are left out, as they are ids and digests as often as keys.
func looksRandom(run string) bool {
	length, changes, inWords, longest := 0, 0, 0, 0
	for i := seek(run, 0, alphanumeric); i < len(run); i = seek(run, i, alphanumeric) {
		start := i
		i = skip(run, i, alphanumeric)
		piece := run[start:i]
		if isHex(piece) {
			continue
		}
		length, longest = length+len(piece), max(longest, len(piece))
		for j := 0; j < len(piece); {
			class := classes[piece[j]]
			end := skip(piece, j, class)
			if class == lower && end-j >= 3 && strings.ContainsAny(piece[j:end], "aeiouy") {
				inWords += end - j
			}
			if end < len(piece) && (class != upper || end-j > 1 || !is(piece, end, lower)) {
				changes++
			}
			j = end
		}
	}
	if length < min(len(run), shortestRandom)*3/4 || longest < 10 {
		return false
	}
	if classesIn(run)&letter != letter {
		return longest >= shortestRandom && 5*changes >= length
	}
	return 4*changes >= length && 20*inWords < 9*length || 5*changes >= 2*length
}

func isHex(piece string) bool {
	for i := range len(piece) {
		if c := piece[i] | 0x20; classes[piece[i]] != digit && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}

var (
	digestWords = strings.Fields(`sha1 sha2 sha3 sha5 sha- shasum md5 h1: blake digest hash checksum integrity etag fingerprint commit`)
	// idWords come shortly before ids in hexadecimal.
	idWords = []string{"git ", "docker ", "podman ", "container", "trace", "revision"}
	// documentPaths come before a document's id in an address.
	documentPaths = []string{"/d/", "/folders/"}
	idEndings     = strings.Fields(`id ids sha ref rev cursor path file ssh-rsa ssh-ed25519`)
)

// isNamedPlain reports whether the words before a value, or else its label, call it a digest or an id.
func isNamedPlain(text string, start int, label string) bool {
	lead := leadOf(text, start, label)
	return endsIn(lead, idEndings) || hasAny(lead[max(0, len(lead)-14):], strings.Contains, digestWords) && !strings.Contains(lead, "-m ")
}

// leadOf returns the words just before a value, or else its label.
func leadOf(text string, start int, label string) string {
	if start == 0 {
		return before(label, len(label), 24)
	}
	return before(text, start, 24)
}

func endsIn(lead string, endings []string) bool {
	return hasAny(strings.TrimRight(lead, " =:\"'"), strings.HasSuffix, endings)
}

// generated hides a run of base64 or the like if it looks like a key. It returns the run's end.
func (f *finder) generated(text string, start int, label string, inURL bool) int {
	end := start
	for is(text, end, inName|base64Sign) && text[end] != '.' {
		end++
	}
	run := text[start:end]
	if len(run) < shortestRandom {
		return end
	}
	if has := classesIn(run); has&digit == 0 && has&letter != letter {
		return end
	}
	inPath := at(text, start-1) == '/' && (!is(text, start-2, space|quote) && at(text, start-2) != '=' && start > 1 || !strings.Contains(run, "+")) ||
		at(text, start-1) == '\\' || at(text, end) == '.' && isFileName(text[end-1:skip(text[:min(len(text), end+8)], end+1, alphanumeric)])
	switch {
	case inURL:
		// A token in an address is one of its segments.
		for i := start; i < end; i++ {
			from := i
			if i = seekText(text[:end], i, "/"); i-from >= 24 && classesIn(text[from:i])&letter == letter && looksRandom(text[from:i]) &&
				!hasAny(text[:from], strings.HasSuffix, documentPaths) {
				f.hide(from, i)
			}
		}
	case inPath:
	case looksRandom(run):
		if !hasAny(strings.ToLower(run[:8]), strings.HasPrefix, digestWords) && !isNamedPlain(text, start, label) && !isRelativePath(run) {
			padded := end
			for at(text, padded) == '=' && padded < end+2 {
				padded++
			}
			f.hide(start, padded)
		}
	case !strings.Contains(run, "/"):
		for i := start; i < end; i++ {
			from := i
			i = skip(text, i, alphanumeric)
			if piece := text[from:i]; len(piece) >= shortestHexKey && isHex(piece) && classesIn(piece)&digit != 0 && classesIn(piece)&letter != 0 &&
				(len(piece) != commitLength || from > start && text[from-1] == '_') && !isListedDigest(text[i:]) &&
				!isNamedPlain(text, from, label) && !hasAny(before(text, from, 32), strings.Contains, idWords) {
				f.hide(from, i)
			}
		}
	}
	return end
}

// isRelativePath tells a path that holds a generated name from base64, which seldom starts with a word and a slash.
func isRelativePath(run string) bool {
	first := skip(run, 0, lower|joiner)
	return first >= 3 && at(run, first) == '/' && !strings.Contains(run, "+")
}

// isListedDigest reports whether what follows a number makes it a digest: a file's name as sha256sum writes it, or a list of sums.
func isListedDigest(rest string) bool {
	next := strings.ToLower(rest[:min(len(rest), 20)])
	return strings.HasPrefix(next, "  ") || strings.HasPrefix(next, " *") || hasAny(next, strings.Contains, digestWords)
}
