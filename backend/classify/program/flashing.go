package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

var (
	flashVerbs = verb.NewSet("write upload program load download burn install update w")
	// boardVerbs need no image, given a serial port.
	boardVerbs   = verb.NewSet("upload program burn update")
	imageFormats = verb.NewSet(".hex .ihex .ihx .uf2 .dfu .s19 .s37 .srec .mot .ino .gbl .cyacd .bit .svf .jed .sof .pof")
	// binaryFormats could be anything, so they count only beside a serial port or a program named for flashing.
	binaryFormats = verb.NewSet(".bin .elf .img .axf")
	// flashCompanions may share a name with "flash", unlike the rest of "flash-attention".
	flashCompanions = verb.NewSet("flash write erase program burn build and all full app firmware fw board device image sh py bat")
)

// saysFlash reports whether a name such as "write-flash" or "flash_all.sh" asks for flashing.
func saysFlash(name string) bool {
	if len(name) > maxVerbBytes || !strings.Contains(name, "flash") || strings.Contains(name, "/") {
		return false
	}
	words := verb.Split(name)
	return slices.Contains(words, "flash") && !slices.ContainsFunc(words, func(word string) bool { return !flashCompanions.Has(word) })
}

func isSerialPort(word string) bool {
	if number, ok := strings.CutPrefix(word, "COM"); ok {
		return number != "" && strings.Trim(number, "0123456789") == ""
	}
	return strings.HasPrefix(word, "/dev/tty") && word != "/dev/tty" || strings.HasPrefix(word, "/dev/cu.") || strings.HasPrefix(word, "/dev/serial/")
}

// noticeFlashing recognises an unlisted program that is told to flash or erase a board, or to send it an image.
func (j *judgement) noticeFlashing() {
	words := slices.Clone(j.operands[:min(len(j.operands), maxVerbDepth)])
	for _, o := range j.options {
		words = append(words, strings.TrimLeft(o.name, "-"), o.value)
	}
	var flash action.Flash
	var binary string
	erase, told := false, saysFlash(j.Program)
	for _, word := range words {
		switch {
		case imageFormats.Has(path.Ext(word)):
			flash.Firmware = word
		case binaryFormats.Has(path.Ext(word)):
			binary = word
		case isSerialPort(word):
			flash.Device = word
		case path.Ext(word) == "":
			erase, told = erase || strings.HasPrefix(word, "erase"), told || saysFlash(word)
		}
	}
	name := strings.ToLower(j.Program)
	reachesBoard := flash.Device != "" || strings.Contains(name, "flash") || strings.Contains(name, "dfu")
	if reachesBoard || slices.Contains(words, "program") || slices.Contains(words, "burn") {
		flash.Firmware = cmp.Or(flash.Firmware, binary)
	}
	if strings.Contains(name, "flash") && j.has("--board", "--chip", "--mcu") {
		told = true
	}
	switch {
	case erase && flash.Firmware == "" && (told || flash.Device != ""):
		j.rule.kind = kinds["erase"]
	case told, flash.Device != "" && slices.ContainsFunc(words, boardVerbs.Has), flash.Firmware != "" && (reachesBoard || slices.ContainsFunc(words, flashVerbs.Has)):
		j.rule.kind = kinds["flash"]
	default:
		return
	}
	if j.flash = flash; erase {
		j.rule.traits |= erases
	}
	j.Raise(action.Device, j.rule.kind.why)
}
