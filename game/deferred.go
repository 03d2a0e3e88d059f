package game

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"math"
	"sync"
	"weak"

	"github.com/hashicorp/golang-lru/v2/simplelru"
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
	name, hash string
	compressed []byte
	recent     *recentGames

	// mu has callers who come together share one parse.
	mu sync.Mutex
	// parsed lives as long as recent or any player holds it, so there is never a second copy.
	parsed weak.Pointer[Game]
	err    error
}

func newDeferred(name, hash string, source []byte, recent *recentGames) *deferred {
	var buffer bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&buffer)
	_, _ = w.Write(source) // a buffer takes everything
	_ = w.Close()
	return &deferred{name: name, hash: hash, compressed: bytes.Clone(buffer.Bytes()), recent: recent}
}

func (d *deferred) source() []byte {
	source, _ := io.ReadAll(flate.NewReader(bytes.NewReader(d.compressed))) // it was compressed here
	return source
}

// load returns the rules, and keeps them for the next caller.
func (d *deferred) load() (*Game, error) {
	g, err := d.parse()
	if err == nil {
		d.recent.keep(g)
	}
	return g, err
}

func (d *deferred) parse() (*Game, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if g := d.parsed.Value(); g != nil || d.err != nil {
		return g, d.err
	}
	g, err := Parse(d.name, d.source())
	if err != nil {
		d.err = fmt.Errorf("this release cannot read the game's rules: %w", err)
		return nil, d.err
	}
	g.Hash = d.hash // the name that records know it by
	d.parsed = weak.Make(g)
	return g, nil
}

// recentGames keeps the games that were used last from being collected.
type recentGames struct {
	mu    sync.Mutex
	games *simplelru.LRU[*Game, struct{}]
	// size is that of their files, and stays within limit.
	size, limit int
}

func newRecentGames(limit int) *recentGames {
	games, _ := simplelru.NewLRU[*Game, struct{}](math.MaxInt, nil) // the count is above 0
	return &recentGames{games: games, limit: limit}
}

func (r *recentGames) keep(g *Game) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, kept := r.games.Get(g); kept {
		return
	}
	r.games.Add(g, struct{}{})
	r.size += len(g.Source)
	for r.size > r.limit {
		oldest, _, _ := r.games.RemoveOldest()
		r.size -= len(oldest.Source)
	}
}
