package undo

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// encode gives the stored form. The content is last, since it may hold any byte.
func (v Version) encode() []byte {
	return fmt.Appendf(nil, "%s,%o,%d,%s,%s", v.Kind, uint32(v.Mode), v.Size, v.Reason, v.content)
}

func decodeVersion(stored []byte) (Version, error) {
	if fields := strings.SplitN(string(stored), ",", 5); len(fields) == 5 {
		mode, modeErr := strconv.ParseUint(fields[1], 8, 32)
		size, sizeErr := strconv.ParseInt(fields[2], 10, 64)
		v := Version{Kind: Kind(fields[0]), Mode: fs.FileMode(mode), Size: size, Reason: Reason(fields[3]), content: fields[4]}
		if modeErr == nil && sizeErr == nil && (v.Kind != File || len(v.content)%sha256.Size == 0) {
			return v, nil
		}
	}
	return Version{}, fmt.Errorf("%w: a file's record cannot be read", ErrDamaged)
}

// checksum covers a set of paths with their versions, and follows a change without reading the rest.
type checksum [sha256.Size]byte

// toggle adds a version to the set, or takes it out.
func (c *checksum) toggle(path string, v Version) {
	if v.Kind != Absent {
		c.merge(sha256.Sum256(append([]byte(path+"\x00"), v.encode()...)))
	}
}

func (c *checksum) merge(other checksum) { subtle.XORBytes(c[:], c[:], other[:]) }

// leftOutVersion keeps a file's size and date, which show that it changed or moved.
func leftOutVersion(reason Reason, st stamp) Version {
	if !st.Mode.IsRegular() {
		return Version{Kind: LeftOut, Reason: reason}
	}
	return Version{Kind: LeftOut, Reason: reason, Size: st.Size, content: strconv.FormatInt(st.Modified, 10)}
}

// stamp is what the system says of a file without opening it. No program can set
// Changed, so a file that has kept a settled stamp has kept its bytes.
type stamp struct {
	Inode, Links            uint64
	Size, Modified, Changed int64
	Mode                    fs.FileMode
}

// settledAt reports whether any write after the moment would give another stamp.
// Within one tick of the file system's clock it would not.
func (s stamp) settledAt(moment time.Time) bool {
	tick := 25 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick += 2 * time.Second
	}
	return s.Changed < moment.Add(-tick).UnixNano()
}

func (s stamp) encode() []byte {
	stored, _ := binary.Append(nil, binary.LittleEndian, s) // fails only for types of no fixed size
	return stored
}

// decodeStamp gives the zero stamp, which matches no file, for what it cannot read.
func decodeStamp(stored []byte) (s stamp) {
	if _, err := binary.Decode(stored, binary.LittleEndian, &s); err != nil {
		return stamp{}
	}
	return s
}
