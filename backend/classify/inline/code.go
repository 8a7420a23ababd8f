package inline

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

const (
	// maxFindings bounds the commands and names kept from one piece of code.
	maxFindings = 256
	// maxNameBytes is the longest string that is taken for a file name.
	maxNameBytes = 256
)

var (
	// deleters delete whatever they are called on.
	deleters = verb.NewSet(`rmtree remove_tree unlink unlinkSync rmdir rmdirSync rmSync removedirs removeSync emptyDirSync
		rm_rf rm_r rm_f remove_dir remove_entry remove_dir_all remove_file RemoveAll rimraf send2trash
		deleteMany deleteOne delete_many delete_one findOneAndDelete dropDatabase drop_database dropCollection drop_collection
		dropIndex dropIndexes dropUser drop_all delete_all destroy_all flushall flushdb
		delete_object delete_objects delete_bucket terminate_instances`)
	// qualifiedDeleters have names that are harmless on other things, such as a list's remove.
	qualifiedDeleters = verb.NewSet(`os.remove os.Remove os.truncate fs.rm fs.remove promises.rm require.rm Deno.remove File.delete Dir.delete
		FileUtils.rm FileUtils.remove Files.delete file.remove requests.delete httpx.delete axios.delete`)
	// bareDeleters delete when called with no argument, as a record's delete() does.
	bareDeleters = verb.NewSet("delete del drop destroy")
	shellCalls   = verb.NewSet("system popen Popen run call check_call check_output exec execSync execFileSync spawn spawnSync shell_exec passthru")
	sqlCalls     = verb.NewSet(`execute executescript executemany query exec raw text sql run prepare statement unprepared executeRaw executeRawUnsafe queryRaw queryRawUnsafe
		execute_sql exec_query exec_driver_sql unsafe command none Exec`)
)

// Findings are what a piece of code plainly does.
type Findings struct {
	Deletes bool
	// Commands are the shell commands that it passes to calls such as system().
	Commands []string
	// Names are its strings that could be file names.
	Names []string
}

// Code reads Python, JavaScript, Ruby, Perl and the like, well enough to tell
// calls from strings and comments. Finding nothing proves nothing.
func Code(text string) Findings {
	var found Findings
	// call is the function whose leading string arguments are being read.
	var previous, call string
	var command []string
	endCall := func() {
		if len(command) > 0 && len(found.Commands) < maxFindings {
			found.Commands = append(found.Commands, strings.Join(command, " "))
		}
		call, command = "", nil
	}
	for i := 0; i < len(text) && !found.Deletes; {
		rest := text[i:]
		switch c := text[i]; {
		case c == '\'' || c == '"' || c == '`':
			literal, n := stringAt(rest)
			i += n
			if shellCalls.Has(call) || c == '`' {
				command = append(command, literal)
			}
			found.addString(call, literal)
		case c == '#' && (i == 0 || text[i-1] <= ' '), strings.HasPrefix(rest, "// ") && (i == 0 || text[i-1] == '\n'):
			i += lenThrough(rest, "\n")
		case isLetter(c):
			n := nameLen(rest)
			name, after := rest[:n], rest[n:]
			i += n
			if n <= 2 && (byteAt(after, 0) == '"' || byteAt(after, 0) == '\'') {
				continue // a string's prefix, as in f"…"
			}
			endCall()
			found.Deletes = deletes(previous, name, after, i > n && strings.IndexByte(".:>", text[i-n-1]) >= 0)
			previous, call = name, name
		default:
			i++
		}
	}
	endCall()
	return found
}

func (f *Findings) addString(call, literal string) {
	if sqlCalls.Has(call) && IsSQL(literal) && SQL(literal) == action.Destructive {
		f.Deletes = true
	}
	if (call == "method" || call == "request" || call == "open") && strings.EqualFold(literal, "delete") {
		f.Deletes = true
	}
	if len(literal) <= maxNameBytes && len(f.Names) < maxFindings && strings.ContainsAny(literal, "./") && !strings.ContainsAny(literal, " \n") {
		f.Names = append(f.Names, literal)
	}
}

func deletes(previous, name, after string, isMethod bool) bool {
	switch {
	case previous == "def" || previous == "import" || previous == "function" || len(name) > maxKeywordBytes:
		return false
	case deleters.Has(name), bareDeleters.Has(name) && strings.HasPrefix(after, "()"):
		return true
	case isMethod && callsDeletion(previous, name, after):
		return true
	case name == "remove" && strings.HasPrefix(after, "({"): // a MongoDB filter
		return true
	}
	return len(previous) <= maxKeywordBytes && qualifiedDeleters.Has(previous+"."+name)
}

var (
	// ruinousVerbs start the name of a method that deletes, unless it works on one of inMemory.
	ruinousVerbs = verb.NewSet("delete destroy drop truncate purge wipe terminate revoke")
	inMemory     = verb.NewSet(`map set cache params headers seen visited np numpy df frame data duplicates nulls na nans level while first last columns vars
		property attribute char text line node child contents window socket stream req res tree list arr array reflect math f file fh cookies`)
)

// callsDeletion reads a method's name, such as deleteIndex or destroy_by.
func callsDeletion(receiver, name, after string) bool {
	words := verb.Split(name)
	if len(words) > 1 && (words[0] == "force" || words[0] == "batch" || words[0] == "bulk") {
		words = words[1:]
	}
	if len(words) == 0 || !ruinousVerbs.Has(words[0]) || strings.HasPrefix(strings.TrimLeft(after, " "), "=") || words[0] == "terminate" && len(words) == 1 {
		return false
	}
	if len(words) > 1 {
		return !inMemory.Has(words[1]) && !slices.Contains([]string{"at", "count", "date", "time", "rate", "down", "shadow"}, words[1])
	}
	// A table in memory drops rows and columns by name, and a query builder drops nothing.
	owner := verb.Split(receiver[:min(len(receiver), maxKeywordBytes)])
	return words[0] != "drop" && (len(owner) == 0 || !inMemory.Has(owner[len(owner)-1])) || after == "" || after[0] == '\n'
}

// stringAt returns the content and the full length of the string that opens text.
func stringAt(text string) (content string, length int) {
	quote := text[:1]
	if strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, "'''") {
		quote = text[:3]
	}
	length = quotedLen(text, quote, true)
	return strings.TrimSuffix(text[len(quote):length], quote), length
}
