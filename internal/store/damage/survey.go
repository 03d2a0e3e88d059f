package damage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/progress"
	"github.com/idlewell/idlewell/projector"
)

// Survey is what a reading of every message, on every replica that is up, shows.
type Survey struct {
	// Versions holds the highest version in the log of each player who has a record there.
	Versions map[string]int64
	// Tombstones holds the sequence of each erased player's tombstone.
	Tombstones map[string]uint64
	// Revisions holds those of the rules that records name.
	Revisions map[int]Use
	// Leaders holds the server that led each stream, and Spare how many more messages the best replica had.
	Leaders map[string]string
	Spare   map[string]uint64
	// Unsound holds the streams whose replicas differ, or whose leader counts messages that it cannot read.
	// Such a server may garble what is written next, until the stream is emptied.
	Unsound map[string]bool
	// Losses are of the kinds History and Rules. They name all players, however many.
	Losses []Loss
}

// Use is what records say of a revision of the rules.
type Use struct {
	Hash string
	// At is the earliest event under it.
	At int64
}

// trail is what one replica has of one player.
type trail struct {
	// version is the last that was read, and messages and sum are the count and the sum of the sequences.
	version       int64
	messages, sum uint64
	isBroken      bool
}

type surveyor struct {
	Survey
	js    jetstream.JetStream
	log   *eventlog.Log
	meter *progress.Meter
}

// Read surveys a game, which may be running. It finds what the broker's totals
// do not show: a message with a wrong checksum, a follower that lacks some, and players behind their snapshots.
func Read(ctx context.Context, log *eventlog.Log, meter *progress.Meter) (*Survey, error) {
	s := &surveyor{js: log.JetStream(), log: log, meter: meter}
	s.Versions, s.Revisions = map[string]int64{}, map[int]Use{}
	s.Leaders, s.Spare = map[string]string{}, map[string]uint64{}
	s.Unsound, s.Tombstones = map[string]bool{}, map[string]uint64{}
	for index := range log.Layout().Streams {
		if err := s.readStream(ctx, index); err != nil {
			return nil, err
		}
	}
	if err := s.readSnapshots(ctx); err != nil {
		return nil, err
	}
	return &s.Survey, s.readRules(ctx)
}

// Replicas names the servers that have a stream and are up, the leader first. For one replica it is "".
func Replicas(info *jetstream.StreamInfo) []string {
	names := []string{jsapi.Leader(info)}
	if names[0] == "" {
		return names
	}
	for _, follower := range info.Cluster.Replicas {
		if jsapi.IsHeard(follower) {
			names = append(names, follower.Name)
		}
	}
	return names
}

// PlayerOf returns the player that a subject of a log stream is of, or "" for its fence.
func PlayerOf(subject string) string {
	if tokens := strings.Split(subject, "."); len(tokens) == 5 && tokens[2] == "log" {
		return tokens[4]
	}
	return ""
}

func (s *surveyor) readStream(ctx context.Context, index int) error {
	info, err := jsapi.Info(ctx, s.js, s.log.StreamName(index), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	replicas := Replicas(info)
	copies := make([]map[string]trail, len(replicas))
	counts := make([]uint64, len(replicas))
	for i, replica := range replicas {
		copies[i], counts[i], err = s.readCopy(ctx, info, replica)
		if err != nil {
			return err
		}
	}
	s.Leaders[info.Config.Name], s.Spare[info.Config.Name] = replicas[0], slices.Max(counts)-counts[0]
	if err := s.findHidden(ctx, info, copies[0]); err != nil {
		return err
	}
	players := map[string]bool{}
	for _, trails := range copies {
		for player := range trails {
			players[player] = true
		}
	}
	for _, player := range slices.Sorted(maps.Keys(players)) {
		if err := s.compare(ctx, info, player, replicas, copies); err != nil {
			return err
		}
	}
	return nil
}

// readCopy decodes the leader's messages. Of a follower's it only notes which there are.
func (s *surveyor) readCopy(
	ctx context.Context, info *jetstream.StreamInfo, replica string,
) (trails map[string]trail, read uint64, err error) {
	trails = map[string]trail{}
	isLeader := replica == jsapi.Leader(info)
	var decoder eventlog.Decoder
	all := jsapi.Range{Stream: info.Config.Name, Replica: replica, Last: info.State.LastSeq, HeadersOnly: !isLeader}
	for msg, err := range jsapi.Scan(ctx, s.js, all) {
		if err != nil {
			return nil, 0, err
		}
		read++
		s.meter.Add(1)
		player := PlayerOf(msg.Subject)
		if player == "" {
			continue
		}
		t := trails[player]
		t.messages++
		t.sum += jsapi.Seq(msg)
		if isLeader {
			record, err := decoder.Decode(msg.Data)
			if err != nil && !errors.Is(err, eventlog.ErrDamaged) {
				return nil, 0, fmt.Errorf("%w at sequence %d of stream %s: %w",
					eventlog.ErrUnreadable, jsapi.Seq(msg), all.Stream, err)
			}
			t.isBroken = t.isBroken || err != nil || record != nil && !s.follow(&t, player, record)
			if record != nil && record.IsTombstone() {
				s.Tombstones[player] = jsapi.Seq(msg)
			}
		}
		trails[player] = t
	}
	return trails, read, nil
}

// follow moves a trail on, and reports whether the record is the one to come next.
func (s *surveyor) follow(t *trail, player string, record *eventlog.Record) bool {
	isNext := record.Events[0].Version == t.version+1
	if record.IsTombstone() {
		isNext = t.messages == 1
	}
	t.version = record.Events[len(record.Events)-1].Version
	s.Versions[player] = max(s.Versions[player], t.version)
	for i := range record.Events {
		if e := &record.Events[i]; e.Type == event.RulesChanged {
			s.use(e.Revision, Use{e.To, e.At})
		}
	}
	s.use(record.Revision, Use{record.Rules, record.Events[len(record.Events)-1].At})
	return isNext && record.Player == player
}

func (s *surveyor) use(revision int, use Use) {
	if earlier, isUsed := s.Revisions[revision]; !isUsed || use.At < earlier.At {
		s.Revisions[revision] = use
	}
}

// findHidden looks for players of whom the leader counts more messages than it could read.
func (s *surveyor) findHidden(ctx context.Context, info *jetstream.StreamInfo, trails map[string]trail) error {
	for offset := 0; ; {
		page, err := jsapi.Info(ctx, s.js, info.Config.Name, jsapi.Details{Subjects: ">", Offset: offset})
		if err != nil || len(page.State.Subjects) == 0 {
			return err
		}
		offset += len(page.State.Subjects)
		for subject, count := range page.State.Subjects {
			player := PlayerOf(subject)
			t := trails[player]
			if player == "" || count <= t.messages {
				continue
			}
			// Of a player who has acted since, any gap shows in the versions.
			since := jsapi.Query{Seq: info.State.LastSeq + 1, NextFor: subject}
			later, err := jsapi.Get(ctx, s.js, info.Config.Name, since)
			if err != nil {
				return err
			}
			if later == nil {
				t.isBroken, s.Unsound[info.Config.Name] = true, true
				trails[player] = t
			}
		}
	}
}

// compare notes a loss for each replica that has less of a player than another, or for all if the best is not whole.
func (s *surveyor) compare(
	ctx context.Context, info *jetstream.StreamInfo, player string, replicas []string, copies []map[string]trail,
) error {
	leaders := copies[0][player]
	var most uint64
	isAlike := true
	for _, trails := range copies {
		t := trails[player]
		most = max(most, t.messages)
		isAlike = isAlike && t.messages == leaders.messages && t.sum == leaders.sum
	}
	if isAlike && !leaders.isBroken {
		return nil
	}
	last, err := s.log.Last(ctx, player)
	if err != nil && !errors.Is(err, eventlog.ErrUnreadable) {
		return err
	}
	if last != nil && last.IsTombstone() && last.Seq > info.State.LastSeq {
		return nil // they were erased during the survey
	}
	version := max(s.Versions[player], 1)
	isNoted := false
	for i, replica := range replicas {
		if copies[i][player].messages < most {
			s.note(info.Config.Name, replica, player, version)
			isNoted, s.Unsound[info.Config.Name] = true, true
		}
	}
	if !isNoted || leaders.isBroken && leaders.messages == most {
		s.note(info.Config.Name, "", player, version)
	}
	return nil
}

func (s *surveyor) note(stream, replica, player string, version int64) {
	loss := Loss{Kind: History, Stream: stream, Replica: replica}
	at := slices.IndexFunc(s.Losses, func(noted Loss) bool { return noted.isSame(&loss) })
	if at < 0 {
		at, s.Losses = len(s.Losses), append(s.Losses, loss)
	}
	s.Losses[at].name(player, version)
}

// readSnapshots finds the players whose records end before their snapshot.
func (s *surveyor) readSnapshots(ctx context.Context) error {
	info, err := jsapi.Info(ctx, s.js, storage.Snapshots.Stream(s.log.Game()), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	all := jsapi.Range{Stream: info.Config.Name, Replica: jsapi.Leader(info), Last: info.State.LastSeq}
	for msg, err := range jsapi.Scan(ctx, s.js, all) {
		if err != nil {
			return err
		}
		p, err := projector.DecodeSnapshot(msg.Data)
		if err != nil || p.Version <= s.Versions[p.ID] || msg.Subject != storage.Snapshots.Subject(s.log.Game(), p.ID) {
			continue
		}
		if err := s.checkReaches(ctx, p.ID, p.Version); err != nil {
			return err
		}
	}
	return nil
}

// checkReaches reads a player's last record again, as the game may have gone on.
func (s *surveyor) checkReaches(ctx context.Context, player string, version int64) error {
	last, err := s.log.Last(ctx, player)
	if err != nil && !errors.Is(err, eventlog.ErrUnreadable) && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	if last != nil && (last.IsTombstone() || last.Events[len(last.Events)-1].Version >= version) {
		return nil
	}
	stream := s.log.StreamName(s.log.Stream(player))
	// If some replica is known to have less than another, it is that one which is behind.
	for i, loss := range s.Losses {
		if loss.Stream == stream && loss.Players[player] > 0 {
			s.Losses[i].name(player, version)
			return nil
		}
	}
	s.note(stream, "", player, version)
	return nil
}

// readRules finds the replicas that lack a revision which a record names, or which another replica has.
func (s *surveyor) readRules(ctx context.Context) error {
	info, err := jsapi.Info(ctx, s.js, storage.RulesStream(s.log.Game()), jsapi.Details{})
	if err != nil {
		return err
	}
	replicas := Replicas(info)
	counts := make([]int, len(replicas))
	for i, replica := range replicas {
		for _, err := range jsapi.Scan(ctx, s.js, jsapi.Range{
			Stream: info.Config.Name, Replica: replica, Last: info.State.LastSeq, HeadersOnly: true,
		}) {
			if err != nil {
				return err
			}
			counts[i]++
		}
	}
	needed := slices.Max(counts)
	for revision := range s.Revisions {
		needed = max(needed, revision)
	}
	for i, replica := range replicas {
		if counts[i] < needed {
			s.Losses = append(s.Losses, Loss{Kind: Rules, Stream: info.Config.Name, Replica: replica})
		}
	}
	return nil
}
