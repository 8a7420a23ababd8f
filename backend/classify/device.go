package classify

import (
	"cmp"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// portVariables name the device when no option does.
var portVariables = []string{"ESPPORT", "ESPTOOL_PORT", "ESPFLASH_PORT", "PLATFORMIO_UPLOAD_PORT"}

// finishFlash completes the device's details and returns the part's key.
func (c *command) finishFlash(flash *action.Flash, digest string) string {
	for _, name := range portVariables {
		if port, assigned := c.inner.lookUp(name); assigned {
			flash.Device = cmp.Or(flash.Device, port)
		}
	}
	key := c.deviceKey(flash, digest)
	for _, field := range []*string{&flash.Device, &flash.Target, &flash.Firmware} {
		*field = strings.ReplaceAll(*field, program.Unknown, "…")
	}
	return key
}

// deviceKey leaves out the image, which changes with every build. It keeps all
// that decides which board is reached, and what else runs on the way.
func (c *command) deviceKey(flash *action.Flash, digest string) string {
	// An unknown word could be another port or an erase.
	k := keyBuilder{inexact: c.dynamic || c.loose}
	// Without a port, the target is all that tells boards apart.
	board := cmp.Or(flash.Device, "target "+flash.Target)
	for _, field := range slices.Concat([]string{c.programPath, flash.Operation, board}, c.wrappers, c.part.Hosts, c.redirected) {
		k.addWord(literal(field))
	}
	if flash.Erase {
		k.add('e', "")
	}
	k.addDigest('c', c.inner.context)
	if c.innermost.Exact || c.inner.setsMoreThan(portVariables) {
		k.addDigest('x', digest)
	}
	if k.inexact {
		return ""
	}
	return "device\x00" + k.digest()
}

// setsMoreThan reports whether any setting that can reach a program has another name.
func (s *state) setsMoreThan(names []string) bool {
	if s.settings == "" {
		return false
	}
	for v := s.variables; v != nil; v = v.earlier {
		if !slices.Contains(names, v.name) {
			return true
		}
	}
	return s.volatile
}
