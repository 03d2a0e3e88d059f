package bench

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
)

// The baselines take a request, append it on condition that its player's last is known, and reply with two bytes.
// They have no game logic.

// relay serves the subjects that start with a prefix. store returns the new last sequence.
func (r *rig) relay(prefix string, store func(player string, request []byte, after uint64) (uint64, error)) error {
	var last sync.Map
	_, err := r.js.Conn().Subscribe(prefix+"*", func(msg *nats.Msg) {
		go func() {
			player := strings.TrimPrefix(msg.Subject, prefix)
			known, _ := last.LoadOrStore(player, uint64(0))
			reply := `{"error":"the relay could not append"}`
			if seq, err := store(player, msg.Data, known.(uint64)); err == nil {
				last.Store(player, seq)
				reply = "{}"
			}
			_ = msg.Respond([]byte(reply)) // the client's timeout would tell
		}()
	})
	return errors.Join(err, r.js.Conn().Flush())
}

func (r *rig) barePrefix() string { return protocol.Subjects(r.game.ID).Join("bare", "") }

func (r *rig) bareStream() string { return "RELAY_" + r.game.ID }

// startBareRelay has each request written alone, to the same kind of stream as the log's.
func (r *rig) startBareRelay(ctx context.Context) error {
	status, err := r.log.Status(ctx, 0)
	if err != nil {
		return err
	}
	stored := protocol.Subjects(r.game.ID).Join("stored", "")
	config := status.Config
	config.Name, config.Subjects = r.bareStream(), []string{stored + "*"}
	if _, err := r.js.CreateStream(ctx, config); err != nil {
		return err
	}
	return r.relay(r.barePrefix(), func(player string, request []byte, after uint64) (uint64, error) {
		ack, err := r.js.Publish(ctx, stored+player, request, jetstream.WithExpectLastSequencePerSubject(after))
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	})
}

// startSharingRelay has requests share a write as actions do, through a log of its own. It returns its prefix.
func (r *rig) startSharingRelay(ctx context.Context) (string, error) {
	log, err := eventlog.Create(ctx, r.js, "relay_"+r.game.ID, r.layout)
	if err != nil {
		return "", err
	}
	prefix := protocol.Subjects(r.game.ID).Join("sharing", "")
	return prefix, r.relay(prefix, func(player string, request []byte, after uint64) (uint64, error) {
		return log.Append(ctx, &eventlog.Record{Player: player, Request: request}, after)
	})
}
