package program

import (
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

const (
	// maxVerbDepth is how many operands may come before a verb, as in "gcloud a b c d delete".
	maxVerbDepth = 6
	// maxVerbBytes is the longest operand that is read as a verb.
	maxVerbBytes = 64
)

var (
	// deletingOptions make any program with the trait "verbs" destructive.
	deletingOptions = verb.NewSet("delete delete-all purge prune destroy wipe erase drop remove uninstall force-delete force-reset accept-data-loss")
	deletingWords   = verb.NewSet("delete purge destroy wipe erase uninstall")
	// qualifiers make such an option a setting, as in --no-delete or --delete-on-termination.
	qualifiers = verb.NewSet("no skip on auto protection policy retention enable disable allow prevent soft show list after")
	// finalVerbs are followed by names, which may look like anything. The list is short
	// because most verbs also name some cloud service: "aws transfer", "az search".
	finalVerbs = verb.NewSet("create add get describe show install i clone new init apply set exec help")

	flashVerbs    = verb.NewSet("write upload program load download burn install update w")
	binaryFormats = verb.NewSet(".bin .elf .img .axf")
	imageFormats  = verb.NewSet(".hex .ihex .uf2 .dfu .s19 .s37 .srec .ino .ihx .mot .gbl .cyacd .bit .svf .jed .sof .pof")
)

// deletesByVerb reads a call as "program nouns… verb names…", the grammar of
// most cloud and service tools.
func (j *judgement) deletesByVerb() bool {
	for _, o := range j.options {
		if optionDeletes(o.name) && o.value != "false" {
			return true
		}
	}
	if j.leaf() == unknown {
		name := verb.Split(j.Program)
		if reading := verb.OfName(name); reading.Firm && reading.Class == action.Destructive && !strings.Contains(j.Program, ".") {
			return true
		}
		if slices.ContainsFunc(name, testWords.Has) {
			return false // its operands name tests
		}
	}
	for i, operand := range j.operands[:min(len(j.operands), maxVerbDepth)] {
		doubtful := slices.Contains(j.doubtful, i)
		if len(operand) > maxVerbBytes || strings.ContainsAny(operand, " /.=\n") || doubtful && i+len(j.names) > 1 {
			continue
		}
		if finalVerbs.Has(operand) && !doubtful {
			return false
		}
		words := verb.Split(operand)
		if reading := verb.OfName(words); reading.Class == action.Destructive && (reading.Firm || len(words) > 1 || i > 0 || operand == "clean" && j.has("-f", "--force", "--all")) {
			return true
		}
	}
	return false
}

// optionDeletes also reads options such as --delete-topic and --cache-purge.
func optionDeletes(name string) bool {
	name = strings.TrimLeft(name, "-")
	if deletingOptions.Has(name) {
		return true
	}
	words := strings.Split(name[:min(len(name), maxVerbBytes)], "-")
	return slices.ContainsFunc(words, deletingWords.Has) && !slices.ContainsFunc(words, qualifiers.Has)
}

var testWords = verb.NewSet("test tests runtests")

// noticeFlashing recognises an unlisted program that is told to flash, or to send an image to a board.
func (j *judgement) noticeFlashing() {
	words := slices.Clone(j.operands[:min(len(j.operands), maxVerbDepth)])
	for _, o := range j.options {
		words = append(words, strings.TrimLeft(o.name, "-"), o.value)
	}
	var flash action.Flash
	var binary string
	for _, word := range words {
		if imageFormats.Has(path.Ext(word)) {
			flash.Firmware = word
		} else if binaryFormats.Has(path.Ext(word)) {
			binary = word
		} else if strings.HasPrefix(word, "/dev/tty") && word != "/dev/tty" || strings.HasPrefix(word, "/dev/cu.") {
			flash.Device = word
		}
	}
	// A plain binary could be anything, so it takes a serial port or a program named for flashing as well.
	named := strings.Contains(strings.ToLower(j.Program), "flash") || strings.Contains(strings.ToLower(j.Program), "dfu")
	sends := slices.ContainsFunc(words, flashVerbs.Has)
	if flash.Firmware == "" && (named || flash.Device != "") {
		flash.Firmware = binary
	}
	if slices.Contains(words, "flash") || flash.Firmware != "" && (flash.Device != "" || named || sends) {
		j.flash, j.rule.kind = flash, kinds["flash"]
		j.Raise(action.Device, j.rule.kind.why)
	}
}
