package rules

import (
	"cmp"
	"maps"
	"slices"
)

// maxDevices bounds those that an instance knows to be playing. The one that has been quiet longest is forgotten.
const maxDevices = 8

// noteDevice notes an activity on a device, which is "" if the request named none.
func noteDevice(in *Instance, device string, now int64) {
	if device == "" || has(in.Devices, device) && in.Devices[device] == now {
		return
	}
	devices := with(in.Devices, device, now)
	maps.DeleteFunc(devices, func(other string, last int64) bool {
		return other != device && hasLapsed(in, last, now)
	})
	if len(devices) > maxDevices {
		delete(devices, slices.MinFunc(slices.Collect(maps.Keys(in.Devices)), func(a, b string) int {
			return cmp.Or(cmp.Compare(devices[a], devices[b]), cmp.Compare(a, b))
		}))
	}
	in.Devices = devices
}

func hasLapsed(in *Instance, lastActivity, now int64) bool {
	return lastActivity+in.Content.Offline.After <= now
}

// isPlayingElsewhere reports whether another device keeps an instance present. A pause that names no device is
// one for all of them.
func isPlayingElsewhere(in *Instance, device string, now int64) bool {
	if device == "" || IsAway(in, now) {
		return false
	}
	for other, last := range in.Devices {
		if other != device && !hasLapsed(in, last, now) {
			return true
		}
	}
	return false
}
