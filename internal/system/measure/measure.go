// Package measure weighs the heap, and takes percentiles.
package measure

import (
	"cmp"
	"math"
	"runtime"
	"slices"
)

// LiveHeap returns the bytes that survive collection. It collects until the heap
// has stopped shrinking, as a broker lets go of its buffers in several steps.
func LiveHeap() float64 {
	const noise = 16 << 10
	for before := math.Inf(1); ; {
		runtime.GC()
		runtime.GC() // the first only moves pooled objects aside
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		live := float64(stats.HeapAlloc)
		if before-live < noise {
			return live
		}
		before = live
	}
}

// Percentile sorts the samples, and returns the one that p percent are at most.
func Percentile[T cmp.Ordered](samples []T, p int) (value T) {
	if len(samples) == 0 {
		return value
	}
	slices.Sort(samples)
	return samples[rank(len(samples), p)-1]
}

// rank returns the place of a percentile among so many values, counted from 1.
func rank(count, p int) int { return max((count*p+99)/100, 1) }
