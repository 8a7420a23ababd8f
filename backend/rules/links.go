package rules

import (
	"path/filepath"
	"sync"
	"time"

	"byleave/backend/classify/place"
	"byleave/backend/judge"
)

// linkPatience is how long a folder on a stalled mount can hold up the request that compiles the rules.
const linkPatience = time.Second

// linkCache remembers where the folders in rules last led, for when one cannot be looked at.
type linkCache struct {
	led, stalled sync.Map
}

func (c *linkCache) follower() judge.Links {
	return func(folder string) string {
		if _, stalled := c.stalled.Load(folder); !stalled {
			done := make(chan struct{})
			go func() {
				c.led.Store(folder, filepath.ToSlash(place.Resolve(filepath.FromSlash(folder))))
				close(done)
			}()
			select {
			case <-done:
			case <-time.After(linkPatience):
				c.stalled.Store(folder, nil)
				go func() { <-done; c.stalled.Delete(folder) }()
			}
		}
		if led, known := c.led.Load(folder); known {
			return led.(string)
		}
		return folder
	}
}
