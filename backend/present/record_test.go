package present_test

import (
	"strings"
	"testing"

	"byleave/backend/present"
)

func BenchmarkRecord(b *testing.B) {
	body := func(line string, size int) string {
		return `{"project":"APP","body":"` + strings.Repeat(line, size/len(line)) + `"}`
	}
	const prose = `The list does not refresh when a row is added, so people reload the page.\n`
	const code = `\tif row, err := rows.Find(ctx, \"name\"); err != nil {\n\t\treturn fmt.Errorf(\"src/app/rows.go: %w\", err)\n\t}\n`
	for _, tc := range [][2]string{
		{"100B", `{"project":"APP","title":"The list does not refresh","labels":["bug","window"],"priority":2,"ok":true}`},
		{"100B with a secret", `{"host":"db.example.com","user":"reports","password":"hunter2","database":"sales","port":5432}`},
		{"10KB", body(prose, 10<<10)},
		{"10KB of one letter", body("x", 10<<10)},
		{"10KB of code", body(code, 10<<10)},
		{"10KB of rows", `{"rows":[` + strings.Repeat(`{"id":17,"name":"Blue chair","tags":["a","b"]},`, 220) + `{}]}`},
		{"10KB with secrets", body(`Run mysql -u me -phunter2 with API_TOKEN=hunter2 set.\n`, 10<<10)},
		{"4MB", body(prose, 4<<20)},
	} {
		a := call("create_issue", tc[1])
		b.Run(tc[0], func(b *testing.B) {
			for b.Loop() {
				present.Record(&a)
			}
		})
	}
}
