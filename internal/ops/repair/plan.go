// Package repair puts lost records back in the log, from the other replicas, backups, the broker's
// damaged files and snapshots. Only the players who are hurt have their records written again.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/store/blocks"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// Sources says where to look, besides the broker. All may be empty.
type Sources struct {
	// Backups are files that backup, or an earlier repair, wrote.
	Backups []string
	// Folders hold copies of a broker's files.
	Folders []string
	// Rules are game files, for revisions that are nowhere else.
	Rules []*game.Game
	// Stopped is the data folder of an embedded server that no worker uses. That of one which runs is found unaided.
	Stopped string
}

// Plan is what a repair finds, and what it would do.
type Plan struct {
	Losses  []damage.Loss `json:"losses"`
	Players []*Player     `json:"players"`
	// Revisions lists those of the rules that are put back, and LostRevisions those that cannot be.
	// No record uses the latter.
	Revisions     []int `json:"revisions,omitempty"`
	LostRevisions []int `json:"lost_revisions,omitempty"`
	// Unknown holds what is left of the losses whose players are not all known.
	Unknown []damage.Loss `json:"unknown,omitempty"`
	// Rewritten lists the streams that are emptied and written again whole, as the broker's files of them are unsound.
	Rewritten []string `json:"rewritten,omitempty"`
	// Folders lists where surviving bytes were looked for.
	Folders []string `json:"folders,omitempty"`
	// RolledBack lists the backups and folders that hold a history which a restore has undone.
	RolledBack []string `json:"rolled_back,omitempty"`
	// Unfinished says that a repair or a restore was cut short, and has left the game down.
	Unfinished bool `json:"unfinished,omitempty"`
	// Outgrown lists the streams that hold more than their limit allowed, once the plan is carried out.
	Outgrown []string `json:"outgrown,omitempty"`

	game     liveops.Game
	register *damage.Register
	survey   *damage.Survey
	rules    *rules
	evidence map[string]*evidence
	// bystanders have lost nothing, and are in a stream that is rewritten.
	bystanders []*Player
	// read is the last sequence of each stream that the evidence covers.
	read []uint64
	// backedUp holds the sequence of each stream up to which some backup has every record.
	backedUp map[string]uint64
}

// IsEmpty reports whether nothing is wrong.
func (p *Plan) IsEmpty() bool {
	return len(p.Losses) == 0 && len(p.Players) == 0 && len(p.Revisions) == 0 && !p.Unfinished
}

// IsComplete reports whether all that was lost can be put back.
func (p *Plan) IsComplete() bool {
	isShort := func(player *Player) bool { return !player.isWhole() }
	return len(p.Unknown) == 0 && len(p.LostRevisions) == 0 && !slices.ContainsFunc(p.Players, isShort)
}

// Prepare reads the whole log and all sources. It changes nothing, and the game may be running.
func Prepare(ctx context.Context, g liveops.Game, sources Sources, meter *progress.Meter) (*Plan, error) {
	p := &Plan{
		game: g, Players: []*Player{}, evidence: map[string]*evidence{},
		read: make([]uint64, g.Log.Layout().Streams), backedUp: map[string]uint64{},
	}
	var err error
	if p.Unfinished, err = isMarked(ctx, g.Log); err != nil {
		return nil, err
	}
	if p.register, err = damage.Check(ctx, g.Log, sources.Stopped); err != nil {
		return nil, err
	}
	if p.survey, err = damage.Read(ctx, g.Log, meter); err != nil {
		return nil, err
	}
	p.Losses = damage.Join(p.register.Losses, p.survey.Losses)
	p.Rewritten = slices.Sorted(maps.Keys(p.survey.Unsound))
	if p.Folders, err = p.findFolders(sources); err != nil {
		return nil, err
	}
	sources.Folders = p.Folders
	if p.rules, err = p.gatherRules(ctx, sources); err != nil {
		return nil, err
	}
	if err := p.gather(ctx, sources); err != nil {
		return nil, err
	}
	p.decide()
	return p, nil
}

func isMarked(ctx context.Context, log *eventlog.Log) (bool, error) {
	status, err := log.Status(ctx, 0)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, mark := eventlog.Epoch(status)
	return mark != nil, nil
}

func (p *Plan) findFolders(sources Sources) ([]string, error) {
	data := cmp.Or(sources.Stopped, p.register.Data)
	if data == "" {
		return sources.Folders, nil
	}
	// What was set aside before the last restore or repair is of another history.
	aside, err := blocks.SetAside(data, time.UnixMilli(p.register.Since))
	return slices.Concat(sources.Folders, aside), err
}

// decide works out each player's history from the evidence.
func (p *Plan) decide() {
	p.Players, p.bystanders = p.Players[:0], nil
	for _, id := range slices.Sorted(maps.Keys(p.evidence)) {
		player := rebuild(p.rules.timeline, id, p.evidence[id])
		// A source may only seem to be ahead, with records that do not fit.
		if p.evidence[id].reached > 0 || player.found > 0 {
			p.Players = append(p.Players, player)
		} else if p.survey.Unsound[p.streamOf(id)] {
			p.bystanders = append(p.bystanders, player)
		}
	}
	p.Unknown = p.unknown(p.Players)
}

// unknown returns the losses of players who are not known, as they are once some players are repaired.
func (p *Plan) unknown(repaired []*Player) (left []damage.Loss) {
	found := map[string]uint64{}
	for _, player := range repaired {
		found[p.streamOf(player.ID)] += player.found
	}
	for stream, mark := range p.survey.Marks {
		if mark.URL != "" && mark.Seq == 0 { // it is lost, and is stored again
			found[p.game.Log.StreamName(stream)]++
		}
	}
	// What is found may be of those who are named or of a loss that is backed up, and then explains nothing else.
	for _, loss := range p.register.Losses {
		explained := loss.Messages - min(loss.Unnamed, loss.Messages)
		if p.isBackedUp(&loss) {
			explained = loss.Messages
		}
		found[loss.Stream] -= min(found[loss.Stream], explained)
	}
	for _, loss := range p.register.Losses {
		if !loss.IsOpen() || p.isBackedUp(&loss) || loss.Stream == storage.RulesStream(p.game.Log.Game()) {
			continue
		}
		if loss.Replica != "" {
			if loss.Replica != p.survey.Leaders[loss.Stream] {
				continue // the leader's copy has no such gap
			}
			found[loss.Stream] += p.survey.Spare[loss.Stream]
		}
		covered := min(found[loss.Stream], loss.Unnamed)
		found[loss.Stream] -= covered
		if covered > 0 && covered == loss.Unnamed {
			continue
		}
		rest := damage.Loss{Kind: damage.Rewound, Stream: loss.Stream, First: loss.First, Last: loss.Last}
		if loss.Unnamed > 0 {
			rest.Kind, rest.Messages, rest.Unnamed = damage.Hole, loss.Unnamed-covered, loss.Unnamed-covered
			rest.Absent = uint64(len(left)) // only to tell it from the others
		}
		left = append(left, rest)
	}
	return left
}

// isBackedUp reports whether a backup has all that a loss took. Counting cannot
// show that, as some of its sequences may have been fences, or emptied by an erasure.
func (p *Plan) isBackedUp(loss *damage.Loss) bool {
	// Such a stream has used its sequences twice.
	isRewound := func(other damage.Loss) bool { return other.Kind == damage.Rewound && other.Stream == loss.Stream }
	return loss.Last > 0 && loss.Last <= p.backedUp[loss.Stream] && !slices.ContainsFunc(p.register.Losses, isRewound)
}

func (p *Plan) streamOf(player string) string {
	return p.game.Log.StreamName(p.game.Log.Stream(player))
}

// Open opens a game for a repair, and makes its stream of rules again if that is gone.
func Open(ctx context.Context, js jetstream.JetStream, id string) (*eventlog.Log, error) {
	log, err := eventlog.Open(ctx, js, id)
	if !errors.Is(err, eventlog.ErrNoGame) {
		return log, err
	}
	register, storedErr := damage.Stored(ctx, js, id)
	if storedErr != nil {
		return nil, storedErr
	}
	layout := register.Layout
	for register.Format == 0 {
		info, err := jsapi.Info(ctx, js, storage.LogStream(id, layout.Streams), jsapi.Details{})
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		layout.Streams++
		layout.Replicas, layout.MaxBytes = info.Config.Replicas, max(info.Config.MaxBytes, 0)
	}
	if layout.Streams == 0 {
		return nil, fmt.Errorf("%w; if all of it is lost, run `idlewell restore`", err)
	}
	return eventlog.Create(ctx, js, id, layout)
}
