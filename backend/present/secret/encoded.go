package secret

import (
	"strconv"
	"strings"
)

// kelvin is a K to every program that ignores letter case.
const kelvin = "\u212a"

// encodedAt returns the byte that is spelled at i and the length of its spelling, which is 1 unless it is encoded.
func encodedAt(text string, i int) (c byte, size int) {
	if text[i] == '%' && i+3 <= len(text) && isHex(text[i+1:i+3]) {
		code, _ := strconv.ParseUint(text[i+1:i+3], 16, 8)
		return byte(code), 3
	} else if strings.HasPrefix(text[i:], kelvin) {
		return 'k', len(kelvin)
	}
	return text[i], 1
}

// readEncoded reads the word around i again, decoded, if a byte is encoded there.
func (r *reading) readEncoded(i int) {
	if _, size := encodedAt(r.text, i); size == 1 || i < r.decoded {
		return
	}
	start := i
	for start > r.decoded && !is(r.text, start-1, space|quote) {
		start--
	}
	r.decoded = seek(r.text, i, space|quote)
	spelled := r.text[start:r.decoded]
	r.readIn(word{text: unescapeURL(spelled, nil), spelled: spelled, start: start, decode: unescapeURL}, "")
}

// unescapeURL is the decoder of addresses and forms. What is not an escape stays as it is.
func unescapeURL(spelled string, origins *[]int) string {
	out := make([]byte, 0, len(spelled))
	for i := 0; i < len(spelled); {
		if origins != nil {
			*origins = append(*origins, i)
		}
		c, size := encodedAt(spelled, i)
		out, i = append(out, c), i+size
	}
	if origins != nil {
		*origins = append(*origins, len(spelled))
	}
	return string(out)
}
