package program

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/secret"
	"byleave/backend/classify/verb"
)

var (
	// wellKnown programs have all such calls in the tables or the phrases, and operands that could mislead.
	wellKnown = verb.NewSet("git gh glab docker podman docker-compose kubectl oc k aws gcloud az helm terraform tofu pip pip3 uv go cargo brew apt apt-get systemctl")

	schemaWords   = verb.NewSet("db database databases schema migrate migration migrations table tables fixtures orm")
	revertWords   = verb.NewSet("reset fresh refresh clean recreate rebuild rollback undo revert down downgrade redo replant")
	loadingWords  = verb.NewSet("import restore load push sync update seed")
	replacesWords = verb.NewSet("replace overwrite truncate clean clear recreate reset fresh flush drop")
	newWords      = verb.NewSet("create new init scaffold")

	credentialWords = verb.NewSet("token tokens password passwords secret secrets credential credentials creds apikey jwt")
	showingWords    = verb.NewSet("get show print reveal view export read cat display decrypt dump fetch access create generate")
	revealOptions   = verb.NewSet("--reveal --show-secret --show-secrets --show-token --show-password --show-values --show-sensitive --include-secrets --with-decryption --print-token --unmask")
)

// leadingWords splits the subcommands and first operands that could be a verb or its object.
func (j *judgement) leadingWords() (words []string) {
	for _, operand := range slices.Concat(j.names, j.operands[:min(len(j.operands), maxVerbDepth)]) {
		if len(operand) <= maxVerbBytes && !strings.ContainsAny(operand, " /=\n") && (!strings.Contains(operand, ".") || strings.HasPrefix(operand, "ecto.")) {
			words = append(words, verb.Split(operand)...)
		}
	}
	return words
}

// passesOn reports whether the call's operands are the names of packages, tests or tasks.
func (j *judgement) passesOn(words []string) bool {
	return wellKnown.Has(j.Program) || scriptRunners.Has(j.Program) || slices.ContainsFunc(verb.Split(j.Program), testWords.Has) ||
		len(words) > 0 && slices.Contains([]string{"install", "add", "i", "require", "test", "make", "g"}, words[0])
}

// noticeDataLoss reads the calls with which database tools and project generators discard what is there.
func (j *judgement) noticeDataLoss() {
	words := j.leadingWords()
	if j.passesOn(words) || slices.Contains(words, "generate") {
		return
	}
	name := verb.Split(j.Program)
	schema := slices.ContainsFunc(words, schemaWords.Has) || slices.ContainsFunc(name, schemaWords.Has)
	loads := slices.ContainsFunc(words, loadingWords.Has) || slices.ContainsFunc(name, loadingWords.Has)
	replaces := slices.ContainsFunc(j.options, func(o given) bool {
		option := verb.Split(o.name[:min(len(o.name), maxVerbBytes)])
		return len(option) > 0 && replacesWords.Has(option[0]) && o.value != "false" && !slices.Contains(option, "cache")
	})
	switch {
	case schema && slices.ContainsFunc(words, revertWords.Has) && !slices.Contains(words, "cache"), (schema || loads) && replaces, schema && loads && j.has("--force") && !slices.Contains(words, "seed"):
		j.Raise(action.Destructive, "can drop data that is already there")
	case (len(words) > 0 && newWords.Has(words[0]) || len(name) > 1 && name[0] == "create") && j.has("--force", "--overwrite"):
		j.Raise(action.Destructive, "replaces what is in the folder")
	}
}

// asksForCredential reads a call such as "anycloud auth token" or "anyvault get-secret x".
func (j *judgement) asksForCredential() bool {
	words := j.leadingWords()
	if slices.ContainsFunc(j.options, func(o given) bool { return revealOptions.Has(o.name) }) {
		return true
	}
	// As in "terraform output db_password", or a helper such as git-credential-store.
	if len(words) > 0 && (words[0] == "output" || slices.Contains(words, "config") && slices.Contains(words, "get")) && secret.Name(strings.Join(words[1:], "_")) ||
		strings.Contains(j.Program, "-credential") && slices.Contains(words, "get") {
		return true
	}
	if j.passesOn(words) || len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return word == "list" || word == "ls" || word == "describe" }) {
		return false
	}
	for i, word := range words {
		isKey := (word == "key" || word == "keys") && i > 0 && slices.Contains([]string{"api", "access", "private", "auth"}, words[i-1])
		if isKey || word == "string" && i > 0 && words[i-1] == "connection" || credentialWords.Has(word) {
			return slices.ContainsFunc(words, showingWords.Has) || i == len(words)-1 && verb.OfName(words).Class.Rank() <= action.Read.Rank()
		}
	}
	return false
}
