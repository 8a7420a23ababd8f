package gate

import (
	"cmp"
	"sync/atomic"
	"testing"
	"time"
)

var clockJump, shortPatience atomic.Int64

func init() {
	// A busy machine must not pass for a stalled mount.
	lookPatience = func() time.Duration { return cmp.Or(time.Duration(shortPatience.Load()), time.Hour) }
	wallClock = func() time.Time { return time.Now().Round(0).Add(time.Duration(clockJump.Load())) }
}

// JumpClock moves the wall clock until the test ends.
func JumpClock(t *testing.T, by time.Duration) {
	clockJump.Store(int64(by))
	t.Cleanup(func() { clockJump.Store(0) })
}

// SetLookPatience holds until the test ends.
func SetLookPatience(t *testing.T, patience time.Duration) {
	shortPatience.Store(int64(patience))
	t.Cleanup(func() { shortPatience.Store(0) })
}
