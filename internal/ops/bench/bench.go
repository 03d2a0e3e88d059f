// Package bench measures the product beside its baselines. Each line takes the
// two in turn, several times in one run, so that both meet the same machine.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/system/measure"
)

// Options describes a run.
type Options struct {
	// Game must be examples/lemonade.yaml, or have its ids.
	Game *game.Game
	// File is where Game came from, and Program is the idlewell binary, for a server in a process of its own.
	File, Program string
	// Crowd is how many clients reconnect at once.
	Crowd int
	// Players lists the populations. The first gets every line, and the others those of actions, returns and imports.
	Players []int
	Rounds  int
	// Round is the least time that each side of a line of actions runs.
	Round time.Duration
	// Only, unless empty, names the groups of lines to run.
	Only []string
}

// Groups names the groups of lines.
var Groups = []string{
	"always", "batches", "http", "lazy", "cluster", "workers", "catchup", "examples", "history", "greed", "signin",
	"import", "boards",
}

type run struct {
	Options
	out io.Writer
}

// Run writes a table, a row at a time.
func Run(ctx context.Context, options Options, out io.Writer) error {
	r := run{options, out}
	fmt.Fprint(out, "| measure | product | baseline | ratio | spread | target |\n|---|---|---|---|---|---|\n")
	for i, players := range r.Players {
		first := i == 0
		for _, group := range []struct {
			name    string
			applies bool
			measure func() error
		}{
			{"always", true, func() error { return r.syncAlways(ctx, players, first) }},
			{"batches", first, func() error { return r.batches(ctx, players) }},
			{"http", first, func() error { return r.overHTTP(ctx, players) }},
			{"lazy", true, func() error { return r.lazySync(ctx, players, first) }},
			{"cluster", true, func() error { return r.threeNodes(ctx, players) }},
			{"workers", first, func() error { return r.moreWorkers(ctx, players) }},
			{"catchup", first, func() error { return r.catchUp(ctx) }},
			{"examples", first, func() error { return r.examples(ctx) }},
			{"history", first, func() error { return r.longHistory(ctx) }},
			{"greed", first, func() error { return r.greed(ctx) }},
			{"signin", first, func() error { return r.signIn(ctx) }},
			{"import", true, func() error { return r.imports(ctx, players) }},
			{"boards", first, func() error { return r.ranks(ctx, players) }},
		} {
			if group.applies && (len(r.Only) == 0 || slices.Contains(r.Only, group.name)) {
				if err := group.measure(); err != nil {
					// An interrupt fails whatever was in flight, and those errors would only mislead.
					return fmt.Errorf("%s: %w", group.name, cmp.Or(ctx.Err(), err))
				}
			}
		}
	}
	return nil
}

// line is a measure, and the target for product ÷ baseline.
type line struct {
	name, unit      string
	atLeast, atMost float64
	// speedup turns the ratio over, for a time that should be many times below the baseline's.
	speedup bool
}

type sample func() (float64, error)

// compare writes the medians of both sides and of their ratio, and returns the product's.
func (r run) compare(l line, product, baseline sample) (float64, error) {
	var products, baselines, ratios []float64
	for round := range r.Rounds {
		// What one side leaves to the collector falls on the next, so each goes first in turn.
		var results [2]float64
		for turn := range results {
			side := (round + turn) % 2
			var err error
			results[side], err = [2]sample{product, baseline}[side]()
			if err != nil {
				return 0, err
			}
		}
		p, b := results[0], results[1]
		ratio := p / b
		if l.speedup {
			ratio = b / p
		}
		products, baselines, ratios = append(products, p), append(baselines, b), append(ratios, ratio)
	}
	ratio, target := measure.Percentile(ratios, 50), ""
	if l.atLeast > 0 {
		target = verdict("at least "+figure(l.atLeast), ratio >= l.atLeast)
	} else if l.atMost > 0 {
		target = verdict("at most "+figure(l.atMost), ratio <= l.atMost)
	}
	median := measure.Percentile(products, 50)
	r.row(l.name, figure(median)+l.unit, figure(measure.Percentile(baselines, 50))+l.unit, figure(ratio),
		spread(ratios), target)
	return median, nil
}

func (r run) row(cells ...string) { fmt.Fprintf(r.out, "| %s |\n", strings.Join(cells, " | ")) }

func spread(samples []float64) string {
	return figure(slices.Min(samples)) + " to " + figure(slices.Max(samples))
}

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func figure(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}
