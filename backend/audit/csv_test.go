package audit

import (
	"encoding/csv"
	"regexp"
	"strings"
	"testing"
)

func FuzzNoCellStartsAFormula(f *testing.F) {
	formula := regexp.MustCompile(`(^|[;\t\n])[ "]*[-=+@]`)
	f.Add("=1+1")
	f.Add("a;\" @SUM(A1),\n-2")
	f.Fuzz(func(t *testing.T, text string) {
		cells, err := csv.NewReader(strings.NewReader(CSVRow(&Entry{Summary: text}))).Read()
		if err != nil || len(cells) != strings.Count(CSVHeader, ",")+1 || formula.MatchString(cells[7]) {
			t.Errorf("got %q, %v", cells, err)
		}
	})
}
