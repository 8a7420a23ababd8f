package contain

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"byleave/backend/classify/place"
	"byleave/backend/contain/fence"
)

const profileStart = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read)
(allow process-info* signal (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"
  "com.apple.bsd.dirhelper" "com.apple.system.logger" "com.apple.logd" "com.apple.system.notification_center" "com.apple.FSEvents"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
`

// profile is the macOS sandbox for one command, in which the last rule that matches counts.
// It knows private files by their names alone, and its only way out is the proxy.
func profile(l *fence.Layout, terms fence.Terms, proxyPort int) string {
	var text strings.Builder
	rule := func(format string, args ...any) { fmt.Fprintf(&text, "("+format+")\n", args...) }
	text.WriteString(profileStart)
	rule(`allow network-outbound (remote ip "localhost:%d")`, proxyPort)
	guarded, private, public := place.Globs()
	anyGuarded, anyPrivate := anywhere(guarded), "(require-all "+anywhere(private)+" (require-not "+anywhere(public)+"))"
	installed := "(require-not " + anywhere([]string{"node_modules", "site-packages"}) + ")"
	rule("deny file-read-data (require-all %s %s)", anyPrivate, installed)
	for _, area := range l.Areas {
		at := "(subpath " + quoted(area.Path) + ")"
		switch area.Zone {
		case fence.Own:
			rule("deny file-read* file-write* %s", at)
		case fence.Outside, fence.Shared:
			rule("deny file-write* %s", at)
		case fence.Cache, fence.Temporary:
			rule("allow file-write* %s", at)
		case fence.Project:
			rule("allow file-write* %s", at)
			rule("deny file-write* (require-all %s %s (require-any %s %s))", at, installed, anyGuarded, anyPrivate)
			// Moving a folder would move the guarded files in it.
			rule("deny file-write-unlink file-write-create (require-all %s %s %s)", at, installed, `(regex #"/\.(git|claude|codex|gemini|opencode|cursor|vscode|github)$")`)
			if !terms.HidePrivate {
				rule("allow file-read-data %s", at)
			}
		}
	}
	for _, folder := range terms.OnPath {
		if filepath.IsAbs(folder) {
			rule("deny file-write* (subpath %s)", quoted(place.Resolve(folder)))
		}
	}
	for _, glob := range terms.Barred {
		rule("deny file-read* file-write* (regex %s)", quoted("^"+expression(glob)+"(/|$)"))
	}
	return text.String()
}

func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

func anywhere(globs []string) string {
	var text strings.Builder
	for _, glob := range globs {
		text.WriteString(" (regex " + quoted("/"+expression(glob)+"(/|$)") + ")")
	}
	return "(require-any" + text.String() + ")"
}

var globPiece = regexp.MustCompile(`\*\*/|/\*\*$|\*\*|\[[^\]]*\]|\\?.`)

// expression turns a glob into a regular expression that ignores letter case.
func expression(glob string) string {
	braces := 0
	return globPiece.ReplaceAllStringFunc(glob, func(piece string) string {
		letter := []rune(piece)[len([]rune(piece))-1]
		switch {
		case piece == "/**":
			return ""
		case piece == "**/":
			return "(.*/)?"
		case piece == "*" || piece == "**":
			return "[^/]*"
		case piece == "?" || piece[0] == '[':
			return "[^/]"
		case piece == "{":
			braces++
			return "("
		case piece == "}" && braces > 0:
			braces--
			return ")"
		case piece == "," && braces > 0:
			return "|"
		case letter < unicode.MaxASCII && unicode.IsLetter(letter):
			return "[" + string(unicode.ToLower(letter)) + string(unicode.ToUpper(letter)) + "]"
		}
		return regexp.QuoteMeta(string(letter))
	})
}
