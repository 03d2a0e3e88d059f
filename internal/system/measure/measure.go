// Package measure holds what benchmarks share.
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
	return samples[max((len(samples)*p+99)/100-1, 0)]
}
