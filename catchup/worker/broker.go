package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"

	"github.com/idlewell/idlewell/eventlog"
)

const (
	// oldestServer is the first release with atomic batches.
	oldestServer = "2.12.0"

	probeInterval = 500 * time.Millisecond
	probeTimeout  = time.Second
	// silenceLimit is how long a stream may go unanswered before the worker is not ready.
	silenceLimit = 3 * time.Second
	// leaderLease is how long after all replicas were heard from that no other
	// leader can exist. An election takes at least four seconds of silence.
	leaderLease = 3 * time.Second
)

func checkServer(ctx context.Context, js jetstream.JetStream) error {
	if version := js.Conn().ConnectedServerVersion(); version != "" && semver.Compare("v"+version, "v"+oldestServer) < 0 {
		return fmt.Errorf("the NATS server is version %s, and Idlewell needs %s or later", version, oldestServer)
	}
	_, err := js.AccountInfo(ctx)
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("the NATS server has no JetStream for this account; start it with -js: %w", err)
	}
	if err != nil {
		return fmt.Errorf("JetStream does not answer: %w", err)
	}
	return nil
}

// untilElected repeats an attempt for as long as it fails as it would on a
// cluster with no leader, where a request is often not answered at all.
func untilElected(ctx context.Context, logger *slog.Logger, attempt func(context.Context) error) error {
	const codeUnavailable, codeNoPeers = 10008, 10005
	for timeout := 2 * time.Second; ; timeout += time.Second {
		attemptCtx, cancel := context.WithTimeout(ctx, timeout)
		err := attempt(attemptCtx)
		cancel()
		refusal, _ := errors.AsType[*jetstream.APIError](err)
		passing := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, errNoLeader) || errors.Is(err, eventlog.ErrRestoring) ||

			refusal != nil && (refusal.ErrorCode == codeUnavailable || refusal.ErrorCode == codeNoPeers)
		if !passing {
			return err
		}
		logger.Warn("waiting for JetStream", "error", err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(probeInterval):
		}
	}
}

var errNoLeader = errors.New("it has no leader")

// brokerWatch probes the log's streams, to hold the worker's clock against the
// broker's and to know whether a leader's word can be trusted.
type brokerWatch struct {
	log     *eventlog.Log
	config  Config
	streams []atomic.Pointer[probe]
	// epoch is that of the log at the start. replaced is closed once it is another.
	epoch    string
	replaced chan struct{}
	// latest is the last time stamped on a request, in Unix milliseconds.
	latest atomic.Int64
	full   atomic.Pointer[time.Time]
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
	b := &brokerWatch{log: log, config: config, replaced: make(chan struct{}), streams: make([]atomic.Pointer[probe], log.Layout().Streams)}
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
			every(ctx, probeInterval, func() { _ = b.probe(ctx, stream) }) // silence shows in fault
		})
	}
	var skewed bool
	every(ctx, probeInterval, func() {
		if _, err := b.now(); err != nil && !skewed {
			b.config.Logger.Error("stopped serving", "error", err)
			skewed = true
		} else if err == nil && skewed {
			b.config.Logger.Info("the clock agrees with the broker's again; serving")
			skewed = false
		}
	})
}

func every(ctx context.Context, interval time.Duration, do func()) {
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
		if b.epoch = epoch; err != nil {
			return err
		}
	} else if stream == 0 && epoch != b.epoch && !b.isReplaced() {
		close(b.replaced)
	}
	p.brokerTime = status.TimeStamp
	if cluster := status.Cluster; cluster != nil && status.Config.Replicas > 1 {
		if p.leader = cluster.Leader; p.leader == "" {
			return fmt.Errorf("stream %s: %w", status.Config.Name, errNoLeader)
		}
		var silence time.Duration
		voices := 1
		for _, replica := range cluster.Replicas {
			if silence = max(silence, replica.Active); !replica.Offline && replica.Active > 0 && replica.Active < silenceLimit {
				voices++
			}
		}
		p.unanimous, p.outvoted = voices == status.Config.Replicas, 2*voices <= status.Config.Replicas
		// A server that thaws first reads old messages as if they were new, so one probe is not enough.
		if p.unanimous && previous != nil && previous.unanimous && previous.leader == p.leader && p.asked.Sub(previous.asked) < 2*probeTimeout {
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

// now returns the worker's time. If that is far from the broker's, it returns
// the broker's with an error. The broker's time is carried forward from the
// last probe on the monotonic clock, so a jump shows at once.
func (b *brokerWatch) now() (time.Time, error) {
	p, now := b.streams[0].Load(), b.config.Now().Round(0)
	brokerNow := p.brokerTime.Add(time.Since(p.asked))
	if skew := now.Sub(brokerNow); skew.Abs() > b.config.MaxClockSkew {
		return brokerNow, errClockSkew(skew)
	}
	return now, nil
}

func errClockSkew(skew time.Duration) error {
	direction := "ahead of"
	if skew < 0 {
		direction = "behind"
	}
	return fmt.Errorf("this machine's clock is %s %s the broker's", skew.Abs().Truncate(time.Second), direction)
}

// stamp returns the time of a request, in Unix milliseconds. It goes back only
// with a large correction of both clocks, lest one false jump hold every player
// in the future. A player's own time never goes back.
func (b *brokerWatch) stamp() (int64, error) {
	if b.isReplaced() {
		return 0, eventlog.ErrRestoring
	}
	now, err := b.now()
	if err != nil {
		return 0, err
	}
	for {
		latest := b.latest.Load()
		ms := now.UnixMilli()
		if ms <= latest && latest-ms <= b.config.MaxClockSkew.Milliseconds() {
			return latest, nil
		}
		if b.latest.CompareAndSwap(latest, ms) {
			return ms, nil
		}
	}
}

// noteWrite remembers whether the last write found the broker full.
func (b *brokerWatch) noteWrite(err error) {
	if errors.Is(err, eventlog.ErrFull) {
		b.full.Store(new(time.Now()))
	} else if err == nil && b.full.Load() != nil {
		b.full.Store(nil)
	}
}

// fault returns why the broker cannot take writes, or nil.
func (b *brokerWatch) fault() error {
	if at := b.full.Load(); at != nil && time.Since(*at) < 10*time.Second {
		return eventlog.ErrFull
	}
	for stream := range b.streams {
		p := b.streams[stream].Load()
		if p.outvoted {
			return fmt.Errorf("stream %s has no quorum", b.log.StreamName(stream))
		}
		if silence := time.Since(p.asked); silence > silenceLimit {
			return fmt.Errorf("stream %s has not answered for %s", b.log.StreamName(stream), silence.Truncate(time.Second))
		}
	}
	return nil
}
