package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"byleave/backend/client"
)

// Export writes a user's rows that a filter picks to a new file in a folder, and returns its path.
func (l *Log) Export(folder, userID string, filter client.Filter, asCSV bool) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	ending := map[bool]string{true: ".csv", false: ".jsonl"}[asCSV]
	file, err := os.CreateTemp(folder, "byleave-activity-"+time.Now().Format(time.DateOnly)+"-*"+ending)
	if err != nil {
		return "", err
	}
	_, err = l.writeTo(file, userID, filter, asCSV)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(fmt.Errorf("the export failed: %w", err), os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func (l *Log) writeTo(w io.Writer, userID string, filter client.Filter, asCSV bool) (last int64, err error) {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	write := func(e *Entry) error { return encoder.Encode(e) }
	if asCSV {
		fmt.Fprint(buffered, CSVHeader, "\r\n")
		write = func(e *Entry) error {
			_, err := fmt.Fprint(buffered, CSVRow(e), "\r\n")
			return err
		}
	}
	last, err = l.Each(userID, filter, write)
	return last, errors.Join(err, buffered.Flush())
}
