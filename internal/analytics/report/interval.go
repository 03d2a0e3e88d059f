package report

import (
	"math"
	"slices"
)

const (
	// z is that of a 95% confidence interval.
	z = 1.959964
	// fewestForMean is how many players it takes before a mean is near enough to normal to have an interval.
	fewestForMean = 30
)

// Estimate is a metric in one variant.
type Estimate struct {
	Players int `json:"players"`
	Figure
	// Difference is from the control's, or nil.
	Difference *Figure `json:"difference,omitempty"`
}

// Figure is a value and its 95% confidence interval, which is nil with too few players.
type Figure struct {
	Value    float64     `json:"value"`
	Interval *[2]float64 `json:"interval,omitempty"`
}

// estimateShare uses Wilson's interval, which holds for small shares too.
func estimateShare(hits, players int) Estimate {
	if players == 0 {
		return Estimate{}
	}
	n := float64(players)
	p := float64(hits) / n
	scale := 1 + z*z/n
	middle := (p + z*z/(2*n)) / scale
	margin := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n)) / scale
	return Estimate{Players: players, Figure: Figure{p, &[2]float64{max(middle-margin, 0), min(middle+margin, 1)}}}
}

// estimateMean sorts the values, so that their order does not show in the last digit.
func estimateMean(values []float64) Estimate {
	estimate, n := Estimate{Players: len(values)}, float64(len(values))
	slices.Sort(values)
	for _, value := range values {
		estimate.Value += value / n
	}
	if len(values) < fewestForMean {
		return estimate
	}
	var squares float64
	for _, value := range values {
		squares += (value - estimate.Value) * (value - estimate.Value)
	}
	margin := z * math.Sqrt(squares/(n-1)/n)
	estimate.Interval = &[2]float64{estimate.Value - margin, estimate.Value + margin}
	return estimate
}

// difference combines the margins of two intervals: Newcombe's method for shares, and Welch's for means.
func difference(a, b Estimate) *Figure {
	if a.Players == 0 || b.Players == 0 {
		return nil
	}
	d := &Figure{Value: a.Value - b.Value}
	if a.Interval != nil && b.Interval != nil {
		d.Interval = &[2]float64{
			d.Value - math.Hypot(a.Value-a.Interval[0], b.Interval[1]-b.Value),
			d.Value + math.Hypot(a.Interval[1]-a.Value, b.Value-b.Interval[0]),
		}
	}
	return d
}
