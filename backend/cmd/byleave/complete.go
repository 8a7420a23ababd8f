package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// following returns the words that may come after a command or an option.
func following(word string) string {
	switch word {
	case "":
		return "setup doctor serve run check hook mcp connector restrict link policy status log undo --help --version"
	case "setup":
		return "claude codex gemini opencode claude-desktop cursor vscode --yes --move --login --dry-run --undo --restore"
	case "doctor", "status", "link":
		return "--json"
	case "serve":
		return "--mode"
	case "run":
		return "--outside"
	case "check":
		return "--mode --json"
	case "hook":
		return "claude codex gemini opencode"
	case "mcp":
		return "--except"
	case "connector":
		return "add --env --url --header --client-id --client-secret --everywhere --json"
	case "restrict":
		return "ask deny --json"
	case "policy":
		return "keygen check sign --key --out --public-key --machine --json"
	case "log":
		return "verify --follow --csv --json --search --agent --connector --project --class --result --since"
	case "undo":
		return "--list --json"
	case "--mode":
		return "plan ask_all manual accept_edits contained bypass"
	case "--class":
		return "read write device destructive"
	case "--result":
		return "allowed denied refused expired cancelled held changed"
	}
	return ""
}

// complete prints the words that could finish a shell's line, which Bash passes in COMP_LINE.
func complete() {
	line := []rune(os.Getenv("COMP_LINE"))
	if point, err := strconv.Atoi(os.Getenv("COMP_POINT")); err == nil && point >= 0 && point < len(line) {
		line = line[:point]
	}
	// The mark keeps a last word that is still empty.
	words := strings.Fields("byleave " + string(line) + ".")[1:]
	before, begun := words[min(1, len(words)-1):len(words)-1], strings.TrimSuffix(words[len(words)-1], ".")
	offered := following("")
	switch {
	case slices.Contains(before, "--"):
		return
	case len(before) > 1 && slices.Contains([]string{"--mode", "--class", "--result"}, before[len(before)-1]):
		offered = following(before[len(before)-1])
	case len(before) > 0:
		offered = following(before[0])
	}
	for word := range strings.FieldsSeq(offered) {
		if strings.HasPrefix(word, begun) && !slices.Contains(before, word) {
			fmt.Println(word)
		}
	}
}
