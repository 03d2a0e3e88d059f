package damage

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/projector"
)

// trail is what a survey finds of one player.
type trail struct {
	player   string
	archived byplayer.Archived
	// hasBase says that they can be loaded without the archive.
	hasBase bool
	// version is the last that was read, and reached the highest.
	version, reached int64
	// firstSeq is that of their first message in the stream, and tombstone that of their erasure, or 0.
	firstSeq, tombstone uint64
	revisions           map[int]Use
	// isBroken says that the leader's records do not follow each other, and isUnsound is as in Survey.
	isBroken, isUnsound bool
	// tooNew is the error of a record that only a later release can read.
	tooNew error
	// lacking names the replicas that have lost records, or has "" for all. lost is a version that they had reached.
	lacking []string
	lost    int64
}

// holding is the count and the sum of the sequences of a player's messages on one replica.
type holding struct{ messages, sum uint64 }

func (s *surveyor) surveyPlayer(ctx context.Context, p byplayer.Player) error {
	var snapshot []byte
	for item := range p.Items(fromSnapshots) {
		snapshot = item.Data
	}
	t, err := s.walk(p, snapshot)
	if err != nil {
		return err
	}
	if info := s.streams[s.Log.Stream(p.ID)]; info != nil {
		if err := s.compareCopies(ctx, info, p, t); err != nil {
			return err
		}
	}
	if err := s.checkReaches(ctx, t, snapshot); err != nil {
		return err
	}
	if err := s.checkHasBase(ctx, t); err != nil {
		return err
	}
	s.add(t)
	return nil
}

// walk follows all of a player's records, and shows the auditor as many as it wants.
func (s *surveyor) walk(p byplayer.Player, snapshot []byte) (t *trail, err error) {
	t = &trail{player: p.ID, revisions: map[int]Use{}, archived: s.archived[s.Log.Stream(p.ID)]}
	for item := range t.archived.Recent(p, fromLeader) {
		t.firstSeq = item.Seq
		break
	}
	isWalked := false
	records := func(yield func(*eventlog.Entry, error) bool) {
		isWalked = true
		isWanted := true
		for entry, err := range s.Records(p, fromLeader, t.archived) {
			t.follow(entry, err)
			isWanted = isWanted && yield(entry, err)
		}
	}
	if s.audit != nil {
		err = s.audit(p.ID, snapshot, records)
	}
	if !isWalked {
		records(func(*eventlog.Entry, error) bool { return false })
	}
	return t, errors.Join(err, t.tooNew)
}

func (t *trail) follow(entry *eventlog.Entry, err error) {
	if err != nil {
		if t.isBroken = true; !errors.Is(err, eventlog.ErrDamaged) {
			t.tooNew = err
		}
		return
	}
	isNext, isArchived := record.Follows(&entry.Record, t.version), entry.Seq <= t.archived.Through
	switch {
	case entry.Checkpoint != nil:
		isNext = isNext && (entry.IsTombstone() || rules.DecodeSnapshot(entry.Checkpoint.State) != nil)
	case entry.IsTombstone():
		isNext, t.tombstone = isArchived || entry.Seq == t.firstSeq, entry.Seq
	}
	t.hasBase = t.hasBase || !isArchived && record.IsBase(&entry.Record)
	t.isBroken = t.isBroken || !isNext || entry.Player != t.player
	last := &entry.Events[len(entry.Events)-1]
	t.version, t.reached = last.Version, max(t.reached, last.Version)
	for i := range entry.Events {
		if e := &entry.Events[i]; e.Type == event.RulesChanged {
			noteUse(t.revisions, e.Revision, Use{e.To, e.At})
		}
	}
	noteUse(t.revisions, entry.Revision, Use{entry.Rules, last.At})
}

// noteUse keeps the earliest. Players come in no order, so the hash breaks a tie.
func noteUse(revisions map[int]Use, revision int, use Use) {
	earlier, isUsed := revisions[revision]
	if !isUsed || use.At < earlier.At || use.At == earlier.At && use.Hash < earlier.Hash {
		revisions[revision] = use
	}
}

// compareCopies notes a loss for each replica that has less of a player than another, or for all if the best is not
// whole.
func (s *surveyor) compareCopies(ctx context.Context, info *jetstream.StreamInfo, p byplayer.Player, t *trail) error {
	replicas := Replicas(info)
	copies := make([]holding, len(replicas))
	var most uint64
	for i := range copies {
		for item := range t.archived.Recent(p, fromLeader+i) {
			copies[i].messages++
			copies[i].sum += item.Seq
		}
		most = max(most, copies[i].messages)
	}
	leaders := copies[0]
	isHidden, err := s.hasHidden(ctx, info, p)
	if err != nil {
		return err
	}
	t.isBroken, t.isUnsound = t.isBroken || isHidden, isHidden
	if !t.isBroken && !slices.ContainsFunc(copies, func(c holding) bool { return c != leaders }) {
		return nil
	}

	last, err := s.Log.Last(ctx, p.ID)
	if err != nil && !errors.Is(err, eventlog.ErrUnreadable) {
		return err
	}
	if last != nil && last.IsTombstone() && last.Seq > info.State.LastSeq {
		return nil // they were erased during the survey
	}
	t.lost = max(t.reached, 1)
	for i, replica := range replicas {
		if copies[i].messages < most {
			t.lacking, t.isUnsound = append(t.lacking, replica), true
		}
	}
	if len(t.lacking) == 0 || t.isBroken && leaders.messages == most {
		t.lacking = append(t.lacking, "")
	}
	return nil
}

// hasHidden reports whether the leader counts more messages of a player than it could read.
func (s *surveyor) hasHidden(ctx context.Context, info *jetstream.StreamInfo, p byplayer.Player) (bool, error) {
	var counted, read uint64
	for range p.Items(fromLeader) {
		read++
	}
	for item := range p.Items(fromCounts) {
		counted = item.Seq
	}
	if counted <= read {
		return false, nil
	}
	// Of a player who has acted since, any gap shows in the versions.
	subject := storage.PlayerSubject(s.Log.Game(), s.Log.Partition(p.ID), p.ID)
	later, err := jsapi.Get(ctx, s.js, info.Config.Name, jsapi.Query{Seq: info.State.LastSeq + 1, NextFor: subject})
	return later == nil, err
}

// checkReaches notes a loss if a player's records end before their snapshot.
func (s *surveyor) checkReaches(ctx context.Context, t *trail, snapshot []byte) error {
	p, err := projector.DecodeSnapshot(snapshot)
	if err != nil || p.ID != t.player || p.Version <= t.reached {
		return nil //nolint:nilerr // a damaged snapshot shows no loss
	}
	// Their last record is read again, as they may have been erased meanwhile.
	last, err := s.Log.Last(ctx, t.player)
	if err != nil && !errors.Is(err, eventlog.ErrUnreadable) && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	if last != nil && (last.IsTombstone() || last.Events[len(last.Events)-1].Version >= p.Version) {
		return nil
	}
	// If some replica is known to have less than another, it is that one which is behind.
	if t.lost = p.Version; len(t.lacking) == 0 {
		t.lacking = []string{""}
	}
	return nil
}

// checkHasBase notes a loss for a player whose records are archived, and whose checkpoint is gone.
func (s *surveyor) checkHasBase(ctx context.Context, t *trail) error {
	if t.hasBase || t.reached == 0 || len(t.lacking) > 0 || t.archived.Through == 0 {
		return nil
	}
	// It may have been stored since the stream was read.
	last, err := s.Log.Last(ctx, t.player)
	if err != nil && !errors.Is(err, eventlog.ErrUnreadable) && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	if last != nil && last.Seq > t.archived.Through {
		for entry, err := range s.Log.Recent().Read(ctx, t.player, 0, last.Seq) {
			if err != nil && !errors.Is(err, eventlog.ErrUnreadable) {
				return err
			}
			if err == nil && entry.Seq > t.archived.Through && record.IsBase(&entry.Record) {
				return nil
			}
		}
	}
	t.lost, t.lacking = t.reached, []string{""}
	return nil
}

// add puts what was found of one player with the rest.
func (s *surveyor) add(t *trail) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stream := s.Log.StreamName(s.Log.Stream(t.player))
	if s.Versions != nil && t.reached > 0 {
		s.Versions[t.player] = t.reached
	}
	if s.Tombstones != nil && t.tombstone > 0 {
		s.Tombstones[t.player] = t.tombstone
	}
	if t.isUnsound {
		s.Unsound[stream] = true
	}
	for revision, use := range t.revisions {
		noteUse(s.Revisions, revision, use)
	}
	for _, replica := range t.lacking {
		loss := Loss{Kind: History, Stream: stream, Replica: replica}
		at := slices.IndexFunc(s.Losses, func(noted Loss) bool { return noted.isSame(&loss) })
		if at < 0 {
			at, s.Losses = len(s.Losses), append(s.Losses, loss)
		}
		s.Losses[at].name(t.player, t.lost)
	}
}
