// Package periodic repeats work.
package periodic

import (
	"context"
	"time"
)

// Run calls do at each interval, until the context ends.
func Run(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}
