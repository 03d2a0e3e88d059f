package server

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/archiver"
)

// RoleArchive means nothing to a worker. It keeps that of a process which only archives from taking every role.
const RoleArchive worker.Role = 1 << 30

// startArchiving archives at once, and then ten times in the age that records must have.
func (s *Server) startArchiving(log *eventlog.Log, options Options, metrics prometheus.Registerer) {
	const soonest, latest, longestRetry = time.Second, 6 * time.Hour, time.Minute
	interval := min(max(options.Archive.OlderThan/10, soonest), latest)
	failing := promauto.With(metrics).NewGauge(prometheus.GaugeOpts{
		Name: "idlewell_archive_failing", Help: "1 if the last run of the archive failed.",
		ConstLabels: prometheus.Labels{"game": log.Game()},
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	s.stopArchiving = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() {
		for ctx.Err() == nil {
			pause := interval
			if archiveOnce(ctx, log, options) {
				failing.Set(0)
			} else {
				failing.Set(1)
				pause = min(interval, longestRetry)
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	})
}

// archiveOnce reports whether it succeeded.
func archiveOnce(ctx context.Context, log *eventlog.Log, options Options) bool {
	totals, err := archiver.Run(ctx, log, *options.Archive)
	if totals != (archiver.Totals{}) {
		options.Worker.Logger.Info("archived", "records", totals.Records, "files", totals.Files, "bytes", totals.Bytes,
			"checkpoints", totals.Checkpoints, "erased", totals.Erased)
	}
	if err != nil && ctx.Err() == nil {
		options.Worker.Logger.Warn("cannot archive, and will try again", "error", err)
	}
	return err == nil
}
