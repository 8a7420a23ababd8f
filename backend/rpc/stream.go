package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"byleave/backend/batch"
)

// LargestMessage bounds one MCP message, in either direction.
const LargestMessage = 64 << 20

// TooLargeError is a line past its limit. The rest of the line is still unread.
type TooLargeError struct{ Limit int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("it is larger than the limit of %d MiB", e.Limit>>20)
}

// ReadLine returns the next line as a new slice. Past the limit it stops at once,
// and returns what it has with a TooLargeError.
func ReadLine(r *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		chunk, err := r.ReadSlice('\n')
		if len(line)+len(chunk) > cap(line) && len(line) > 0 {
			// append alone grows large slices by a quarter, and so copies them five times over.
			line = append(make([]byte, 0, 2*(len(line)+len(chunk))), line...)
		}
		line = append(line, chunk...)
		switch {
		case len(line) > limit:
			return line, TooLargeError{limit}
		case errors.Is(err, io.EOF) && len(line) > 0:
			return line, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return line, err
		}
	}
}

// Stream is a Conn over lines of JSON. Unlike the SDK's own, it
// refuses ambiguous requests, survives a bad line, and does not re-encode.
type Stream struct {
	reader *bufio.Reader
	closer io.Closer
	// skipping is set while the rest of an oversized line is still to come.
	skipping bool

	writes batch.Group[jsonrpc.Message]
	writer io.Writer
	buffer []byte
}

// NewStream returns a stream that reads r, writes w, and closes c.
func NewStream(r io.Reader, w io.Writer, c io.Closer) *Stream {
	return &Stream{reader: bufio.NewReaderSize(r, 64<<10), writer: w, closer: c}
}

// Read returns the next message. After a *Malformed error, it can be called again.
func (s *Stream) Read(context.Context) (jsonrpc.Message, error) {
	for {
		for s.skipping {
			_, err := s.reader.ReadSlice('\n')
			s.skipping = errors.Is(err, bufio.ErrBufferFull)
		}
		line, err := ReadLine(s.reader, LargestMessage)
		if errors.As(err, new(TooLargeError)) {
			s.skipping = line[len(line)-1] != '\n'
			return nil, Salvage(line, err)
		} else if err != nil {
			return nil, err
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			return Decode(line)
		}
	}
}

// Write sends a message.
func (s *Stream) Write(_ context.Context, message jsonrpc.Message) error {
	return s.writes.Do(message, s.writeAll)
}

func (s *Stream) writeAll(messages []jsonrpc.Message) error {
	const largestKept = 4 << 20
	lines := s.buffer[:0]
	for _, message := range messages {
		lines = append(AppendMessage(lines, message), '\n')
	}
	if cap(lines) <= largestKept {
		s.buffer = lines
	}
	if _, err := s.writer.Write(lines); err != nil {
		return errors.Join(ErrGone, err)
	}
	return nil
}

// Close closes the stream.
func (s *Stream) Close() error { return s.closer.Close() }
