package program

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheTablesLoad(t *testing.T) {
	if _, err := programs(); err != nil {
		t.Fatal(err)
	}
}

func TestAMistakeInATableNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"ls read":                "want",
		"ls : harmless":          "not a class",
		"ls : read harmles":      "not an option or a trait",
		"ls : read args=file":    "not a role",
		"ls : read -o=file":      "not a role",
		"ls : read special=none": "not an option or a trait",
	} {
		_, err := loadTables(fstest.MapFS{"tables/a.txt": {Data: []byte("# first\n" + line)}})
		if err == nil || !strings.Contains(err.Error(), "tables/a.txt:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want line 2 and %q", line, err, want)
		}
	}
}

func BenchmarkLoadTables(b *testing.B) {
	for b.Loop() {
		if _, err := loadTables(tableFiles); err != nil {
			b.Fatal(err)
		}
	}
}
