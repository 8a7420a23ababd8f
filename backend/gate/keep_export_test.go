package gate

import (
	"bytes"
	"runtime"
	"testing"
	"time"
)

// AwaitsPoint reports whether any request is waiting for a restore point.
func AwaitsPoint() bool {
	stacks := make([]byte, 1<<20)
	return bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("(*request).keepOne("))
}

// ShortenKeepPatience holds until the test ends. No request may be under way.
func ShortenKeepPatience(t *testing.T) {
	before := keepPatience
	keepPatience = 20 * time.Millisecond
	t.Cleanup(func() { keepPatience = before })
}
