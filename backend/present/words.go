package present

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"byleave/backend/action"
)

// toolVerbs are the first words that make a tool's name read as a sentence.
var toolVerbs = strings.Fields(`add append apply approve archive assign cancel close copy create delete deploy
	disable download drop edit enable execute export fetch find fork get import insert install invite list lock merge move
	open patch post publish purge push query read remove rename reopen reset restart restore revoke run save scale
	schedule search send set share start stop submit trigger uninstall update upload upsert view write`)

const nameLimit = 60

// SessionName makes a session's title, or its task, fit to show.
func SessionName(text string) string {
	return Brief(strings.Join(strings.Fields(Clip(text, 4096)), " "), nameLimit)
}

// BranchName makes a branch's name fit to show.
func BranchName(branch string) string { return EscapeLine(Clip(branch, nameLimit)) }

// Title says in one plain line who wants to do what.
func Title(agent string, a *action.Action, parts []QuestionPart, stakes *action.Stakes) string {
	what := intent(a, parts, stakes)
	if i := slices.IndexFunc(parts, func(p QuestionPart) bool { return p.Asks && p.Private }); i >= 0 && !strings.Contains(what, filepath.Base(secretName(parts[i].Part, a.Cwd))) {
		what += ", which reads " + secretName(parts[i].Part, a.Cwd)
	}
	return Brief(agent, nameLimit) + " wants to " + Brief(what, 2*nameLimit)
}

// secretName is the file or the variable that a private read shows.
func secretName(p *action.Part, cwd string) string {
	if len(p.Paths) > 0 {
		return shortPath(p.Text, cwd)
	}
	return RedactStart(p.Text, nameLimit)
}

// shortPath names a file from the working folder, or else by its last name.
func shortPath(path, cwd string) string {
	if inside, within := strings.CutPrefix(path, cwd+string(filepath.Separator)); within && cwd != "" && len(inside) <= nameLimit {
		return inside
	}
	return filepath.Base(path)
}

func intent(a *action.Action, parts []QuestionPart, stakes *action.Stakes) string {
	switch a.Kind {
	case action.KindTool:
		if len(parts) > 0 && len(parts[0].Operations) > 0 {
			return toolIntent(a.Connector, parts[0].Operations[0]) + andOthers(len(parts[0].Operations)-1)
		}
		return toolIntent(a.Connector, a.Tool.Name)
	case action.KindCommand:
		return commandIntent(parts, stakes, a.Cwd)
	case action.KindRead, action.KindEdit:
		return fileIntent(a.Files)
	case action.KindFetch:
		if port, ok := strings.CutPrefix(a.URL, action.PortScheme); ok {
			return "connect to " + port
		} else if u, err := url.Parse(a.URL); err == nil && u.Host != "" {
			return "fetch from " + u.Hostname()
		}
		return "use the web"
	case action.KindConnect:
		return "add the connector “" + a.Connector + "”"
	case action.KindUndo:
		return "undo changes to " + a.Undo.Count + " in " + filepath.Base(a.Cwd)
	}
	return "do something"
}

func toolIntent(connector, tool string) string {
	// An agent's own server is keyed as "agent:server".
	connector = connector[strings.LastIndex(connector, ":")+1:]
	words := slices.DeleteFunc(splitName(tool), func(w string) bool { return strings.EqualFold(w, connector) })
	place := " in " + capitalize(connector)
	if len(words) == 0 || !slices.Contains(toolVerbs, words[0]) {
		return "use " + tool + place
	}
	verb, object := words[0], strings.Join(words[1:], " ")
	switch {
	case object == "":
		return verb + place
	case len(words) > 3 || strings.HasSuffix(object, "s") || slices.Contains([]string{"or", "and", "to", "a", "an", "the", "all", "me", "my"}, words[1]):
		return verb + " " + object + place
	case strings.ContainsRune("aeio", rune(object[0])):
		return verb + " an " + object + place
	}
	return verb + " a " + object + place
}

func andOthers(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(", and %d more", n)
}

// commandIntent says what the most serious of the commands that ask would do.
func commandIntent(parts []QuestionPart, stakes *action.Stakes, cwd string) string {
	gravity := func(i int) int {
		rank := 2 * parts[i].Class.Rank()
		if parts[i].Private || parts[i].Outward && parts[i].Class == action.Write {
			rank = 2*action.Write.Rank() + 1
		}
		return rank
	}
	var asking []int
	for i := range parts {
		if parts[i].Asks {
			asking = append(asking, i)
		}
	}
	if len(asking) == 0 {
		return "run a command"
	}
	index := slices.MaxFunc(asking, func(a, b int) int { return gravity(a) - gravity(b) })
	lead, others := parts[index].Part, len(asking)-1
	if lead.Private {
		return "read " + secretName(lead, cwd) + andOthers(others)
	}
	if lead.Flash != nil {
		return lead.Flash.Operation + " a device" + andOthers(others)
	}
	what, covered := consequence(lead, index, stakes)
	if what == "" {
		return doing(lead, cwd) + andOthers(others)
	}
	if isPush := slices.ContainsFunc(stakes.Pushes, func(p action.Push) bool { return p.Part == index }); len(lead.Scripts) > 0 && !isPush {
		what = doing(lead, cwd) + ", which would " + what
	}
	if slices.ContainsFunc(asking, func(i int) bool { _, found := slices.BinarySearch(covered, i); return !found }) {
		what += ", and do more"
	}
	return what
}

// printers are programs whose names say nothing of the file that their output goes to.
var printers = []string{"cat", "echo", "printf", "tee"}

// doing names a command by its script, the one file that it prints to, or its first words.
func doing(p *action.Part, cwd string) string {
	if script := scriptNamed(p); script != "" {
		return "run the script " + script
	}
	if len(p.Spellings) == 0 || len(p.Spellings[0]) == 0 || p.Spellings[0][0] == action.UnknownWord {
		return "run a command"
	}
	words := p.Spellings[0]
	written := slices.DeleteFunc(slices.Clone(p.Paths), func(path action.Path) bool { return path.Access == action.Reads })
	if slices.Contains(printers, words[0]) && len(written) == 1 && !p.Lost && !strings.Contains(written[0].Given, action.UnknownWord) {
		return "write to " + shortPath(written[0].Given, cwd)
	}
	stem := Stem(words)
	if len(stem) == 2 && len(words) > 2 && stem[1] == "run" && words[2] != action.UnknownWord && !strings.HasPrefix(words[2], "-") {
		stem = words[:3]
	}
	return "run " + strings.Join(stem, " ")
}

// consequence words what a part would lose or push, and returns the parts that those words cover.
func consequence(lead *action.Part, index int, stakes *action.Stakes) (what string, covered []int) {
	for i := range stakes.Pushes {
		if push := &stakes.Pushes[i]; push.Part == index {
			return pushIntent(push), []int{index}
		}
	}
	for i := range stakes.Losses {
		if loss := &stakes.Losses[i]; slices.Contains(loss.Parts, index) && (lead.Class == action.Destructive || lead.Cleanup) {
			return lossIntent(loss, stakes.Pending), loss.Parts
		}
	}
	return "", nil
}

// scriptNamed returns the package script or the file that a command runs by name, or "".
func scriptNamed(p *action.Part) string {
	for _, script := range p.Scripts {
		name, file, inFile := strings.Cut(script.Name, " in ")
		if inFile && filepath.Base(file) != "package.json" {
			continue // "make test" says it better
		}
		for _, words := range p.Spellings {
			if words[0] != "git" && slices.ContainsFunc(words, func(word string) bool { return word == name || !inFile && filepath.Base(word) == filepath.Base(name) }) {
				return name
			}
		}
	}
	return ""
}

// subcommandPrograms are programs whose name alone says too little.
var subcommandPrograms = strings.Fields(`apt apt-get aws az brew bun bundle cargo docker dotnet gcloud gh git go gradle helm
	just kubectl make mvn npm npx pip pip3 pnpm podman poetry sudo systemctl terraform uv yarn`)

// Stem returns a command's program, with its subcommand if it has one.
func Stem(words []string) []string {
	if len(words) > 1 && slices.Contains(subcommandPrograms, words[0]) && words[1] != "" && unicode.IsLetter(rune(words[1][0])) {
		return words[:2]
	}
	return words[:min(1, len(words))]
}

var fileVerbs = map[action.FileOp]string{
	action.OpRead: "read", action.OpList: "list", action.OpSearch: "search",
	action.OpWrite: "write", action.OpReplace: "edit", action.OpDelete: "delete",
}

func fileIntent(files []action.File) string {
	if len(files) == 1 {
		return fileVerbs[files[0].Op] + " " + filepath.Base(files[0].Path)
	}
	if slices.ContainsFunc(files, func(f action.File) bool { return f.Op.Changes() }) {
		return "change " + Count(len(files), "file")
	}
	return "read " + Count(len(files), "file")
}

// Label names a part for lists of remembered choices. It holds no secrets.
func Label(p *action.Part) string {
	const limit = 400
	switch {
	case p.Kind == action.KindTool && len(p.Operations) > 0:
		return Brief(p.Connector+" / "+p.Tool+" ("+strings.Join(p.Operations, ", ")+")", limit)
	case p.Kind == action.KindTool:
		return Brief(p.Connector+" / "+p.Tool, limit)
	case p.Kind == action.KindFetch && len(p.Hosts) > 0 && !strings.HasPrefix(p.Text, action.PortScheme):
		return Brief(p.Hosts[0], limit)
	case p.Kind != action.KindCommand && len(p.Paths) > 0:
		return Brief(p.Paths[0].Resolved, limit)
	}
	return Brief(p.Text, limit)
}

// coverage says what "the same action" is for the parts that ask.
func coverage(asking []action.Part) string {
	var phrases []string
	for i := range asking {
		if phrase := partCoverage(&asking[i]); !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
		if len(phrases) > 3 {
			return fmt.Sprintf("each of the %d parts that ask, exactly as shown", len(asking))
		}
	}
	return strings.Join(phrases, " and ")
}

func partCoverage(p *action.Part) string {
	label := Clip(Label(p), 2*nameLimit)
	switch {
	case p.Flash != nil && p.Flash.Operation == "erase":
		return "erasing this device"
	case p.Flash != nil && p.Flash.Operation == "debug":
		return "debugging this device"
	case p.Flash != nil && p.Flash.Erase:
		return "flashing this device, with the erase"
	case p.Flash != nil:
		return "flashing this device, without an erase"
	case p.Kind == action.KindTool:
		return label + " with any arguments that do not delete"
	case p.Kind == action.KindFetch:
		return "fetching from " + label
	case p.Kind == action.KindRead:
		return "reading " + label
	case p.Kind == action.KindEdit:
		return "editing " + label
	}
	if len(p.Scripts) > 0 {
		return "exactly “" + label + "”, while its scripts are unchanged"
	}
	return "exactly “" + label + "”"
}

// splitName splits snake_case, kebab-case and camelCase into lower-case words.
func splitName(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
