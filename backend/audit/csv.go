package audit

import (
	"bufio"
	"encoding/csv"
	"encoding/hex"
	"strconv"
	"strings"
	"sync"
)

// CSVHeader is the first line of the log as CSV. Its byte order mark tells a spreadsheet that the text is UTF-8.
const CSVHeader = "\ufeffseq,time,organization,agent,project,kind,connector,summary,detail,class,result,line,reason,decided_by,answer,waited_ms,outcome,digest,session,folder,mode,contained"

// rowBuffers spares each row the buffer that a csv.Writer would otherwise make.
var rowBuffers = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}

// CSVRow returns a row of the log as CSV, with no line ending.
func CSVRow(e *Entry) string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	cells := []string{
		number(e.Seq), e.Time.String(), e.Organization, e.Agent, e.Project, e.Kind, e.Connector, e.Summary, e.Detail, e.Class, e.Result,
		number(e.Line), e.Reason, e.DecidedBy, e.Answer, number(e.WaitedMS), e.Outcome, hex.EncodeToString(e.Digest),
		e.Session, e.Folder, e.Mode, strconv.FormatBool(e.Contained),
	}
	for i, cell := range cells {
		cells[i] = inert(cell)
	}
	var row strings.Builder
	buffered := rowBuffers.Get().(*bufio.Writer)
	defer rowBuffers.Put(buffered)
	buffered.Reset(&row)
	_ = csv.NewWriter(buffered).WriteAll([][]string{cells}) // a builder takes any write
	return strings.TrimSuffix(row.String(), "\n")
}

// inert puts ' before whatever a spreadsheet could take for a formula. Some split cells at a semicolon or a tab too.
func inert(cell string) string {
	var out strings.Builder
	out.Grow(len(cell))
	starts := true
	for _, r := range cell {
		if starts && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		starts = r == ';' || r == '\t' || r == '\n' || starts && (r == ' ' || r == '"')
		out.WriteRune(r)
	}
	return out.String()
}
