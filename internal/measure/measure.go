// Package measure holds what benchmarks share.
package measure

import (
	"cmp"
	"runtime"
	"slices"
)

// LiveHeap returns the bytes that survive a collection.
func LiveHeap() float64 {
	runtime.GC()
	runtime.GC() // the first only moves pooled objects aside
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// Percentile sorts the samples, and returns the one that p percent are at most.
func Percentile[T cmp.Ordered](samples []T, p int) (value T) {
	if len(samples) == 0 {
		return value
	}
	slices.Sort(samples)
	return samples[max((len(samples)*p+99)/100-1, 0)]
}
