package undo

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// A file is stored in chunks, each once, so a large one that grows costs only its end.
	chunkBytes = 256 << 10
	// batchBytes is how much is held in memory before it is written.
	batchBytes = 8 << 20
)

// These fail only for invalid options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(chunkBytes))
		return encoder
	})
	expander = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*chunkBytes))
		return decoder
	})
	buffers = sync.Pool{New: func() any { return new([chunkBytes]byte) }}
)

var errBadChunk = fmt.Errorf("%w: a saved copy is missing or altered", ErrDamaged)

// chunks yields the hashes of a file's chunks.
func (v Version) chunks() iter.Seq[[]byte] {
	if v.Kind != File {
		v.content = ""
	}
	return slices.Chunk([]byte(v.content), sha256.Size)
}

// digest reads up to size bytes, hands each chunk to keep, and gives the hashes and the size read.
func digest(ctx context.Context, file io.ReaderAt, size int64, keep func(hash, data []byte) error) (content string, read int64, err error) {
	buffer := buffers.Get().(*[chunkBytes]byte)
	defer buffers.Put(buffer)
	var hashes []byte
	for read < size && err == nil {
		var n int
		if n, err = file.ReadAt(buffer[:min(size-read, chunkBytes)], read); n > 0 {
			hash := sha256.Sum256(buffer[:n])
			hashes, read = append(hashes, hash[:]...), read+int64(n)
			if err := errors.Join(ctx.Err(), keep(hash[:], buffer[:n])); err != nil {
				return "", 0, err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(hashes), read, err
}

func keepNothing(_, _ []byte) error { return nil }

// saver gathers the new chunks of one point.
type saver struct {
	store *store
	// room refuses if the store may not grow by so much.
	room func(bytes int64) error

	mu      sync.Mutex
	pending map[string][]byte
	bytes   int64
}

func (s *saver) keep(hash, data []byte) error {
	var known bool
	if err := s.store.reader.QueryRow("SELECT EXISTS (SELECT 1 FROM chunks WHERE hash = ?)", hash).Scan(&known); err != nil || known {
		return err
	}
	packed := compressor().EncodeAll(data, nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = map[string][]byte{}
	}
	s.pending[string(hash)] = packed
	if s.bytes += int64(len(packed)); s.bytes < batchBytes {
		return nil
	}
	return s.store.write(s.flush)
}

func (s *saver) flush(tx *sql.Tx) error {
	if s.bytes == 0 {
		return nil
	}
	if err := s.room(s.bytes); err != nil {
		return err
	}
	for hash, packed := range s.pending {
		if _, err := tx.Exec("INSERT OR IGNORE INTO chunks VALUES (?, ?)", []byte(hash), packed); err != nil {
			return err
		}
	}
	s.pending, s.bytes = nil, 0
	return nil
}

func unpack(hash, packed []byte) ([]byte, error) {
	data, err := expander().DecodeAll(packed, nil)
	if sum := sha256.Sum256(data); err != nil || !slices.Equal(sum[:], hash) {
		return nil, errBadChunk
	}
	return data, nil
}

// copyTo writes a file's bytes, checking each chunk first.
func (s *store) copyTo(ctx context.Context, w io.Writer, v Version) error {
	for hash := range v.chunks() {
		var packed []byte
		err := s.reader.QueryRow("SELECT data FROM chunks WHERE hash = ?", hash).Scan(&packed)
		if errors.Is(err, sql.ErrNoRows) {
			return errBadChunk
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		data, err := unpack(hash, packed)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// dropChunks deletes the chunks that a query of hashes and data selects and unwanted picks.
func (s *store) dropChunks(ctx context.Context, query string, unwanted func(hash, packed []byte) bool) error {
	return s.write(func(tx *sql.Tx) error {
		var hash, packed []byte
		return s.each(ctx, query, nil, []any{&hash, &packed}, func() (err error) {
			if unwanted(hash, packed) {
				_, err = tx.Exec("DELETE FROM chunks WHERE hash = ?", hash)
			}
			return err
		})
	})
}

// mend drops the altered chunks and all stamps, so that the next point saves again what the project still has.
func (s *store) mend(ctx context.Context) error {
	var verdict string
	if err := s.writer.QueryRow("PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %s", ErrDamaged, verdict)
	}
	if _, err := s.writer.Exec("UPDATE versions SET stamp = NULL WHERE died = ?", alive); err != nil {
		return err
	}
	return s.dropChunks(ctx, "SELECT hash, data FROM chunks", func(hash, packed []byte) bool {
		_, err := unpack(hash, packed)
		return err != nil
	})
}
