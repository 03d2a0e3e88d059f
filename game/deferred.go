package game

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"math"
	"sync"
	"weak"
)

// maxKeptSource bounds the parsed revisions that a timeline keeps though nobody
// uses them, by the size of their files. A Game is about 20 times its file.
const maxKeptSource = 8 << 20

// compressors spares each file the megabyte that a flate.Writer takes.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return w
}}

// deferred is a game file that is parsed when its rules are needed. It is held
// in memory, compressed, so that a decision never waits for the broker.
type deferred struct {
	revision   int
	hash       string
	compressed []byte
	kept       *keptGames

	// mu has callers who come together share one parse.
	mu sync.Mutex
	// parsed lives as long as kept or any player holds it, so there is never a second copy.
	parsed weak.Pointer[Game]
	err    error
}

func newDeferred(revision int, hash string, source []byte, kept *keptGames) *deferred {
	var buffer bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&buffer)
	_, _ = w.Write(source) // a buffer takes everything
	_ = w.Close()
	return &deferred{revision: revision, hash: hash, compressed: bytes.Clone(buffer.Bytes()), kept: kept}
}

func (d *deferred) source() []byte {
	source, _ := io.ReadAll(flate.NewReader(bytes.NewReader(d.compressed))) // it was compressed here
	return source
}

// load returns the rules, and keeps them for the next caller.
func (d *deferred) load() (*Game, error) {
	g, err := d.parse()
	if err == nil {
		d.kept.keep(d.revision, g)
	}
	return g, err
}

func (d *deferred) parse() (*Game, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if g := d.parsed.Value(); g != nil || d.err != nil {
		return g, d.err
	}
	g, err := parse(fmt.Sprintf("revision %d of the rules", d.revision), d.source(), asStored)
	if err != nil {
		d.err = fmt.Errorf("this release cannot read the game's rules: %w", err)
		return nil, d.err
	}
	g.setHash(d.hash) // the name that records know it by
	d.parsed = weak.Make(g)
	return g, nil
}

// keptGames keeps the newest revisions that were parsed from being collected.
// Every player who returns passes through those. Keeping the ones used last
// would not do: one long absence would push out each just before its turn.
type keptGames struct {
	mu         sync.Mutex
	byRevision map[int]*Game
	// size is that of their files, and stays within limit.
	size, limit int
}

func (k *keptGames) keep(revision int, g *Game) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.byRevision[revision] != nil {
		return
	}
	k.byRevision[revision] = g
	k.size += weightOf(g)
	for k.size > k.limit {
		oldest := math.MaxInt
		for other := range k.byRevision {
			oldest = min(oldest, other)
		}
		k.size -= weightOf(k.byRevision[oldest])
		delete(k.byRevision, oldest)
	}
}

// weightOf is the size of a game's file, once for each time that it was read.
func weightOf(g *Game) int { return len(g.Source) * len(g.WithVariants()) }
