package present

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"

	"byleave/backend/client"
)

// CSVHeader is the first line of the log as CSV. Its byte order mark tells a spreadsheet that the text is UTF-8.
const CSVHeader = "\ufeffseq,time,organization,agent,project,kind,connector,summary,detail,class,result,line,reason,decided_by,answer,waited_ms,outcome,digest"

// CSVRow returns a row of the log as CSV, with no line ending.
func CSVRow(e *client.Entry) string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	cells := []string{
		number(e.Seq), e.Time, e.Organization, e.Agent, e.Project, e.Kind, e.Connector, e.Summary, e.Detail, e.Class, e.Result,
		number(e.Line), e.Reason, e.DecidedBy, e.Answer, number(e.WaitedMS), e.Outcome, e.Digest,
	}
	for i, cell := range cells {
		cells[i] = inert(cell)
	}
	var row bytes.Buffer
	_ = csv.NewWriter(&row).WriteAll([][]string{cells}) // a buffer takes any write
	return strings.TrimSuffix(row.String(), "\n")
}

// inert puts ' before whatever a spreadsheet could take for a formula. Some split cells at a semicolon or a tab too.
func inert(cell string) string {
	var out strings.Builder
	starts := true
	for _, r := range cell {
		if starts && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		starts = strings.ContainsRune(";\t\n", r) || starts && (r == ' ' || r == '"')
		out.WriteRune(r)
	}
	return out.String()
}
