package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"math"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/idlewell/idlewell/internal/record"
)

const (
	fileFormat = 1
	// hashSize is that of a player's hash in a header.
	hashSize = 4
)

// Message is one of a log's, as it was in the stream.
type Message struct {
	Player string `json:"player"`
	Seq    uint64 `json:"seq"`
	// Stored is when the broker received it, in Unix nanoseconds.
	Stored int64          `json:"stored"`
	Body   jsontext.Value `json:"message"`
}

func (m Message) isTombstone() bool {
	var r record.Record
	return jsonv2.Unmarshal(m.Body, &r) == nil && r.IsTombstone()
}

// header is a file's first line, in a frame of its own. Each later line is a Message.
type header struct {
	Format int `json:"idlewell_archive"`
	// Name is the file's, so that no other passes for it.
	Name string `json:"name"`
	// SHA256 is of the later lines.
	SHA256 string `json:"sha256"`
	// Players holds a hash of each, so that a search for one can pass over the file.
	Players []byte `json:"players"`
}

func hashOf(player string) [hashSize]byte {
	sum := sha256.Sum256([]byte(player))
	return [hashSize]byte(sum[:])
}

// Draft is a file that is being put together, in memory.
type Draft struct {
	body    bytes.Buffer
	encoder *zstd.Encoder
	sum     hash.Hash
	players map[string]bool
	line    []byte
	// Size is that of its lines, and Last is the sequence of the last.
	Size int
	Last uint64
}

// NewDraft returns an empty one.
func NewDraft() *Draft {
	d := &Draft{sum: sha256.New(), players: map[string]bool{}}
	d.encoder, _ = zstd.NewWriter(&d.body, zstd.WithEncoderConcurrency(1)) // the option is valid
	return d
}

// Add takes the next message, whose body must be JSON. That is copied byte for byte, as requests are known by digest.
func (d *Draft) Add(m Message) {
	d.line = append(d.line[:0], linePrefix(m.Player)...)
	d.line = fmt.Appendf(d.line, `"seq":%d,"stored":%d,"message":`, m.Seq, m.Stored)
	d.line = append(d.line, bytes.ReplaceAll(m.Body, []byte("\n"), []byte(" "))...)
	d.line = append(d.line, "}\n"...)
	_, _ = d.encoder.Write(d.line) // into memory
	d.sum.Write(d.line)
	d.players[m.Player] = true
	d.Size += len(d.line)
	d.Last = m.Seq
}

func linePrefix(player string) []byte {
	prefix, _ := jsontext.AppendQuote([]byte(`{"player":`), player) // what is not UTF-8 is replaced
	return append(prefix, ',')
}

// finish returns the bytes of the file.
func (d *Draft) finish(name string) []byte {
	_ = d.encoder.Close() // into memory
	h := header{Format: fileFormat, Name: name, SHA256: hex.EncodeToString(d.sum.Sum(nil))}
	for _, player := range slices.Sorted(maps.Keys(d.players)) {
		hash := hashOf(player)
		h.Players = append(h.Players, hash[:]...)
	}
	line, _ := jsonv2.Marshal(h) // plain data
	return append(d.encoder.EncodeAll(append(line, '\n'), nil), d.body.Bytes()...)
}

// withLines gives a function a file's header, and the rest of its lines.
func withLines(file io.Reader, name string, use func(header, *bufio.Reader) error) error {
	decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer decoder.Close()
	lines := bufio.NewReaderSize(decoder, 64<<10)
	line, err := lines.ReadBytes('\n')
	if err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	// Only a read past the header is sure to have its frame's checksum compared.
	if _, err := lines.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("it is damaged: %w", err)
	}
	var h header
	switch err := jsonv2.Unmarshal(line, &h); {
	case h.Format > fileFormat:
		return fmt.Errorf("its format is %d, and this release reads up to %d; upgrade idlewell", h.Format, fileFormat)
	case err != nil || h.Name != name:
		return errors.New("it is not the file that was stored under that name")
	}
	return use(h, lines)
}

// check fails unless a file is whole.
func check(data []byte, name string) error {
	return withLines(bytes.NewReader(data), name, func(h header, lines *bufio.Reader) error {
		sum := sha256.New()
		if _, err := lines.WriteTo(sum); err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		if hex.EncodeToString(sum.Sum(nil)) != h.SHA256 {
			return errors.New("it is damaged: its checksum is wrong")
		}
		return nil
	})
}

// eachMessage visits those of a file that has passed check: all, or those of one player.
func eachMessage(data []byte, name, player string, visit func(Message) bool) error {
	var prefix []byte
	if player != "" {
		prefix = linePrefix(player)
	}
	return withLines(bytes.NewReader(data), name, func(_ header, rest *bufio.Reader) error {
		lines := bufio.NewScanner(rest)
		lines.Buffer(nil, math.MaxInt32)
		for lines.Scan() {
			if !bytes.HasPrefix(lines.Bytes(), prefix) {
				continue
			}
			var m Message
			if err := jsonv2.Unmarshal(lines.Bytes(), &m, jsontext.AllowDuplicateNames(true)); err != nil {
				return err
			}
			if !visit(m) {
				return nil
			}
		}
		return lines.Err()
	})
}
