package damage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

// Check returns the register with what the streams' totals show to be lost
// besides. It reads few records, and needs no worker. data is the folder of
// the witness files, or "". With none it needs only the right to read.
func Check(ctx context.Context, log *eventlog.Log, data string) (*Register, error) {
	epoch, isMarked, err := presentEpoch(ctx, log)
	if err != nil {
		return nil, err
	}
	register, err := load(ctx, log, epoch)
	if err != nil {
		return nil, err
	}
	for index, stream := range streamNames(log) {
		e := &examination{js: log.JetStream(), log: log, stream: stream, register: register, isMarked: isMarked}
		if index < log.Layout().Streams {
			if e.witness, e.acknowledged, err = openWitness(data, stream, epoch); err != nil {
				return nil, err
			}
		}
		_, losses, err := e.run(ctx)
		if err := errors.Join(err, e.witness.close()); err != nil {
			return nil, err
		}
		register.merge(&Register{Losses: losses})
	}
	losses, err := findUnreadableRules(ctx, log.JetStream(), log.Game())
	register.merge(&Register{Losses: losses})
	return register, err
}

// CheckHasRules fails for a game that has records and no first revision of its
// rules. It must not be taken for a new one, which would get the file at hand as its past.
func CheckHasRules(ctx context.Context, js jetstream.JetStream, game string) error {
	// The records are looked at first. They are written after the rules, but for a restore's.
	log, err := jsapi.Info(ctx, js, storage.LogStream(game, 0), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := eventlog.Epoch(log); err != nil {
		return err
	}
	register, err := Stored(ctx, js, game)
	if err != nil {
		return err
	}
	stream := storage.RulesStream(game)
	if log.State.Msgs == 0 && register.Streams[stream].Through == 0 {
		return nil
	}
	first, err := jsapi.Get(ctx, js, stream, jsapi.Query{LastFor: storage.RulesSubject(game, 1)})
	if first != nil || err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	if info, err := jsapi.Info(ctx, js, stream, jsapi.Details{}); err == nil && jsapi.Leader(info) != "" {
		if moveToRules(ctx, js, info) {
			return fmt.Errorf("stream %s: %w that has the rules", stream, jsapi.ErrNoLeader)
		}
	}
	return fmt.Errorf("%w: %s", eventlog.ErrDamaged, Describe([]Loss{{Kind: Rules, Stream: stream}}))
}

// moveToRules hands the rules stream to a follower that has more of it than the leader,
// and reports whether there is one.
func moveToRules(ctx context.Context, js jetstream.JetStream, info *jetstream.StreamInfo) bool {
	for _, follower := range info.Cluster.Replicas {
		if !jsapi.IsHeard(follower) {
			continue
		}
		all := jsapi.Range{
			Stream: info.Config.Name, Replica: follower.Name, Last: info.State.LastSeq, HeadersOnly: true,
		}
		for msg, err := range jsapi.Scan(ctx, js, all) {
			if err == nil && strings.HasSuffix(msg.Subject, ".rules.1") {
				_ = jsapi.MoveLeader(ctx, js, info.Config.Name, follower.Name) // the caller tries again
				return true
			}
		}
	}
	return false
}
