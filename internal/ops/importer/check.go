package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/internal/text/progress"
	"github.com/idlewell/idlewell/projector"
)

// rowsAtOnce is how many are decided in parallel, before their mistakes are written in order.
const rowsAtOnce = 512

// Check holds every line against the rules, and returns how many players there are. It writes each mistake
// as FILE:LINE:COLUMN: cause, and then fails.
func (f File) Check(ctx context.Context, mistakes io.Writer, meter *progress.Meter) (int, error) {
	players, faults := 0, 0
	report := func(r *row) {
		for _, fault := range r.faults {
			fmt.Fprintf(mistakes, "%s:%d:%d: %s\n", f.Name, r.line, fault.column, fault.cause)
		}
		faults += len(r.faults)
	}
	known := firstLines{}
	err := f.eachChecked(func(r *row) bool {
		if players++; players <= f.idsAtOnce {
			known.note(r)
		}
		meter.Add(1)
		report(r)
		return ctx.Err() == nil
	})
	if err == nil && players > f.idsAtOnce {
		err = f.findLateRepeats(ctx, players, report)
	}
	switch err = cmp.Or(err, ctx.Err()); {
	case err != nil:
		return 0, err
	case faults > 0:
		return 0, fmt.Errorf("%s has %s; nothing was imported", f.Name, display.Count(faults, "mistake"))
	case players == 0:
		return 0, fmt.Errorf("%s has no players", f.Name)
	}
	return players, nil
}

// eachChecked is each, with the faults that only the rules can find.
func (f File) eachChecked(visit func(*row) bool) error {
	var rows []*row
	flush := func() bool {
		f.checkRows(rows)
		isStopped := slices.ContainsFunc(rows, func(r *row) bool { return !visit(r) })
		rows = rows[:0]
		return !isStopped
	}
	err := f.each(func(r *row) bool {
		rows = append(rows, r)
		return len(rows) < rowsAtOnce || flush()
	})
	flush()
	return err
}

// checkRows gives each core a share.
func (f File) checkRows(rows []*row) {
	var checks sync.WaitGroup
	for share := range slices.Chunk(rows, len(rows)/runtime.GOMAXPROCS(0)+1) {
		checks.Go(func() {
			for _, r := range share {
				if len(r.faults) == 0 {
					f.checkRow(r)
				}
			}
		})
	}
	checks.Wait()
}

// checkRow decides the import as a worker would.
func (f File) checkRow(r *row) {
	if r.player == "" {
		r.failf(1, `the line needs a "player"`)
		return
	}
	if err := ident.Check(r.player); err != nil {
		r.failf(1, "player: %v", err)
		return
	}
	sent := r.request()
	sent.ID = uuid.Nil.String() // as long as the one that the client adds
	request, refusal := protocol.ParseRequest(jsonout.Text{}.Request(&sent))
	if refusal == nil {
		given := catchup.Rules{Timeline: game.Timeline{{Game: f.rules}}, Seed: r.player}
		refusal = catchup.Decide(given, &projector.Player{ID: r.player}, request, f.now).Refusal
	}
	if refusal != nil {
		r.failf(1, "%s", refusal.Message)
	}
}

// firstLines holds the line of each player, by a digest of their id.
type firstLines map[[12]byte]uint32

// note gives a row a fault if its player has an earlier one.
func (known firstLines) note(r *row) {
	digest := sha256.Sum256([]byte(r.player))
	key := [12]byte(digest[:])
	if first, isKnown := known[key]; !isKnown {
		known[key] = uint32(r.line)
	} else if r.player != "" {
		r.failf(1, "player %.70q is on line %d too", r.player, first)
	}
}

// findLateRepeats reports the repeats past the first idsAtOnce rows. It looks at one share of the ids at a time.
func (f File) findLateRepeats(ctx context.Context, players int, report func(*row)) (err error) {
	shares := uint32(players/f.idsAtOnce + 1)
	for share := uint32(0); share < shares && err == nil; share++ {
		known, count := firstLines{}, 0
		err = f.each(func(r *row) bool {
			r.faults = nil // those have been reported
			if crc32.ChecksumIEEE([]byte(r.player))%shares == share {
				known.note(r)
			}
			if count++; count > f.idsAtOnce {
				report(r)
			}
			return ctx.Err() == nil
		})
	}
	return err
}
