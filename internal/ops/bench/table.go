package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/system/measure"
)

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
