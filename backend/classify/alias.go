package classify

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

var (
	// plainWrappers change only how long, or how eagerly, a command runs.
	plainWrappers = verb.NewSet("timeout gtimeout time gtime nice ionice stdbuf command env")
	// ordinarySettings change how a tool reports or builds, but not what it runs or where it acts.
	ordinarySettings = verb.NewSet(`DEBUG VERBOSE LOG_LEVEL RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONUTF8
		PYTHONIOENCODING CGO_ENABLED GOOS GOARCH GOMAXPROCS NODE_NO_WARNINGS NEXT_TELEMETRY_DISABLED DO_NOT_TRACK`)
	stageSettings = verb.NewSet("NODE_ENV RAILS_ENV RACK_ENV MIX_ENV APP_ENV")
)

// isOrdinarySetting reports whether an Allow pattern may pass over a variable.
func isOrdinarySetting(name string, value word) bool {
	return !value.dynamic && (isHarmlessSetting(name, value.text) && !choosesAccount(name) || ordinarySettings.Has(name) ||
		stageSettings.Has(name) && (value.text == "test" || value.text == "development"))
}

func choosesAccount(name string) bool { return strings.HasPrefix(name, "AWS_") && name != "AWS_PAGER" }

func isPlainWrapper(argv []string, effect *program.Effect) bool {
	return plainWrappers.Has(effect.Program) && effect.Class == action.Read && effect.Wrapped != nil &&
		(effect.Program != "env" || !strings.HasPrefix(argv[1], "-"))
}

// noteWords gives the part the words that Allow patterns match.
func (c *command) noteWords(shown []string) {
	if c.partial || c.dynamic || c.inner.unusual || len(shown) == 0 || c.part.Cleanup {
		return
	}
	bare := shown
	if c.plainWords < len(shown) && slices.Equal(shown[:c.plainWords], c.wrappers[:c.plainWords]) {
		bare = shown[c.plainWords:]
	}
	if c.inner.settings == "" {
		c.part.Words = shown
	}
	if c.part.Words == nil || len(bare) < len(shown) {
		c.part.Aliases = [][]string{bare}
	}
	c.part.Aliases = append(c.part.Aliases, program.OtherWords(bare)...)
}

// PatternObstacle says why an Allow pattern could never apply, or returns "".
func PatternObstacle(pattern string) string {
	words, err := Words(pattern)
	if err != nil {
		return err.Error()
	}
	if strings.Contains(words[0], "*") {
		return ""
	}
	// A star may stand for a word and, at the end, for none.
	var obstacle string
	for _, filler := range []string{"", "x"} {
		var example []string
		for i, text := range words {
			if text != "*" || i < len(words)-1 || filler != "" {
				example = append(example, strings.ReplaceAll(text, "*", "x"))
			}
		}
		if obstacle = obstacleTo(action.CommandLine(example)); obstacle == "" {
			break
		}
	}
	return obstacle
}

func obstacleTo(command string) string {
	parts, err := Action(&action.Action{Kind: action.KindCommand, Command: command}, Env{Blind: true})
	if err != nil {
		return err.Error()
	}
	for i := range parts {
		switch part := &parts[i]; {
		case part.Class == action.Destructive, part.Class == action.Device:
			return "it " + part.Why + ", and a pattern covers only ordinary writes"
		case part.Guarded != "":
			return "it " + part.Guarded + ", which asks every time"
		case part.Private && part.Paths == nil:
			return "it " + part.Why + ", and no pattern covers a secret"
		case !part.Private && part.Words == nil && part.Aliases == nil:
			return "its words do not show all that it would run"
		}
	}
	return ""
}
