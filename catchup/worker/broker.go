package worker

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

const (
	probeInterval = 500 * time.Millisecond
	probeTimeout  = time.Second
	// silenceLimit is how long a stream may go unanswered before the worker is not ready.
	silenceLimit = 3 * time.Second
	// leaderLease is how long after all replicas were heard from that no other
	// leader can exist. An election takes at least four seconds of silence.
	leaderLease = 3 * time.Second
)

// brokerWatch probes the log's streams, to hold the worker's clock against the
// broker's and to know whether a leader's word can be trusted.
type brokerWatch struct {
	log     *eventlog.Log
	config  Config
	streams []atomic.Pointer[probe]
	// epoch is that of the log at the start. replaced is closed once it is another.
	epoch    string
	replaced chan struct{}
	// cause says whether that was by a restore or a repair. It is set before replaced is closed.
	cause error
	// latest is the last time stamped on a request, in Unix milliseconds.
	latest atomic.Int64
}

// probe is the last answer from a stream's leader.
type probe struct {
	asked      time.Time
	brokerTime time.Time
	leader     string
	// unanimous says that every replica had lately heard from the leader.
	unanimous bool
	// outvoted says that too few had for any write to succeed.
	outvoted bool
	// trustedUntil is when another leader could first have been elected.
	trustedUntil time.Time
}

func watchBroker(ctx context.Context, log *eventlog.Log, config Config) (*brokerWatch, error) {
	b := &brokerWatch{
		log: log, config: config, replaced: make(chan struct{}),
		streams: make([]atomic.Pointer[probe], log.Layout().Streams),
	}
	for stream := range b.streams {
		if err := b.probe(ctx, stream); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *brokerWatch) run(ctx context.Context) {
	var probes sync.WaitGroup
	defer probes.Wait()
	for stream := range b.streams {
		probes.Go(func() {
			periodic.Run(ctx, probeInterval, func() { _ = b.probe(ctx, stream) }) // silence shows in fault
		})
	}
	var skewed bool
	periodic.Run(ctx, probeInterval, func() {
		if _, err := b.now(); err != nil && !skewed {
			b.config.Logger.Error("stopped serving", "error", err)
			skewed = true
		} else if err == nil && skewed {
			b.config.Logger.Info("the clock agrees with the broker's again; serving")
			skewed = false
		}
	})
}

func (b *brokerWatch) probe(ctx context.Context, stream int) error {
	previous := b.streams[stream].Load()
	if previous != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, probeTimeout)
		defer cancel()
	}
	p := &probe{asked: time.Now()}
	status, err := b.log.Status(ctx, stream)
	if err != nil {
		return err
	}
	if epoch, err := eventlog.Epoch(status); stream == 0 && previous == nil {
		b.epoch = epoch
		if err != nil {
			return err
		}
	} else if stream == 0 && epoch != b.epoch && !b.isReplaced() {
		b.cause = cmp.Or(err, damage.ErrNewEpoch)
		close(b.replaced)
	}
	p.brokerTime = status.TimeStamp
	if cluster := status.Cluster; cluster != nil && status.Config.Replicas > 1 {
		p.leader = cluster.Leader
		if p.leader == "" {
			return fmt.Errorf("stream %s: %w", status.Config.Name, jsapi.ErrNoLeader)
		}
		var silence time.Duration
		voices := 1
		for _, replica := range cluster.Replicas {
			silence = max(silence, replica.Active)
			if jsapi.IsHeard(replica) {
				voices++
			}
		}
		p.unanimous, p.outvoted = voices == status.Config.Replicas, 2*voices <= status.Config.Replicas
		// A server that thaws first reads old messages as if they were new, so one probe is not enough.
		if p.unanimous && previous != nil && previous.unanimous && previous.leader == p.leader &&
			p.asked.Sub(previous.asked) < 2*probeTimeout {
			p.trustedUntil = p.asked.Add(leaderLease - silence)
		}
	}
	b.streams[stream].Store(p)
	return nil
}

func (b *brokerWatch) isReplaced() bool {
	select {
	case <-b.replaced:
		return true
	default:
		return false
	}
}

// hasOneLeader reports whether only the true leader can answer for a stream now.
func (b *brokerWatch) hasOneLeader(stream int) bool {
	p := b.streams[stream].Load()
	return p.leader == "" || time.Now().Before(p.trustedUntil)
}

// fault returns why some stream has no leader to write to, or nil.
func (b *brokerWatch) fault() error {
	for stream := range b.streams {
		p := b.streams[stream].Load()
		if p.outvoted {
			return fmt.Errorf("stream %s has no quorum", b.log.StreamName(stream))
		}
		if silence := time.Since(p.asked); silence > silenceLimit {
			return fmt.Errorf("stream %s has not answered for %s",
				b.log.StreamName(stream), silence.Truncate(time.Second))
		}
	}
	return nil
}
