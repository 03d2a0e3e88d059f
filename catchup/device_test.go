package catchup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/idlewell/idlewell/internal/studio/script"
)

func TestAPausePutsAPlayerAwayOnlyIfNoOtherDeviceIsPlaying(t *testing.T) {
	type act struct {
		at             int64
		device, action string
	}
	for name, c := range map[string]struct {
		acts []act
		away bool
	}{
		"one device":            {[]act{{0, "a", "resume"}, {1, "a", "pause"}}, true},
		"the old tab is last":   {[]act{{0, "a", "resume"}, {1, "b", "resume"}, {2, "a", "pause"}}, false},
		"the leaver acted last": {[]act{{0, "b", "resume"}, {1, "a", "resume"}, {2, "a", "pause"}}, false},
		"a pause comes twice":   {[]act{{0, "b", "resume"}, {1, "a", "pause"}, {2, "a", "pause"}}, false},
		"both leave": {
			[]act{{0, "a", "resume"}, {0, "b", "resume"}, {1, "a", "pause"}, {2, "b", "pause"}}, true,
		},
		"the other fell silent": {[]act{{0, "b", "resume"}, {900, "a", "resume"}, {1000, "a", "pause"}}, true},
		"no device is named":    {[]act{{0, "a", "resume"}, {1, "", "pause"}}, true},
		"all had been paused": {
			[]act{{0, "a", "resume"}, {1, "", "pause"}, {2, "b", "resume"}, {3, "b", "pause"}}, true,
		},
	} {
		sim := script.NewSimulation(rulesOf(t, "offline: {after: 1s}, "+shop))
		var away bool
		for _, a := range c.acts {
			body := fmt.Sprintf(`{"action": %q, "device": %q}`, a.action, a.device)
			if a.device == "" {
				body = fmt.Sprintf(`{"action": %q}`, a.action)
			}
			away = do(t, sim, a.at, body).State.Instances["main"].Away
		}
		assert.Equal(t, c.away, away, name)
	}
}

func TestADevicesLastActionIsRememberedHoweverMuchIsPlayedOnAnother(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, shop))
	do(t, sim, 0, `{"id": "unsettled", "action": "buy", "item": "stand", "device": "phone"}`)
	for i := range 200 {
		do(t, sim, 0, fmt.Sprintf(`{"id": "%d", "action": "resume", "device": "tab%d"}`, i, i%15))
	}
	sim.Player = restored(t, sim.Rules.Timeline, sim.Player)
	assert.True(t, do(t, sim, 0, `{"id": "unsettled", "action": "buy", "item": "stand", "device": "new"}`).Duplicate)
	assert.Equal(t, "6", cashOf(t, sim))

	for i := range 50 {
		do(t, sim, 0, fmt.Sprintf(`{"id": "x%d", "action": "resume", "device": "more%d"}`, i, i))
	}
	assert.Len(t, sim.Player.Memory.Devices, 16)
	assert.Len(t, sim.Player.Instance("main").Devices, 8)
}
