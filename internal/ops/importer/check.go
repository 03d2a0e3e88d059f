package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/progress"
	"github.com/idlewell/idlewell/projector"
)

// idsAtOnce bounds the memory of the search for repeated players. A longer file is read once for each so many.
const idsAtOnce = 1_000_000

// Check holds every line against the rules, and returns how many players there are. It writes each mistake
// as FILE:LINE:COLUMN: cause, and then fails.
func (f File) Check(ctx context.Context, mistakes io.Writer, meter *progress.Meter) (int, error) {
	players, faults := 0, 0
	report := func(r *row) bool {
		for _, fault := range r.faults {
			fmt.Fprintf(mistakes, "%s:%d:%d: %s\n", f.Name, r.line, fault.column, fault.cause)
		}
		faults += len(r.faults)
		return ctx.Err() == nil
	}
	err := f.each(func(r *row) bool {
		if len(r.faults) == 0 {
			f.checkRow(r)
		}
		players++
		meter.Add(1)
		return report(r)
	})
	for pass, passes := 0, players/idsAtOnce+1; pass < passes && err == nil; pass++ {
		err = f.findRepeats(pass, passes, report)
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
	sent.ID = uuid.Nil.String()   // as long as the one that the client adds
	body, _ := json.Marshal(sent) // plain data
	request, refusal := protocol.ParseRequest(body)
	if refusal == nil {
		given := catchup.Rules{Timeline: game.Timeline{{Game: f.rules}}, Seed: r.player}
		refusal = catchup.Decide(given, &projector.Player{ID: r.player}, request, f.now).Refusal
	}
	if refusal != nil {
		r.failf(1, "%s", refusal.Message)
	}
}

// findRepeats reports the players of one share of the ids who have an earlier line.
func (f File) findRepeats(pass, passes int, report func(*row) bool) error {
	lines := map[[12]byte]uint32{}
	return f.each(func(r *row) bool {
		digest := sha256.Sum256([]byte(r.player))
		if r.player == "" || int(binary.BigEndian.Uint32(digest[12:]))%passes != pass {
			return true
		}
		key, repeat := [12]byte(digest[:]), &row{line: r.line}
		if first, isKnown := lines[key]; isKnown {
			repeat.failf(1, "player %.70q is on line %d too", r.player, first)
		} else {
			lines[key] = uint32(r.line)
		}
		return report(repeat)
	})
}
