package batch

import (
	"fmt"
	"sync"
	"testing"
)

func TestEachItemIsFlushedOnceAndItsCallerHearsHowThatWent(t *testing.T) {
	var g Group[int]
	var callers sync.WaitGroup
	var outcomes [5000]error
	flush := func(items []int) error {
		err := fmt.Errorf("the round of %d", items[0])
		for _, item := range items {
			if outcomes[item] != nil {
				t.Errorf("%d was flushed twice", item)
			}
			outcomes[item] = err
		}
		return err
	}
	for item := range outcomes {
		callers.Go(func() {
			if err := g.Do(item, flush); err == nil || err != outcomes[item] { //nolint:errorlint // it must be the very same
				t.Errorf("%d heard %v, and was flushed with %v", item, err, outcomes[item])
			}
		})
	}
	callers.Wait()
}
