package repair

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/ops/checkpoint"
	"github.com/idlewell/idlewell/internal/store/blocks"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/projector"
)

// evidence is all that was found of one player.
type evidence struct {
	// reached is a version that they are known to have had, or 0 if no loss names them.
	reached int64
	// archived has folded what the archive holds, and logged has the later bodies that any replica has, by sequence.
	archived *checkpoint.Maker
	logged   map[uint64][]byte
	// outside holds the records of each source that is not the broker.
	outside  map[source][]*eventlog.Record
	snapshot *projector.Player
	// lostBeforeErasure holds the first version of each record that a lost tail took before the player was erased.
	lostBeforeErasure map[int64]bool
}

// source is where records came from.
type source struct {
	origin Origin
	name   string
	// isUnchecked says that their checksums failed.
	isUnchecked bool
	// isRolledBack says that a restore may have undone them.
	isRolledBack bool
}

func (p *Plan) suspect(player string, reached int64) {
	e := p.evidence[player]
	if e == nil {
		e = &evidence{logged: map[uint64][]byte{}, outside: map[source][]*eventlog.Record{}}
		e.lostBeforeErasure = map[int64]bool{}
		p.evidence[player] = e
	}
	e.reached = max(e.reached, reached)
}

// gather finds who is hurt, and then all of their records. Only those, and unsound streams, are kept in memory.
func (p *Plan) gather(ctx context.Context, sources Sources) error {
	for _, loss := range slices.Concat(p.register.Losses, p.survey.Losses) {
		for player, version := range loss.Players {
			p.suspect(player, version)
		}
	}
	err := p.readOutside(sources, func(from source, record *eventlog.Record) {
		if from.isRolledBack {
			return
		}
		if !from.isUnchecked && p.wasLostBeforeErasure(record) {
			p.suspect(record.Player, 0)
			p.evidence[record.Player].lostBeforeErasure[record.Events[0].Version] = true
		}
		if lastVersion(record) > p.survey.Versions[record.Player] {
			p.suspect(record.Player, 0)
		}
	})
	if err != nil || len(p.evidence) == 0 {
		return err
	}
	err = p.readOutside(sources, func(from source, record *eventlog.Record) {
		if e := p.evidence[record.Player]; e != nil {
			e.outside[from] = append(e.outside[from], record)
		}
	})
	if err != nil {
		return err
	}
	return p.readBroker(ctx)
}

// wasLostBeforeErasure reports whether a record is of a player who was erased after a tail was lost, and was in it.
// A tombstone takes the version that follows the last one in the log, so no record from there on was in the log then.
func (p *Plan) wasLostBeforeErasure(record *eventlog.Record) bool {
	seq, isErased := p.survey.Tombstones[record.Player]
	if !isErased || record.IsTombstone() || record.Events[0].Version < p.survey.Versions[record.Player] {
		return false
	}
	return slices.ContainsFunc(p.register.Losses, func(loss damage.Loss) bool {
		return loss.Kind == damage.Tail && loss.Stream == p.streamOf(record.Player) && loss.First <= seq
	})
}

func lastVersion(record *eventlog.Record) int64 { return record.Events[len(record.Events)-1].Version }

// readOutside visits every record of the backups and the folders.
func (p *Plan) readOutside(sources Sources, visit func(source, *eventlog.Record)) error {
	for _, path := range sources.Backups {
		// gatherRules has read each backup once, and so has listed those that are rolled back.
		from := source{origin: FromBackup, name: path, isRolledBack: slices.Contains(p.RolledBack, path)}
		_, err := p.readBackup(path, func(record *eventlog.Record) { visit(from, record) })
		if err != nil {
			return err
		}
	}
	for _, folder := range sources.Folders {
		for stream := range p.game.Log.Layout().Streams {
			var decoder eventlog.Decoder
			err := blocks.Salvage(folder, p.game.Log.StreamName(stream), func(r blocks.Remnant) {
				record, _ := decoder.Decode(r.Body) // what cannot be read is of no use
				if record == nil || record.Checkpoint != nil || ident.Check(record.Player) != nil {
					return
				}
				from := source{origin: FromBytes, name: folder, isUnchecked: r.Subject == ""}
				from.isRolledBack = p.noteIfRolledBack(folder, record.Events[len(record.Events)-1].At)
				visit(from, record)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// noteIfRolledBack reports whether a restore has undone what a source has of some time, and then lists the source.
func (p *Plan) noteIfRolledBack(name string, at int64) bool {
	if !p.register.IsRolledBack(at) {
		return false
	}
	if !slices.Contains(p.RolledBack, name) {
		p.RolledBack = append(p.RolledBack, name)
	}
	return true
}

func (p *Plan) readBackup(path string, visit func(*eventlog.Record)) ([]eventlog.GameFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	summary, files, err := backup.Read(file, visit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if summary.Game != p.game.Log.Game() {
		return nil, fmt.Errorf("%s is a backup of %s, not of %s", path, summary.Game, p.game.Log.Game())
	}
	p.noteIfRolledBack(path, summary.Taken)
	if extent := summary.Extent; extent != nil && extent.Epoch == p.register.Epoch {
		for stream, through := range extent.Through {
			p.backedUp[stream] = max(p.backedUp[stream], through)
		}
	}
	return files, nil
}

// readBroker adds the players' snapshots, and what every replica has of them that was not read before.
func (p *Plan) readBroker(ctx context.Context) error {
	// A snapshot is read first, so that the records read afterwards reach it unless some are lost.
	for id, e := range p.evidence {
		query := jsapi.Query{LastFor: storage.Snapshots.Subject(p.game.Log.Game(), id)}
		message, err := jsapi.Get(ctx, p.game.JS, storage.Snapshots.Stream(p.game.Log.Game()), query)
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		if message == nil {
			continue
		}
		snapshot, err := projector.UnmarshalSnapshot(message.Data, p.rules.timeline)
		if err == nil && snapshot.ID == id {
			e.snapshot = snapshot
		}
	}
	for stream := range p.read {
		if err := p.readStream(ctx, stream); err != nil {
			return err
		}
	}
	return p.readArchive(ctx)
}

func (p *Plan) readStream(ctx context.Context, stream int) error {
	info, err := jsapi.Info(ctx, p.game.JS, p.game.Log.StreamName(stream), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	for _, replica := range damage.Replicas(info) {
		unread := jsapi.Range{
			Stream: info.Config.Name, Replica: replica,
			First: max(p.read[stream], p.survey.Marks[stream].Through) + 1, Last: info.State.LastSeq,
		}
		for msg, err := range jsapi.Scan(ctx, p.game.JS, unread) {
			if err != nil {
				return err
			}
			player := storage.PlayerOf(msg.Subject)
			if player != "" && p.survey.Unsound[info.Config.Name] {
				p.suspect(player, 0)
			}
			e := p.evidence[player]
			if e == nil {
				continue
			}
			// A wrong length can spoil one replica's body and pass its checksum.
			if seq := jsapi.Seq(msg); !json.Valid(e.logged[seq]) {
				e.logged[seq] = msg.Data
			}
		}
	}
	p.read[stream] = info.State.LastSeq
	return nil
}

// records decodes what the replicas have, in order, and counts the messages that it cannot.
func (e *evidence) records(player string) (records []*eventlog.Record, unreadable int) {
	var decoder eventlog.Decoder
	for _, seq := range slices.Sorted(maps.Keys(e.logged)) {
		record, err := decoder.Decode(e.logged[seq])
		if err != nil || record != nil && record.Player != player {
			unreadable++
		} else if record != nil {
			records = append(records, record)
		}
	}
	return records, unreadable
}

// lastSeq returns the sequence of the last message that any replica has, or 0.
func (e *evidence) lastSeq() (last uint64) {
	for seq := range e.logged {
		last = max(last, seq)
	}
	return last
}
