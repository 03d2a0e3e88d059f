package damage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/progress"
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
	// Marks says how far each stream is archived.
	Marks []archive.Mark
	// Losses are of the kinds History and Rules. They name all players, however many.
	Losses []Loss
}

// Use is what records say of a revision of the rules.
type Use struct {
	Hash string
	// At is the earliest event under it.
	At int64
}

// The sources of what a survey sorts by player. Each follower's copy has one of its own, after the leader's.
const (
	fromSnapshots = iota
	// fromCounts has the leader's count of a player's messages, in the place of a sequence.
	fromCounts
	fromLeader
)

// Auditor is shown each player's snapshot, which may be nil, and their records in the archive and the leader's copy.
// It is called for several players at a time, and may go through the records once.
type Auditor func(player string, snapshot []byte, records byplayer.Records) error

type surveyor struct {
	byplayer.Reader
	js     jetstream.JetStream
	sorter *byplayer.Sorter
	// streams has nil for one that is gone, or out of scope.
	streams  []*jetstream.StreamInfo
	archived []byplayer.Archived
	audit    Auditor

	mu sync.Mutex
	// Survey has no Versions or Tombstones in an audit.
	Survey
}

// Read surveys a game, which may be running. It finds what the broker's totals
// do not show: a message with a wrong checksum, a follower that lacks some, and players behind their snapshots.
func Read(ctx context.Context, log *eventlog.Log, meter *progress.Meter) (*Survey, error) {
	s := &surveyor{Reader: byplayer.Reader{Log: log, Meter: meter}}
	s.Versions, s.Tombstones = map[string]int64{}, map[string]uint64{}
	return &s.Survey, s.run(ctx)
}

// Audit is Read for some players, in memory that does not grow with their number. The auditor may be nil.
// It returns the losses, and each stream's leader.
func Audit(ctx context.Context, reader byplayer.Reader, audit Auditor) ([]Loss, map[string]string, error) {
	s := &surveyor{Reader: reader, audit: audit}
	err := s.run(ctx)
	return s.Losses, s.Leaders, err
}

func (s *surveyor) run(ctx context.Context) error {
	s.Revisions, s.Unsound = map[int]Use{}, map[string]bool{}
	s.Leaders, s.Spare = map[string]string{}, map[string]uint64{}
	s.js, s.streams = s.Log.JetStream(), make([]*jetstream.StreamInfo, s.Log.Layout().Streams)
	s.sorter = byplayer.NewSorter()
	defer s.sorter.Close()

	// The snapshots are read first, so the log can only be behind one if something is lost.
	if err := s.readSnapshots(ctx); err != nil {
		return err
	}
	for index := range s.streams {
		if err := s.readStream(ctx, index); err != nil {
			return err
		}
	}
	if err := s.readArchives(ctx); err != nil {
		return err
	}
	s.Meter.Restart("checking", "events")
	if err := s.sorter.Each(ctx, func(p byplayer.Player) error { return s.surveyPlayer(ctx, p) }); err != nil {
		return err
	}
	slices.SortFunc(s.Losses, func(a, b Loss) int {
		return cmp.Or(strings.Compare(a.Stream, b.Stream), strings.Compare(a.Replica, b.Replica))
	})
	return s.readRules(ctx)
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

func (s *surveyor) readSnapshots(ctx context.Context) error {
	info, err := jsapi.Info(ctx, s.js, storage.Snapshots.Stream(s.Log.Game()), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	prefix := storage.Snapshots.Subject(s.Log.Game(), "")
	_, err = s.Add(ctx, s.sorter, byplayer.Feed{
		Range:  jsapi.Range{Stream: info.Config.Name, Replica: jsapi.Leader(info), Last: info.State.LastSeq},
		Source: fromSnapshots, FollowsLeader: true,
		PlayerOf: func(subject string) string { return strings.TrimPrefix(subject, prefix) },
	})
	return err
}

// readStream takes the leader's messages. Of a follower's it only notes which there are.
func (s *surveyor) readStream(ctx context.Context, index int) error {
	partitions := s.Scope.PartitionsIn(s.Log, index)
	if len(partitions) == 0 {
		return nil
	}
	info, err := jsapi.Info(ctx, s.js, s.Log.StreamName(index), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	s.streams[index] = info
	replicas := Replicas(info)
	counts := make([]uint64, len(replicas))
	for i, replica := range replicas {
		all := jsapi.Range{Stream: info.Config.Name, Replica: replica, Last: info.State.LastSeq, HeadersOnly: i > 0}
		feed := byplayer.Feed{Range: all, Source: fromLeader + i, PlayerOf: storage.PlayerOf}
		if counts[i], err = s.Add(ctx, s.sorter, feed); err != nil {
			return err
		}
	}
	s.Leaders[info.Config.Name], s.Spare[info.Config.Name] = replicas[0], slices.Max(counts)-counts[0]
	for _, partition := range partitions {
		if err := s.readCounts(ctx, info.Config.Name, partition); err != nil {
			return err
		}
	}
	return nil
}

func (s *surveyor) readArchives(ctx context.Context) (err error) {
	if s.Marks, err = Marks(ctx, s.Log); err != nil {
		return err
	}
	s.archived = make([]byplayer.Archived, len(s.Marks))
	for index, mark := range s.Marks {
		if len(s.Scope.PartitionsIn(s.Log, index)) == 0 {
			continue
		}
		var last uint64
		if s.streams[index] != nil {
			last = s.streams[index].State.LastSeq
		}
		if s.archived[index], err = s.AddArchive(ctx, s.sorter, index, mark, last); err != nil {
			return err
		}
	}
	return nil
}

// readCounts asks for one partition, as the broker sorts all subjects that match for each page.
func (s *surveyor) readCounts(ctx context.Context, stream string, partition int) error {
	details := jsapi.Details{Subjects: storage.PlayerSubject(s.Log.Game(), partition, "*")}
	for {
		page, err := jsapi.Info(ctx, s.js, stream, details)
		if err != nil {
			return err
		}
		for subject, count := range page.State.Subjects {
			item := byplayer.Item{Player: storage.PlayerOf(subject), Source: fromCounts, Seq: count}
			if err := s.sorter.Add(item); err != nil {
				return err
			}
		}
		if len(page.State.Subjects) < jsapi.SubjectsPerPage {
			return nil
		}
		details.Offset += len(page.State.Subjects)
	}
}

// readRules finds the replicas that lack a revision which a record names, or which another replica has.
func (s *surveyor) readRules(ctx context.Context) error {
	info, err := jsapi.Info(ctx, s.js, storage.RulesStream(s.Log.Game()), jsapi.Details{})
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
