package damage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// A witness file is a row of slots. The first holds the epoch, and each other an
// acknowledged record, at a place that its sequence gives:
//
//	sequence(8) version(8) text, padded with zeros(76) CRC-32(4)
const (
	// witnessed is how many of a stream's latest sequences are remembered.
	witnessed = 1 << 16
	slotSize  = 96
	textStart = 16
	textEnd   = slotSize - 4
)

// witness remembers, in a file beside the broker's, whose the latest records of
// one stream are. It is written after the broker's acknowledgement and before
// the reply, and is not synced: it may fall behind in a power cut, but never claims too much.
// A nil witness remembers nothing.
type witness struct{ file *os.File }

// receipt is what a witness has of one record.
type receipt struct {
	seq     uint64
	version int64
	player  string
}

// openWitness also returns the highest sequence that the file has of the epoch.
func openWitness(folder, stream, epoch string) (w *witness, highest uint64, err error) {
	if folder == "" {
		return nil, 0, nil
	}
	file, err := os.OpenFile(filepath.Join(folder, "witness.v1."+stream), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, 0, err
	}
	w = &witness{file}
	if highest, err = w.read(epoch); err != nil {
		return nil, 0, errors.Join(fmt.Errorf("%s: %w", file.Name(), err), file.Close())
	}
	return w, highest, nil
}

func (w *witness) read(epoch string) (highest uint64, err error) {
	data, err := io.ReadAll(w.file)
	if err != nil {
		return 0, err
	}
	if head, isSound := decodeSlot(data); !isSound || !stillHolds(head.player, epoch) {
		if err := w.file.Truncate(0); err != nil {
			return 0, err
		}
		_, err := w.file.WriteAt(encodeSlot(receipt{player: epoch}), 0)
		return 0, err
	}
	for at := slotSize; at < len(data); at += slotSize {
		if r, isSound := decodeSlot(data[at:]); isSound {
			highest = max(highest, r.seq)
		}
	}
	return highest, nil
}

func (w *witness) note(r receipt) error {
	if w == nil {
		return nil
	}
	_, err := w.file.WriteAt(encodeSlot(r), slotOf(r.seq))
	return err
}

// recall returns the record that was at a sequence, if it is remembered.
func (w *witness) recall(seq uint64) (_ receipt, ok bool) {
	if w == nil {
		return receipt{}, false
	}
	slot := make([]byte, slotSize)
	_, _ = w.file.ReadAt(slot, slotOf(seq)) // what is not read fails the checksum
	r, isSound := decodeSlot(slot)
	return r, isSound && r.seq == seq
}

func (w *witness) close() error {
	if w == nil {
		return nil
	}
	return w.file.Close()
}

func slotOf(seq uint64) int64 { return int64(1+seq%witnessed) * slotSize }

func encodeSlot(r receipt) []byte {
	slot := make([]byte, slotSize)
	binary.BigEndian.PutUint64(slot, r.seq)
	binary.BigEndian.PutUint64(slot[8:], uint64(r.version))
	copy(slot[textStart:textEnd], r.player)
	binary.BigEndian.PutUint32(slot[textEnd:], crc32.ChecksumIEEE(slot[:textEnd]))
	return slot
}

func decodeSlot(data []byte) (_ receipt, isSound bool) {
	if len(data) < slotSize || binary.BigEndian.Uint32(data[textEnd:]) != crc32.ChecksumIEEE(data[:textEnd]) {
		return receipt{}, false
	}
	return receipt{
		seq:     binary.BigEndian.Uint64(data),
		version: int64(binary.BigEndian.Uint64(data[8:])),
		player:  string(bytes.TrimRight(data[textStart:textEnd], "\x00")),
	}, true
}
