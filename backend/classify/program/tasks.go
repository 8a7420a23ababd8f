package program

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

var (
	// targetRunners take the names of a project's tasks, and scriptRunners one name after "run".
	targetRunners = verb.NewSet("make gmake just task rake gradle gradlew mvn mvnw invoke inv poe mage")
	scriptRunners = verb.NewSet("npm pnpm yarn bun composer deno turbo nx lerna mise pdm hatch pipenv")
	runWords      = verb.NewSet("run run-script task")
	// ownCommands mean something else without "run".
	ownCommands = verb.NewSet(`access add approve-builds audit autoclean bin build-from-source c cache cat-file check ci clean completion config constraints create dedupe deploy dlx docs doctor env exec explain fetch
		find-hash generate-lock-entry get global help home i ignored-builds import info init install install-test it la licenses link list ll ln login logout ls m multi node npm outdated owner pack patch patch-commit patch-remove
		plugin pm policies prune publish rb rebuild recursive remove repl rm root run search self-update server set setup show stage store tag team token un uninstall unlink unplug unpublish up update upgrade upgrade-interactive
		v version versions view whoami why workspace workspaces x adduser deprecate dist-tag`)

	ruinousWords = verb.NewSet("drop wipe destroy purge nuke truncate erase delete dropdb resetdb flushall obliterate")
	// undoingWords lose something only beside one of dataWords: "db:reset", but not "reset-cache".
	undoingWords = verb.NewSet("reset clear clean fresh flush remove rm prune recreate teardown empty refresh")
	dataWords    = verb.NewSet("db database databases data schema tables migrate migrations volumes volume bucket storage uploads redis prisma flyway liquibase prod production staging")
	// sparingWords show that a task checks or builds, or works on what can be made again.
	sparingWords = verb.NewSet("test tests spec e2e lint check build css cache caches dist deps modules drag dropdown docs dry")
)

// tasks returns the names of the project's tasks that the call runs.
func (j *judgement) tasks() []string {
	words := slices.Concat(j.names, j.operands[:min(len(j.operands), maxPhraseWords)])
	switch {
	case targetRunners.Has(j.Program):
		return words
	case !scriptRunners.Has(j.Program):
	case len(words) > 2 && words[0] == "workspace":
		return words[2:min(len(words), 4)]
	case len(words) > 1 && runWords.Has(words[0]):
		return words[1:2]
	case len(words) > 0 && !ownCommands.Has(words[0]):
		return words[:1]
	}
	return nil
}

// noticeTasks goes by a task's name, since its text may hand the work to a program that cannot be read.
func (j *judgement) noticeTasks() {
	for _, name := range j.tasks() {
		if len(name) > maxVerbBytes || strings.ContainsAny(name, "/=.") {
			continue
		}
		words := verb.Split(name)
		ruins, touchesData := slices.ContainsFunc(words, ruinousWords.Has), slices.ContainsFunc(words, dataWords.Has)
		if (ruins || touchesData && slices.ContainsFunc(words, undoingWords.Has)) && (ruins && touchesData || !slices.ContainsFunc(words, sparingWords.Has)) && !j.erasesBoard(name) {
			j.Raise(action.Destructive, "runs a task that is named for deleting")
		}
	}
}

// OtherWords returns the other ways to spell the run of a package script, such as "pnpm lint" for "pnpm run lint".
func OtherWords(words []string) (others [][]string) {
	if len(words) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, words[0]) {
		return nil
	}
	manager, script := words[0], words[1:]
	spelled := script[0] == "run" || script[0] == "run-script"
	if spelled {
		script = script[1:]
	}
	if len(script) == 0 || strings.HasPrefix(script[0], "-") {
		return nil
	}
	short := !ownCommands.Has(script[0]) && (manager != "bun" || script[0] != "test" && script[0] != "build")
	if manager == "npm" {
		short = script[0] == "test" || script[0] == "start"
	}
	if spelled && short {
		others = append(others, slices.Concat(words[:1], script))
	}
	if words[1] != "run" && (spelled || short) {
		others = append(others, slices.Concat([]string{manager, "run"}, script))
	}
	return others
}
