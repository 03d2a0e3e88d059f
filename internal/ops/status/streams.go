package status

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/display"
)

// lagLimit is how many writes a follower may be behind. Under load one always is by a few.
const lagLimit = 1000

func (s *Status) addStream(ctx context.Context, log *eventlog.Log, index int) {
	stream := Stream{Name: log.StreamName(index)}
	defer func() { s.Streams = append(s.Streams, stream) }()
	info, err := jsapi.Info(ctx, log.JetStream(), stream.Name, jsapi.Details{})
	if err == nil {
		_, err = eventlog.Epoch(info)
	}
	if err == nil {
		stream.lastRecord, err = log.End(ctx, index)
	}
	var mark archive.Mark
	if err == nil {
		mark, err = archive.Of(log, index).Mark(ctx)
		stream.Archive, stream.ArchivedUntil = mark.URL, mark.Time
	}
	if len(mark.Erased) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the archive of %s may still hold %s, until its next run",
			stream.Name, display.Count(len(mark.Erased), "erased player")))
	}
	if err != nil {
		stream.Unknown = true
		s.addUnanswered(stream.Name, err)
		return
	}
	stream.Messages, stream.Bytes, stream.MaxBytes = info.State.Msgs, info.State.Bytes, max(info.Config.MaxBytes, 0)
	if info.Cluster != nil {
		stream.Leader = info.Cluster.Leader
		stream.Replicas = s.checkReplicas(info)
	}
}

func (s *Status) addUnanswered(stream string, err error) {
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		s.addLoss(damage.Loss{Kind: damage.Missing, Stream: stream})
	case errors.Is(err, context.DeadlineExceeded):
		s.addProblem("stream %s does not answer, as during an election", stream)
	default:
		s.addProblem("%v", err)
	}
}

// checkReplicas returns a stream's followers, and notes those that could not take over.
func (s *Status) checkReplicas(info *jetstream.StreamInfo) (replicas []Replica) {
	for _, peer := range info.Cluster.Replicas {
		isDown := !jsapi.IsHeard(peer)
		replicas = append(replicas, Replica{
			Name: peer.Name, Current: peer.Current && !isDown, Lag: peer.Lag, Down: isDown,
		})
		if isDown {
			s.addProblem("replica %s of %s is silent", peer.Name, info.Config.Name)
		} else if peer.Lag > lagLimit {
			s.addProblem("replica %s of %s is %d writes behind", peer.Name, info.Config.Name, peer.Lag)
		}
	}
	return replicas
}

// addOtherReplicas looks at the other streams that no worker can start without.
func (s *Status) addOtherReplicas(ctx context.Context, log *eventlog.Log) {
	if log.Layout().Replicas <= 1 {
		return
	}
	game := log.Game()
	for _, stream := range []string{
		storage.RulesStream(game), storage.Snapshots.Stream(game), storage.Health.Stream(game),
		storage.Registry.Stream(game),
	} {
		info, err := jsapi.Info(ctx, log.JetStream(), stream, jsapi.Details{})
		if err == nil && info.Cluster != nil {
			s.checkReplicas(info)
		} else if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			s.addUnanswered(stream, err)
		}
	}
}

func (s *Status) addUsage(ctx context.Context, log *eventlog.Log) {
	all, err := storage.Measure(ctx, log.JetStream(), log.Game(), log.Layout().Streams)
	if err != nil {
		s.addProblem("cannot tell how much room there is: %v", err)
	}
	for _, usage := range all {
		if usage.IsFull() {
			s.addProblem("%s", usage)
		} else if usage.IsHigh() {
			s.Warnings = append(s.Warnings, usage.String())
		}
	}
}

func (s *Status) addLosses(ctx context.Context, log *eventlog.Log) {
	register, err := damage.Check(ctx, log, "")
	if err != nil {
		s.addProblem("cannot tell whether the log is whole: %v", err)
		return
	}
	for _, loss := range damage.Distinct(register.Losses) {
		s.addLoss(loss)
	}
}

func (s *Status) addLoss(loss damage.Loss) {
	s.Losses = append(s.Losses, loss)
	s.addProblem("%s; %s", loss.String(), damage.Advice)
}
