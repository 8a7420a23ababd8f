package classify

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"byleave/backend/classify/program"
)

// inexact stands where a digest would, for something that cannot be stated exactly.
// Any key that it goes into is inexact too.
const inexact = "?"

// keyBuilder states a command unambiguously: each field has a tag and a length.
type keyBuilder struct {
	fields  []byte
	inexact bool
}

func (k *keyBuilder) add(tag byte, text string) {
	if k.fields == nil {
		k.fields = make([]byte, 0, 128)
	}
	k.fields = append(binary.AppendUvarint(append(k.fields, tag), uint64(len(text))), text...)
}

// addDigest adds what another builder stated. The empty digest states nothing.
func (k *keyBuilder) addDigest(tag byte, digest string) {
	k.inexact = k.inexact || digest == inexact
	if digest != "" {
		k.add(tag, digest)
	}
}

func (k *keyBuilder) addWord(w word) {
	k.inexact = k.inexact || w.dynamic || strings.Contains(w.text, program.Unknown)
	if w.pattern != "" {
		k.add('*', w.pattern)
	} else {
		k.add('w', w.text)
	}
}

func (k *keyBuilder) digest() string {
	if k.inexact {
		return inexact
	}
	sum := sha256.Sum256(k.fields)
	return hex.EncodeToString(sum[:])
}

func commandKey(digest string) string {
	if digest == inexact {
		return ""
	}
	return "command\x00" + digest
}
