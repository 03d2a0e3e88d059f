package blocks

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// asideFolder holds, in a data folder, a folder for each start that found damage.
	asideFolder = "damaged"
	asideStamp  = "20060102T150405.000Z"
	// maxSearches bounds the searches for a wrong byte in one start.
	maxSearches = 64
)

// Protect checks every game's files in the data folder of a server that is not running.
//
// It puts right a frame with one wrong byte. A file with worse damage is copied
// aside and written again without the bad frames, so the server sees a gap and keeps the rest.
func Protect(data string, logger *slog.Logger) error {
	folders, err := fs.Glob(os.DirFS(data), "jetstream/*/streams/*")
	if err != nil {
		return err
	}
	g := &guard{aside: filepath.Join(data, asideFolder, time.Now().UTC().Format(asideStamp)), logger: logger}
	for _, folder := range folders {
		g.folder, g.stream = filepath.Join(data, folder), filepath.Base(folder)
		if !strings.HasPrefix(g.stream, "IDLEWELL_") && !strings.HasPrefix(g.stream, "KV_idlewell_") {
			continue
		}
		if err := g.protectStream(); err != nil {
			return fmt.Errorf("checking the files of stream %s: %w", g.stream, err)
		}
	}
	return nil
}

// guard checks one stream after another.
type guard struct {
	aside    string
	logger   *slog.Logger
	searches int

	folder, stream string
	// last is the highest sequence so far in the stream.
	last uint64
}

func (g *guard) protectStream() error {
	if isSound, err := g.protectConfig(); err != nil {
		return err
	} else if !isSound {
		return g.setStreamAside()
	}
	numbers, err := blockNumbers(filepath.Join(g.folder, "msgs"))
	if err != nil {
		return err
	}
	g.last = 0
	for i, number := range numbers {
		if err := g.protectBlock(number, numbers[i+1:]); err != nil {
			return err
		}
	}
	return nil
}

// protectConfig reports whether the stream's config is sound, once it is mended if it can be.
func (g *guard) protectConfig() (isSound bool, err error) {
	configPath, sumPath := filepath.Join(g.folder, "meta.inf"), filepath.Join(g.folder, "meta.sum")
	config, configErr := os.ReadFile(configPath)
	sum, sumErr := os.ReadFile(sumPath)
	if err := errors.Join(configErr, sumErr); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	h := newHash(g.stream)
	agree := func() bool {
		h.Reset()
		h.Write(config)
		return hex.EncodeToString(h.Sum(nil)) == string(sum)
	}
	if agree() {
		return true, nil
	}
	if !mend(sum, agree) && !mend(config, agree) {
		return false, nil
	}
	g.logger.Warn("put right a wrong byte in a stream's config; nothing is lost, but check the disk",
		"stream", g.stream)
	return true, errors.Join(replaceFile(configPath, config), replaceFile(sumPath, sum))
}

// setStreamAside keeps the files of a stream that the server would not open.
func (g *guard) setStreamAside() error {
	if err := os.MkdirAll(g.aside, 0o700); err != nil {
		return err
	}
	g.logger.Error("a stream's config is damaged, so its files are set aside", "stream", g.stream, "in", g.aside)
	return os.Rename(g.folder, filepath.Join(g.aside, g.stream))
}

// blockNumbers lists the blocks in a folder, in order.
func blockNumbers(folder string) ([]int, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		if number, ok := blockNumber(entry.Name()); ok {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func blockNumber(name string) (number int, ok bool) {
	digits, isBlock := strings.CutSuffix(name, ".blk")
	number, err := strconv.Atoi(digits)
	return number, isBlock && err == nil
}

func (g *guard) protectBlock(number int, later []int) error {
	path := filepath.Join(g.folder, "msgs", fmt.Sprint(number, ".blk"))
	data, err := os.ReadFile(path)
	if err != nil || isCompressed(data) {
		return err
	}
	b := newBlock(g.stream, number)
	before := g.last
	s := g.sift(b, data)
	if len(s.dropped) > 0 {
		g.last = before
		if mended := g.mendAll(b, s.dropped); mended > 0 {
			g.logger.Warn("put right a wrong byte in stored messages; they are not lost, but check the disk",
				"file", path, "messages", mended)
			if err := replaceFile(path, data); err != nil {
				return err
			}
		}
		s = g.sift(b, data)
	}
	// The server cuts off a write that a crash left unfinished, and nothing is behind it.
	isTorn := len(later) == 0 && s.endsBadly && isUnfinished(s.dropped[len(s.dropped)-1])
	isDamaged := len(s.dropped) > 1 || len(s.dropped) == 1 && !isTorn
	if isDamaged || s.first > before+1 && before > 0 {
		// With its index the server would count messages that are gone, and so hide the gap.
		err := os.Remove(filepath.Join(g.folder, "msgs", "index.db"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if !isDamaged {
		return nil
	}
	if len(later) == 0 && s.endsBadly && !isTorn {
		s.kept = append(s.kept, b.placeholder(g.last+1)) // so that a lost last message leaves a gap too
	}
	return g.rewrite(path, data, slices.Concat(s.kept...))
}

// sifted is a block's sound frames and the spans between them.
type sifted struct {
	kept, dropped [][]byte
	// first is the first sequence, or 0.
	first     uint64
	endsBadly bool
}

func (g *guard) sift(b block, data []byte) (s sifted) {
	for part := range b.split(data) {
		s.endsBadly = !part.isSound
		if !part.isSound {
			s.dropped = append(s.dropped, part.data)
			continue
		}
		s.kept = append(s.kept, part.data)
		if seq := part.seq &^ erasedBit; seq&deletionBit == 0 {
			s.first, g.last = cmp.Or(s.first, seq), max(g.last, seq)
		}
	}
	return s
}

func (g *guard) mendAll(b block, spans [][]byte) (mended int) {
	for _, data := range spans[:min(len(spans), maxSearches-g.searches)] {
		g.searches++
		mended += b.mendFrames(data)
	}
	return mended
}

func (g *guard) rewrite(path string, old, sound []byte) error {
	copyPath := filepath.Join(g.aside, g.stream, "msgs", filepath.Base(path))
	if err := os.MkdirAll(filepath.Dir(copyPath), 0o700); err != nil {
		return err
	}
	if err := replaceFile(copyPath, old); err != nil {
		return err
	}
	g.logger.Error("a file of the broker is damaged; its sound messages are kept", "file", path, "copy", copyPath)
	return replaceFile(path, sound)
}

// isUnfinished reports whether the end of a block can be a write that a crash cut short.
func isUnfinished(tail []byte) bool {
	return len(tail) < leastFrame || claimedLength(tail) > len(tail) || len(bytes.Trim(tail, "\x00")) == 0
}

// isCompressed reports whether an operator has had the server compress a block, which then has no frames to read.
func isCompressed(data []byte) bool { return bytes.HasPrefix(data, []byte("cmp")) }

// replaceFile writes a file so that a crash leaves the old one or the new.
func replaceFile(path string, data []byte) error {
	file, err := os.OpenFile(path+".mending", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
