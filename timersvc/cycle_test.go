package timersvc_test

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/timersvc"
)

func TestKeysRunInParallelAndEachInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cycle, began := timersvc.NewCycle(timersvc.CycleConfig{Workers: 8}), time.Now()
		var seen [8][]int
		for job := range 10 {
			for key := range seen {
				require.NoError(t, cycle.Do(fmt.Sprint(key), func() {
					time.Sleep(time.Second)
					seen[key] = append(seen[key], job)
				}))
			}
		}
		cycle.Close()
		assert.Equal(t, 10*time.Second, time.Since(began))
		for _, jobs := range seen {
			assert.Equal(t, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, jobs)
		}
		require.ErrorIs(t, cycle.Do("a", func() {}), timersvc.ErrClosed)
	})
}

func TestActionsGoBeforeABurstOfTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cycle, began := timersvc.NewCycle(timersvc.CycleConfig{Workers: 4, TimerWorkers: 2}), time.Now()
		var expired atomic.Int64
		for key := range 1000 {
			require.NoError(t, cycle.Background(fmt.Sprint(key), func() {
				time.Sleep(time.Second)
				expired.Add(1)
			}))
		}
		synctest.Wait()
		require.NoError(t, cycle.Do("another", func() { assert.Zero(t, time.Since(began)) }))
		require.NoError(t, cycle.Do("999", func() {
			assert.Equal(t, time.Second, time.Since(began), "it waits only for its own key's timer")
		}))
		cycle.Close()
		assert.EqualValues(t, 1000, expired.Load())
	})
}

func TestTheQueueIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cycle := timersvc.NewCycle(timersvc.CycleConfig{Queue: 3, QueuePerKey: 2})
		defer cycle.Close()
		do := func(key string) error { return cycle.Do(key, func() { time.Sleep(time.Second) }) }
		require.NoError(t, do("a"))
		synctest.Wait()
		assert.Equal(t, []error{nil, nil, timersvc.ErrBusy, nil, timersvc.ErrBusy},
			[]error{do("a"), do("a"), do("a"), do("b"), do("c")})
	})
}

func TestSteadyActionsStarveNoTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cycle, began := timersvc.NewCycle(timersvc.CycleConfig{}), time.Now()
		defer cycle.Close()
		for range 100 {
			require.NoError(t, cycle.Do("busy", func() { time.Sleep(time.Second) }))
		}
		require.NoError(t, cycle.Background("timer", func() {
			assert.LessOrEqual(t, time.Since(began), 17*time.Second)
		}))
	})
}

func TestAJobThatExitsItsGoroutineHarmsNoOther(t *testing.T) {
	cycle, ran := timersvc.NewCycle(timersvc.CycleConfig{}), false
	require.NoError(t, cycle.Do("a", runtime.Goexit))
	require.NoError(t, cycle.Do("a", func() { ran = true }))
	cycle.Close()
	assert.True(t, ran)
}
