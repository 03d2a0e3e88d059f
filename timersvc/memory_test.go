package timersvc_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/system/measure"
	"github.com/idlewell/idlewell/timersvc"
)

// BenchmarkMemory installs a million objects of one timer each, which is the dearest way to have them.
func BenchmarkMemory(b *testing.B) {
	cycle := timersvc.NewCycle(timersvc.CycleConfig{})
	defer cycle.Close()
	service, err := timersvc.New(timersvc.Config[string]{Tick: tick, Cycle: cycle, Locate: func(key string) string {
		return key
	}})
	require.NoError(b, err)
	defer service.Close()
	object := timers{{Duration: time.Hour, RegisterOnInstall: true, Callback: func(timersvc.Tick, string) {}}}
	for b.Loop() {
		installations := make([]*timersvc.Installation[string], 1_000_000)
		before := measure.LiveHeap()
		for i := range installations {
			installations[i], err = service.Install("key", object)
			require.NoError(b, err)
		}
		b.ReportMetric((measure.LiveHeap()-before)/float64(len(installations)), "B/timer")
		runtime.KeepAlive(installations)
	}
}
