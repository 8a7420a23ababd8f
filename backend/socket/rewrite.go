package socket

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/shirou/gopsutil/v4/process"
	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/agent"
	"byleave/backend/judge"
)

// rewrite is the command that takes the place of an agent's own, to run that in the sandbox.
type rewrite struct {
	// program is the hook's, and shadow shows the agent's own rules what will run.
	program, shadow string
}

// sandbox says what would hold a call's command, and prepares to rewrite it if that is Byleave's own.
func (x *exchange) sandbox(call *agent.Call, w *rewrite) judge.Sandbox {
	own, obstacle := call.OwnSandbox()
	if own || obstacle != "" {
		return judge.Sandbox{Agents: own, Obstacle: obstacle}
	}
	var err error
	if w.shadow, err = shadow(call.Actions[0].Command); err != nil {
		return judge.Sandbox{Obstacle: "its text cannot be parsed"}
	}
	if w.program, err = (&process.Process{Pid: int32(peerProcess(x.conn))}).Exe(); err != nil {
		return judge.Sandbox{Obstacle: "the hook's program cannot be found"}
	}
	return judge.Sandbox{Ready: true}
}

func (w *rewrite) command(dataDir, ticket string, keepsFolder bool) string {
	enter := action.CommandLine([]string{w.program, "enter", "--home", dataDir, ticket})
	if keepsFolder {
		enter = fmt.Sprintf(`{ byleave_folder=$(%s --folder 3>&1 >&4); } 4>&1 && cd "$byleave_folder"`, enter)
	}
	return w.shadow + "; " + enter
}

// inertWord is a word that no shell could take for the end of a command.
var inertWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?:[\\w@%+=:,./~*?-]|\\$[A-Za-z_]|'[^'\\\\\\x00-\\x1f]*'|\"[^\"\\\\$`!\\x00-\\x1f]*\")+$")
})

// shadow lists a text's simple commands where they can never run. The text itself would
// not be safe there: a shell that read it otherwise than the gate did could run some of it.
func shadow(text string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", err
	}
	inert := func(word *syntax.Word) string {
		source := text[word.Pos().Offset():word.End().Offset()]
		if inertWord().MatchString(source) {
			return source
		}
		return "'" + strings.Map(func(r rune) rune {
			if r < ' ' || r == '\'' || r == '\\' {
				return -1
			}
			return r
		}, source) + "'"
	}
	commands := []string{"false"}
	for node := range syntax.Preorder(file) {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		words := []string{"true"}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words = nil
			for _, word := range call.Args {
				words = append(words, inert(word))
			}
			if syntax.IsKeyword(words[0]) {
				words[0] = "'" + words[0] + "'"
			}
		}
		for _, r := range statement.Redirs {
			if r.Op == syntax.RdrIn || r.Op == syntax.RdrOut || r.Op == syntax.AppOut {
				words = append(words, r.Op.String(), inert(r.Word))
			}
		}
		if line := strings.Join(words, " "); line != "true" {
			commands = append(commands, line)
		}
	}
	return strings.Join(commands, " && "), nil
}
