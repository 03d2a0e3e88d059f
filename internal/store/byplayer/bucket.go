package byplayer

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/klauspost/compress/s2"
)

const (
	blockSize = 64 << 10
	// itemOverhead is about what a loaded item takes besides its text.
	itemOverhead = 96
)

// bucket is a compressed list of items. The zero value is empty.
type bucket struct {
	spill      spill
	compressor *s2.Writer
	encoder    *gob.Encoder
	// weight is the memory that it would take to load.
	weight      int
	firstPlayer string
	// isMixed says that it has more than one player.
	isMixed bool
}

func (b *bucket) add(item Item) error {
	if b.encoder == nil {
		b.compressor = s2.NewWriter(&b.spill, s2.WriterConcurrency(1), s2.WriterBlockSize(blockSize))
		b.encoder, b.firstPlayer = gob.NewEncoder(b.compressor), item.Player
	}
	b.weight += len(item.Player) + len(item.Data) + itemOverhead
	b.isMixed = b.isMixed || item.Player != b.firstPlayer
	return b.encoder.Encode(&item)
}

// seal ends the writing.
func (b *bucket) seal() (err error) {
	if b.compressor != nil {
		err = b.compressor.Close()
	}
	b.compressor, b.encoder = nil, nil
	return err
}

// read visits the items of a sealed bucket, in order.
func (b *bucket) read(ctx context.Context, visit func(Item) error) error {
	decoder := gob.NewDecoder(s2.NewReader(b.spill.reader(), s2.ReaderMaxBlockSize(blockSize)))
	for ctx.Err() == nil {
		var item Item
		if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a temporary file: %w", err)
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (b *bucket) discard() {
	b.spill.remove()
	*b = bucket{}
}

// spill keeps its first bytes in memory, and the rest in a temporary file. Where none can be made, as in a container
// that may write nowhere, it keeps them all in memory.
type spill struct {
	head []byte
	file *os.File
}

func (s *spill) Write(data []byte) (int, error) {
	if s.file == nil && len(s.head) >= blockSize {
		s.open()
	}
	if s.file == nil {
		s.head = append(s.head, data...)
		return len(data), nil
	}
	n, err := s.file.Write(data)
	if err != nil {
		err = fmt.Errorf("%w; TMPDIR can name a folder with more room", err)
	}
	return n, err
}

func (s *spill) open() {
	if file, err := os.CreateTemp("", "idlewell"); err == nil {
		s.file = file
		_ = os.Remove(file.Name()) // so that a kill leaves no player's data behind; Windows refuses
	}
}

func (s *spill) reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.head)
	}
	return io.MultiReader(bytes.NewReader(s.head), io.NewSectionReader(s.file, 0, math.MaxInt64))
}

func (s *spill) remove() {
	if s.file != nil {
		_ = s.file.Close()           // nothing in it is needed
		_ = os.Remove(s.file.Name()) // it is there only on Windows
	}
}
