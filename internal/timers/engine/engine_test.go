package engine

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheWheelAgreesWithASortedList(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Distances of every size, so that each level is used and crossed.
		distance := func() int64 { return random.Int64N(1 << random.IntN(40)) }
		w := wheel[string]{tick: 1 + random.Int64N(5), current: distance()}
		var list []*Timer[string]
		for now, step := w.current, 0; step < 300; step++ {
			switch op := random.IntN(10); {
			case op < 6:
				timer := &Timer[string]{spec: &Spec[string]{}, start: max(0, now*w.tick+distance()-3)}
				w.add(timer)
				at, _ := slices.BinarySearchFunc(list, timer, func(a, b *Timer[string]) int {
					return int(a.start - b.start)
				})
				list = slices.Insert(list, at, timer)
			case op < 7 && len(list) > 0:
				at := random.IntN(len(list))
				w.remove(list[at])
				list = slices.Delete(list, at, at+1)
			default:
				now += distance()
				if op == 9 && len(list) > 0 { // stop on a due time, or just short of it
					now = max(w.current, list[0].start/w.tick-random.Int64N(2))
				}
				due := 0
				for due < len(list) && list[due].start <= now*w.tick {
					due++
				}
				fired := w.advance(now, nil)
				require.Len(t, fired, due, "seed %d", seed)
				for _, timer := range list[:due] {
					require.True(t, slices.Contains(fired, timer), "seed %d", seed)
				}
				list = list[due:]
			}
		}
	}
}

const benchTick = 100 * time.Millisecond

// manual is an engine whose ticks are made by hand.
type manual struct {
	*Engine[string]
	clock int64
}

func newManual(t testing.TB, timers int, spec *Spec[string], start func(i int) int64) *manual {
	cycle := NewCycle(Limits{Workers: 1, BackgroundWorkers: 1}, slog.Default())
	t.Cleanup(cycle.Close)
	m := &manual{Engine: New(benchTick, func() int64 { return 0 }, cycle, func(key string) string { return key })}
	for i := range timers {
		m.Start(&Timer[string]{Key: strconv.Itoa(i)}, spec, start(i), 0)
	}
	return m
}

func (m *manual) tick() {
	m.clock += int64(benchTick)
	m.Advance(m.clock)
}

// steadyTicks returns a function that makes one tick, and waits for its thousand callbacks.
func steadyTicks(t testing.TB) func() {
	const timers = 1000
	var pending sync.WaitGroup
	spec := &Spec[string]{Duration: time.Second, Step: benchTick, Repeat: true, Callback: func(Tick, string) {
		pending.Done()
	}}
	m := newManual(t, timers, spec, func(int) int64 { return 0 })
	tick := func() {
		pending.Add(timers)
		m.tick()
		pending.Wait()
	}
	for range 50 {
		tick()
	}
	return tick
}

func TestSteadyTicksAllocateNothing(t *testing.T) {
	require.Zero(t, testing.AllocsPerRun(100, steadyTicks(t)))
}

func BenchmarkTickOfAThousandTimers(b *testing.B) {
	tick := steadyTicks(b)
	b.ReportAllocs()
	for b.Loop() {
		tick()
	}
}

func BenchmarkTickWithNothingDue(b *testing.B) {
	spec := &Spec[string]{Duration: 80 * 365 * 24 * time.Hour}
	spread := func(i int) int64 { return int64(i) * int64(time.Second) }
	engines := []*manual{newManual(b, 1000, spec, spread), newManual(b, 1_000_000, spec, spread)}
	var spent [2]time.Duration
	const ticks = 1000
	for b.Loop() {
		for i, m := range engines {
			began := time.Now()
			for range ticks {
				m.tick()
			}
			spent[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(spent[0])/float64(b.N*ticks), "ns/tick-of-1k")
	b.ReportMetric(float64(spent[1])/float64(b.N*ticks), "ns/tick-of-1M")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
}
