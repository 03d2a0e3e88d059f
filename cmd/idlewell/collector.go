package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/idlewell/idlewell/internal/system/periodic"
)

// collectRarely is for a command that makes much garbage and keeps little. With so small a heap, Go would spend
// a quarter of the time collecting. GOGC, if it is set, decides.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// collectWithHeadroom is for a server, whose slowest requests are those that meet a collection. It lets a small heap
// grow to five times what is live, and a large one by 512 MiB or to Go's usual twice. GOGC, if it is set, decides.
func collectWithHeadroom(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const headroom, usual, most = 512 << 20, 100, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	go periodic.Run(ctx, time.Second, func() {
		metrics.Read(live)
		percent := 100 * headroom / max(live[0].Value.Uint64(), 1)
		debug.SetGCPercent(int(min(max(percent, usual), most)))
	})
}
