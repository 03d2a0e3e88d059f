package broker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/shirou/gopsutil/v4/disk"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/internal/system/periodic"
)

const (
	noLimit = 1 << 60
	// The reserve is a tenth of the disk, within these bounds. It is for what the server
	// writes besides messages, and for what other programs write between two looks.
	leastReserve = 2 << 20
	mostReserve  = 256 << 20

	diskInterval = 100 * time.Millisecond
)

// diskGuard keeps the server's limit on storage just inside the disk's free
// space. At a limit the server refuses a write, and takes the next once there is
// room. On a full disk it would give no answer, and fail the stream until a restart.
type diskGuard struct {
	account *server.Account
	folder  string
	logger  *slog.Logger
	warning rate.Sometimes
}

func guardDisk(s *server.Server, folder string, logger *slog.Logger) (stop func(), err error) {
	g := &diskGuard{
		account: s.GlobalAccount(), folder: folder, logger: logger, warning: rate.Sometimes{Interval: time.Minute},
	}
	if err := g.adjust(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var loop sync.WaitGroup
	loop.Go(func() {
		periodic.Run(ctx, diskInterval, func() {
			if err := g.adjust(); err != nil {
				g.warning.Do(func() { logger.Warn("the limit on storage stays as it is", "error", err) })
			}
		})
	})
	return func() {
		cancel()
		loop.Wait()
	}, nil
}

func (g *diskGuard) adjust() error {
	// What is written between these two readings counts twice, which errs on the safe side.
	stats := g.account.JetStreamUsage()
	space, err := disk.Usage(g.folder)
	if err != nil {
		return fmt.Errorf("the free space of %s: %w", g.folder, err)
	}
	reserve := min(max(space.Total/10, leastReserve), mostReserve)
	if space.Free < 2*reserve {
		g.warning.Do(func() {
			g.logger.Warn("the disk is nearly full",
				"free", humanize.Bytes(space.Free), "writes_stop_at", humanize.Bytes(reserve))
		})
	}
	limits := stats.Limits
	limits.MaxStore = max(int64(stats.Store+space.Free)-int64(reserve), 1)
	return g.account.UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": limits})
}
