package place

import (
	"slices"
	"strings"
	"testing"
)

func FuzzIndex(f *testing.F) {
	whole := "DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + strings.Repeat("\x00", 61) + "\x01a\x00"
	if got := parseIndex([]byte(whole)); !got.known || !slices.Equal(got.paths, []string{"a"}) {
		f.Fatalf("got %+v", got)
	}
	f.Add([]byte(whole))
	f.Add([]byte(whole[:40]))
	f.Fuzz(func(t *testing.T, content []byte) {
		if got := parseIndex(content); !got.known && got.paths != nil || slices.Contains(got.paths, "") {
			t.Errorf("got %+v", got)
		}
	})
}
