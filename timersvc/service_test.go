package timersvc_test

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/timersvc"
)

const (
	ms   = time.Millisecond
	tick = 100 * ms
)

type timers []timersvc.Timer[string]

func (t timers) Timers() []timersvc.Timer[string] { return t }

// call is one callback, and when it came.
type call struct {
	who                string
	at, delta, elapsed time.Duration
	last               bool
}

// rig is a service on the fake clock, whose locator is the key.
type rig struct {
	*testing.T
	service *timersvc.Service[string]
	cycle   *timersvc.Cycle
	began   time.Time
	mu      sync.Mutex
	calls   []call
}

func onFakeClock(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{
			T: t, cycle: timersvc.NewCycle(timersvc.CycleConfig{Logger: slog.New(slog.DiscardHandler)}),
			began: time.Now(),
		}
		defer r.cycle.Close()
		var err error
		r.service, err = timersvc.New(timersvc.Config[string]{
			Tick: tick, Cycle: r.cycle, Locate: func(key string) string { return key },
		})
		require.NoError(t, err)
		defer r.service.Close()
		test(r)
	})
}

func (r *rig) install(key string, all ...timersvc.Timer[string]) *timersvc.Installation[string] {
	for i, t := range all {
		all[i].Callback = func(tick timersvc.Tick, locator string) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.calls = append(r.calls, call{locator + t.Name, time.Since(r.began), tick.Delta, tick.Elapsed, tick.Last})
		}
	}
	installation, err := r.service.Install(key, timers(all))
	require.NoError(r, err)
	return installation
}

// pass lets time pass, and returns the calls that came meanwhile.
func (r *rig) pass(d time.Duration) []call {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := r.calls
	r.calls = nil
	return calls
}

func (r *rig) block(key string, d time.Duration) {
	require.NoError(r, r.cycle.Do(key, func() { time.Sleep(d) }))
}

func TestEveryCombinationOfTheFourProperties(t *testing.T) {
	for combination := range 16 {
		timer := timersvc.Timer[string]{
			Duration:   []time.Duration{tick, 3 * tick}[combination&1],
			Continuous: combination&2 != 0, AutoRepeat: combination&4 != 0, RegisterOnInstall: combination&8 != 0,
		}
		name := fmt.Sprintf("%s continuous=%t repeat=%t on_install=%t",
			timer.Duration, timer.Continuous, timer.AutoRepeat, timer.RegisterOnInstall)
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, func(r *rig) {
				installation := r.install("p", timer)
				var start time.Duration
				if !timer.RegisterOnInstall {
					start = time.Second
					assert.Empty(r, r.pass(start))
					require.NoError(r, installation.Register(""))
				}
				var want []call
				for since := tick; since <= 7*tick && (timer.AutoRepeat || since <= timer.Duration); since += tick {
					elapsed := (since-1)%timer.Duration + 1
					if last := elapsed == timer.Duration; timer.Continuous {
						want = append(want, call{"p", start + since, tick, elapsed, last})
					} else if last {
						want = append(want, call{"p", start + since, elapsed, elapsed, true})
					}
				}
				assert.Equal(r, want, r.pass(7*tick))
				installation.Uninstall()
				assert.Empty(r, r.pass(time.Second))
				require.ErrorIs(r, installation.Register(""), timersvc.ErrUninstalled)
			})
		})
	}
}

func TestATimerIsNeverEarlyAndNeverDrifts(t *testing.T) {
	onFakeClock(t, func(r *rig) {
		r.pass(ms)
		r.install("p", timersvc.Timer[string]{Duration: 3 * tick, AutoRepeat: true, RegisterOnInstall: true})
		calls := r.pass(3000*tick + 99*ms)
		require.Len(r, calls, 1000)
		for i, c := range calls {
			require.Equal(r, time.Duration(i+1)*3*tick+tick, c.at, "the first tick that is not before the due time")
		}
	})
}

func TestABatchHasAFixedOrder(t *testing.T) {
	onFakeClock(t, func(r *rig) {
		once := func(name string) timersvc.Timer[string] {
			return timersvc.Timer[string]{Name: name, Duration: tick, RegisterOnInstall: true}
		}
		r.pass(ms)
		r.install("z", once("1"))
		r.pass(ms)
		r.install("b", once("1"))
		r.install("c", once("1"))
		r.install("a", once("1"))
		var order []string
		for _, c := range r.pass(time.Second) {
			order = append(order, c.who)
		}
		assert.Equal(r, []string{"z1", "a1", "b1", "c1"}, order)

		r.install("a", once("2"), once("3"), once("1"))
		calls := r.pass(time.Second)
		assert.Equal(r, []string{"a1", "a2", "a3"}, []string{calls[0].who, calls[1].who, calls[2].who})
	})
}

func TestTicksMergeWhenTheCycleIsBehind(t *testing.T) {
	onFakeClock(t, func(r *rig) {
		r.install("p", timersvc.Timer[string]{
			Duration: 5 * tick, Continuous: true, AutoRepeat: true, RegisterOnInstall: true,
		})
		r.pass(tick)
		r.block("p", 1150*ms)
		assert.Equal(r, []call{
			{"p", 1250 * ms, 400 * ms, 500 * ms, true},
			{"p", 1250 * ms, 500 * ms, 500 * ms, true},
			{"p", 1250 * ms, 200 * ms, 200 * ms, false},
			{"p", 1300 * ms, 100 * ms, 300 * ms, false},
		}, r.pass(1200*ms))
	})
}

func TestACallbackThatIsDueCanStillBeWithdrawn(t *testing.T) {
	onFakeClock(t, func(r *rig) {
		installation := r.install("p",
			timersvc.Timer[string]{Name: "cancelled", Duration: tick, RegisterOnInstall: true},
			timersvc.Timer[string]{Name: "restarted", Duration: tick, RegisterOnInstall: true})
		require.NoError(r, r.cycle.Do("p", func() {
			time.Sleep(250 * ms)
			assert.NoError(r, installation.Cancel("cancelled"))
			assert.NoError(r, installation.Register("restarted"))
		}))
		assert.Equal(r, []call{{"prestarted", 400 * ms, tick, tick, true}}, r.pass(time.Second))
	})
}

func TestAPanicHarmsNoOtherCallback(t *testing.T) {
	onFakeClock(t, func(r *rig) {
		_, err := r.service.Install("a", timers{
			{Duration: tick, RegisterOnInstall: true, Callback: func(timersvc.Tick, string) { panic("a bug") }},
		})
		require.NoError(r, err)
		r.install("a", timersvc.Timer[string]{Duration: 2 * tick, RegisterOnInstall: true})
		assert.Len(r, r.pass(time.Second), 1)
	})
}

func TestInstallRefusesAnObjectWhole(t *testing.T) {
	onFakeClock(t, func(r *rig) {
		callback := func(timersvc.Tick, string) { r.Error("a timer of a refused object ran") }
		good := timersvc.Timer[string]{Name: "good", Duration: tick, RegisterOnInstall: true, Callback: callback}
		for cause, bad := range map[string]timersvc.Timer[string]{
			"the nearest are 200ms and 300ms": {Duration: 250 * ms, Callback: callback},
			"the nearest are 100ms and 200ms": {Duration: 30 * ms, Callback: callback},
			"must be above 0":                 {Callback: callback},
			"no callback":                     {Duration: tick},
			"used twice":                      good,
		} {
			_, err := r.service.Install("p", timers{good, bad})
			require.ErrorContains(r, err, cause)
		}
		r.pass(time.Second)
		require.ErrorContains(r, r.install("p").Register("absent"), `no timer "absent"`)
	})
}
