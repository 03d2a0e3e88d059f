package timersvc_test

import (
	"fmt"
	"time"

	"github.com/idlewell/idlewell/timersvc"
)

// A Kitchen is the locator: all that a callback can reach.
type Kitchen struct {
	heat  time.Duration
	baked chan string
}

// An Oven opts in to timers by listing them.
type Oven struct{}

func (Oven) Timers() []timersvc.Timer[*Kitchen] {
	return []timersvc.Timer[*Kitchen]{{
		Name: "bake", Duration: 50 * time.Millisecond, Continuous: true, RegisterOnInstall: true,
		Callback: func(tick timersvc.Tick, kitchen *Kitchen) {
			kitchen.heat += tick.Delta
			if tick.Last {
				kitchen.baked <- fmt.Sprint("baked for ", kitchen.heat)
			}
		},
	}}
}

func Example() {
	kitchens := map[string]*Kitchen{"ada": {baked: make(chan string)}}
	cycle := timersvc.NewCycle(timersvc.CycleConfig{})
	defer cycle.Close()
	service, err := timersvc.New(timersvc.Config[*Kitchen]{
		Tick: 10 * time.Millisecond, Cycle: cycle, Locate: func(player string) *Kitchen { return kitchens[player] },
	})
	if err != nil {
		panic(err)
	}
	defer service.Close()

	oven, err := service.Install("ada", Oven{})
	if err != nil {
		panic(err)
	}
	defer oven.Uninstall()
	fmt.Println(<-kitchens["ada"].baked)
	// Output: baked for 50ms
}
