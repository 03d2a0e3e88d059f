package main

import (
	"os"
	"runtime/debug"
)

// collectRarely is for a command that makes much garbage and keeps little. With so small a heap, Go would spend
// a quarter of the time collecting. GOGC, if it is set, decides.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
