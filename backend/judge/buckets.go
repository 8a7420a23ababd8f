package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/action"
)

// bucket names the literal start of a pattern, in lower case.
type bucket struct {
	target Target
	prefix string
}

const (
	// targetBelow files each path restriction under the folders above it.
	targetBelow = "below"
	// targetLonger files each command rule under the shorter starts of its own, for a command that goes on with an unknown word.
	targetLonger = "longer"
	// mostOperands bounds the words of a command that name its bucket.
	mostOperands = 4
	// longestDomain bounds the end of a host that names its bucket.
	longestDomain = 253
)

// starts returns "", a command's program, and that with each further operand, up to a word that ends them.
func starts(words []string, ends func(word string) bool) (prefixes []string, ended bool) {
	prefixes = append(make([]string, 0, mostOperands+1), "")
	for i, word := range words {
		switch {
		case ends(word):
			return prefixes, true
		case len(prefixes) > mostOperands:
		case i == 0:
			prefixes = append(prefixes, path.Base(fold(word)))
		case !isOption(word):
			prefixes = append(prefixes, prefixes[len(prefixes)-1]+" "+fold(word))
		}
	}
	return prefixes, false
}

func (r *Rule) buckets() []bucket {
	var buckets []bucket
	if r.Target == TargetCommand {
		prefixes, _ := starts(r.Terms, func(word string) bool { return literal(word) != word })
		for _, shorter := range prefixes[:len(prefixes)-1] {
			buckets = append(buckets, bucket{targetLonger, shorter})
		}
		return append(buckets, bucket{r.Target, prefixes[len(prefixes)-1]})
	}
	for _, term := range r.Terms {
		term = fold(term)
		switch r.Target {
		case TargetPath:
			base := term
			if strings.ContainsAny(term, `*?[{\`) {
				base, _ = doublestar.SplitPattern(term)
			}
			buckets = append(buckets, bucket{r.Target, base})
			for _, above := range lineage(base) {
				buckets = append(buckets, bucket{targetBelow, above})
			}
		case TargetTool:
			connector, _, _ := strings.Cut(term, "/")
			buckets = append(buckets, bucket{r.Target, cmp.Or(literal(term), literal(connector))})
		case TargetCommand: // filed above
		case TargetHost:
			// A host with a wildcard is filed under the domain that follows it.
			if star := strings.LastIndex(term, "*"); star >= 0 {
				_, term, _ = strings.Cut(term[star:], ".")
			}
			buckets = append(buckets, bucket{r.Target, domains(term)[0]})
		}
	}
	return buckets
}

func partBuckets(p *action.Part) []bucket {
	seen := map[bucket]bool{}
	var buckets []bucket
	add := func(target Target, prefixes ...string) {
		for _, prefix := range prefixes {
			if b := (bucket{target, prefix}); !seen[b] {
				seen[b] = true
				buckets = append(buckets, b)
			}
		}
	}
	for _, name := range toolNames(p) {
		connector, _, _ := strings.Cut(fold(name), "/")
		add(TargetTool, "", connector, fold(name))
	}
	for _, words := range append(slices.Clip(p.Spellings), p.Words) {
		prefixes, unknown := starts(words, func(word string) bool { return word == action.UnknownWord })
		if add(TargetCommand, prefixes...); unknown {
			add(targetLonger, prefixes[len(prefixes)-1])
		}
	}
	for _, host := range p.Hosts {
		add(TargetHost, domains(fold(host))...)
	}
	for _, file := range p.Paths {
		for _, spelling := range [2]string{slashed(file.Given), slashed(file.Resolved)} {
			add(TargetPath, ".")
			add(TargetPath, lineage(fold(spelling))...)
			if file.Tree {
				add(targetBelow, fold(spelling))
			}
		}
	}
	return buckets
}

// domains lists a host and every domain above it, down to "", without those longer than longestDomain.
func domains(host string) (names []string) {
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		if len(host) <= longestDomain {
			names = append(names, host)
		}
	}
	return append(names, "")
}

// lineage lists a slash-separated path and every folder above it.
func lineage(p string) []string {
	paths := []string{p}
	for parent := path.Dir(p); parent != p && parent != "."; p, parent = parent, path.Dir(parent) {
		paths = append(paths, parent)
	}
	return paths
}

// literal returns s, or "" if it holds a wildcard.
func literal(s string) string {
	if strings.Contains(s, "*") {
		return ""
	}
	return s
}
