package gate

import (
	"sync/atomic"
	"testing"
	"time"
)

var clockJump atomic.Int64

func init() {
	// A busy machine must not pass for a stalled mount.
	lookPatience = time.Hour
	wallClock = func() time.Time { return time.Now().Round(0).Add(time.Duration(clockJump.Load())) }
}

// JumpClock moves the wall clock until the test ends.
func JumpClock(t *testing.T, by time.Duration) {
	clockJump.Store(int64(by))
	t.Cleanup(func() { clockJump.Store(0) })
}

// SetLookPatience holds until the test ends. No request may be under way.
func SetLookPatience(t *testing.T, patience time.Duration) {
	before := lookPatience
	lookPatience = patience
	t.Cleanup(func() { lookPatience = before })
}
