// Package blocks reads the files in which nats-server keeps a stream.
//
// At its start the server cuts a file short at the first bad checksum, with
// every good message after it. Protect runs before that can happen, and Salvage
// reads what is left of files that were set aside.
package blocks

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/minio/highwayhash"
)

// A block is a row of frames, each of these fields in little-endian order:
//
//	length(4) sequence(8) time(8) subject length(2) subject [header length(4) header] body checksum(8)
//
// The checksum covers all but the three lengths.
const (
	headSize     = 22
	checksumSize = 8
	leastFrame   = headSize + checksumSize
	largestFrame = 32 << 20

	hasHeaderBit = 1 << 31 // of the length
	erasedBit    = 1 << 63 // of the sequence: it is taken, and holds no message
	deletionBit  = 1 << 62 // of the sequence: an earlier message is deleted
)

var le = binary.LittleEndian

// frame is one entry of a block.
type frame struct {
	seq     uint64
	subject []byte
	body    []byte
}

func (f frame) isMessage() bool { return f.seq&(erasedBit|deletionBit) == 0 }

// block checks the frames of one file, whose checksums depend on its stream and its number.
type block struct{ hash hash.Hash64 }

func newBlock(stream string, number int) block {
	return block{newHash(fmt.Sprintf("%s-%d", stream, number))}
}

func newHash(name string) hash.Hash64 {
	key := sha256.Sum256([]byte(name))
	h, _ := highwayhash.New64(key[:]) // the key has the right length
	return h
}

func (b block) checksum(parts ...[]byte) uint64 {
	b.hash.Reset()
	for _, part := range parts {
		b.hash.Write(part)
	}
	return b.hash.Sum64()
}

// claimedLength returns the length that data's first frame gives itself, or 0 if no frame could have it.
func claimedLength(data []byte) int {
	if len(data) < 4 {
		return 0
	}
	length := int(le.Uint32(data) &^ hasHeaderBit)
	if length < leastFrame || length > largestFrame {
		return 0
	}
	return length
}

// parse returns data's first frame and its length, which is 0 unless the frame is sound.
func (b block) parse(data []byte) (f frame, length int) {
	length = claimedLength(data)
	if length == 0 || length > len(data) {
		return frame{}, 0
	}
	rest := data[headSize : length-checksumSize]
	subjectLength := int(le.Uint16(data[20:]))
	if subjectLength > len(rest) {
		return frame{}, 0
	}
	f = frame{seq: le.Uint64(data[4:]), subject: rest[:subjectLength], body: rest[subjectLength:]}
	var header []byte
	if le.Uint32(data)&hasHeaderBit != 0 {
		if len(f.body) < 4 || uint64(le.Uint32(f.body)) > uint64(len(f.body)-4) {
			return frame{}, 0
		}
		end := 4 + int(le.Uint32(f.body))
		header, f.body = f.body[4:end], f.body[end:]
	}
	if !f.isWellCut(header) ||
		b.checksum(data[4:20], f.subject, header, f.body) != le.Uint64(data[length-checksumSize:]) {
		return frame{}, 0
	}
	return f, length
}

// isWellCut stands in for the checksum that the inner lengths lack. A header
// ends in an empty line, and all that a game stores is a JSON object.
func (f frame) isWellCut(header []byte) bool {
	switch {
	case !f.isMessage():
		return true
	case header != nil:
		return bytes.Index(header, []byte("\r\n\r\n")) == len(header)-4
	case bytes.IndexByte(f.subject, '{') >= 0:
		return false
	}
	// A subject that is cut short leaves its end before the object.
	brace := bytes.IndexByte(f.body, '{')
	return brace <= 0 || !bytes.HasSuffix(f.body, []byte("}"))
}

// span is a sound frame, or a stretch of bytes between sound frames.
type span struct {
	frame
	data    []byte
	isSound bool
}

// split yields all of data, in order.
func (b block) split(data []byte) func(yield func(span) bool) {
	return func(yield func(span) bool) {
		for len(data) > 0 {
			f, length := b.parse(data)
			isSound := length > 0
			if !isSound {
				length = b.nextSound(data)
			}
			if !yield(span{f, data[:length], isSound}) {
				return
			}
			data = data[length:]
		}
	}
}

// nextSound returns where the first sound frame starts, or the end.
func (b block) nextSound(data []byte) int {
	for at := range data {
		if _, length := b.parse(data[at:]); length > 0 {
			return at
		}
	}
	return len(data)
}

// placeholder returns a frame that takes a sequence and holds no message.
func (b block) placeholder(seq uint64) []byte {
	data := make([]byte, headSize, leastFrame)
	le.PutUint32(data, leastFrame)
	le.PutUint64(data[4:], seq|erasedBit)
	return le.AppendUint64(data, b.checksum(data[4:20]))
}
